// Precision-recall and calibration curves. Each takes `{ name, curve, colour }` for every line.

import { count } from "../lib/format.js";
import { chart, colour, plain, strokes } from "./chart.js";

function unitSquare(description, traces, across, up) {
  const axis = (text) => ({ range: [-0.02, 1.03], dtick: 0.2, title: { text } });
  const layout = { height: 260, margin: { t: 28 }, xaxis: axis(across), yaxis: axis(up), showlegend: true };
  return chart(description, () => ({ traces, layout: structuredClone(layout) })).node;
}

export function precisionRecall(lines) {
  const traces = lines.map(({ name, curve, colour: color }) => ({
    name: plain(name),
    x: curve.recall,
    y: curve.precision,
    mode: "lines",
    line: { color, width: 2.5 },
    hovertemplate: "recall %{x:.2f}, precision %{y:.2f}<extra></extra>",
  }));
  return unitSquare(
    "Precision against recall",
    traces,
    "recall: real sites found",
    "precision: calls that are real",
  );
}

export function calibration(lines) {
  // prettier-ignore
  const ideal = strokes([[[0, 0], [1, 1]]], { line: { color: colour("muted"), dash: "dot", width: 1 } });
  const traces = lines.map(({ name, curve, colour: color }) => ({
    name: plain(name),
    x: curve.predicted,
    y: curve.observed,
    text: curve.count.map((cases) => count(Math.round(cases))),
    mode: "lines+markers",
    line: { color, width: 1.5 },
    // A point that rests on few cases is drawn small, as it may stray by chance.
    marker: { size: curve.count.map((cases) => Math.min(11, 4 + 2.5 * Math.log10(1 + cases))) },
    hovertemplate: "said %{x:.2f}, right %{y:.2f} of %{text}<extra></extra>",
  }));
  return unitSquare("Calibration curve", [ideal, ...traces], "probability given", "share that was right");
}
