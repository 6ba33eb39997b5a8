// Which classes are mistaken for which.

import { count, percent, shortened } from "../lib/format.js";
import { chart, colour, isNarrow, namedRows, plain } from "./chart.js";

/** `counts` has a row for each true class and a column for each predicted one. A cell's shade is its row's share. */
export function confusionMatrix(classes, counts) {
  const totals = counts.map((row) => row.reduce((sum, cell) => sum + cell, 0));
  const eachCell = (describe) =>
    counts.map((row, truth) =>
      row.map((cell, said) => describe(cell, cell / (totals[truth] || 1), truth, said)),
    );
  const hover = (cell, share, truth, said) =>
    `${plain(classes[truth])} called ${plain(classes[said])}: ${count(cell)} (${percent(share, 0)})`;
  const heatmap = {
    type: "heatmap",
    z: eachCell((_, share) => share),
    zmin: 0,
    zmax: 1,
    text: eachCell((cell) => (cell ? count(cell) : "")),
    texttemplate: "%{text}",
    hovertext: eachCell(hover),
    hoverinfo: "text",
    colorscale: [colour("paper"), "#8fd3c9", colour("accent-dark")].map((shade, step) => [
      [0, 0.3, 1][step],
      shade,
    ]),
    showscale: false,
    xgap: 2,
    ygap: 2,
  };
  const figure = (width) => {
    const rows = {
      ...namedRows(classes.map((name) => shortened(name, isNarrow(width) ? 11 : 24))),
      showgrid: false,
      ticks: "",
    };
    const tickangle = isNarrow(width) ? -90 : -45;
    const xaxis = { ...rows, range: rows.range.toReversed(), tickangle, title: { text: "predicted" } };
    const height = 130 + Math.max(170, classes.length * (isNarrow(width) ? 18 : 25));
    return { traces: [heatmap], layout: { height, xaxis, yaxis: { ...rows, title: { text: "true" } } } };
  };
  return chart("Confusion matrix", figure).node;
}
