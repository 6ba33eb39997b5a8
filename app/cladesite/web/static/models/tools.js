// What can be done with a stored version: use it, export it, or give it an alias.

import { action, field, form } from "../lib/controls.js";
import { card, h } from "../lib/dom.js";
import { fill } from "../lib/feedback.js";
import { reference } from "../lib/format.js";
import { versionPath } from "../lib/models.js";
import { call, download } from "../lib/server.js";

export function versionTools(details, onChange) {
  const { name, version, kind } = details;
  const status = h("div");
  const alias = h("input", { required: true, placeholder: "production", spellcheck: false });

  async function setAlias() {
    await call("PUT", `models/${name}/aliases/${encodeURIComponent(alias.value.trim())}`, { version });
    onChange();
  }

  return card(
    "Use this version",
    {},
    h(
      "div.row",
      h("a.button", { href: `#${kind}/${reference(details)}` }, "Predict with it"),
      action("Download the model file", status, () => download(`${versionPath(reference(details))}/export`)),
    ),
    form(
      () => fill(status, setAlias),
      h("div.row", field("Point an alias at it", alias), h("button", "Set alias")),
    ),
    status,
  );
}
