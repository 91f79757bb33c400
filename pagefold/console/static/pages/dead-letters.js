import { get } from "../parts/api.js";
import { html } from "../parts/dom.js";
import { count, counted } from "../parts/format.js";
import { card, empty, heading, notice, value } from "../parts/widgets.js";

export async function deadLetters() {
  const { total, letters, problem } = await get("dead-letters");
  const shown = letters.length < total ? `, the newest ${count(letters.length)} shown` : "";
  return [
    heading("Dead letters", `${counted(total, "refused input")}${shown}. Open one to see what was sent.`),
    problem && notice("warn", problem),
    letters.length
      ? html("div.card.results", letters.map(letter))
      : !problem && card(null, null, empty("Nothing has been refused.")),
  ];
}

function letter({ place, reason, input, truncated }) {
  return html(
    "details.result",
    html("summary", html("span.id", value(place)), value(reason)),
    html("pre", input || "(no input was kept)", truncated && html("span.muted", " … cut short")),
  );
}
