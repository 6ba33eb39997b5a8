// A form for one record, built from the attributes and the evidence that a model was trained on.

import { field, form, select } from "../lib/controls.js";
import { button, disclosure, h, put, removeButton } from "../lib/dom.js";
import { parseSequences } from "../lib/fasta.js";
import { counted } from "../lib/format.js";
import { attributeInput } from "./attributes.js";

const SHOWN_AT_FIRST = 8;

export function recordForm(structure, onSubmit) {
  const inputs = new Map(
    structure.attributes.map((attribute) => [attribute.name, attributeInput(attribute)]),
  );
  const fields = [...inputs.values()].map((input) => input.node);
  const further = fields.splice(SHOWN_AT_FIRST);
  const partners = structure.interactions && partnerList(structure.interactions.types, structure.classes);
  const letters = h("textarea.sequence", { rows: 9, spellcheck: false, placeholder: ">my_protein\nMSE…" });
  const buttons = h("div.row", h("button.primary", "Predict"));

  /** A FASTA with several sequences gives a record for each. */
  function read() {
    const filled = [...inputs]
      .map(([name, input]) => [name, input.read()])
      .filter(([, values]) => values.length);
    const known = { attributes: Object.fromEntries(filled), interactions: partners?.read() ?? [] };
    if (letters.value.trim())
      return parseSequences(letters.value).map((sequence) => ({ ...known, ...sequence }));
    if (!filled.length && !known.interactions.length)
      throw new Error("Fill in at least one thing that you know.");
    return [{ id: "This gene", ...known }];
  }

  function write({ attributes = {}, interactions = [], sequence = "" }) {
    for (const [name, input] of inputs) input.write(attributes[name] ?? []);
    partners?.write(interactions);
    letters.value = sequence;
  }

  const node = form(
    onSubmit,
    structure.views.includes("sequence") && field("Protein sequence or FASTA", letters),
    fields,
    further.length > 0 && disclosure(counted(further.length, "more attribute"), further),
    partners?.node,
    buttons,
  );
  return { node, buttons, read, write };
}

function partnerList(types, classes) {
  const readers = new WeakMap();
  const rows = h("div.partners");
  const more = button("Add a partner", () => add({}).querySelector("input").focus(), "button.link");

  function add({ partner = "", type = "", localization = "" }) {
    const name = h("input", {
      ariaLabel: "Partner's name",
      placeholder: "name",
      value: partner,
      required: true,
    });
    const kind = select([["", "any type"], ...types.filter(Boolean)], {
      ariaLabel: "Type of interaction",
      value: type,
    });
    const place = select([["", "where?"], ...classes], {
      ariaLabel: "Partner's location",
      value: localization,
    });
    const remove = () => {
      row.remove();
      more.focus();
    };
    const row = h("div", name, kind, place, removeButton("this partner", remove));
    readers.set(row, () => ({ partner: name.value, type: kind.value, localization: place.value }));
    return rows.appendChild(row);
  }

  return {
    node: h("fieldset.field", h("legend", "Interaction partners"), rows, h("div", more)),
    read: () => [...rows.children].map((row) => readers.get(row)()),
    write(interactions) {
      put(rows);
      interactions.forEach(add);
    },
  };
}
