import { get } from "../parts/api.js";
import { html } from "../parts/dom.js";
import { counted, namingFields, titleOf } from "../parts/format.js";
import { address, card, chip, empty, heading, value } from "../parts/widgets.js";

const MOST_FIELDS_SHOWN = 5;

export async function search({ query }) {
  const q = query.get("q")?.trim() ?? "";
  const [{ fields }, { entities }] = await Promise.all([get("settings"), get("entities", { q })]);
  const nothing = q
    ? "Nothing fits. Try other words, an entity's id, source:id, or a page's URL."
    : "No entity is stored yet.";
  return [
    heading(
      "Entities",
      q ? ["The best fits for “", value(q), "”"] : "The newest. Press / to search all of them.",
    ),
    entities.length
      ? html(
          "div.card.results",
          entities.map((entity) => result(entity, fields)),
        )
      : card(null, null, empty(nothing)),
  ];
}

function result(entity, fields) {
  const inTitle = namingFields(entity.fields, fields);
  const others = fields.filter(({ name }) => Object.hasOwn(entity.fields, name) && !inTitle.includes(name));
  const details = others
    .slice(0, MOST_FIELDS_SHOWN)
    .map(({ name }) => html("span", html("span.muted", name), " ", value(entity.fields[name])));
  return html(
    "a.result",
    { href: address(["entities", entity.id]) },
    html("div", html("h2", value(titleOf(entity, fields))), html("div.details", details)),
    html(
      "div.origin",
      html("span.muted", `${counted(entity.member_count, "record")} · ${entity.id}`),
      html(
        "span",
        entity.sources.map((source) => chip(value(source))),
      ),
    ),
  );
}
