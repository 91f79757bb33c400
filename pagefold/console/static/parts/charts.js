// The overview's charts. They stretch to fit, so their labels are HTML beside the drawing.
import { fill, html, svg } from "./dom.js";
import { toneOf } from "./evidence.js";
import { count, counted, moment, percent } from "./format.js";

const SIZE = 100;

/** `points` are [seconds since 1970, value], oldest first. */
export function timeChart(name, points) {
  const [start, end] = [points[0][0], points.at(-1)[0]];
  const top = Math.max(1, ...points.map(([, amount]) => amount));
  const drawn = points.length > 1 ? points : [points[0], [start + 1, points[0][1]]];
  const span = drawn.at(-1)[0] - start;
  const line = drawn.map(
    ([time, amount]) => `${(SIZE * (time - start)) / span},${SIZE * (1 - amount / top)}`,
  );
  const ends = [...new Set([start, end].map((time) => shortTime(time, end - start)))].map((text) =>
    html("span", text),
  );
  const caption = html("figcaption", ends);
  const onpointermove = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    const pointed = start + ((end - start) * (clientX - left)) / width;
    const [time, amount] = points.findLast(([time]) => time <= pointed) ?? points[0];
    fill(caption, html("span", moment(new Date(time * 1000))), html("b", count(amount)));
  };
  const drawing = svg(
    "svg",
    {
      viewBox: `0 0 ${SIZE} ${SIZE}`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `${name} over time`,
    },
    svg("polygon", { points: `0,${SIZE} ${line.join(" ")} ${SIZE},${SIZE}` }),
    svg("polyline", { points: line.join(" ") }),
  );
  return html("figure.time", { onpointermove, onpointerleave: () => fill(caption, ends) }, drawing, caption);
}

/** Heights are square roots: clear non-matches outnumber all other pairs many times over. */
export function scoreChart(bins) {
  const top = Math.sqrt(Math.max(...bins));
  const bars = bins.map((pairs, index) => {
    const [from, to] = [index / bins.length, (index + 1) / bins.length];
    const title = `${percent(from)} to ${percent(to)}: ${counted(pairs, "pair")}`;
    const bar = html("span", { class: toneOf(from), style: { height: percent(Math.sqrt(pairs) / top) } });
    return html("div", { title, role: "img" }, html("small", pairs > 0 && compact(pairs)), bar);
  });
  const labels = ["0%: different", "50%", "100%: the same"].map((label) => html("span", label));
  return html("figure.scores", html("div.bars", bars), html("figcaption", labels));
}

function compact(number) {
  return number.toLocaleString("en", { notation: "compact" });
}

function shortTime(seconds, spanSeconds) {
  const style = spanSeconds > 86400 ? { dateStyle: "medium" } : { timeStyle: "short" };
  return new Date(seconds * 1000).toLocaleString(undefined, style);
}
