// The sections of a localization model's report.

import { select } from "../lib/controls.js";
import { card, h, headline, put } from "../lib/dom.js";
import { meter } from "../lib/feedback.js";
import { count, decimal, memberName, percent } from "../lib/format.js";
import { table } from "../lib/table.js";
import { colour } from "../plots/chart.js";
import { confusionMatrix } from "../plots/confusion.js";
import { calibration } from "../plots/curves.js";
import { sideBySide } from "../plots/side-by-side.js";

const WHOLE = "the whole stack";

export function localizationReport({ members, metrics, structure }) {
  const measured = [
    { name: WHOLE, metrics, details: {} },
    ...members.filter((member) => member.metrics.records),
  ];
  const [low, high] = metrics.accuracy_interval;
  const figures = headline([
    ["Records", count(metrics.records)],
    ["Classes", count(structure.classes.length)],
    ["Accuracy", percent(metrics.accuracy)],
    ["95% interval", `${percent(low, 0)}–${percent(high, 0)}`],
    ["Micro F1", "micro_f1" in metrics && decimal(metrics.micro_f1)],
    ["Calibration error", decimal(metrics.calibration_error)],
  ]);
  return { figures, sections: [stack(measured), errors(measured, structure.classes)] };
}

function stack(members) {
  const columns = [
    { title: "Member", value: (member) => memberName(member.name) },
    { title: "Level", value: (member) => member.role?.at(-1) },
    {
      title: "Weight",
      help: "Its share of the vote, for a record that has every kind of evidence",
      value: (member) => member.details.weight,
      show: (weight) => (weight == null ? decimal(weight) : meter(weight, decimal(weight, 2))),
    },
    { title: "Records", value: (member) => member.metrics.records, show: count },
    { title: "Accuracy", value: (member) => member.metrics.accuracy, show: (share) => percent(share) },
    {
      title: "Brier",
      help: "The squared error of the probabilities: lower is better",
      value: (member) => member.metrics.brier,
      show: (error) => decimal(error),
    },
  ];
  const points = members.map(({ name, metrics }) => {
    const [low, high] = metrics.accuracy_interval;
    return { row: memberName(name), series: "accuracy", value: metrics.accuracy, low, high };
  });
  const about =
    "Each member is measured on the records that have its evidence, so compare those with equal counts.";
  const listing = table("Members of the stack", columns, members, { pageSize: 40 }).node;
  return card("The stack", { about }, listing, sideBySide(points, "accuracy, with its 95% interval"));
}

/** The confusion matrix, calibration and classes of the stack, or of the member that is chosen. */
function errors(members, classes) {
  const options = members.map((member, place) => [place, memberName(member.name)]);
  const chooser = select(options, { ariaLabel: "Member", onchange: () => show(members[chooser.value]) });
  const [matrix, curve, listing] = [h("div"), h("div"), h("div")];

  function show({ name, metrics }) {
    put(matrix, confusionMatrix(classes, metrics.confusion));
    const line = { name: memberName(name), curve: metrics.calibration, colour: colour("accent") };
    put(curve, calibration([line]));
    put(listing, classTable(classes, metrics));
  }

  show(members[0]);
  const about = "On the dotted line, the likeliest class is right as often as its probability says.";
  return [
    card(
      "Confusion matrix",
      { tools: chooser, about: "A cell's shade is its share of the true class." },
      matrix,
    ),
    h("div.pair", card("Classes", {}, listing), card("Calibration", { about }, curve)),
  ];
}

function classTable(classes, { confusion, mcc }) {
  const rows = classes.map((name, place) => {
    const records = confusion[place].reduce((sum, cell) => sum + cell, 0);
    return { name, records, found: records ? confusion[place][place] / records : null, mcc: mcc[place] };
  });
  const columns = [
    { title: "Class", value: (row) => row.name },
    { title: "Records", value: (row) => row.records, show: count },
    { title: "Found", value: (row) => row.found, show: (share) => meter(share, percent(share, 0)) },
    {
      title: "MCC",
      help: "Matthews' correlation: 1 is perfect, and 0 is chance",
      value: (row) => row.mcc,
      show: (value) => decimal(value, 2),
    },
  ];
  rows.sort((one, other) => other.records - one.records);
  return table("Classes", columns, rows, { pageSize: 8 }).node;
}
