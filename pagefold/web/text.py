"""Text as a browser would show it."""

import re
import sys
from collections.abc import Iterator, Mapping

from selectolax.lexbor import LexborNode


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


UNSHOWN_TAGS = _tags("script style template noscript head title iframe svg object datalist -comment")
UNREAD_TAGS = UNSHOWN_TAGS | {"select", "textarea"}  # these two hold choices and drafts, not data
# A browser sets these apart from the text around them. All other tags run on, as in "<b>$</b>49".
BLOCK_TAGS = _tags(
    "address article aside blockquote br button caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol option p pre "
    "section select summary table tbody td textarea tfoot th thead tr ul"
)
STRUCK_TAGS = _tags("del s strike")

_BRIEF_STEPS = 1000
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def tidy(text: str) -> str:
    """With each run of white space as one space, and none at the ends."""
    return " ".join(text.split())


def ancestors_of(node: LexborNode) -> Iterator[LexborNode]:
    """Nearest first, up to the document itself."""
    while (parent := node.parent) is not None:
        yield parent
        node = parent


def is_hidden(node: LexborNode) -> bool:
    """Whether the element's own attributes hide it. Style sheets are not read."""
    return are_hiding(node.attributes)  # `attrs` is slower for names that are absent


def are_hiding(attributes: Mapping[str, str | None]) -> bool:
    return "hidden" in attributes or (
        "style" in attributes and bool(_HIDING_STYLE.search(attributes["style"] or ""))
    )


def shown_texts(element: LexborNode) -> list[str]:
    """The texts in the element one by one, in page order."""
    texts = []
    waiting = [element]
    while waiting:
        node = waiting.pop()
        if (text := node.text_content) is not None:
            texts.append(tidy(text))
        elif node.is_element_node and node.tag not in UNREAD_TAGS:
            waiting += list(node.iter(include_text=True, skip_empty=True))[::-1]
    return list(filter(None, texts))


def brief_text_of(node: LexborNode) -> str:
    """For a node that should hold one value. Only its beginning is read, in case it holds the whole page."""
    return text_of(node, _BRIEF_STEPS)


def text_of(node: LexborNode, most_steps: int = sys.maxsize) -> str:
    """The node's text on one line, without the scripts and hidden elements inside it."""
    child = node.first_child
    if child is None:
        return tidy(node.text_content or "")
    pieces: list[str] = []
    resume: list[tuple[LexborNode | None, str]] = []  # for each open element: what follows, and the gap
    for _ in range(most_steps):
        if child is None and not resume:
            break
        if child is None:
            child, gap = resume.pop()
            pieces.append(gap)
        elif (text := child.text_content) is not None:
            pieces.append(text)
            child = child.next
        elif (tag := child.tag) in UNSHOWN_TAGS or not child.is_element_node or is_hidden(child):
            child = child.next
        else:
            gap = " " if tag in BLOCK_TAGS else ""
            pieces.append(gap)
            resume.append((child.next, gap))
            child = child.first_child
    return tidy("".join(pieces))
