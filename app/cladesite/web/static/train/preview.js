// How the server read some files.

import { h, headline, hint, noteList } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { post } from "../lib/server.js";

const PAST_A_LIMIT = 413;

/** What `show` makes of the preview; by default its counts and notes. */
export async function preview(reading, show = summary) {
  try {
    return show(await post("previews", reading));
  } catch (error) {
    if (error.status === PAST_A_LIMIT) return hint(error.message);
    throw error;
  }
}

export function summary({ counts, notes }) {
  const figures = Object.entries(counts).map(([what, number]) => [what, count(number)]);
  return h("div.preview", headline(figures), noteList(notes));
}
