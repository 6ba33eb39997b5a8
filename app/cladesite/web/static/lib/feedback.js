// What the user sees while waiting, and when something fails.

import { h, put } from "./dom.js";

const newestWork = new WeakMap();

export const failure = (message) => h("p.failure", { role: "alert" }, message);

export const emptyState = (title, ...content) => h("div.empty", h("h2", title), content);

/** Put what `work` returns into `node`, or else why it failed. Work that was started later wins. */
export async function fill(node, work) {
  const turn = Symbol();
  newestWork.set(node, turn);
  node.ariaBusy = "true";
  const content = await Promise.resolve()
    .then(work)
    .catch((error) => failure(error.message));
  if (newestWork.get(node) !== turn) return;
  node.ariaBusy = null;
  put(node, content);
}

export const fillAndVisit = (node, work) => fill(node, work).then(() => visit(node));

/** Move the keyboard, a screen reader and a phone's screen on to a result. */
export function visit(node) {
  node.tabIndex = -1;
  node.focus({ preventScroll: true });
  const { top } = node.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) node.scrollIntoView();
}

/** A probability as a small bar with its figure. */
export function meter(share, text) {
  const bar = h("span.bar", h("span"));
  bar.firstChild.style.width = `${100 * share}%`;
  return h("span.meter", bar, h("span.figure", text));
}
