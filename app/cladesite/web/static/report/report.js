// The report of one model version. It calls no server, so that it also works as a file.

import { badge, card, disclosure, facts, h, hint, noteList } from "../lib/dom.js";
import { byteSize, counted, moment, reference, spaced } from "../lib/format.js";
import { localizationReport } from "./localization.js";
import { spliceReport } from "./splice.js";

/** `logosOf(node)` gives, or promises, the sequence logos of a splice model's node. */
export function report(details, logosOf) {
  const { figures, sections } =
    details.kind === "splice" ? spliceReport(details, logosOf) : localizationReport(details);
  const aliases = details.aliases.map((alias) => badge(alias, "good"));
  const made = `A ${details.kind} model of ${byteSize(details.size)}, stored ${moment(details.created_at)}.`;
  const head = h(
    "section.card",
    h("header", h("h1", reference(details)), h("div.row", aliases)),
    figures,
    hint(made, " Every figure is measured on data that was held out of the fit."),
  );
  return h("article.stack", head, sections, origin(details));
}

function origin({ notes, parameters, provenance, checksum }) {
  const files = (provenance.inputs ?? []).map(({ name, sha256 }) => [name, h("code", sha256 ?? "a pipe")]);
  const bases = (provenance.models ?? []).map(reference).join(", ");
  return card(
    "How it was made",
    {},
    notes.length > 0 && disclosure(`${counted(notes.length, "note")} from training`, noteList(notes)),
    disclosure(
      "Settings",
      facts([["software", provenance.software], ["built on", bases], ...settings(parameters)]),
    ),
    disclosure("Checksums (SHA-256)", facts([["this model", h("code", checksum)], ...files])),
  );
}

/** Nested settings as pairs of name and text. */
function settings(values, prefix = "") {
  return Object.entries(values).flatMap(([name, value]) =>
    value?.constructor === Object
      ? settings(value, `${prefix}${name} `)
      : [[spaced(prefix + name), [value ?? []].flat(2).join(", ")]],
  );
}
