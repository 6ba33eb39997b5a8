// A table that sorts by any column, and shows a page of rows at a time.

import { button, h, put } from "./dom.js";
import { count } from "./format.js";

const collator = new Intl.Collator("en", { numeric: true });

/**
 * A column is `{ title, value(row), show(value, row), help }`; numbers are set flush right.
 * With `onSelect`, a row can be chosen by a click, or by the button in its first cell.
 */
export function table(label, columns, rows, { pageSize = 12, onSelect } = {}) {
  const state = { rows: [...rows], page: 0, column: null, direction: 1, selected: null };
  const alignments = columns.map(({ value }) => (rows.some((row) => isNumber(value(row))) ? ".number" : ""));
  const heads = columns.map((column, place) =>
    h(
      `th${alignments[place]}`,
      { scope: "col", title: column.help },
      button(column.title, () => sort(place)),
    ),
  );
  const body = h("tbody");
  const extent = h("span", { "aria-live": "polite" });
  const pages = Math.ceil(rows.length / pageSize);
  const turn = (step) => show((state.page + step + pages) % pages);

  function sort(place) {
    state.direction = state.column === place ? -state.direction : 1;
    state.column = place;
    const { value } = columns[place];
    state.rows.sort((one, other) => compare(value(one), value(other), state.direction));
    for (const head of heads) head.ariaSort = null;
    heads[place].ariaSort = state.direction > 0 ? "ascending" : "descending";
    show(0);
  }

  function rowNode(row) {
    const cells = columns.map(({ value, show = (text) => text }, place) => {
      const content = show(value(row), row);
      return h(
        `td${alignments[place]}`,
        onSelect && !place ? button(content, undefined, "button.link") : content,
      );
    });
    return onSelect ? h("tr.choosable", { onclick: () => onSelect(row) }, cells) : h("tr", cells);
  }

  function show(page) {
    state.page = page;
    const shown = state.rows.slice(page * pageSize, (page + 1) * pageSize);
    put(body, shown.map(rowNode));
    put(
      extent,
      `${count(page * pageSize + 1)}–${count(page * pageSize + shown.length)} of ${count(rows.length)}`,
    );
    mark();
  }

  function mark() {
    for (const [place, node] of [...body.children].entries()) {
      node.ariaCurrent = state.rows[state.page * pageSize + place] === state.selected ? "true" : null;
    }
  }

  /** Mark a row, and turn to its page. */
  function select(row) {
    state.selected = row;
    const page = Math.floor(state.rows.indexOf(row) / pageSize);
    if (page >= 0 && page !== state.page) show(page);
    else mark();
  }

  show(0);
  const grid = h("table", { "aria-label": label }, h("thead", h("tr", heads)), body);
  const pager = h(
    "div.pager",
    extent,
    button("Previous", () => turn(-1)),
    button("Next", () => turn(1)),
  );
  return { node: h("div", h("div.scrolling", grid), pages > 1 && pager), select };
}

const isNumber = (value) => typeof value === "number";

/** Missing values come last in either direction. */
function compare(one, other, direction) {
  if (one == null || other == null) return (one == null) - (other == null);
  return direction * (isNumber(one) ? one - other : collator.compare(one, other));
}
