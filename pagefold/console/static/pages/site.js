import { get, post } from "../parts/api.js";
import { fill, html } from "../parts/dom.js";
import { ago, count, counted, percent } from "../parts/format.js";
import {
  button,
  card,
  chip,
  empty,
  heading,
  meter,
  notice,
  outsideLink,
  table,
  tile,
  toast,
  value,
} from "../parts/widgets.js";
import { fullness, fullnessTone } from "./sites.js";

const SLOTS_AT_FIRST = 12; // besides those that are fields
const MOST_SAMPLES = 3;

export async function site({ name }) {
  const path = `sites/${encodeURIComponent(name)}`;
  const [{ fields }, first] = await Promise.all([get("settings"), get(path)]);
  const { summary } = first;
  const cards = html("div.stack");
  const opened = new Set(); // the templates that show all their slots
  let { templates } = first;

  async function rename(key, field) {
    try {
      const saved = await post(`${path}/slots`, { key, field });
      templates = saved.templates;
      const changed = saved.changed_entities
        ? `, and ${counted(saved.changed_entities, "entity", "entities")} corrected`
        : "";
      toast("good", `Saved${changed}. Pages that are no longer held are corrected when they come in again.`);
    } catch (error) {
      toast("bad", error.message);
    }
    draw();
  }

  function draw() {
    const drawn = templates.map((template) => {
      const open = () => {
        opened.add(template.number);
        draw();
      };
      return templateCard(template, fields, rename, opened.has(template.number) ? null : open);
    });
    const none = empty(
      "No template. List pages and site rules need none, and other sites need a few pages first.",
    );
    fill(cards, drawn.length ? drawn : card(null, null, none));
  }

  draw();
  const filled = fields.map(({ name }) => {
    const share = fullness(summary, name);
    return html("div", value(name), meter(share, fullnessTone(share)));
  });
  return [
    heading(value(summary.site), `Last page ${ago(summary.last_seen)}`),
    summary.is_drifting &&
      notice(
        "bad",
        "Drifting: most of its latest pages fit no template. A new one is learned when enough have come.",
      ),
    html(
      "div.tiles",
      tile("Pages", count(summary.pages)),
      tile("Records a page", summary.records_per_page.toFixed(1)),
      tile("Template fit", summary.fit === null ? null : percent(summary.fit)),
      tile("Without a record", count(summary.empty_pages)),
      tile("Held to learn from", count(summary.held_pages)),
    ),
    card("Fields filled", "In the records of its latest pages", html("div.tiles", filled)),
    cards,
  ];
}

/** Without `showAll`, every slot is shown. */
function templateCard(template, fields, rename, showAll) {
  const { number, sample_urls: urls, is_settled: settled, other_steps: steps } = template;
  const slots = template.slots.filter((slot, index) => !showAll || index < SLOTS_AT_FIRST || slot.named_by);
  const rows = slots.map((slot) => [
    [fieldChoice(slot, fields, rename), slot.named_by && html("small.muted", `by ${slot.named_by}`)],
    [
      value(slot.label),
      " ",
      slot.repeats && chip("repeats"),
      html("small.id.path", { title: slot.key }, slot.key),
    ],
    html(
      "div.samples",
      slot.values.slice(0, MOST_SAMPLES).map((text) => value(text)),
    ),
    meter(slot.filled),
  ]);
  const about = [
    `From ${counted(urls.length, "page")}${settled ? "" : " so far"}, such as `,
    outsideLink(urls[0], "this one"),
  ];
  return card(
    `Template ${number}`,
    [about, steps.length > 0 && `. Gaps are filled by: ${steps.join(", ")}`],
    table(["Field", "Label and place", "Sample values", "Filled"], rows),
    html(
      "div.toolbar",
      html(
        "details.grow",
        html("summary.muted", "As site rules, to pin or edit"),
        html("pre", template.rules),
      ),
      slots.length < template.slots.length &&
        button(`Show all ${template.slots.length} slots`, showAll, { tone: "small" }),
    ),
  );
}

function fieldChoice({ key, fields: named, named_by: by, label, values }, fields, rename) {
  const automatic = by === "person" ? "automatic" : `${named.join(", ") || "no field"} (auto)`;
  const choices = [[null, automatic], ["", "no field"], ...fields.map(({ name }) => [name, name])];
  const chosen = by === "person" ? (named[0] ?? "") : null;
  const options = choices.map(([field, text]) => html("option", { selected: field === chosen }, text));
  const onchange = ({ target }) => rename(key, choices[target.selectedIndex][0]);
  return html(
    "select",
    { class: named.length > 0 && "named", "aria-label": `Field for ${label ?? values[0]}`, onchange },
    options,
  );
}
