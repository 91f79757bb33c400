import { get, post } from "../parts/api.js";
import { fill, html } from "../parts/dom.js";
import { evidenceTable, score } from "../parts/evidence.js";
import { titleOf } from "../parts/format.js";
import { address, attempt, card, empty, heading, notice, recordLabel, value } from "../parts/widgets.js";

export async function match() {
  const { fields } = await get("settings");
  const results = html("div.stack", card(null, null, empty("Fill in whatever you know of the record.")));
  const boxes = [...fields, { name: "source", type: "optional" }].map(({ name, type }, index) => {
    const box = html("input", { placeholder: type, autocomplete: "off", autofocus: index === 0 });
    return { name, box, label: html("label", name, box) };
  });
  const look = attempt(async () => {
    const record = boxes.filter(({ box }) => box.value.trim()).map(({ name, box }) => [name, box.value]);
    try {
      const { matches } = await post("match", Object.fromEntries(record));
      const nothing = card(null, null, empty("Nothing stored is like it: it would be a new entity."));
      fill(results, matches.length ? matches.map((each) => candidate(each, fields)) : nothing);
    } catch (error) {
      fill(results, notice("bad", error.message));
    }
  });
  const onsubmit = (event) => {
    event.preventDefault();
    look();
  };
  const form = html(
    "form.fields",
    { onsubmit },
    boxes.map(({ label }) => label),
    html("button.for", "Find matches"),
  );
  return [
    heading("Try a record", "What would it match? It is cleaned and scored like any other, and not stored."),
    html("div.beside.form", card(null, null, form), results),
  ];
}

function candidate({ entity, evidence }, fields) {
  const title = html("a", { href: address(["entities", entity.id]) }, value(titleOf(entity, fields)));
  return card(
    title,
    score(evidence.probability),
    evidenceTable(evidence, [html("b", "Yours"), recordLabel(evidence.right)]),
  );
}
