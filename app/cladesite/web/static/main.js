// Shows the view that the address names. A view is loaded on first use, and keeps its state afterwards.

import { h } from "./lib/dom.js";
import { fill } from "./lib/feedback.js";
import { offerKeyChange } from "./lib/key.js";

const links = [...document.querySelectorAll(".masthead nav a")];
const main = document.querySelector("main");
const views = new Map();

function route() {
  const [hash, argument] = location.hash.split("/");
  const current = links.find((link) => link.hash === hash) ?? links[0];
  const name = current.hash.slice(1);
  if (!views.has(name)) views.set(name, { section: main.appendChild(h("section", { id: `${name}-view` })) });
  for (const link of links) link.ariaCurrent = link === current ? "page" : null;
  for (const [other, { section }] of views) section.hidden = other !== name;
  document.title = `${current.textContent} · cladesite`;
  enter(name, views.get(name), argument);
}

async function enter(name, state, argument) {
  state.created ??= fill(state.section, async () => {
    state.view = await (await import(`./${name}/view.js`)).createView();
    return state.view.node;
  });
  await state.created;
  if (state.view) state.view.enter(argument);
  else state.created = undefined;
}

// A file that misses its drop zone would replace the page, and all work on it.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
addEventListener("hashchange", route);
offerKeyChange(document.getElementById("change-key"));
route();
