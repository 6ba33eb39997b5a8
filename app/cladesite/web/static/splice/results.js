// A scan's answer: the track, the tables, one site's explanation, and downloads.

import { action, field, panels, select } from "../lib/controls.js";
import { card, h, hint, put } from "../lib/dom.js";
import { fill, meter } from "../lib/feedback.js";
import { count, counted, decimal, reference, shortened, signed, spaced } from "../lib/format.js";
import { download } from "../lib/server.js";
import { table } from "../lib/table.js";
import { explanation } from "./explanation.js";
import { FORMATS, inFormat } from "./formats.js";
import { strandSign, track } from "./track.js";

const LIKELY = 0.5;
const column = (title, key, show) => ({ title, value: (row) => row[key], show });
const STRAND = column("Strand", "strand", strandSign);
const PROBABILITY = column("Probability", "probability", (share) => meter(share, decimal(share)));
const SITE_COLUMNS = [
  {
    ...column("Position", "position", count),
    help: "The intron base at the cut, from 1 on the forward strand",
  },
  STRAND,
  column("Kind", "kind", (kind) => h(`span.kind.${kind}`, kind)),
  { ...column("Score", "score", (score) => signed(score, 1)), help: "The natural log-odds" },
  PROBABILITY,
];
const INTRON_COLUMNS = [
  column("Start", "start", count),
  column("End", "end", count),
  STRAND,
  { title: "Length", value: ({ start, end }) => end - start + 1, show: count },
  PROBABILITY,
];

export function results(query, answer) {
  // Later requests name what served this one, so that they agree with it whatever changes meanwhile.
  const served = { ...query, model: reference(answer.model), organism: answer.organism };
  const shown = h("div.stack");
  const origin = answer.notes.join(" ").replace(answer.organism, spaced);
  const show = (place) =>
    put(shown, sequenceResult(served, query.sequences[place], answer.results[place], origin));
  const choices = answer.results.map(({ id, sites }, place) => [
    place,
    `${shortened(id, 40)} (${counted(sites.length, "site")})`,
  ]);
  const chooser = select(choices, { onchange: () => show(chooser.value) });
  show(0);
  const choice =
    choices.length > 1 && h("div.card", field(`One of ${counted(choices.length, "sequence")}`, chooser));
  return [choice, shown, downloads(served)];
}

function sequenceResult(served, record, { sites, introns }, origin) {
  const why = h("div", { "aria-live": "polite" });
  const drawing = track(record.sequence, sites, introns ?? [], choose);
  const siteTable = table("Sites", SITE_COLUMNS, sites, { pageSize: 9, onSelect: choose });
  const intronTable = table("Introns", INTRON_COLUMNS, introns ?? [], {
    pageSize: 9,
    onSelect: chooseIntron,
  });

  function choose(site) {
    siteTable.select(site);
    drawing.select(site);
    fill(why, () => explanation(served, record, site));
  }

  function chooseIntron(intron) {
    intronTable.select(intron);
    drawing.zoomTo(intron.start, intron.end);
  }

  const likely = (rows, noun) =>
    counted(rows.filter((row) => row.probability >= LIKELY).length, `likely ${noun}`);
  const figures = [
    counted(record.sequence.length, "base"),
    likely(sites, "site"),
    introns && likely(introns, "intron"),
  ];
  const title = [record.id, h("small", figures.filter(Boolean).join(" · "))];
  const help = hint(origin, " Height is probability. Drag to zoom, and click a site for its reasons.");
  const trackCard = card(title, { tools: drawing.tools }, drawing.node, help);
  if (!sites.length) {
    return [
      trackCard,
      hint(`No site reaches a probability of ${served.min_probability}. Lower it under Options.`),
    ];
  }
  choose(sites.reduce((best, site) => (site.score > best.score ? site : best)));
  const tables = [[counted(sites.length, "site"), siteTable.node]];
  if (introns?.length) tables.push([counted(introns.length, "intron"), intronTable.node]);
  return [trackCard, h("div.pair", h("section.card", panels("Table", tables)), why)];
}

function downloads(served) {
  const status = h("div");
  const offered = FORMATS.filter(([format]) => format !== "introns" || !served.no_context);
  const buttons = offered.map(([format, label]) =>
    action(label, status, () => download("predict/splice", inFormat(served, format))),
  );
  const config = action("AUGUSTUS config", status, () => download("predict/splice/hints.cfg"));
  return card("Download", {}, h("div.row", buttons, config), status);
}
