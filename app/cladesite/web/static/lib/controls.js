// The parts that forms are made of.

import { button, h, newId, put } from "./dom.js";
import { fill } from "./feedback.js";

/** A control under its label. `help` explains it. */
export function field(label, control, help) {
  const input = control.querySelector("input, select") ?? control;
  const explained = help && h("small", { id: newId() }, help);
  input.id ||= newId();
  if (help) input.setAttribute("aria-describedby", explained.id);
  return h("div.field", h("label", { htmlFor: input.id }, label), control, explained);
}

export const checkbox = (properties) => h("input", { type: "checkbox", ...properties });

export const ticked = (label, box) => h("label.ticked", box, label);

/** Each option is a text, or a pair of value and text. */
export function select(options, properties = {}) {
  const node = h("select");
  setOptions(node, options);
  return Object.assign(node, properties);
}

/** Keeps the choice if it is still on offer. */
export function setOptions(node, options) {
  const chosen = node.value;
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  put(node, ...pairs.map(([value, text]) => h("option", { value }, text)));
  if (pairs.some(([value]) => value === chosen)) node.value = chosen;
}

/** Radio buttons that look like a switch. Each option is a pair of value and text. */
function segments(label, options, onChange) {
  const name = newId();
  const radios = options.map(([value, text], place) =>
    h("label", h("input", { type: "radio", name, checked: !place, onchange: () => onChange(value) }), text),
  );
  return h("div.segments", { role: "radiogroup", "aria-label": label }, radios);
}

/** A switch between panels, from `[text, node]` pairs. */
export function panels(label, titled) {
  const show = (shown) => titled.forEach(([, node]) => (node.hidden = node !== shown));
  show(titled[0][1]);
  const options = titled.map(([text, node]) => [node, text]);
  return [segments(label, options, show), titled.map(([, node]) => node)];
}

/** A button for slow work. What the work returns, or why it failed, goes into `status`. */
export const action = (label, status, work, selector) => button(label, () => fill(status, work), selector);

export function form(onSubmit, ...content) {
  const submit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  return h("form.stack", { onsubmit: submit }, content);
}

/** Takes files that are dropped on it or on `target`, or chosen by click or keyboard. */
export function dropZone(label, onFiles, { multiple = false, target } = {}) {
  const input = h("input", { type: "file", multiple });
  const zone = h("label.drop-zone", input, label);
  const take = (files) => files.length && onFiles([...files]);
  input.onchange = () => {
    take(input.files);
    input.value = "";
  };
  for (const node of [zone, target].filter(Boolean)) {
    node.ondragenter = () => zone.classList.add("over");
    node.ondragleave = () => zone.classList.remove("over");
    node.ondrop = (event) => {
      zone.classList.remove("over");
      take(event.dataTransfer.files);
    };
  }
  return zone;
}
