// The Splice view: a sequence and an organism in, splice sites out.

import { checkbox, dropZone, field, form, ticked } from "../lib/controls.js";
import { button, chip, disclosure, h, hint, put } from "../lib/dom.js";
import { parseSequences, readText } from "../lib/fasta.js";
import { emptyState, failure, fillAndVisit } from "../lib/feedback.js";
import { byteSize } from "../lib/format.js";
import { modelPicker, SPLICE_STARTER } from "../lib/models.js";
import { bundledFile, post } from "../lib/server.js";
import { treePicker } from "../lib/tree-picker.js";
import { loadPlotly } from "../plots/chart.js";
import { scanJob } from "./job.js";
import { results } from "./results.js";

const EXAMPLE = { file: "splice/example.fa", organism: "Arabidopsis thaliana" };
/** In letters. With a low threshold, about every fifth base is listed. */
const largestDrawn = (threshold) => (threshold < 0.001 ? 1e6 : 20e6);
const LARGEST_EDITED = 200e3;

export async function createView() {
  const organism = treePicker("Best fit for the sequence");
  const text = h("textarea.sequence", { rows: 8, spellcheck: false, placeholder: ">my_gene\nATGGCG…" });
  const threshold = h("input", { type: "number", min: 0, max: 1, step: "any", value: 0.05, required: true });
  const context = checkbox({ checked: true });
  const chosenFile = h("div");
  const output = h(
    "div.stack",
    introduction(() => fillAndVisit(output, example)),
  );
  let file = null;

  const model = modelPicker("splice", (details) => {
    organism.setTree(details.structure.tree);
    context.checked = details.members.some((member) => member.role === "level1");
    context.disabled = !context.checked;
  });

  /** A small file goes into the text box, where it can be seen and edited. */
  async function take(taken) {
    const content = taken && (await readText(taken, LARGEST_EDITED));
    file = content === null ? taken : null;
    text.value = content ?? "";
    text.hidden = Boolean(file);
    put(chosenFile, file && chip(`${file.name} (${byteSize(file.size)})`, () => take(null)));
  }

  async function scan() {
    const options = {
      model: model.value(),
      organism: organism.value(),
      min_probability: threshold.valueAsNumber,
      no_context: !context.checked,
    };
    const content = file ? await readText(file, largestDrawn(options.min_probability)) : text.value;
    if (content === null) return scanJob(file, options);
    if (!content.trim()) return failure("Paste a sequence or choose a FASTA file first.");
    const query = { ...options, sequences: parseSequences(content) };
    const [answer] = await Promise.all([
      post("predict/splice", { ...query, introns: context.checked }),
      loadPlotly(),
    ]);
    return results(query, answer);
  }

  async function example() {
    await Promise.all([bundledFile(EXAMPLE.file).then(take), model.choose(SPLICE_STARTER)]);
    organism.input.value = EXAMPLE.organism;
    return scan();
  }

  const input = form(
    () => fillAndVisit(output, scan),
    h("h1", "Find splice sites"),
    field("DNA sequence or FASTA", text),
    chosenFile,
    dropZone("Drop a FASTA file, or choose one", ([dropped]) => take(dropped), { target: text }),
    field("Organism or clade", organism.node, "Any eukaryote: its scientific or common name, or NCBI id."),
    field("Model", model.node),
    disclosure(
      "Options",
      field("Least probability to list", threshold),
      ticked("Use gene structure, and pair sites into introns", context),
    ),
    h(
      "div.row",
      h("button.primary", "Find sites"),
      button("Load example", () => fillAndVisit(output, example)),
    ),
  );
  await model.choose(SPLICE_STARTER);
  return { node: h("div.split", h("div.card", input), output), enter: model.refresh };
}

const introduction = (loadExample) =>
  emptyState(
    "Where are the introns?",
    h("img.sketch", { src: "static/splice/sketch.svg", alt: "" }),
    hint(
      "Paste a gene or drop a genome. Every GT, GC and AG on both strands gets a probability of being a real " +
        "splice site, from a model that learns along the tree of life.",
    ),
    button("Show me an example", loadExample, "button.primary"),
  );
