// Values, numbers and times as text.
const HAN = /\p{Script=Han}/u;
const KANA = /[\p{Script=Hiragana}\p{Script=Katakana}]/u;
const NAMING_TYPES = ["title", "organization", "person", "name"];
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];

export const count = (number) => number.toLocaleString("en");
export const counted = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const signed = (number) => `${number <= -0.005 ? "−" : "+"}${Math.abs(number).toFixed(2)}`;
export const words = (name) => name.replaceAll("_", " ");
export const recordName = ({ source, id }) => `${source}:${id}`;

/** A score is never certain, so it is not rounded to 0% or 100%. */
export function chance(probability) {
  if (probability > 0.99) return ">99%";
  return probability < 0.01 ? "<1%" : percent(probability);
}

export function valueText(value) {
  if (value === null || value === undefined) return "";
  if (Array.isArray(value)) return value.map(valueText).join("; ");
  if (typeof value !== "object") return String(value);
  const amount = value.amount.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 8 });
  return `${amount} ${value.currency ?? ""}`.trim();
}

/** Tells the browser which font's forms of Han characters to use. */
export function languageOf(text) {
  if (KANA.test(text)) return "ja";
  return HAN.test(text) ? "zh" : null;
}

/** The fields that say best what a record is: a title, or else the parts of a name. */
export function namingFields(values, fields) {
  const present = fields.filter(({ name }) => Object.hasOwn(values, name));
  const type = NAMING_TYPES.find((wanted) => present.some((field) => field.type === wanted));
  const chosen = present.filter((field) => !type || field.type === type);
  return chosen.slice(0, type === "name" ? 2 : 1).map(({ name }) => name);
}

export function titleOf(entity, fields) {
  const parts = namingFields(entity.fields, fields).map((name) => valueText(entity.fields[name]));
  return parts.join(" ") || entity.id;
}

export function moment(date) {
  return date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

export function ago(seconds) {
  const age = Date.now() / 1000 - seconds;
  const [unit, length] = UNITS.find(([, length]) => age >= length) ?? [];
  return unit ? `${counted(Math.floor(age / length), unit)} ago` : "just now";
}
