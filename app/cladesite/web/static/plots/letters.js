// Bases drawn as letters whose height is a weight: sequence logos, and one site's contributions.

import { chart, colour, strokes } from "./chart.js";

export const BASES = ["A", "C", "G", "T"];

const arc = (radius, from, to) =>
  Array.from({ length: 17 }, (_, step) => {
    const angle = ((from + ((to - from) * step) / 16) * Math.PI) / 180;
    return [0.5 + radius * Math.cos(angle), 0.5 + radius * Math.sin(angle)];
  });

// Outlines in the unit square. A font's letters cannot be stretched to a height in data units.
// prettier-ignore
const OUTLINES = {
  A: [[0, 0], [0.39, 1], [0.61, 1], [1, 0], [0.79, 0], [0.7, 0.24], [0.36, 0.24], [0.36, 0.4], [0.64, 0.4],
      [0.5, 0.79], [0.36, 0.4], [0.36, 0.24], [0.3, 0.24], [0.21, 0]],
  C: [...arc(0.5, 35, 325), ...arc(0.31, 325, 35)],
  G: [...arc(0.5, 38, 360), [0.52, 0.5], [0.52, 0.35], ...arc(0.31, 331, 38)],
  T: [[0.39, 0], [0.39, 0.83], [0, 0.83], [0, 1], [1, 1], [1, 0.83], [0.61, 0.83], [0.61, 0]],
};

export const baseColour = (base) => colour(BASES.includes(base) ? `base-${base}` : "muted");

/**
 * `columns` hold `{ offset, weights: { base: weight } }`, with offsets counted from the cut.
 * The chart opens on the bases that matter for this kind of site, and can be dragged sideways.
 */
export function letterChart(description, kind, columns, axisTitle) {
  const letters = columns.flatMap(stacked);
  const traces = BASES.map((base) => {
    const outlines = letters.filter((letter) => letter.base === base).map(outline);
    return strokes(outlines, { fill: "toself", fillcolor: baseColour(base), line: { width: 0 } });
  });
  const figure = (width) => ({ traces, layout: layout(kind, columns, axisTitle, width) });
  return chart(description, figure).node;
}

/** A column's letters, piled up from zero in both directions with the largest outermost. */
function stacked({ offset, weights }) {
  let [above, below] = [0, 0];
  const smallestFirst = Object.entries(weights).sort((one, other) => Math.abs(one[1]) - Math.abs(other[1]));
  return smallestFirst.map(([base, weight]) => {
    const bottom = weight > 0 ? (above += weight) - weight : (below += weight);
    return { base, offset, bottom, height: Math.abs(weight) };
  });
}

const outline = ({ base, offset, bottom, height }) =>
  OUTLINES[base].map(([x, y]) => [offset + 0.06 + 0.88 * x, bottom + height * y]);

function layout(kind, columns, axisTitle, width) {
  const shown = Math.min(columns.length, Math.floor(width / 17));
  const [first, last] = [columns[0].offset, columns.at(-1).offset + 1];
  const intronSide = kind === "donor" ? 1 : -1;
  const start = Math.max(first, Math.min(last - shown, Math.round(shown * (0.2 * intronSide - 0.5))));
  // Biologists count from the cut without a zero.
  const ticks = columns.map(({ offset }) => offset + (offset >= 0)).filter((at) => at % 5 === 0 || at === 1);
  const side = (text, direction) => ({
    text,
    x: 0,
    xanchor: direction > 0 ? "left" : "right",
    xshift: 4 * direction,
    yref: "paper",
    y: 1,
    yanchor: "bottom",
    showarrow: false,
    font: { color: colour("muted") },
  });
  const exon = { x0: 0, x1: intronSide > 0 ? first : last, yref: "paper", y0: 0, y1: 1 };
  return {
    height: 200,
    margin: { t: 22 },
    dragmode: "pan",
    xaxis: {
      range: [start, start + shown],
      fixedrange: false,
      showgrid: false,
      tickvals: ticks.map((at) => at - Math.sign(at) / 2),
      ticktext: ticks.map((at) => (at > 0 ? `+${at}` : `−${-at}`)),
    },
    yaxis: { title: { text: axisTitle }, zeroline: true, zerolinecolor: colour("line"), showgrid: false },
    shapes: [{ type: "rect", layer: "below", fillcolor: colour("faint"), line: { width: 0 }, ...exon }],
    annotations: [side("intron", intronSide), side("exon", -intronSide)],
  };
}
