// A finished compare job: methods side by side, with their intervals.

import { action } from "../lib/controls.js";
import { card, h, noteList } from "../lib/dom.js";
import { decimal, memberName, moment, signed, spaced } from "../lib/format.js";
import { download } from "../lib/server.js";
import { table } from "../lib/table.js";
import { sideBySide } from "../plots/side-by-side.js";

const SPLICE = {
  name: "Splice methods",
  figure: "auPRC",
  point: (row) => ({ row: spaced(row.organism), series: row.method, value: row.auprc }),
  naming: { Organism: "row", Method: "series" },
};
const LOCALIZATION = {
  name: "Localization members",
  figure: "Accuracy",
  point: (row) => ({ row: memberName(row.member), series: "accuracy", value: row.accuracy }),
  naming: { Member: "row" },
};

const kindOf = (job) => ("records" in job.request ? LOCALIZATION : SPLICE);

export const comparisonName = (job) => kindOf(job).name;

export function comparison(job) {
  const { name, figure, point, naming } = kindOf(job);
  const { rows, notes } = job.result;
  const points = rows.map((row) => ({ ...row, ...point(row) }));
  const interval = (show, low, high) =>
    low != null && h("span.hint", ` (${show(low, 3)} to ${show(high, 3)})`);
  const columns = [
    ...Object.entries(naming).map(([title, key]) => ({ title, value: (one) => one[key] })),
    {
      title: figure,
      value: (one) => one.value,
      show: (value, one) => [decimal(value), interval(decimal, one.low, one.high)],
    },
    {
      title: rows[0].against ? `Gain over ${memberName(rows[0].against)}` : "Gain",
      help: "Measured on the same held-out data; an interval that leaves out 0 is a real difference",
      value: (one) => one.gain,
      show: (gain, one) => [signed(gain, 3), interval(signed, one.gain_low, one.gain_high)],
    },
  ];
  const status = h("div");
  const tools = action("Download the table", status, () => download(`jobs/${job.id}/output`));
  const about = `Cross-validated on the same folds, ${moment(job.created_at)}. Lines are 95% intervals.`;
  return [
    card(`${name}, side by side`, { tools, about }, status, sideBySide(points, figure)),
    card("Figures", {}, table("Figures", columns, points, { pageSize: 30 }).node, noteList(notes)),
  ];
}
