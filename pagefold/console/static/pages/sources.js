import { get } from "../parts/api.js";
import { html } from "../parts/dom.js";
import { count, counted } from "../parts/format.js";
import { card, chip, empty, heading, outsideLink, table, value } from "../parts/widgets.js";

export async function sources() {
  const { total, sources: found } = await get("sources");
  const shown = found.length < total ? `, ${count(found.length)} shown` : "";
  const rows = found.map((source) => [
    html("span.record", html("b", value(source.site)), html("span.id", outsideLink(source.url))),
    source.subject ? chip(value(source.subject), "for") : value(null),
    html("span.id", `${source.method} `, value(source.action)),
    source.controls.map((control) => chip(value(control.label || control.name))),
    html("span.muted", source.rule),
  ]);
  return [
    heading("Sources", `${counted(total, "searchable database")} found behind forms${shown}`),
    card(
      null,
      null,
      rows.length
        ? table(["Found on", "Subject", "Sends to", "Asks for", "Rule"], rows)
        : empty("None yet. `pagefold worker discover` looks for them in the page stream."),
    ),
  ];
}
