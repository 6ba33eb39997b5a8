// Predicted locations: a table of the records, and one record's probabilities and reasons.

import { badge, card, disclosure, facts, h, hint, noteList, put } from "../lib/dom.js";
import { meter } from "../lib/feedback.js";
import { capitalised, counted, percent, reference, shortened, signed } from "../lib/format.js";
import { table } from "../lib/table.js";

const CLASSES_SHOWN = 7;
const doubt = (result) => result.uncertain && badge("uncertain", "busy");
const locations = (result) => (result.locations ?? [result.localization]).join(", ");
const peptide = ({ peptide, cleavage }) => (cleavage ? `${peptide}, cut after residue ${cleavage}` : peptide);
const bar = (share) => meter(share, percent(share));

const COLUMNS = [
  { title: "Record", value: (result) => result.id, show: (id) => shortened(id, 32) },
  { title: "Location", value: locations, show: (text, result) => [text, " ", doubt(result)] },
  { title: "Probability", value: (result) => result.probability, show: bar },
];

export function answers({ model, results, notes }, tools) {
  const chosen = h("div.stack", { "aria-live": "polite" });
  const listing = table("Predictions", COLUMNS, results, { pageSize: 8, onSelect: choose });

  function choose(result) {
    listing.select(result);
    put(chosen, verdict(result));
  }

  choose(results[0]);
  const many =
    (results.length > 1 || tools) && card(counted(results.length, "record"), {}, listing.node, tools);
  return [many, chosen, h("div.card", noteList([`Served by ${reference(model)}.`, ...notes]))];
}

function verdict(result) {
  const ranked = Object.entries(result.probabilities).sort(([, one], [, other]) => other - one);
  const bars = (some) =>
    facts(
      some.map(([name, share]) => [name, bar(share)]),
      "dl.bars",
    );
  const rest = ranked.splice(CLASSES_SHOWN);
  const unknown = result.unknown_values.join("; ");
  const probabilities = card(
    result.id,
    { tools: doubt(result) },
    h("p.verdict", locations(result), h("small", percent(result.probability))),
    result.uncertain && hint(`Do not rely on this answer: ${result.doubt}.`),
    result.training_label?.length > 0 && hint(`Training saw this record, as ${result.training_label.join(", ")}.`),
    bars(ranked),
    rest.length > 0 && disclosure(counted(rest.length, "less likely location"), bars(rest)),
    result.peptide &&
      facts([
        ["Targeting peptide", peptide(result)],
        ["In a membrane", percent(result.membrane)],
      ]),
    unknown && hint(`Unlike anything in training, and passed over: ${unknown}.`),
  );
  return h("div.pair", probabilities, result.reasons && reasons(result));
}

function reasons({ localization, reasons: { votes, factors } }) {
  const said = votes.map((vote) => [
    [capitalised(vote.view), " → ", h("b", vote.localization)],
    bar(vote.probability),
  ]);
  const largest = Math.max(0.1, ...factors.map(({ effect }) => Math.abs(effect)));
  const weighed = factors.map(({ kind, name, value, effect }) => [
    [kind === "homologue" ? "Resembles " : "", h("b", name), " ", h(["sequence", "peptide"].includes(kind) ? "code" : "span", value)],
    h(effect > 0 ? "div" : "div.against", meter(Math.abs(effect) / largest, signed(100 * effect, 1))),
  ]);
  return card(
    "Why",
    {},
    h("h3", "What each kind of evidence says alone"),
    said.length ? facts(said, "dl.bars") : hint("This record has none of the evidence that the model reads."),
    h("h3", "What mattered"),
    hint(`Percentage points that each adds to ${localization}, against the answer without it.`),
    weighed.length ? facts(weighed, "dl.bars") : hint("No single piece of evidence changes the answer."),
  );
}
