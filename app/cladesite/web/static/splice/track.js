// A zoomable track: the forward strand above the sequence and the reverse below, with introns as arcs.

import { button, h } from "../lib/dom.js";
import { count, decimal } from "../lib/format.js";
import { chart, colour, strokes } from "../plots/chart.js";
import { baseColour } from "../plots/letters.js";

/** Of the sites in view, and of the introns; zooming in brings out the weaker ones. */
const MOST_DRAWN = 600;
const NARROWEST = 20;
const PIXELS_PER_LETTER = 8;
/** Half the height of the band between the strands, which holds the letters. */
const BAND = 0.15;
const COMPLEMENTS = { A: "T", C: "G", G: "C", T: "A", U: "A" };
const SYMBOLS = { donor: "circle", acceptor: "diamond" };

export const strandSign = (strand) => (strand === "-" ? "−" : strand);

const height = (strand, probability) => (strand === "+" ? 1 : -1) * (BAND + probability);

export function track(letters, sites, introns, onSelect) {
  const whole = [0.5, letters.length + 0.5];
  const [rankedSites, rankedIntrons] = [sites, introns].map((rows) =>
    rows.toSorted((one, other) => other.probability - one.probability),
  );
  let [from, to] = whole;
  let selected = null;

  function figure(width) {
    const shownSites = rankedSites.filter(({ position }) => from <= position && position <= to);
    const shownIntrons = rankedIntrons.filter(({ start, end }) => start <= to && from <= end);
    const legible = (to - from) * PIXELS_PER_LETTER < width;
    const traces = [
      ...arcs(shownIntrons.slice(0, MOST_DRAWN)),
      ...Object.keys(SYMBOLS).flatMap((kind) => pins(kind, shownSites.slice(0, MOST_DRAWN))),
      ring(selected),
      ...(legible ? strandLetters(letters, from, to) : []),
    ];
    const crowded = shownSites.length > MOST_DRAWN ? ` (the ${MOST_DRAWN} likeliest sites in view)` : "";
    return { traces, layout: layout([from, to], `position${crowded}`), config: { doubleClick: false } };
  }

  const drawing = chart("Splice sites and introns along both strands", figure, {
    click: ({ points: [point] }) => point.customdata && onSelect(point.customdata),
    doubleclick: () => show(...whole),
    relayout: (change) =>
      "xaxis.range[0]" in change && show(change["xaxis.range[0]"], change["xaxis.range[1]"]),
  });

  function show(start, end) {
    const span = Math.min(letters.length, Math.max(NARROWEST, end - start));
    from = Math.max(whole[0], Math.min(whole[1] - span, (start + end - span) / 2));
    to = from + span;
    drawing.redraw();
  }

  const around = (centre, span) => show(centre - span / 2, centre + span / 2);
  const middle = () => (from + to) / 2;
  const focus = () =>
    selected && from <= selected.position && selected.position <= to ? selected.position : middle();
  const moves = [
    ["←", "Move left", "ArrowLeft", () => around(middle() - (to - from) / 2, to - from)],
    ["→", "Move right", "ArrowRight", () => around(middle() + (to - from) / 2, to - from)],
    ["+", "Zoom in", "+", () => around(focus(), (to - from) / 3)],
    ["−", "Zoom out", "-", () => around(middle(), (to - from) * 3)],
    ["All", "Show all", "0", () => show(...whole)],
  ];
  drawing.node.tabIndex = 0;
  drawing.node.onkeydown = (event) => {
    const move = moves.find(([, , key]) => key === event.key);
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move.at(-1)();
  };
  const tools = moves.map(([sign, name, , move]) =>
    Object.assign(button(sign, move), { ariaLabel: name, title: name }),
  );

  return {
    node: drawing.node,
    tools: h("div.joined", tools),
    zoomTo: (start, end) => around((start + end) / 2, 1.5 * (end - start)),
    select(site) {
      selected = site;
      around(from <= site.position && site.position <= to ? middle() : site.position, to - from);
    },
  };
}

function pins(kind, sites) {
  const own = sites.filter((site) => site.kind === kind);
  const stem = ({ position, strand, probability }) =>
    [0, probability].map((at) => [position, height(strand, at)]);
  const heads = {
    name: kind,
    legendgroup: kind,
    mode: "markers",
    x: own.map((site) => site.position),
    y: own.map((site) => height(site.strand, site.probability)),
    customdata: own,
    text: own.map((site) => `${kind} at ${count(site.position)}<br>probability ${decimal(site.probability)}`),
    hoverinfo: "text",
    marker: { symbol: SYMBOLS[kind], size: 9, color: colour(kind), line: { color: "white", width: 1 } },
  };
  return [
    strokes(own.map(stem), { legendgroup: kind, opacity: 0.5, line: { color: colour(kind), width: 1 } }),
    heads,
  ];
}

/** An arc is as high as its intron is likely. */
function arcs(introns) {
  const curve = ({ start, end, strand, probability }) =>
    Array.from({ length: 25 }, (_, step) => {
      const angle = (Math.PI * step) / 24;
      return [
        start + ((end - start) * (1 - Math.cos(angle))) / 2,
        height(strand, probability * Math.sin(angle)),
      ];
    });
  const look = { legendgroup: "intron", line: { color: colour("accent"), width: 1.5 } };
  const tops = {
    ...look,
    mode: "markers",
    showlegend: false,
    x: introns.map(({ start, end }) => (start + end) / 2),
    y: introns.map(({ strand, probability }) => height(strand, probability / 2)),
    text: introns.map(
      (one) => `intron ${count(one.start)}–${count(one.end)}<br>probability ${decimal(one.probability)}`,
    ),
    hoverinfo: "text",
    marker: { opacity: 0 },
  };
  const filled = { name: "intron", showlegend: true, fill: "toself", fillcolor: `${colour("accent")}26` };
  return [strokes(introns.map(curve), { ...look, ...filled }), tops];
}

const ring = (site) => ({
  mode: "markers",
  x: [site?.position],
  y: [site && height(site.strand, site.probability)],
  marker: { symbol: "circle-open", size: 19, color: colour("ink"), line: { width: 2 } },
  hoverinfo: "skip",
  showlegend: false,
});

function strandLetters(letters, from, to) {
  const first = Math.ceil(from);
  const forward = [...letters.slice(first - 1, Math.floor(to)).toUpperCase()];
  const reverse = forward.map((base) => COMPLEMENTS[base] ?? "N");
  return [letterRow(forward, first, BAND / 2), letterRow(reverse, first, -BAND / 2)];
}

function letterRow(text, first, level) {
  return {
    mode: "text",
    x: text.map((_, at) => first + at),
    y: text.map(() => level),
    text,
    textfont: { family: "monospace", size: 13, weight: 700, color: text.map(baseColour) },
    hoverinfo: "skip",
    showlegend: false,
  };
}

function layout(range, title) {
  const ticks = ["+", "-"].flatMap((strand) =>
    [0.5, 1].map((probability) => [height(strand, probability), probability]),
  );
  const label = (strand) => ({
    text: `${strandSign(strand)} strand`,
    textangle: -90,
    xref: "paper",
    x: 0,
    xshift: -44,
    y: height(strand, 0.5),
    showarrow: false,
    font: { color: colour("muted") },
  });
  const band = { type: "rect", xref: "paper", x0: 0, x1: 1, y0: -BAND, y1: BAND, layer: "below" };
  return {
    height: 300,
    margin: { l: 48, t: 28 },
    dragmode: "zoom",
    xaxis: {
      range,
      fixedrange: false,
      showgrid: false,
      tickformat: ",d",
      ticks: "outside",
      title: { text: title },
    },
    yaxis: {
      range: [-1.32, 1.32],
      tickvals: ticks.map(([at]) => at),
      ticktext: ticks.map(([, text]) => text),
    },
    shapes: [{ ...band, fillcolor: colour("faint"), line: { width: 0 } }],
    annotations: ["+", "-"].map(label),
  };
}
