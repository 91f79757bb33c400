// The small pieces that pages are made of.
import { differences } from "./differences.js";
import { fill, html } from "./dom.js";
import { count, languageOf, percent, valueText } from "./format.js";

const TOAST_MILLISECONDS = 10_000;
const LONG_TEXT = 300;
const MOST_CHARACTERS = 3000; // of one value: a browser takes seconds to lay out a dozen of the longest
let toastTimer;

export function address(parts, query = {}) {
  const parameters = String(new URLSearchParams(query));
  return `#/${parts.map(encodeURIComponent).join("/")}${parameters && `?${parameters}`}`;
}

export function heading(title, about, ...actions) {
  return html("header.heading", html("div", html("h1", title), about && html("p.muted", about)), actions);
}

export function card(title, about, ...content) {
  const top = title && html("header", html("h2", title), about && html("span.muted", about));
  return html("section.card", top, content);
}

export function tile(label, amount, { href, chart } = {}) {
  const content = [html("span.muted", label), html("b", amount ?? value(null)), chart];
  return html(href ? "a.card.tile" : "div.card.tile", { href }, content);
}

export const notice = (tone, ...content) => html(`div.notice.${tone}`, content);
export const empty = (...content) => html("p.empty", content);
export const chip = (text, tone) => html("span.chip", { class: tone }, text);
export const entityLink = (id) => html("a.id", { href: address(["entities", id]) }, id);

export function button(label, onclick, { key, tone, ...attributes } = {}) {
  const hint = key && html("kbd", { "aria-hidden": "true" }, key);
  return html(
    "button",
    { type: "button", class: tone, onclick, "aria-keyshortcuts": key, ...attributes },
    label,
    hint,
  );
}

/** A column's title that starts with "#" marks it as one of numbers. */
export function table(columns, rows) {
  const numeric = (index) => ({ class: columns[index].startsWith("#") && "number" });
  const titles = columns.map((title, index) => html("th", numeric(index), title.replace(/^#/, "")));
  const body = rows.map((cells) =>
    html(
      "tr",
      cells.map((cell, index) => html("td", numeric(index), cell)),
    ),
  );
  return html("div.scroll", html("table", html("thead", html("tr", titles)), html("tbody", body)));
}

/** Crawled data. With `against`, the words which that value lacks are marked. */
export function value(given, against) {
  const whole = valueText(given);
  if (!whole) return html("span.absent", "—");
  const [text, other] = [whole, valueText(against)].map((each) => each.slice(0, MOST_CHARACTERS));
  const runs = other ? differences(text, other) : [{ text }];
  return html(
    "bdi.value",
    { lang: languageOf(text), class: text.length > LONG_TEXT && "long" },
    runs.map((run) => (run.differs ? html("mark", run.text) : run.text)),
    whole.length > text.length && html("span.muted", ` … and ${count(whole.length - text.length)} more`),
  );
}

/** A crawled address is a link only if it leads to a web page. */
export function outsideLink(url, text = url) {
  const parsed = URL.parse(url ?? "");
  if (!["http:", "https:"].includes(parsed?.protocol)) return html("bdi", text);
  return html("a", { href: parsed.href, target: "_blank", rel: "noopener noreferrer" }, html("bdi", text));
}

export function recordLabel({ source, id, url }) {
  const shortId = id.replace(/^https?:\/\/[^/]*(?=\/.)/, "");
  return html(
    "span.record",
    html("b", { title: source }, value(source)),
    html("span.id", { title: id }, outsideLink(url, shortId)),
  );
}

export function meter(share, tone) {
  const bar = html("span.track", html("span", { class: tone, style: { width: percent(share) } }));
  return html("span.meter", bar, percent(share));
}

export function pager(start, size, total, addressAt) {
  if (total <= size && !start) return null;
  const step = (label, to, possible) => html("a.button", { href: possible && addressAt(to) }, label);
  return html(
    "nav.pager",
    step("Previous", Math.max(start - size, 0), start > 0),
    html(
      "span.muted",
      `${count(Math.min(start + 1, total))}–${count(Math.min(start + size, total))} of ${count(total)}`,
    ),
    step("Next", start + size, start + size < total),
  );
}

export function toast(tone, ...content) {
  const holder = fill(document.querySelector("#toast"), notice(tone, content));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(holder), TOAST_MILLISECONDS);
}

/** Wraps an action so that its failure is shown, and so that it can't start again while it runs. */
export function attempt(action) {
  let running = false;
  return async (...parameters) => {
    if (running) return;
    running = true;
    try {
      await action(...parameters);
    } catch (error) {
      toast("bad", error.message);
    } finally {
      running = false;
    }
  };
}
