// Methods side by side: a dot for each, on a row for each organism or member.

import { decimal, shortened } from "../lib/format.js";
import { chart, isNarrow, namedRows, plain } from "./chart.js";

const SYMBOLS = ["circle", "diamond", "square", "triangle-up", "x", "star"];

const distinct = (values) => [...new Set(values)];

/** Each point is `{ row, series, value }`, with `low` and `high` where it has an interval. */
export function sideBySide(points, axisTitle) {
  const rows = distinct(points.map((point) => point.row));
  const series = distinct(points.map((point) => point.series));
  // Intervals would hide each other on one line.
  const lanes = points.some((point) => point.low != null) ? series.length : 1;
  const traces = series.map((name, place) => {
    const own = points.filter((point) => point.series === name && point.value != null);
    const shift = (0.6 * ((place % lanes) - (lanes - 1) / 2)) / lanes;
    const reach = (end) => own.map((point) => Math.abs((point[end] ?? point.value) - point.value));
    return {
      name: plain(name),
      mode: "markers",
      x: own.map((point) => point.value),
      y: own.map((point) => rows.indexOf(point.row) + shift),
      error_x: { array: reach("high"), arrayminus: reach("low"), thickness: 1.5, width: 0 },
      marker: { size: 9, symbol: SYMBOLS[place % SYMBOLS.length] },
      text: own.map(describe),
      hoverinfo: "text",
    };
  });
  const figure = (width) => ({
    traces,
    layout: {
      height: 90 + rows.length * ((isNarrow(width) ? 24 : 15) + 9 * lanes),
      margin: { t: 28 },
      xaxis: { title: { text: axisTitle } },
      yaxis: rowAxis(rows, isNarrow(width)),
    },
  });
  return chart(`${axisTitle}, side by side`, figure).node;
}

/** On a phone, a long name takes two lines. */
function rowAxis(names, narrow) {
  const axis = namedRows(names.map((name) => shortened(name, 48)));
  const broken = (text) => text.replace(/^(?=.{22})(.{8,24}) /, "$1<br>");
  return narrow ? { ...axis, ticktext: axis.ticktext.map(broken), tickfont: { size: 11 } } : axis;
}

function describe({ row, series, value, low, high }) {
  const interval = low == null ? "" : ` (${decimal(low)} to ${decimal(high)})`;
  return `${plain(row)}<br>${plain(series)}: ${decimal(value)}${interval}`;
}
