// Choosing a stored model.

import { select, setOptions } from "./controls.js";
import { reference } from "./format.js";
import { get } from "./server.js";

/** Where the REST interface keeps the version `name@3`. */
export const versionPath = (pinned) => `models/${pinned.split("@").map(encodeURIComponent).join("/versions/")}`;

export const newestFirst = (model) => model.versions.toSorted((one, other) => other.version - one.version);

/** A list of the versions of one kind, newest first. `onChange` hears the details of the one that is chosen. */
export function modelPicker(kind, onChange, leading = []) {
  let announced;
  const node = select([], { onchange: announce });

  async function announce() {
    const chosen = node.value;
    if (chosen === announced) return;
    announced = chosen;
    const details = chosen ? await get(versionPath(chosen)) : null;
    if (chosen === announced) await onChange(details);
  }

  /** Read the registry again. `preferred` is a name, or `name@3`. */
  async function refresh(preferred) {
    const models = (await get("models")).filter((model) => model.kind === kind);
    const versions = models.flatMap(newestFirst);
    setOptions(node, [...leading, ...versions.map((version) => [reference(version), describe(version)])]);
    const wanted = versions.find((version) => [version.name, reference(version)].includes(preferred));
    if (wanted) node.value = reference(wanted);
    await announce();
  }

  return { node, refresh };
}

const describe = (version) => [reference(version), ...version.aliases].join(" · ");
