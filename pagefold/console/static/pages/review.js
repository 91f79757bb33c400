import { get } from "../parts/api.js";
import { decide, entityOf, outcome, pairName, verdictChip, whoBox } from "../parts/deciding.js";
import { fill, html, onKeys } from "../parts/dom.js";
import { evidenceTable, score } from "../parts/evidence.js";
import { counted, valueText } from "../parts/format.js";
import { attempt, button, card, empty, entityLink, heading, table, value } from "../parts/widgets.js";

const MOST_PASSED = 100;
const MOST_ANSWERS_SHOWN = 8;

export async function review({ signal }) {
  const [waiting, question, recent] = [html("span"), html("div"), html("div")];
  const answers = []; // newest first
  let passed = []; // skipped, or answered and still queued on Kafka
  let current;

  async function showNext(wanted) {
    const queue = await get("reviews", { limit: passed.length + 1 });
    const next =
      wanted ?? queue.reviews.find(({ evidence }) => !passed.includes(pairName(evidence)))?.evidence;
    current = next;
    fill(waiting, `${counted(queue.waiting, "doubtful pair")} waiting, most useful first`);
    fill(question, card(null, null, next ? pair(next, queue.memberships, buttons) : finished(queue.waiting)));
    fill(
      recent,
      answers.length > 0 && card("Your answers", counted(answers.length, "pair"), answerTable(answers)),
    );
  }

  function pass() {
    passed = [...passed, pairName(current)].slice(-MOST_PASSED);
  }

  const act = attempt(async (action) => {
    question.ariaBusy = "true"; // an answer that makes the scorer learn can take a moment
    await perform(action).finally(() => (question.ariaBusy = "false"));
  });

  async function perform(action) {
    if (action === "undo") {
      if (!answers.length) return;
      await decide([answers[0].evidence], "undo");
      await showNext(answers.shift().evidence);
    } else if (current) {
      const result = action === "skip" ? null : await decide([current], action);
      if (result) answers.unshift({ evidence: current, verdict: action, result });
      if (result?.state !== "applied") pass();
      current = null; // so that the pair is not answered twice if the next one fails to load
      await showNext();
    }
  }

  function buttons() {
    return [
      button("Same", () => act("same"), { key: "S", tone: "for" }),
      button("Different", () => act("different"), { key: "D", tone: "against" }),
      button("Unsure", () => act("unsure"), { key: "U" }),
      button("Next", () => act("skip"), { key: "N", title: "Leave this pair in the queue" }),
      button("Undo", () => act("undo"), { key: "Z", disabled: !answers.length }),
    ];
  }

  const [settings] = await Promise.all([get("settings"), showNext()]);
  const actions = { s: "same", d: "different", u: "unsure", n: "skip", z: "undo" };
  onKeys(
    Object.fromEntries(Object.entries(actions).map(([key, action]) => [key, () => act(action)])),
    signal,
  );
  return [heading("Review", waiting, whoBox(settings.who)), question, recent];
}

function pair(evidence, memberships, buttons) {
  const [left, right] = [evidence.left, evidence.right].map((record) => entityOf(record, memberships));
  const place =
    left === right
      ? ["merged for now, in ", entityLink(left)]
      : ["apart for now, in ", entityLink(left), " and ", entityLink(right)];
  const state = html(
    "span.grow",
    score(evidence.probability),
    left && right && html("span.muted", " · ", place),
  );
  return html("div.stack.question", html("div.toolbar", state, buttons()), evidenceTable(evidence));
}

function finished(waiting) {
  return empty(
    waiting
      ? "You have seen every pair. Reload to go through the skipped ones."
      : "No doubtful pair is waiting.",
  );
}

function answerTable(answers) {
  const rows = answers.slice(0, MOST_ANSWERS_SHOWN).map(({ evidence, verdict, result }) => {
    const field = evidence.fields.find(({ left, right }) => valueText(left) && valueText(right));
    return [
      verdictChip(verdict),
      value(field?.left),
      value(field?.right),
      html("span.muted", outcome(result)),
    ];
  });
  return table(["Verdict", "Record", "And", "Result"], rows);
}
