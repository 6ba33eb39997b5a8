// Predicting for a whole table or FASTA, as the job that `cladesite localize` is.

import { action, field, form } from "../lib/controls.js";
import { h, put } from "../lib/dom.js";
import { fillAndVisit } from "../lib/feedback.js";
import { jobCard } from "../lib/jobs.js";
import { download, get, post } from "../lib/server.js";
import { fileField } from "../lib/uploads.js";
import { answers } from "./answers.js";

/** Reasons take several predictions for each record, so a file larger than a small proteome goes without. */
const LARGEST_EXPLAINED = 4e6;

export function fileForm(model, { views, attributes }, output, organism) {
  const records = fileField("Drop a table or a protein FASTA, or choose one", { onChange: predict });
  const interactions = fileField("Drop edge lists", { multiple: true, onChange: predict });
  const sequences = fileField("Drop a protein FASTA", { onChange: predict });

  function predict() {
    if (!records.id()) return;
    const request = {
      kind: "localize",
      model,
      organism: organism(),
      records: records.id(),
      interactions: interactions.ids(),
      sequences: sequences.id(),
      explain: records.files()[0].size <= LARGEST_EXPLAINED,
    };
    fillAndVisit(output, async () => {
      const job = await run({ ...request, format: "json" }, output);
      const status = h("div");
      const saveTable = async () => download(`jobs/${(await run(request, status)).id}/output`);
      const tools = [h("div.row", action("Download as a table", status, saveTable)), status];
      return answers({ ...job.result, results: await get(`jobs/${job.id}/output`) }, tools);
    });
  }

  return form(
    predict,
    field("Records", records.node, "CSV, TSV or Excel, with the model's columns; or FASTA."),
    views.includes("interactions") && field("Interactions (optional)", interactions.node),
    views.includes("sequence") && attributes.length > 0 && field("Sequences (optional)", sequences.node),
    h("div.row", h("button.primary", "Predict")),
  );
}

/** Shows the job in `place` while it runs, and resolves to it once it has succeeded. */
async function run(request, place) {
  const { node, ended } = jobCard(await post("jobs", request));
  put(place, h("div.card", node));
  const job = await ended;
  if (job.status !== "succeeded") throw new Error(job.error ?? "The job was cancelled.");
  return job;
}
