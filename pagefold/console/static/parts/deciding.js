// Sends decisions, and says what came of them.
import { post } from "./api.js";
import { html } from "./dom.js";
import { recordName } from "./format.js";
import { attempt, button, chip, entityLink, toast } from "./widgets.js";

const WHO = "pagefold.who";
const MOST_ENTITIES_NAMED = 4;
const TONES = { same: "for", different: "against" };

const keyOf = ({ source, id }) => ({ source, id });
const who = () => localStorage.getItem(WHO) || null;

export const pairName = ({ left, right }) => JSON.stringify([recordName(left), recordName(right)].sort());
export const verdictChip = (verdict) => chip(verdict, TONES[verdict]);

export function decide(pairs, verdict) {
  const keys = pairs.map(({ left, right }) => ({ left: keyOf(left), right: keyOf(right) }));
  return post("decisions", { pairs: keys, verdict, who: who() });
}

export function takeOut(record) {
  return post("take-out", { record: keyOf(record), who: who() });
}

export function entityOf(record, memberships) {
  return memberships.find((each) => each.source === record.source && each.id === record.id)?.entity;
}

export function outcome({ state, memberships }) {
  if (state === "queued") return "Queued on Kafka: it takes effect when a worker comes to it.";
  const entities = [...new Set(memberships.map(({ entity }) => entity))].slice(0, MOST_ENTITIES_NAMED);
  if (!entities.length) return "These records are no longer stored.";
  const links = entities.map((id, index) => [index ? " and " : "", entityLink(id)]);
  return [entities.length === 1 ? "Now one entity, " : "Now in ", links, "."];
}

/** Shows a result, with a way to take it back. `after` gets each result, to update the page. */
export function announce(result, after) {
  const undo = attempt(async () => announce(await decide(result.decisions, "undo"), after));
  const undone = result.decisions[0].verdict === "undo";
  toast("good", html("span", undone && "Undone. ", outcome(result)), !undone && button("Undo", undo));
  after(result);
}

/** `decided` is the standing decision on the pair, if any. */
export function verdictButtons(pair, decided, after) {
  const answer = attempt(async (verdict) => announce(await decide([pair], verdict), after));
  if (decided && decided.verdict !== "unsure") return button("Undo the decision", () => answer("undo"));
  return [
    button("Same", () => answer("same"), { tone: "for" }),
    button("Different", () => answer("different"), { tone: "against" }),
  ];
}

export function whoBox(defaultName) {
  const oninput = ({ target }) => localStorage.setItem(WHO, target.value.trim());
  const box = html("input", { value: who(), placeholder: defaultName, maxlength: 200, size: 12, oninput });
  return html("label.inline.muted", "Deciding as", box);
}
