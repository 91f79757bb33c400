"""The short texts that name links and controls."""

from itertools import islice

from selectolax.lexbor import LexborNode

from pagefold.web.text import tidy

MOST_CHARACTERS = 200

_MOST_NODES = 30  # an unclosed label or link may hold the rest of its page
_NOT_CAPTIONS = frozenset({"option", "textarea", "script", "style"})


def caption_of(node: LexborNode) -> str:
    return as_caption(
        "".join(
            text[: 10 * MOST_CHARACTERS]  # leaves room for indentation
            for part in islice(node.traverse(include_text=True), _MOST_NODES)
            if (text := part.text_content)
            and part.parent is not None
            and part.parent.tag not in _NOT_CAPTIONS
        )
    )


def as_caption(text: str) -> str:
    return tidy(text)[:MOST_CHARACTERS].rstrip(" :：*")
