// A table's columns as they were read, each with what it is to be used for.

import { select } from "../lib/controls.js";
import { badge, h, put } from "../lib/dom.js";
import { table } from "../lib/table.js";

const USES = [["", "automatic"], "label", "id", "group", "keep", "ignore"];
const LIKELY_LABEL = /loca[lt]|compartment|^label$/i;
const LEARNT_FROM = ["category", "list", "flag", "number", "sequence"];
const TONES = { label: "good", "left out": "busy" };

/** `columns` are `{ name, cells }`. If just one name suggests locations, that column starts as the label. */
export function columnRoles(columns, onchange) {
  const likely = columns.filter(({ name }) => LIKELY_LABEL.test(name));
  const label = likely.length === 1 && likely[0];
  const rows = columns.map((column) => ({
    ...column,
    use: select(USES, {
      ariaLabel: `Use of ${column.name}`,
      value: column === label ? "label" : "",
      onchange,
    }),
    role: h("span"),
  }));
  const shown = [
    { title: "Column", value: (row) => row.name, show: (name) => h("b", name) },
    { title: "Use as", value: (row) => row.use.value, show: (_, row) => row.use },
    { title: "Read as", value: (row) => row.role.textContent, show: (_, row) => row.role },
    {
      title: "First rows",
      value: (row) => row.cells.map((cell) => cell || "–").join(" · "),
      show: (text) => h("small", text),
    },
  ];
  const usedAs = (use) => rows.filter((row) => row.use.value === use).map((row) => row.name);

  function only(use) {
    if (usedAs(use).length > 1) throw new Error(`Only one column can be the ${use}.`);
    return usedAs(use)[0];
  }

  /** To keep a suspect column, a job must name it among all that it is to learn from. */
  function features() {
    const learnt = rows.filter(({ use, role }) => !use.value && LEARNT_FROM.includes(role.textContent));
    return usedAs("keep").length ? [...usedAs("keep"), ...learnt.map((row) => row.name)] : [];
  }

  return {
    node: h("div.columns", table("Columns", shown, rows).node),
    request: () => ({
      label: usedAs("label"),
      id: only("id"),
      group: only("group"),
      ignore: usedAs("ignore"),
      features: features(),
    }),
    show(roles) {
      for (const { name, role } of rows) put(role, roles[name] && badge(roles[name], TONES[roles[name]]));
    },
  };
}
