import { get } from "../parts/api.js";
import { announce, decide, entityOf, takeOut, verdictButtons } from "../parts/deciding.js";
import { fill, html } from "../parts/dom.js";
import { evidenceTable, score } from "../parts/evidence.js";
import { chance, count, counted, recordName, titleOf, words } from "../parts/format.js";
import { buildGraph, drawGraph, edgeText, weakestBond } from "../parts/graph.js";
import {
  address,
  attempt,
  button,
  card,
  empty,
  entityLink,
  heading,
  notice,
  pager,
  recordLabel,
  value,
} from "../parts/widgets.js";
import { decisionTable } from "./decisions.js";

const PAGE_SIZE = 12;

export async function entity({ name, query, refresh }) {
  const page = { start: query.get("start") ?? 0, limit: PAGE_SIZE };
  const [{ fields }, shown] = await Promise.all([
    get("settings"),
    get(`entities/${encodeURIComponent(name)}`, page),
  ]);
  // A decision may move these members to another id: follow them, unless the reader has gone elsewhere.
  const after = ({ memberships }) => {
    const here = location.hash.split("?")[0] === address(["entities", name]);
    const gone = memberships.length > 0 && memberships.every((each) => each.entity !== name);
    const heir = shown.members.map((member) => entityOf(member, memberships)).find(Boolean);
    if (here && gone && heir) location.replace(address(["entities", heir]));
    else refresh();
  };
  const undo = attempt(async (decision) => announce(await decide([decision], "undo"), after));
  const { member_count: size, merged_from: merged } = shown;
  return [
    heading(
      value(titleOf(shown, fields)),
      `${shown.id} · version ${shown.version} · ${counted(size, "record")}`,
    ),
    merged < size &&
      notice(
        "warn",
        `The merged values here come from the oldest ${count(merged)} members. The published ones come from all.`,
      ),
    card(
      "Members",
      "Shaded: where the merged value came from. Marked: words that the merged value lacks.",
      membersTable(shown, fields, after),
      pager(shown.start, PAGE_SIZE, size, (start) => address(["entities", name], { start })),
    ),
    await evidence(buildGraph(shown), after),
    shown.decisions.length > 0 &&
      card("Decisions", "About these members", decisionTable(shown.decisions, undo)),
  ];
}

function membersTable(shown, fields, after) {
  const remove = attempt(async (member) => announce(await takeOut(member), after));
  const titles = shown.members.map((member, index) =>
    html("th", html("span.member", html("span.badge", `${shown.start + index + 1}`), recordLabel(member))),
  );
  const actions = shown.members.map((member) =>
    html(
      "td",
      button("Take out", () => remove(member), { tone: "small" }),
    ),
  );
  return html(
    "div.scroll",
    html(
      "table.members",
      html("thead", html("tr", html("th"), html("th.merged", "Merged"), titles)),
      html(
        "tbody",
        fields.map(({ name }) => fieldRow(name, shown)),
      ),
      shown.member_count > 1 && html("tfoot", html("tr", html("th"), html("td.merged"), actions)),
    ),
  );
}

function fieldRow(name, { fields, provenance, members, merged_from: size }) {
  const own = (values) => (Object.hasOwn(values, name) ? values[name] : null);
  const [merged, origin] = [own(fields), own(provenance)];
  const cells = members.map((member) => {
    const chosen = origin?.source === member.source && origin.id === member.id;
    const foundBy = own(member.found_by ?? {});
    return html(
      "td",
      { class: chosen && "chosen", title: foundBy && `Found by: ${foundBy}` },
      value(own(member.values), merged),
    );
  });
  const reasons = origin && [
    origin.source,
    size > 1 && `${words(origin.rule)} (${count(origin.agreeing)}/${count(size)})`,
  ];
  const title =
    origin && `From ${recordName(origin)}${origin.found_by ? `, found by ${origin.found_by}` : ""}`;
  const note = origin && html("small.muted", { title }, reasons.filter(Boolean).join(" · "));
  return html("tr", html("th", value(name)), html("td.merged", value(merged), note), cells);
}

async function evidence(graph, after) {
  if (!graph.edges.size) return card("Evidence", null, empty("No other record has come near this one."));
  const options = [...graph.edges].map(([name, edge]) =>
    html("option", { value: name }, edgeText(edge, graph.nodes)),
  );
  const choice = html("select", { "aria-label": "Pair", onchange: () => pick(choice.value) }, options);
  const detail = html("div.stack");
  const [figure, mark] = drawGraph(graph, pick);

  async function pick(name) {
    choice.value = name;
    mark(name);
    const content = await explanation(graph.edges.get(name), after).catch((error) =>
      notice("bad", error.message),
    );
    if (choice.value === name) fill(detail, content);
  }

  await pick(weakestBond(graph) ?? choice.value);
  return html("div.beside", card("Evidence", "Click a line", figure), card("Why", choice, detail));
}

async function explanation({ left, right, decision }, after) {
  const pair = { left_source: left.source, left_id: left.id, right_source: right.source, right_id: right.id };
  const account = await get("explanation", pair);
  const place = account.same_entity
    ? "one entity"
    : ["apart, in ", entityLink(account.left_entity), " and ", entityLink(account.right_entity)];
  const steps = account.through.map((link) =>
    html(
      "li",
      value(
        `joined through ${recordName(link.left)} and ${recordName(link.right)} (${chance(link.probability)})`,
      ),
    ),
  );
  return [
    html(
      "div.toolbar",
      html("span.grow", score(account.evidence.probability), html("span.muted", " · ", place)),
      verdictButtons({ left, right }, decision, after),
    ),
    evidenceTable(account.evidence),
    steps.length > 0 && html("ul.reasons", steps),
  ];
}
