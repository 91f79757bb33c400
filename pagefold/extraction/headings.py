"""What a page says it is about: its main heading, its title, and the name of its site."""

import re

from rapidfuzz import fuzz
from selectolax.lexbor import LexborNode

from pagefold.extraction.naming.known import plain
from pagefold.web.document import Document, per_document
from pagefold.web.text import brief_text_of, tidy

_TITLE_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»›:/]|::)\s+|\s*[|｜_]\s*|(?<=[^\x00-\u2fff])[-–—]+")
_LONGEST_NAME = 300
_MOST_HEADINGS = 120
_NAME_LIKE = (
    'h1, h2, h3, h4, h5, [itemprop="name"], [class*="product" i][class*="name" i], '
    '[class*="product" i][class*="title" i], [id*="title" i], [id*="name" i], [class~="title" i]'
)
SAME_NAME = 0.85
# A heading scores by how much of the title it repeats, from 0 to 1, and by these.
_TAG_SCORES = {"h1": 0.6, "h2": 0.1}
_LOGO_COST = 0.4
_SEARCHES = (("h1", 0.9), (f"body :is({_NAME_LIKE})", 0.5))  # a selector, and the score that is enough
_LEAST_ECHO = 0.55  # texts have this much in common by chance


def name_key(text: str) -> str:
    return plain(text[:_LONGEST_NAME])


def likeness(left: str, right: str) -> float:
    """From 0 to 1, with case and punctuation left aside."""
    return fuzz.ratio(name_key(left), name_key(right)) / 100 if left and right else 0.0


@per_document
def meta_tags(document: Document) -> dict[str, str]:
    """The first content under each name or property, in lower case."""
    found: dict[str, str] = {}
    for meta in document.tree.css("meta[content]"):
        attributes = meta.attributes
        name = attributes.get("property") or attributes.get("name")
        if name and (content := tidy(attributes["content"] or "")):
            found.setdefault(name.strip().lower(), content)
    return found


def is_site_name(text: str, document: Document) -> bool:
    key = name_key(text)
    names = (document.site, f"www{document.site}", document.site.partition(".")[0])
    return key in map(name_key, (*names, meta_tags(document).get("og:site_name", "")))


def title_parts(title: str) -> list[str]:
    return _TITLE_SEPARATOR.split(title[:_LONGEST_NAME])


def without_site_name(title: str, document: Document) -> str:
    """The part of a title that names the page: "Oak Stool" from "Oak Stool | Furniture | Shop"."""
    parts = [part for part in title_parts(title) if not is_site_name(part, document)]
    # The first part names the page, unless it is a mere prefix to a far longer one.
    return max(parts, key=lambda part: len(part) * (3 if part is parts[0] else 1), default="").strip()


@per_document
def stated_titles(document: Document) -> list[str]:
    return [title for title in (meta_tags(document).get("og:title"), document.title) if title]


@per_document
def main_heading(document: Document) -> LexborNode | None:
    """The element that shows the page's subject: an h1, or whatever repeats the page's title."""
    titles = [name_key(title) for title in stated_titles(document)]

    def score(node: LexborNode) -> float:
        text = brief_text_of(node)
        key = name_key(text)
        if not key or len(text) > _LONGEST_NAME or is_site_name(text, document):
            return 0.0
        echo = max((_echo(key, title) for title in titles), default=0.0)
        return echo + _TAG_SCORES.get(node.tag or "", 0.0) - _LOGO_COST * _is_logo(node)

    for selector, enough in _SEARCHES:
        scored = [(score(node), node) for node in document.tree.css(selector)[:_MOST_HEADINGS]]
        best = max(scored, key=lambda pair: pair[0], default=None)
        if best and best[0] >= enough:
            return best[1]
    return None


def _echo(key: str, title: str) -> float:
    """How much of the title the text repeats. Titles add the site's name, so half is plenty."""
    if key in title:
        return min(1.0, 2 * len(key) / len(title)) * (1.0 if title.startswith(key) else 0.9)
    ratio = fuzz.ratio(key, title[: len(key) * 3 // 2]) / 100
    return ratio * min(1.0, 2 * len(key) / len(title)) if ratio > _LEAST_ECHO else 0.0


def _is_logo(node: LexborNode) -> bool:
    marks = " ".join(f"{each.id} {each.attrs.get('class')}" for each in (node, node.parent) if each)
    return bool(re.search("logo|site-?(title|name)", marks, re.IGNORECASE) or node.css_first('a[href="/"]'))


@per_document
def heading_text(document: Document) -> str:
    heading = main_heading(document)
    return brief_text_of(heading) if heading else ""


@per_document
def page_names(document: Document) -> list[str]:
    """What the heading and the titles call the page's subject."""
    titles = (without_site_name(title, document) for title in stated_titles(document))
    return [name for name in (heading_text(document), *titles) if name]


def names_page(name: str, document: Document) -> float:
    """From 0 to 1: how closely a name matches the page's heading or title."""
    return max((likeness(name, subject) for subject in page_names(document)), default=0.0)
