// The Localization view: one record from a form, or many from a file.

import { field, panels } from "../lib/controls.js";
import { button, h, hint, put } from "../lib/dom.js";
import { emptyState, fillAndVisit } from "../lib/feedback.js";
import { modelPicker } from "../lib/models.js";
import { post } from "../lib/server.js";
import { answers } from "./answers.js";
import { EXAMPLES } from "./examples.js";
import { fileForm } from "./files.js";
import { recordForm } from "./form.js";

const STARTER = "yeast-genes";

export async function createView() {
  const [typed, dropped] = [h("div"), h("div")];
  const output = h("div.stack", introduction(showExample));
  const organism = h("input", { placeholder: "Any eukaryote, such as yeast or Zea mays" });
  const organismField = field("Organism (optional)", organism);
  const named = () => (!organismField.hidden && organism.value.trim()) || undefined;
  let record;

  const model = modelPicker("localization", ({ name, structure }) => {
    record = recordForm(structure, () => fillAndVisit(output, predict));
    record.buttons.append(name in EXAMPLES ? button("Load example", () => showExample(name)) : "");
    organismField.hidden = !structure.views.includes("sequence");
    put(typed, record.node);
    put(dropped, fileForm(model.value(), structure, output, named));
  });

  async function predict() {
    const answer = await post("predict/localization", {
      model: model.value(),
      organism: named(),
      records: record.read(),
      explain: true,
    });
    return answers(answer);
  }

  function showExample(name) {
    fillAndVisit(output, async () => {
      await model.choose(name);
      record.write(EXAMPLES[name]);
      return predict();
    });
  }

  const input = h(
    "div.card",
    h("h1", "Locate a protein"),
    field("Model", model.node),
    organismField,
    panels("Input", [
      ["Fill in a form", typed],
      ["Drop a file", dropped],
    ]),
  );
  await model.choose(STARTER);
  return { node: h("div.split.wide", input, output), enter: model.refresh };
}

const introduction = (showExample) =>
  emptyState(
    "Where in the cell does it work?",
    hint(
      "Give whatever you know: annotations, interaction partners or a sequence. Each kind of evidence casts a " +
        "vote, and the answer says which mattered. The model proteins needs a sequence alone.",
    ),
    h(
      "div.row",
      button("Show me a yeast gene", () => showExample("yeast-genes"), "button.primary"),
      button("Show me some sequences", () => showExample("proteins")),
    ),
  );
