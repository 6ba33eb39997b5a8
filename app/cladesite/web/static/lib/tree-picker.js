// A searchable tree of organisms and clades, as an ARIA combobox that takes any other name too.

import { h, newId, put } from "./dom.js";
import { spaced } from "./format.js";
import { depthFirst, withAncestors } from "./phylogeny.js";

const MOST_SHOWN = 300;
const DEEPEST_INDENT = 10;

/** `automatic` says what happens when no node is chosen. Typed text that is not chosen is sent as it is. */
export function treePicker(automatic) {
  const list = h("ul.tree", { id: newId(), role: "listbox", tabIndex: -1, "aria-label": "The model's tree" });
  const input = h("input", {
    role: "combobox",
    placeholder: automatic,
    autocomplete: "off",
    spellcheck: false,
    "aria-autocomplete": "list",
    "aria-controls": list.id,
    onclick: () => open(""),
    oninput: () => open(input.value),
    onblur: close,
    onkeydown: press,
  });
  let nodes = [];
  let active = null;
  list.onmousedown = (event) => event.preventDefault(); // Or the input loses the focus before the click.

  function open(query) {
    const wanted = spaced(query).trim().toLowerCase();
    const matches = (node) => spaced(node.name).toLowerCase().includes(wanted);
    const shown = withRelatives(nodes, matches).slice(0, MOST_SHOWN);
    const none = !wanted && option("", automatic, "li.automatic");
    const isNode = nodes.some((node) => spaced(node.name).toLowerCase() === wanted);
    const other = wanted && !isNode && option(query.trim(), `Look up “${query.trim()}”`, "li.automatic");
    put(list, none, other, shown.map(nodeOption));
    list.hidden = false;
    input.ariaExpanded = "true";
    const typed = spaced(input.value).trim().toLowerCase();
    activate(typed ? bestMatch([...list.children], typed) : null);
  }

  function close() {
    list.hidden = true;
    input.ariaExpanded = "false";
    activate(null);
  }

  function option(value, text, selector) {
    const choose = () => {
      input.value = value;
      close();
    };
    return h(selector, { id: newId(), role: "option", onclick: choose }, text);
  }

  function nodeOption(node) {
    const item = option(spaced(node.name), spaced(node.name), node.children.length ? "li.clade" : "li.tip");
    item.style.setProperty("--depth", Math.min(node.depth, DEEPEST_INDENT));
    return item;
  }

  function activate(item) {
    if (active) active.ariaSelected = null;
    active = item;
    input.setAttribute("aria-activedescendant", item?.id ?? "");
    if (item) item.ariaSelected = "true";
    item?.scrollIntoView({ block: "nearest" });
  }

  function press(event) {
    const vertical = event.key === "ArrowDown" || event.key === "ArrowUp";
    if (vertical && list.hidden) open("");
    else if (event.key === "ArrowDown") activate(active?.nextElementSibling ?? list.firstElementChild);
    else if (event.key === "ArrowUp") activate(active?.previousElementSibling ?? list.lastElementChild);
    else if (event.key === "Enter" && active) active.click();
    else if (event.key === "Escape" && !list.hidden) close();
    else return;
    event.preventDefault();
  }

  function setTree(listed) {
    const isChosen = () => nodes.some((node) => spaced(node.name) === input.value);
    const wasChosen = isChosen();
    nodes = depthFirst(listed);
    if (wasChosen && !isChosen()) input.value = ""; // A typed name means something to any model.
  }

  close();
  return {
    node: h("div.tree-picker", input, list),
    input,
    setTree,
    value: () => input.value.trim() || undefined,
  };
}

/** The option with this very name, or else the first with a word that starts so, or else the look-up. */
function bestMatch(options, typed) {
  const tests = [(name) => name === typed, (name) => ` ${name}`.includes(` ${typed}`), () => true];
  return tests.map((test) => options.find((option) => test(option.textContent.toLowerCase()))).find(Boolean);
}

/** The matching nodes, with the clades above them and everything within them. */
function withRelatives(nodes, matches) {
  const within = new Set();
  for (const node of nodes) if (matches(node) || within.has(node.above)) within.add(node);
  return withAncestors(nodes, (node) => within.has(node));
}
