import { get } from "../parts/api.js";
import { scoreChart, timeChart } from "../parts/charts.js";
import { fill, html } from "../parts/dom.js";
import { ago, count } from "../parts/format.js";
import { card, empty, heading, notice, table, tile } from "../parts/widgets.js";

const REFRESH_MILLISECONDS = 5000;
const GROWING = { pages: "Pages", records: "Records", entities: "Entities" };

export async function overview({ signal }) {
  const page = html("div.stack", content(await get("overview")));
  const stale = html("div");
  const timer = setInterval(async () => {
    if (signal.aborted) clearInterval(timer);
    if (signal.aborted || document.hidden) return;
    try {
      fill(page, content(await get("overview")));
      fill(stale);
    } catch (error) {
      fill(stale, notice("bad", `These figures are out of date. ${error.message}`));
    }
  }, REFRESH_MILLISECONDS);
  return [stale, page];
}

function content({ status, history }) {
  const { totals, stages } = status;
  const changed = totals.committed_at ? `last changed ${ago(totals.committed_at)}` : "nothing stored yet";
  const lag = stages && Object.values(stages).reduce((sum, stage) => sum + stage.lag, 0);
  return [
    heading("Overview", `${status.store} · ${changed}`),
    health(status),
    html(
      "div.tiles",
      Object.entries(GROWING).map(([name, label]) => {
        const points = history.map((point) => [point.time, point[name]]);
        return tile(label, count(totals[name]), { chart: points.length > 0 && timeChart(label, points) });
      }),
    ),
    html(
      "div.tiles",
      tile("To review", count(totals.reviews), { href: "#/review" }),
      tile("Dead letters", count(status.dead_letters), { href: "#/dead-letters" }),
      stages && tile("Lag", count(lag)),
      tile("Merges", count(totals.merges)),
      tile("Splits", count(totals.splits)),
      totals.expired > 0 && tile("Expired", count(totals.expired)),
    ),
    card(
      "Scores",
      "Pairs scored so far, on a square-root scale. The emptier the middle, the surer the matcher.",
      totals.scores.some(Boolean) ? scoreChart(totals.scores) : empty("No pair has been scored yet."),
    ),
    stages &&
      card("Workers", "Lag is the number of messages that a stage has yet to handle.", workers(stages)),
  ];
}

function health({ healthy, problems, notes }) {
  const list = (items) =>
    items.length > 0 &&
    html(
      "ul",
      items.map((item) => html("li", item)),
    );
  const verdict = html("b", healthy ? "Healthy" : "Not healthy");
  return notice(healthy ? "good" : "bad", html("div", verdict, list(problems), list(notes)));
}

function workers(stages) {
  const rows = Object.entries(stages).map(([name, stage]) => [name, count(stage.workers), count(stage.lag)]);
  return table(["Stage", "#Workers", "#Lag"], rows);
}
