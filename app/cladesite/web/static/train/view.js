// The Train view: files in, a preview of how they are read, and the jobs that learn from them.

import { action, field, form, panels } from "../lib/controls.js";
import { card, h, hint } from "../lib/dom.js";
import { fill, visit } from "../lib/feedback.js";
import { jobCard } from "../lib/jobs.js";
import { get, post } from "../lib/server.js";
import { localizationTraining } from "./localization.js";
import { spliceTraining } from "./splice.js";
import { storedFiles } from "./stored.js";

const JOBS_SHOWN = 12;

export function createView() {
  const cards = new Map();
  const jobs = h("div.stack");
  const splice = spliceTraining();

  async function listJobs() {
    const newest = await get(`jobs?limit=${JOBS_SHOWN}`);
    for (const job of newest) if (!cards.has(job.id)) cards.set(job.id, jobCard(job).node);
    return newest.length
      ? newest.map((job) => cards.get(job.id))
      : hint("No job yet. One goes on if you close the page.");
  }

  async function submit(request) {
    await post("jobs", request);
    await fill(jobs, listJobs);
    visit(jobs);
  }

  const forms = panels("Kind of model", [
    ["Splice sites", trainingForm("splice", splice, submit)],
    ["Localization", trainingForm("localization", localizationTraining(), submit)],
  ]);
  return {
    node: h(
      "div.split.reversed",
      h("div.stack", h("h1", "Train a model"), forms),
      card("Jobs", {}, jobs, storedFiles()),
    ),
    enter() {
      splice.refresh();
      fill(jobs, listJobs);
    },
  };
}

/** `parts` holds a kind's data cards and options, and the requests that they amount to. */
function trainingForm(kind, parts, submit) {
  const name = h("input", { required: true, value: `my-${kind}`, spellcheck: false });
  const status = h("div");
  const data = h("div.stack", parts.data);

  function submitWhenUploaded(request) {
    if (data.querySelector("progress")) throw new Error("A file is still uploading. Wait for it to finish.");
    return submit(request);
  }

  const train = () =>
    submitWhenUploaded({ kind: `train_${kind}`, name: name.value.trim(), ...parts.training() });
  const compare = () => submitWhenUploaded({ kind: "compare", ...parts.comparison() });
  // The data stays outside the form, so that Enter in one of its fields starts nothing.
  const start = form(
    () => fill(status, train),
    field("Name of the model", name, "A name that exists gets a new version, and the old ones stay."),
    parts.options,
    h("div.row", h("button.primary", "Start training"), action("Compare methods", status, compare)),
    hint(
      "Comparing cross-validates every method on these files alone. It takes longer, and stores no model.",
    ),
    status,
  );
  return h("div.stack", data, card("Start", {}, start));
}
