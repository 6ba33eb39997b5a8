// A phylogeny whose nodes are coloured by a figure.

import { decimal, shortened, spaced } from "../lib/format.js";
import { depthFirst } from "../lib/phylogeny.js";
import { chart, colour, namedRows, plain, strokes } from "./chart.js";

const ROW_PIXELS = 31;

/** `listed` holds `{ name, parent, value }`. A node with no value is drawn hollow. */
export function cladogram(listed, valueName, onSelect) {
  const nodes = placed(depthFirst(listed));
  const tips = nodes.filter((node) => !node.children.length);
  const branches = nodes.filter((node) => node.above).map(elbow);
  const graded = nodes.filter((node) => node.value != null);
  let selected;

  const dots = (own, marker) => ({
    mode: "markers",
    x: own.map((node) => node.x),
    y: own.map((node) => node.y),
    customdata: own.map((node) => node.name),
    text: own.map((node) => `${plain(spaced(node.name))}<br>${valueName} ${decimal(node.value)}`),
    hoverinfo: "text",
    cliponaxis: false,
    marker: { size: 13, line: { color: colour("muted"), width: 1 }, ...marker },
  });
  const colouring = {
    color: graded.map((node) => node.value),
    colorscale: "Viridis",
    cmin: Math.min(0.5, ...graded.map((node) => node.value)),
    cmax: 1,
    colorbar: {
      orientation: "h",
      y: 0,
      yanchor: "top",
      thickness: 8,
      outlinewidth: 0,
      title: { text: valueName },
    },
  };

  function figure(width) {
    const most = Math.round(width / 17);
    const rows = namedRows(tips.map((tip) => shortened(spaced(tip.name), most)));
    rows.ticktext = rows.ticktext.map((name, row) => `${decimal(tips[row].value, 2)}  <i>${name}</i>`);
    const ring = { symbol: "circle-open", size: 22, color: colour("ink"), line: { width: 2 } };
    const traces = [
      strokes(branches, { line: { color: "#9fb0ad", width: 1.5 } }),
      dots(
        nodes.filter((node) => node.value == null),
        { color: "white" },
      ),
      dots(graded, colouring),
      dots(
        nodes.filter((node) => node.name === selected),
        ring,
      ),
    ];
    const depth = Math.max(1, -nodes[0].x);
    const xaxis = { visible: false, range: [-1.05 * depth, 0.06 * depth] };
    const yaxis = { ...rows, side: "right", showgrid: false, ticklabelstandoff: 0 };
    const annotations = nodes
      .filter((node) => node.name === selected && node.children.length)
      .map(cladeLabel);
    return {
      traces,
      layout: { height: 90 + ROW_PIXELS * tips.length, showlegend: false, xaxis, yaxis, annotations },
    };
  }

  const drawing = chart(`The phylogeny, coloured by ${valueName}`, figure, {
    click: ({ points: [point] }) => onSelect(point.customdata),
  });
  return {
    node: drawing.node,
    select(name) {
      selected = name;
      drawing.redraw();
    },
  };
}

/** Tips line up at x = 0, and a clade stands one step left of its deepest child, midway between its children. */
function placed(nodes) {
  let row = 0;
  for (const node of nodes) if (!node.children.length) Object.assign(node, { x: 0, y: row++ });
  for (const node of nodes.filter(({ children }) => children.length).reverse()) {
    node.x = Math.min(...node.children.map((child) => child.x)) - 1;
    node.y = (node.children[0].y + node.children.at(-1).y) / 2;
  }
  return nodes;
}

const cladeLabel = ({ x, y, name }) => ({
  x,
  y,
  text: plain(spaced(name)),
  xanchor: "left",
  xshift: 12,
  showarrow: false,
  bgcolor: "white",
});

const elbow = ({ x, y, above }) => [
  [above.x, above.y],
  [above.x, y],
  [x, y],
];
