// Watching a job.

import { action } from "./controls.js";
import { badge, disclosure, h, noteList, put } from "./dom.js";
import { failure } from "./feedback.js";
import { capitalised, counted, moment, percent, reference, spaced } from "./format.js";
import { download, get, post } from "./server.js";

const POLL_MILLISECONDS = 500;
const TONES = { running: "busy", succeeded: "good", failed: "bad" };

const isUnfinished = (job) => job.status === "queued" || job.status === "running";

/** Ask after a job until it ends, and resolve to its last state. `onChange` hears each answer. */
async function follow(job, onChange) {
  while (isUnfinished(job)) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    // A server that restarts keeps its jobs, so only a refusal ends the watch.
    job = await get(`jobs/${job.id}`).catch((error) => (error.status < 500 ? Promise.reject(error) : job));
    onChange(job);
  }
  return job;
}

/** A job's progress with a button to cancel it, and then its outcome. `ended` resolves to its last state. */
export function jobCard(job) {
  const [status, outcome, refusal] = [h("span", { role: "status" }), h("div.stack"), h("div")];
  const [progress, step] = [h("progress", { max: 1, "aria-label": "Progress" }), h("span.hint")];
  const cancel = action("Cancel", refusal, async () => show(await post(`jobs/${job.id}/cancel`)));
  const watching = h("div.watching", progress, step, cancel);
  let shownStatus;

  function show(current) {
    progress.value = current.progress;
    const waiting = current.status === "queued";
    put(step, waiting ? "Waiting for a worker" : `${percent(current.progress, 0)} ${current.step}`);
    if (current.status === shownStatus) return;
    shownStatus = current.status;
    watching.hidden = !isUnfinished(current);
    put(status, badge(current.status, TONES[current.status]));
    put(outcome, current.error && failure(current.error), current.result && result(current, refusal));
  }

  show(job);
  const title = h("strong", capitalised(spaced(job.kind)), job.request.name && ` · ${job.request.name}`);
  const head = h("header", h("div", title, h("time.hint", moment(job.created_at))), status);
  const ended = follow(job, show);
  ended.catch((error) => put(refusal, failure(error.message)));
  return { node: h("article.job", head, watching, outcome, refusal), ended };
}

function result(job, refusal) {
  const { model, notes } = job.result;
  const trained = job.kind.startsWith("train_") && reference(model);
  const steps = trained
    ? [
        h("a.button", { href: `#models/${trained}` }, `Report of ${trained}`),
        h("a.button", { href: `#${job.kind.replace("train_", "")}/${trained}` }, "Predict with it"),
      ]
    : [
        job.kind === "compare" && h("a.button", { href: `#models/comparison:${job.id}` }, "See side by side"),
        action("Download", refusal, () => download(`jobs/${job.id}/output`)),
      ];
  return [
    h("div.row", steps),
    notes.length > 0 && disclosure(counted(notes.length, "note"), noteList(notes)),
  ];
}
