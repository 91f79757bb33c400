// Shows the page that the address names. A page is an async function from a visit to its nodes.
import { deadLetters } from "./pages/dead-letters.js";
import { decisions } from "./pages/decisions.js";
import { entity } from "./pages/entity.js";
import { match } from "./pages/match.js";
import { overview } from "./pages/overview.js";
import { review } from "./pages/review.js";
import { search } from "./pages/search.js";
import { signIn } from "./pages/sign-in.js";
import { site } from "./pages/site.js";
import { sites } from "./pages/sites.js";
import { sources } from "./pages/sources.js";
import { fill, onKeys } from "./parts/dom.js";
import { address, empty, heading, notice } from "./parts/widgets.js";

const PAGES = new Map([
  ["", overview],
  ["entities", search],
  ["entities/*", entity],
  ["review", review],
  ["decisions", decisions],
  ["match", match],
  ["sites", sites],
  ["sites/*", site],
  ["sources", sources],
  ["dead-letters", deadLetters],
]);

const main = document.querySelector("main");
const searchBox = document.querySelector("#search input");
let leaving = new AbortController();

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving; // ends the page's timers and key handlers when it is left
  const [path, parameters] = location.hash.replace(/^#\/?/, "").split("?");
  const [section, name] = path.split("/");
  const page = PAGES.get(name ? `${section}/*` : section) ?? missing;
  main.ariaBusy = "true";
  let content;
  try {
    const query = new URLSearchParams(parameters);
    content = await page({ name: decodeURIComponent(name ?? ""), query, signal, refresh: show });
  } catch (error) {
    content = error.status === 401 ? signIn(show) : failure(error);
  }
  if (signal.aborted) return;
  fill(main, content);
  main.ariaBusy = "false";
  main.querySelector("[autofocus]")?.focus();
  document.title = `${main.querySelector("h1").textContent} · pagefold`;
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
  }
}

function missing() {
  return [heading("No such page"), empty("Pick one above.")];
}

function failure(error) {
  return [heading(error.status === 404 ? "Not found" : "That did not work"), notice("bad", error.message)];
}

document.querySelector("#search").addEventListener("submit", (event) => {
  event.preventDefault();
  location.hash = address(["entities"], { q: searchBox.value });
  searchBox.blur();
});
onKeys({ "/": () => searchBox.select() });
addEventListener("hashchange", () => show().then(() => scrollTo(0, 0)));
show();
