// The organisms to train on. Dropped files are paired by their names, and the user can pair them otherwise.

import { dropZone, field, select, setOptions } from "../lib/controls.js";
import { h, hint, put, removeButton } from "../lib/dom.js";
import { fill } from "../lib/feedback.js";
import { spaced } from "../lib/format.js";
import { uploadShown } from "../lib/uploads.js";
import { preview } from "./preview.js";

const FASTA = /\.(fa|fasta|fna|fas|fsa|2bit)(\.\w+)?$/i;
const TREE = /\.(nwk|newick|nw|tre|tree|treefile|phy)(\.\w+)?$/i;
const STANDARD_CODE = 1;

const stem = (file) => file.name.replace(FASTA, "").replace(/\.(gff3?|gtf|gbff|gb[kf]?|genbank|embl)(\.\w+)?$/i, "");

export function genomeList({ onChange, onTree }) {
  const [list, status] = [h("div.stack"), h("div")];
  let [stored, rows] = [[], []];

  async function add(files) {
    const added = [];
    for (const file of files.filter(({ name }) => !TREE.test(name)))
      added.push(await uploadShown(file, status));
    put(status);
    stored.push(...added);
    const fastas = added.filter((file) => FASTA.test(file.name));
    fastas.forEach(addRow);
    for (const row of rows) row.offer(stored);
    for (const file of added.filter((other) => !fastas.includes(other)))
      pair(file, added.length - fastas.length);
    changed();
    const trees = files.filter(({ name }) => TREE.test(name));
    if (trees.length) await onTree(trees);
  }

  /** With the genome of its name, or else the only one that lacks an annotation; a GFF3 may embed its own. */
  function pair(annotation, annotations) {
    const bare = rows.filter((row) => !row.read().annotation);
    const named = bare.filter((row) => annotation.name.startsWith(`${row.stem}.`));
    const longest = named.sort((one, other) => other.stem.length - one.stem.length)[0];
    const only = bare.length === 1 && annotations === 1 && bare[0];
    (longest || only || addRow(annotation)).annotate(annotation);
  }

  function addRow(fasta) {
    const remove = () => {
      rows = rows.filter((other) => other !== row);
      changed();
    };
    const row = genomeRow(fasta, stored, onChange, remove);
    rows.push(row);
    return row;
  }

  function changed() {
    put(list, ...rows.map((row) => row.node));
    for (const row of rows) row.refresh();
    onChange();
  }

  function request() {
    if (!rows.length) throw new Error("Drop a genome and its annotation first.");
    const entries = rows.map((row) => row.read());
    const files = entries.map(({ organism, fasta, annotation }) => ({ organism, fasta, annotation }));
    const bare = files.filter((entry) => !entry.annotation);
    const coded = entries.filter((entry) => entry.genetic_code !== STANDARD_CODE);
    return {
      genomes: files.filter((entry) => entry.annotation),
      unannotated: bare.length ? bare : undefined,
      genetic_code: coded.length
        ? Object.fromEntries(coded.map((one) => [one.organism, one.genetic_code]))
        : undefined,
    };
  }

  const zone = dropZone(
    "Drop genomes, annotations and a tree, or choose them",
    (files) => fill(status, () => add(files)),
    {
      multiple: true,
    },
  );
  const help = hint(
    "A FASTA for each organism, with GFF3, GTF, BED12 or STAR junctions; or a GenBank or EMBL file. Files may be compressed.",
  );
  return {
    node: h("div.stack", zone, help, status, list),
    add,
    request,
    organisms: () => rows.map((row) => row.read().organism).filter(Boolean),
    clear: () => ([stored, rows] = [[], []]),
  };
}

function genomeRow(file, stored, onRename, onRemove) {
  const organism = h("input", { value: spaced(stem(file)), spellcheck: false, onchange: onRename });
  const [fasta, annotation] = [select([], { onchange: refresh }), select([], { onchange: refresh })];
  const code = h("input", {
    type: "number",
    min: 1,
    value: STANDARD_CODE,
    title: "The number of an NCBI translation table",
    onchange: refresh,
  });
  const shown = h("div");
  let previewed;

  const read = () => ({
    organism: organism.value.trim(),
    fasta: fasta.value,
    annotation: annotation.value || undefined,
    genetic_code: code.valueAsNumber,
  });

  function offer(files) {
    const options = files.map(({ id, name }) => [id, name]);
    setOptions(fasta, options);
    setOptions(annotation, [["", "none: adapt to the bare genome"], ...options]);
  }

  function refresh() {
    const reading = { kind: "genome", ...read() };
    if (previewed !== JSON.stringify(reading)) fill(shown, () => preview(reading));
    previewed = JSON.stringify(reading);
  }

  offer(stored);
  fasta.value = file.id;
  const fields = [field("Organism", organism), field("Genome", fasta), field("Annotation", annotation)];
  const controls = h(
    "div.genome-fields",
    fields,
    field("Genetic code", code),
    removeButton("this organism", onRemove),
  );
  const annotate = ({ id }) => (annotation.value = id);
  return { node: h("div.genome", controls, shown), stem: stem(file), read, offer, annotate, refresh };
}
