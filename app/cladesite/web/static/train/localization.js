// Training a localization model: a table, what each of its columns is for, and further evidence.

import { action, checkbox, field, select, ticked } from "../lib/controls.js";
import { card, disclosure, facts, h } from "../lib/dom.js";
import { fill, meter } from "../lib/feedback.js";
import { count } from "../lib/format.js";
import { bundledFile } from "../lib/server.js";
import { fileField } from "../lib/uploads.js";
import { columnRoles } from "./columns.js";
import { preview, summary } from "./preview.js";

const RECIPES = [
  ["auto", "automatic"],
  ["carroll-cha", "Carroll and Cha's original stack"],
];

const listed = (input) =>
  input.value
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

export function localizationTraining() {
  const [tableShown, recordsShown, status] = [h("div.stack"), h("div.stack"), h("div")];
  const records = fileField("Drop a table or a protein FASTA, or choose one", { onChange: previewTable });
  const interactions = fileField("Drop edge lists", { multiple: true, onChange: previewRecords });
  const sequences = fileField("Drop a protein FASTA", { onChange: previewRecords });
  const names = h("input", { placeholder: "from the header", onchange: previewTable });
  const unlabelled = h("input", { placeholder: "such as: unknown", onchange: previewRecords });
  const multiLabel = checkbox({ onchange: previewRecords });
  const recipe = select(RECIPES);
  let roles = null;

  function data() {
    if (!records.id()) throw new Error("Drop a table or a protein FASTA first.");
    const chosen = roles?.request();
    if (!chosen?.label.length) throw new Error("Mark the column that holds the locations as the label.");
    return {
      records: records.id(),
      columns: listed(names),
      ...chosen,
      unlabelled: listed(unlabelled),
      multi_label: multiLabel.checked,
      interactions: interactions.ids(),
      sequences: sequences.id(),
    };
  }

  function previewTable() {
    roles = null;
    previewRecords();
    const reading = { kind: "table", records: records.id(), columns: listed(names) };
    const show = ({ columns }) => {
      roles = columnRoles(columns, previewRecords);
      previewRecords();
      return roles.node;
    };
    fill(tableShown, () => records.id() && preview(reading, show));
  }

  function previewRecords() {
    const show = (found) => {
      roles?.show(found.roles);
      const labels = Object.keys(found.roles).filter((column) => found.roles[column] === "label");
      return [summary(found), h("h3", `Classes, from ${labels.join(", ")}`), classSizes(found.classes)];
    };
    fill(recordsShown, () => roles && preview({ kind: "records", ...data() }, show));
  }

  async function loadExample() {
    const parts = new Map([
      [interactions, "interactions.tsv"],
      [sequences, "proteins.fa"],
      [records, "genes.csv"],
    ]);
    names.value = "";
    for (const [part, name] of parts) {
      part.clear();
      await part.add([await bundledFile(`example/${name}`)]);
    }
  }

  const evidence = [
    field("Interactions (optional)", interactions.node),
    field("Sequences (optional)", sequences.node),
  ];
  const reading = [
    field("Column names, with commas", names),
    field("Labels that mean unlabelled", unlabelled),
  ];
  return {
    data: card(
      "Data",
      { tools: action("Load example", status, loadExample) },
      field("Records", records.node, "CSV, TSV or Excel as you saved it, with a column of known locations."),
      status,
      tableShown,
      h("div.fields", evidence),
      h("div.fields", reading),
      ticked("A protein may have several locations", multiLabel),
      recordsShown,
    ),
    options: disclosure("Options", field("Recipe", recipe)),
    training: () => ({ ...data(), recipe: recipe.value }),
    comparison: () => ({ ...data(), recipe: RECIPES.map(([value]) => value) }),
  };
}

function classSizes(classes) {
  const sizes = Object.entries(classes).sort(([, one], [, other]) => other - one);
  return facts(
    sizes.map(([name, size]) => [name, meter(size / sizes[0][1], count(size))]),
    "dl.bars",
  );
}
