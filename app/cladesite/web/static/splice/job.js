// Scanning a file that is too large to draw, as a job whose result is downloaded.

import { action, field, select } from "../lib/controls.js";
import { card, h } from "../lib/dom.js";
import { byteSize } from "../lib/format.js";
import { jobCard } from "../lib/jobs.js";
import { post } from "../lib/server.js";
import { uploadShown } from "../lib/uploads.js";
import { FORMATS, inFormat } from "./formats.js";

export function scanJob(file, options) {
  const format = select(FORMATS);
  const status = h("div");
  let stored;

  async function start() {
    stored ??= await uploadShown(file, status);
    return jobCard(await post("jobs", { kind: "scan", fasta: stored.id, ...inFormat(options, format.value) }))
      .node;
  }

  const about =
    `${file.name} (${byteSize(file.size)}) is too large for the page to draw, or saved in a form that only the ` +
    "server reads. The server can scan it in the background, and write a file.";
  const controls = h(
    "div.row",
    field("Format", format),
    action("Start the scan", status, start, "button.primary"),
  );
  return card("Scan as a job", { about }, controls, status);
}
