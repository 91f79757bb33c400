// The evidence around an entity: its members in a ring, and the records they were weighed against outside it.
import { pairName } from "./deciding.js";
import { html, svg } from "./dom.js";
import { MATCH, toneOf } from "./evidence.js";
import { chance, recordName } from "./format.js";
import { address } from "./widgets.js";

const MOST_OUTSIDERS = 8;
const OUTER = { x: 180, y: 140 };
const INNER = { x: 105, y: 80 };
const NODE_RADIUS = 14;
const LONGEST_LABEL = 18;
const MOST_LABELLED_EDGES = 8;
const MOST_NAMED_MEMBERS = 7;

/** The nodes by record name, and the edges by pair name, of one page of an entity. */
export function buildGraph({ id, members, links, decisions, start }) {
  const nodes = new Map(
    members.map((record, index) => [
      recordName(record),
      { record, label: `${start + index + 1}`, member: true },
    ]),
  );
  const edges = new Map();
  for (const link of links) {
    if (!nodes.has(recordName(link.right)) && nodes.size < members.length + MOST_OUTSIDERS) {
      const node = {
        record: link.right,
        label: link.right_entity,
        near: recordName(link.left),
        inside: link.right_entity === id,
      };
      nodes.set(recordName(link.right), node);
    }
    if (nodes.has(recordName(link.right))) edges.set(pairName(link), link);
  }
  for (const decision of decisions) {
    if (nodes.has(recordName(decision.left)) && nodes.has(recordName(decision.right))) {
      edges.set(pairName(decision), { ...decision, ...edges.get(pairName(decision)), decision });
    }
  }
  // Identical records and copies of one listing are joined without a stored pair.
  const holding = links.filter((link) => link.right_entity === id && link.probability >= MATCH);
  const held = new Set(holding.flatMap(({ left, right }) => [left, right].map(recordName)));
  const anchor = members.find((record) => held.has(recordName(record))) ?? members[0];
  for (const right of members.filter((record) => record !== anchor && !held.has(recordName(record)))) {
    const pair = { left: anchor, right };
    if (!edges.has(pairName(pair))) edges.set(pairName(pair), pair);
  }
  return { nodes, edges };
}

/** The name of the least certain pair that holds two members together: the first place to look for a mistake. */
export function weakestBond({ nodes, edges }) {
  const bonds = [...edges].filter(
    ([, edge]) => edge.probability >= MATCH && nodes.get(recordName(edge.right)).member,
  );
  // Within a source, a pair is mostly a list row and its own page, which no score decides.
  const rank = ({ left, right, probability }) => probability + (left.source === right.source);
  return bonds.sort(([, a], [, b]) => rank(a) - rank(b))[0]?.[0];
}

export function edgeText(edge, nodes) {
  const [left, right] = [edge.left, edge.right].map((record) => nodes.get(recordName(record)));
  const name = ({ member, label, record }) =>
    member ? `${label} ${record.source}` : `${record.source} in ${label}`;
  return `${name(left)} – ${name(right)}: ${edgeLabel(edge) || "no stored score"}`;
}

/** `pick` is called with an edge's name. Returns the figure, and a function that marks one edge. */
export function drawGraph({ nodes, edges }, pick) {
  const places = layOut(nodes);
  const lines = new Map();
  for (const [name, edge] of edges) {
    const [from, to] = [edge.left, edge.right].map((record) => places.get(recordName(record)));
    const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
    const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
    const line = svg(
      `g.edge.${edgeTone(edge)}`,
      { class: edge.decision && "decided", onclick: () => pick(name) },
      svg("title", edgeText(edge, nodes)),
      svg("line.target", ends),
      svg("line", ends),
      svg("text", { ...middle, class: edges.size > MOST_LABELLED_EDGES && "quiet" }, edgeLabel(edge)),
    );
    lines.set(name, line);
  }
  const crowded = [...nodes.values()].filter(({ member }) => member).length > MOST_NAMED_MEMBERS;
  const dots = [...nodes].map(([name, node]) => drawNode(node, places.get(name), crowded));
  const drawing = svg(
    "svg",
    { viewBox: "-235 -170 470 350", "aria-label": "Graph of the evidence" },
    [...lines.values()],
    dots,
  );
  const legend = ["for", "against"].map((tone) => html(`span.key.${tone}`, `speaks ${tone}`));
  const figure = html(
    "figure.graph",
    drawing,
    html("figcaption", legend, html("span.key.unscored", "no stored score")),
  );
  const mark = (picked) => lines.forEach((line, name) => line.classList.toggle("picked", name === picked));
  return [figure, mark];
}

function edgeTone({ decision, probability }) {
  if (decision && decision.verdict !== "unsure") return decision.verdict === "same" ? "for" : "against";
  return probability === undefined ? "unscored" : toneOf(probability);
}

function edgeLabel({ decision, probability }) {
  return decision?.verdict ?? (probability === undefined ? "" : chance(probability));
}

function drawNode({ record, label, member, inside }, { x, y }, crowded) {
  const letters = [...(member || inside ? record.source : label)];
  const caption =
    letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL - 1).join("")}…` : letters.join("");
  const radius = member ? NODE_RADIUS : NODE_RADIUS / 2;
  return svg(
    member ? "g.node.member" : "a.node",
    { href: !member && address(["entities", label]), transform: `translate(${x} ${y})` },
    svg("title", recordName(record)),
    svg("circle", { r: radius }),
    member && svg("text.label", label),
    !(member && crowded) && svg("text", { y: (radius + 10) * (y < -1 ? -1 : 1) }, caption),
  );
}

/** Each outsider takes the free place on the outer ring that is nearest to the member it was compared with. */
function layOut(nodes) {
  const members = [...nodes].filter(([, node]) => node.member);
  const outsiders = [...nodes].filter(([, node]) => !node.member);
  const roomy = { x: OUTER.x * 0.85, y: OUTER.y * 0.85 };
  const inner =
    members.length === 1 ? [{ x: 0, y: 0 }] : ring(members.length, outsiders.length ? INNER : roomy, 0);
  const places = new Map(members.map(([name], index) => [name, inner[index]]));
  const free = ring(MOST_OUTSIDERS, OUTER, 0.5);
  for (const [name, { near }] of outsiders) {
    const { x, y } = places.get(near);
    free.sort((a, b) => Math.hypot(a.x - x, a.y - y) - Math.hypot(b.x - x, b.y - y));
    places.set(name, free.shift());
  }
  return places;
}

function ring(size, radius, offset) {
  return Array.from({ length: size }, (_, index) => {
    const angle = Math.PI + (2 * Math.PI * (index + offset)) / size;
    return { x: radius.x * Math.cos(angle), y: radius.y * Math.sin(angle) };
  });
}
