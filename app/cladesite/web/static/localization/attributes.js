// A control for each type of attribute. Each reads and writes a list of texts, which is empty when unknown.

import { field, select } from "../lib/controls.js";
import { chip, h, newId, put } from "../lib/dom.js";

export function attributeInput({ name, type, values }) {
  if (type === "list") return listInput(name, values);
  const control =
    type === "number"
      ? h("input", { type: "number", step: "any", placeholder: "unknown" })
      : select([["", "unknown"], ...(type === "flag" ? ["yes", "no"] : values)]);
  return {
    node: field(name, control),
    read: () => [control.value].filter(Boolean),
    write: ([value = ""]) => (control.value = value),
  };
}

/** Several values, picked from the model's own as the user types. */
function listInput(name, values) {
  const offered = h("datalist", { id: newId() }, ...values.map((value) => h("option", { value })));
  const input = h("input", {
    list: offered.id,
    placeholder: `search ${values.length} values`,
    autocomplete: "off",
  });
  const chips = h("div.chips");
  let chosen = [];

  const read = () => [...new Set([...chosen, input.value.trim()])].filter(Boolean);

  function write(written) {
    chosen = written;
    input.value = "";
    const remove = (value) => {
      write(chosen.filter((other) => other !== value));
      input.focus();
    };
    put(chips, ...chosen.map((value) => chip(value, () => remove(value))));
  }

  // Typing may pass through one value on the way to a longer one, so only a pick or Enter takes it.
  input.oninput = (event) =>
    (event.inputType ?? "insertReplacementText") === "insertReplacementText" && write(read());
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || !input.value) return;
    event.preventDefault();
    write(read());
  };
  return { node: field(name, h("div", input, offered, chips)), read, write };
}
