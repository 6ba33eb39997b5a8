// Training a splice model: from genomes or from labelled windows, afresh or on top of a stored model.

import { action, checkbox, field, panels, select, ticked } from "../lib/controls.js";
import { card, disclosure, h } from "../lib/dom.js";
import { fill } from "../lib/feedback.js";
import { modelPicker, SPLICE_STARTER } from "../lib/models.js";
import { bundledFile } from "../lib/server.js";
import { treePicker } from "../lib/tree-picker.js";
import { fileField } from "../lib/uploads.js";
import { genomeList } from "./genomes.js";
import { preview } from "./preview.js";

const METHODS = ["hierarchical", "multikernel", "pairwise", "union", "plain"];
const COVERAGES = [
  ["auto", "find out"],
  ["complete", "complete: nearly all genes"],
  ["partial", "partial: some genes"],
];
const EXAMPLE = [
  ...["Alpha_prima", "Beta_prima"].flatMap((name) => [`genomes/${name}.fa`, `genomes/${name}.gff3`]),
  "new/Beta_nova.fa",
  "new/Beta_nova.SJ.out.tab",
];

export function spliceTraining() {
  const [treePreview, status] = [h("div"), h("div")];
  const tree = fileField("Drop a Newick tree", { onChange: changeTree });
  const genomes = genomeList({ onChange: previewTree, onTree: tree.add });
  const windows = windowsForm();
  const parent = treePicker("By the tree, the name or the best fit");
  const parentField = field("Clade to add to", parent.node);
  const base = modelPicker("splice", chooseBase, "Nothing: train afresh");
  const [method, coverage, context] = [select(METHODS), select(COVERAGES), checkbox({ checked: true })];

  let baseByHand = false;
  base.node.onchange = () => (baseByHand = true);

  /** Until the user says otherwise, organisms borrow from the starter, unless they bring a tree of their own. */
  const refresh = () => base.refresh(baseByHand ? undefined : tree.id() ? "" : SPLICE_STARTER);

  function changeTree() {
    refresh();
    previewTree();
  }

  function chooseBase(details) {
    parent.setTree(details?.structure.tree ?? []);
    parentField.hidden = !details;
    method.disabled = Boolean(details);
  }

  function previewTree() {
    fill(
      treePreview,
      () => tree.id() && preview({ kind: "tree", tree: tree.id(), organisms: genomes.organisms() }),
    );
  }

  async function loadExample() {
    genomes.clear();
    await genomes.add(
      await Promise.all([...EXAMPLE, "tree.nwk"].map((path) => bundledFile(`example/${path}`))),
    );
  }

  const fromGenomes = () => ({
    ...genomes.request(),
    coverage: coverage.value,
    no_context: !context.checked,
  });
  const data = () => ({ tree: tree.id(), ...(windows.node.hidden ? fromGenomes() : windows.request()) });
  const sources = panels("Kind of data", [
    ["Genomes", genomes.node],
    ["Labelled windows", windows.node],
  ]);
  const about =
    "An organism with few known introns borrows from its relatives: those in a stored model, or those in your tree.";
  return {
    data: [
      card("Data", { tools: action("Load example", status, loadExample) }, sources, status),
      card(
        "Relatives",
        { about },
        h("div.fields", field("Build on", base.node), parentField, field("Tree (optional)", tree.node)),
        treePreview,
      ),
    ],
    options: disclosure(
      "Options",
      h("div.fields", field("Method", method), field("Annotation", coverage)),
      ticked("Learn gene structure too", context),
    ),
    refresh,
    training: () => ({
      ...data(),
      ...(base.value() ? { base: base.value(), parent: parent.value() } : { method: method.value }),
    }),
    comparison: data,
  };
}

function windowsForm() {
  const shown = h("div");
  const onchange = () => fill(shown, () => file.id() && preview({ kind: "windows", ...request() }));
  const file = fileField("Drop a table with the columns label and sequence", { onChange: onchange });
  const organism = h("input", { placeholder: "from its column", onchange });
  const kind = select([["", "find out"], "donor", "acceptor"], { onchange });
  const offset = h("input", { type: "number", min: 0, placeholder: "find out", onchange });
  const request = () => ({
    windows: file.id(),
    organism: organism.value.trim() || undefined,
    site_kind: kind.value || undefined,
    site_offset: offset.value ? offset.valueAsNumber : undefined,
  });
  const fields = [
    field("Organism", organism),
    field("Kind of site", kind),
    field("Bases before the GT or AG", offset),
  ];
  return { node: h("div.stack", file.node, h("div.fields", fields), shown), request };
}
