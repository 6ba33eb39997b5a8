// The Models view: the registry's versions and aliases and the finished comparisons, and the report of one.

import { badge, card, h, hint, put } from "../lib/dom.js";
import { fill } from "../lib/feedback.js";
import { moment, reference } from "../lib/format.js";
import { newestFirst, versionPath } from "../lib/models.js";
import { get } from "../lib/server.js";
import { report } from "../report/report.js";
import { comparison, comparisonName } from "./comparison.js";
import { versionTools } from "./tools.js";

const COMPARISON = "comparison:";

export function createView() {
  const [index, content] = [h("nav.stack.index", { ariaLabel: "Models" }), h("div.stack")];
  let chosen;

  /** `wanted` is a name, `name@3`, or a comparison's job id after its prefix. */
  function enter(wanted) {
    fill(content, async () => {
      // A predict-only key may see the models, but not the jobs.
      const [models, jobs] = await Promise.all([get("models"), get("jobs?status=succeeded").catch(() => [])]);
      const comparisons = new Map(
        jobs.filter((job) => job.kind === "compare").map((job) => [COMPARISON + job.id, job]),
      );
      const versions = models.flatMap(newestFirst).map(reference);
      const kept = [...versions, ...comparisons.keys()].includes(chosen) ? chosen : versions[0];
      chosen = versions.find((version) => version.startsWith(`${wanted}@`)) ?? (wanted || kept);
      const hadFocus = index.contains(document.activeElement);
      put(index, modelIndex(models, chosen), comparisonIndex(comparisons, chosen));
      if (hadFocus) index.querySelector("[aria-current]")?.focus();
      return comparisons.has(chosen)
        ? comparison(comparisons.get(chosen))
        : versionReport(chosen, () => enter(chosen));
    });
  }

  return { node: h("div.split.narrow", index, content), enter };
}

async function versionReport(pinned, onChange) {
  const path = versionPath(pinned);
  const details = await get(path);
  const logosOf = (organism) => get(`${path}/logos?${new URLSearchParams({ organism })}`);
  return [report(details, logosOf), versionTools(details, onChange)];
}

const entry = (target, chosen, ...content) =>
  h("a.entry", { href: `#models/${target}`, ariaCurrent: target === chosen ? "true" : null }, content);

function modelIndex(models, chosen) {
  const version = (one) => {
    const aliases = one.aliases.map((alias) => badge(alias, "good"));
    return entry(
      reference(one),
      chosen,
      h("span", reference(one)),
      aliases,
      h("small", moment(one.created_at)),
    );
  };
  return ["Splice", "Localization"].map((title) => {
    const own = models.filter((model) => model.kind === title.toLowerCase());
    return card(title, {}, h("div", own.flatMap(newestFirst).map(version)));
  });
}

function comparisonIndex(comparisons, chosen) {
  const entries = [...comparisons].map(([target, job]) =>
    entry(target, chosen, h("span", comparisonName(job)), h("small", moment(job.created_at))),
  );
  const none = hint("None yet. ", h("a", { href: "#train" }, "Train"), " can compare methods on your data.");
  return card("Comparisons", {}, entries.length ? h("div", entries) : none);
}
