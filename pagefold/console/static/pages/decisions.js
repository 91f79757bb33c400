import { get } from "../parts/api.js";
import { announce, decide, verdictChip } from "../parts/deciding.js";
import { html } from "../parts/dom.js";
import { moment, recordName } from "../parts/format.js";
import { address, attempt, button, card, empty, heading, notice, table, value } from "../parts/widgets.js";

const MOST_SHOWN = 200;

export async function decisions({ refresh }) {
  const found = await get("decisions", { limit: MOST_SHOWN });
  const undo = attempt(async (decision) => announce(await decide([decision], "undo"), refresh));
  const list = found.decisions.length
    ? decisionTable(found.decisions, undo)
    : empty(
        "Nothing has been decided yet. Start with the ",
        html("a", { href: "#/review" }, "review queue"),
        ".",
      );
  return [
    heading("Decisions", "The newest first. They overrule the matcher, and outlast updates and re-scoring."),
    !found.complete &&
      notice("warn", "There are too many to sort here. `pagefold review export` prints them all."),
    card(null, null, list),
  ];
}

export function decisionTable(list, undo) {
  const link = (key) =>
    html("a", { href: address(["entities"], { q: recordName(key) }) }, value(recordName(key)));
  const rows = list.map((decision) => [
    verdictChip(decision.verdict),
    link(decision.left),
    link(decision.right),
    value(decision.who),
    html("time.muted", { datetime: decision.when }, moment(new Date(decision.when))),
    button("Undo", () => undo(decision), { tone: "small" }),
  ]);
  return table(["Verdict", "Record", "And", "Who", "When", "#"], rows);
}
