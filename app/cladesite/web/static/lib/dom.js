// Building elements. Strings become text nodes and never markup, so a user's names stay text.

/** `h("button.primary", { onclick }, "Run")`. The properties may be left out; `false` and `null` add nothing. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) node.classList.add(...classes);
  put(node, children);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (name.includes("-") || name === "list") node.setAttribute(name, value);
    else node[name] = value;
  }
  return node;
}

/** Replace a node's children. */
export function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
}

let lastId = 0;
export const newId = () => `id${++lastId}`;

export const button = (label, onclick, selector = "button") =>
  h(selector, { type: "button", onclick }, label);

export const hint = (...text) => h("p.hint", text);

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

export const removeButton = (what, onclick) =>
  h("button.link", { type: "button", ariaLabel: `Remove ${what}`, title: "Remove", onclick }, "✕");

/** Something that was chosen, and can be taken back. */
export const chip = (text, onRemove) => h("span.chip", text, removeButton(text, onRemove));

/** A titled panel; `tools` stand beside the title. */
export function card(title, { tools, about }, ...content) {
  const head = h("header", h("h2", title), tools && h("div.row", tools));
  return h("section.card", head, about && hint(about), content);
}

export const disclosure = (summary, ...content) =>
  h("details", h("summary", summary), h("div.stack", content));

/** A list of terms, from `[term, value]` pairs. Those with no value are left out. */
export function facts(pairs, selector = "dl.facts") {
  const known = pairs.filter(([, value]) => value || value === 0);
  return h(selector, ...known.map(([term, value]) => h("div", h("dt", term), h("dd", value))));
}

/** A few large figures. */
export const headline = (pairs) => facts(pairs, "dl.headline");

export const noteList = (notes) => notes.length > 0 && h("ul.notes", ...notes.map((note) => h("li", note)));
