// Why one site scored as it did.

import { badge, card, facts, hint } from "../lib/dom.js";
import { meter } from "../lib/feedback.js";
import { capitalised, count, decimal, spaced } from "../lib/format.js";
import { post } from "../lib/server.js";
import { letterChart } from "../plots/letters.js";
import { strandSign } from "./track.js";

/** The gene-structure pass reads less than this far from a site, so the rest need not be sent again. */
const REACH = 30_000;
const LEAST_SHOWN = 0.01;
const MAIN_OUTPUTS = {
  site_model: "Nearby bases alone",
  gene_structure: "Fit into a gene",
  branch_point: "Branch point",
};

export async function explanation(served, record, site) {
  const { position, strand, kind } = site;
  const start = Math.max(0, position - REACH);
  const answer = await post("predict/splice", {
    ...served,
    sequences: [{ sequence: record.sequence.slice(start, position + REACH) }],
    min_probability: 1,
    explain: [{ position: position - start, strand, kind }],
  });
  const [{ level0, bases, cut, contributions }] = answer.results[0].explanations;
  const columns = contributions.map((weight, at) => ({ offset: at - cut, weights: { [bases[at]]: weight } }));
  return card(
    `${capitalised(kind)} at ${count(position)}`,
    { tools: badge(`${strandSign(strand)} strand`) },
    letterChart(`What each base adds to the score of this ${kind}`, kind, columns, "log-odds"),
    hint("A letter's height is how far that base speaks for the site. Drag to see further."),
    facts([...outputs(level0), ["Final probability", bar(site.probability)]], "dl.bars"),
  );
}

const bar = (share) => meter(share, decimal(share));

const outputs = (level0) =>
  Object.entries(level0)
    .filter(([name, share]) => name in MAIN_OUTPUTS || share >= LEAST_SHOWN)
    .map(([name, share]) => [MAIN_OUTPUTS[name] ?? `… as a ${spaced(name)}`, bar(share)]);
