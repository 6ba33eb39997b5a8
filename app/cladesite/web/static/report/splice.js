// The sections of a splice model's report.

import { select } from "../lib/controls.js";
import { card, facts, h, headline, hint, put } from "../lib/dom.js";
import { fill } from "../lib/feedback.js";
import { capitalised, count, decimal, spaced } from "../lib/format.js";
import { depthFirst, withAncestors } from "../lib/phylogeny.js";
import { table } from "../lib/table.js";
import { colour } from "../plots/chart.js";
import { cladogram } from "../plots/cladogram.js";
import { calibration, precisionRecall } from "../plots/curves.js";
import { BASES, letterChart } from "../plots/letters.js";
import { sideBySide } from "../plots/side-by-side.js";

const KINDS = ["donor", "acceptor"];
const STAGES = { site_models: "site models", gene_structure: "gene structure", generalizer: "stacked" };
const FIGURES = [
  ["auprc", "auPRC", "The area under the precision-recall curve: 1 is perfect, and chance is about 0.005"],
  ["precision", "Precision", "The share of sites called, from a probability of 0.5, that are real"],
  ["recall", "Recall", "The share of real sites that are called"],
  ["f1", "F1", "The harmonic mean of precision and recall"],
  ["expected_over_true", "Expected ÷ true", "Summed probability over the true count: 1 is well calibrated"],
];
const FIGURE_COLUMNS = FIGURES.map(([key, title, help]) => ({
  title,
  help,
  value: (member) => member.metrics[key],
  show: (value) => decimal(value),
}));

const figuresOf = (metrics) =>
  FIGURES.map(([key, title]) => [title, key in metrics && decimal(metrics[key])]);

export function spliceReport(details, logosOf) {
  const { members, metrics } = details;
  const having = (...roles) => members.filter((member) => roles.includes(member.role));
  const organisms = having("organism");
  const introns = organisms.reduce((sum, organism) => sum + (organism.details.introns ?? 0), 0);
  const sizes = [
    ["Organisms", count(organisms.length)],
    ["Introns", introns > 0 && count(introns)],
  ];
  return {
    figures: [
      headline([...sizes, ...figuresOf(metrics)]),
      "auprc" in metrics &&
        organisms.length > 1 &&
        hint("Means over the organisms whose annotation is complete."),
    ],
    sections: [
      explorer(having("node", "organism"), details, logosOf),
      stack(having("level0", "level1"), organisms),
    ],
  };
}

/** The phylogeny, beside the curves and logos of the node that is chosen in it. */
function explorer(members, { structure, provenance }, logosOf) {
  const trained = new Map(members.map((member) => [member.name, member]));
  const nodes = withAncestors(depthFirst(structure.tree), ({ name }) => trained.has(name));
  const graded = nodes.map(({ name, parent }) => ({ name, parent, value: trained.get(name)?.metrics.auprc }));
  const drawing = cladogram(graded, "auPRC", (name) => trained.has(name) && choose(name));
  const indented = nodes
    .filter(({ name }) => trained.has(name))
    .map(({ name, depth }) => [name, "\u2002".repeat(depth) + spaced(name)]);
  const chooser = select(indented, { ariaLabel: "Node", onchange: () => choose(chooser.value) });
  const [figures, logos] = [h("div.stack"), h("div.stack")];

  function choose(name) {
    const node = trained.get(name);
    chooser.value = name;
    drawing.select(name);
    put(figures, card(spaced(name), {}, nodeSummary(node), nodeCurves(node)));
    fill(logos, async () => logoCharts(await logosOf(name)));
  }

  choose((addedOrganism(members, provenance) ?? members[0]).name);
  const about = "Choose a clade or an organism to see its curves and what its site models look for.";
  const tree = card("Accuracy along the phylogeny", { about }, chooser, drawing.node);
  return [h("div.pair", tree, figures), logos];
}

/** In a model that was built on another, the organism that was added is the one of interest. */
function addedOrganism(members, { options }) {
  const [added] = options?.base ? [...(options.genomes ?? []), ...(options.unannotated ?? [])] : [];
  return added && members.find(({ name }) => spaced(name) === spaced(added.organism));
}

function nodeSummary({ metrics, details }) {
  const motifs = Object.entries(details.motifs ?? {}).slice(0, 4);
  const fits = KINDS.filter((kind) => kind in details).map((kind) => {
    const { solver, cost, examples, converged } = details[kind];
    const fit = `${count(examples)} examples, C = ${cost}, ${solver} solver`;
    return [`${capitalised(kind)} SVM`, converged ? fit : `${fit}, stopped short of its tolerance`];
  });
  const known = figuresOf(metrics).filter(([, value]) => value);
  return facts([
    ["Held out", known.map((pair) => pair.join(" ")).join(" · ")],
    ["Annotation", details.introns && `${count(details.introns)} introns, ${details.coverage}`],
    ["Motifs", motifs.map(([motif, times]) => `${count(times)} ${motif}`).join(", ")],
    ...fits,
  ]);
}

function nodeCurves({ metrics }) {
  const lines = (curve) =>
    KINDS.filter((kind) => kind in metrics).map((kind) => ({
      name: kind,
      curve: metrics[kind][curve],
      colour: colour(kind),
    }));
  if (!lines("reliability").length) {
    return hint("Curves need a complete annotation: without one, an unlisted site may be real.");
  }
  return [
    h("h3", "Precision and recall"),
    precisionRecall(lines("precision_recall")),
    h("h3", "Calibration: on the dotted line, a probability means what it says"),
    calibration(lines("reliability")),
  ];
}

function logoCharts(logos) {
  const cards = Object.entries(logos).map(([kind, { start, weights }]) => {
    const columns = weights.map((row, at) => ({
      offset: start + at,
      weights: Object.fromEntries(BASES.map((base, place) => [base, row[place]])),
    }));
    const about =
      "Bases above the line speak for a site, and those below against. What all candidates share is blank.";
    const logo = columns.length
      ? letterChart(`Sequence logo of the ${kind} model`, kind, columns, "weight")
      : hint("This model counts words wherever they lie, so it has no logo.");
    return card(`${capitalised(kind)} logo`, { about }, logo);
  });
  return h("div.pair", cards);
}

function stack(stages, organisms) {
  const stageColumns = [
    { title: "Member", value: (member) => STAGES[member.name] ?? member.name },
    { title: "Level", value: (member) => member.role.at(-1) },
  ];
  const organismColumns = [
    { title: "Organism", value: (member) => spaced(member.name), show: (name) => h("i", name) },
    { title: "Introns", value: (member) => member.details.introns, show: count },
  ];
  const points = organisms.flatMap(({ name, metrics }) =>
    Object.entries(metrics.stages ?? {}).map(([stage, { auprc }]) => ({
      row: spaced(name),
      series: STAGES[stage] ?? stage,
      value: auprc,
    })),
  );
  const about =
    "Site models read the bases near a site; the gene-structure pass asks whether it fits into a gene.";
  return [
    card(
      "The stack",
      { about },
      table("Members of the stack", [...stageColumns, ...FIGURE_COLUMNS], stages).node,
      stages.length > 1 && points.length > 0 && sideBySide(points, "auPRC"),
    ),
    card(
      "Organisms",
      {},
      table("Organisms", [...organismColumns, ...FIGURE_COLUMNS], organisms, { pageSize: 25 }).node,
    ),
  ];
}
