import { get } from "../parts/api.js";
import { html } from "../parts/dom.js";
import { ago, count, percent } from "../parts/format.js";
import { address, card, chip, empty, heading, meter, pager, table, value } from "../parts/widgets.js";

const PAGE_SIZE = 50;
const MOSTLY = 0.8;

export async function sites({ query }) {
  const [q, start] = [query.get("q") ?? "", Number(query.get("start"))];
  const [{ fields }, found] = await Promise.all([
    get("settings"),
    get("sites", { q, start, limit: PAGE_SIZE }),
  ]);
  const box = html("input", {
    type: "search",
    value: q,
    placeholder: "Find a site",
    "aria-label": "Find a site",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = address(["sites"], { q: box.value });
  };
  const rows = found.sites.map((summary) => [
    html(
      "span.site",
      html("a", { href: address(["sites", summary.site]) }, value(summary.site)),
      stateChip(summary),
    ),
    count(summary.pages),
    summary.records_per_page.toFixed(1),
    fields.map(({ name }) => fullnessChip(name, fullness(summary, name))),
    fitMeter(summary),
    html("span.muted", ago(summary.last_seen)),
  ]);
  const list = rows.length
    ? table(["Site", "#Pages", "#Records a page", "Fields filled", "Template fit", "#Last page"], rows)
    : empty(q ? "No site has such a name." : "No page has come in. Ready-made records need no extraction.");
  return [
    heading(
      "Sites",
      "Those with the most pages first. Shares are over each site's latest pages.",
      html("form", { onsubmit }, box),
    ),
    card(
      null,
      null,
      list,
      pager(start, PAGE_SIZE, found.total, (start) => address(["sites"], { q, start })),
    ),
  ];
}

export const fullness = ({ filled }, name) => (Object.hasOwn(filled, name) ? filled[name] : 0);
export const fullnessTone = (share) => (share >= MOSTLY ? "good" : "warn");

export function fitMeter({ fit }) {
  return fit === null ? value(null) : meter(fit, fullnessTone(fit));
}

function stateChip({ is_drifting: drifting, held_pages: held }) {
  if (drifting) return chip("drifting", "bad");
  return held > 0 && chip("learning");
}

function fullnessChip(name, share) {
  return chip([value(name), ` ${percent(share)}`], share > 0 ? fullnessTone(share) : "unscored");
}
