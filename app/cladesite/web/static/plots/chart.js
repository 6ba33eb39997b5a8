// Plotly, loaded when the first chart needs it, with the looks that all charts share.

import { h, put } from "../lib/dom.js";
import { failure } from "../lib/feedback.js";

const pageStyle = getComputedStyle(document.documentElement);

/** One of the style sheet's colours. */
export const colour = (name) => pageStyle.getPropertyValue(`--${name}`).trim();

/** Colours that readers with any colour vision can tell apart (Okabe and Ito). */
const SERIES = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"];

/** Plotly reads tags in its texts, so a user's name must pass through this. */
export const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const isNarrow = (width) => width < 520;

// The buttons are listed, because Plotly's own choice includes one that sends the chart to its cloud.
const CONFIG = {
  modeBarButtons: [["toImage"]],
  toImageButtonOptions: { format: "svg", filename: "cladesite" },
  displaylogo: false,
  showTips: false,
  showAxisRangeEntryBoxes: false,
};

let loading;

export function loadPlotly() {
  loading ??= new Promise((resolve, reject) => {
    if (window.Plotly) return resolve(window.Plotly);
    const onerror = () => {
      loading = undefined;
      reject(new Error("The plotting library did not load."));
    };
    document.head.append(
      h("script", { src: "static/plotly.js", onload: () => resolve(window.Plotly), onerror }),
    );
  });
  return loading;
}

/**
 * `figure(width)` gives `{ traces, layout }`, and is called again by `redraw` and when the width changes.
 * `events` are Plotly's, without their prefix.
 */
export function chart(description, figure, events = {}) {
  const node = h("div.chart", { role: "figure", "aria-label": description });
  let drawnWidth = 0;

  async function redraw() {
    const width = node.clientWidth;
    if (!width) return;
    drawnWidth = width;
    const { traces, layout, config } = figure(width);
    node.style.minHeight = `${layout.height}px`;
    const Plotly = await loadPlotly().catch((error) => put(node, failure(error.message)));
    if (!Plotly) return;
    const listening = Boolean(node.on);
    const drawn = Plotly.react(
      node,
      traces,
      { template: template(), width, ...layout },
      { ...CONFIG, ...config },
    );
    if (!listening)
      for (const [name, listener] of Object.entries(events)) node.on(`plotly_${name}`, listener);
    await drawn;
  }

  const observer = new ResizeObserver(() => {
    if (node.isConnected) return node.clientWidth !== drawnWidth && requestAnimationFrame(redraw);
    if (!drawnWidth) return;
    observer.disconnect();
    window.Plotly?.purge(node);
  });
  observer.observe(node);
  return { node, redraw };
}

/** A trace of separate lines or outlines, each a list of `[x, y]`. */
export function strokes(lines, properties) {
  const points = lines.flatMap((line) => [...line, [null, null]]);
  const [x, y] = [0, 1].map((axis) => points.map((point) => point[axis]));
  return { x, y, mode: "lines", hoverinfo: "skip", showlegend: false, ...properties };
}

/** An axis with a row for each name, the first at the top. */
export const namedRows = (names) => ({
  tickvals: names.map((_, row) => row),
  ticktext: names.map(plain),
  range: [names.length - 0.5, -0.5],
  ticklabelstandoff: 6,
});

function template() {
  const axis = {
    fixedrange: true,
    automargin: true,
    zeroline: false,
    gridcolor: colour("faint"),
    title: { standoff: 8, font: { size: 12, color: colour("muted") } },
  };
  return {
    layout: {
      font: { family: pageStyle.fontFamily, size: 12, color: colour("ink") },
      margin: { l: 8, r: 12, t: 8, b: 8 },
      colorway: SERIES,
      hovermode: "closest",
      hoverlabel: { bgcolor: "white", bordercolor: colour("line"), font: { color: colour("ink") } },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      dragmode: false,
      xaxis: axis,
      yaxis: axis,
    },
  };
}
