// Choosing a stored model.

import { select, setOptions } from "./controls.js";
import { h } from "./dom.js";
import { fill } from "./feedback.js";
import { reference } from "./format.js";
import { get } from "./server.js";

export const SPLICE_STARTER = "eukaryotes";

/** Where the REST interface keeps the version `name@3`. */
export const versionPath = (pinned) =>
  `models/${pinned.split("@").map(encodeURIComponent).join("/versions/")}`;

export const newestFirst = (model) => model.versions.toSorted((one, other) => other.version - one.version);

/**
 * A list of one kind's versions. `onChange` hears the details of the one that is chosen,
 * or null for the option `none`, if that is given a text.
 */
export function modelPicker(kind, onChange, none) {
  const status = h("div");
  const list = select([], { onchange: () => fill(status, announce) });
  let announced;

  async function announce() {
    const chosen = list.value;
    if (chosen === announced) return;
    const details = chosen ? await get(versionPath(chosen)) : null;
    if (chosen !== list.value || chosen === announced) return;
    announced = chosen;
    onChange(details);
  }

  /** Read the registry again, and choose `wanted` if it is given: a name, `name@3`, or "" for none. */
  async function choose(wanted) {
    const versions = (await get("models")).filter((model) => model.kind === kind).flatMap(newestFirst);
    const options = versions.map((one) => [reference(one), [reference(one), ...one.aliases].join(" · ")]);
    setOptions(list, none ? [["", none], ...options] : options);
    const found = versions.find((version) => [version.name, reference(version)].includes(wanted));
    if (found || wanted === "") list.value = found ? reference(found) : "";
    await announce();
  }

  return {
    node: h("div", list, status),
    value: () => list.value,
    choose,
    /** Like `choose`, but a failure is shown under the list. */
    refresh: (wanted) => fill(status, () => choose(wanted)),
  };
}
