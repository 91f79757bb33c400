"""What a sample's pages call a slot: the label that readers see, and the names in the markup."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pagefold.extraction.labels import is_known_label
from pagefold.extraction.templates.locators import trimmed
from pagefold.extraction.templates.tokens import LONGEST_LABEL, Sample, Token, leading_label
from pagefold.web.text import text_of

_NEAR_LEVELS = 3
_FAR_LEVELS = 5
_MOST_HINTS = 12
_CAPTION_TAGS = frozenset({"b", "strong", "h4", "h5", "h6"})
_LINK_WORD = re.compile(r"[A-Za-z]{3,}")
_HOST = re.compile(r"^\w*:?//[^/]*")
_SCHEME_HINTS = {"tel": "phone", "mailto": "email"}
_BRACKETED = re.compile(r"[(（]([^()（）]+)[)）],?")


class Label(NamedTuple):
    text: str = ""
    is_marked: bool = False  # by a colon or by its tag; else it only happens to stand there


def usual_label(sample: Sample, tokens: Sequence[Token]) -> Label:
    labels = Counter(label for token in tokens if (label := _label_of(sample, token)))
    label, count = next(iter(labels.most_common(1)), (Label(), 0))
    return label if 2 * count > len(tokens) else Label()


def usual_hints(tokens: Sequence[Token]) -> tuple[str, ...]:
    """Innermost first."""
    counts = Counter(hint for token in tokens for hint in dict.fromkeys(_names_around(token)) if hint)
    return tuple(hint for hint, count in counts.items() if 2 * count > len(tokens))[:_MOST_HINTS]


def _label_of(sample: Sample, token: Token) -> Label | None:
    if label := leading_label(token) or _header_of(token):
        return Label(_bare(label.prefix or label.text), True)
    before = sample.text_before(token)
    if before and before.is_label and _levels_apart(before, token) <= _FAR_LEVELS:
        return Label(_bare(before.text), True)
    if role := _role_after(sample, token):
        return Label(role, True)
    if before is None or before.support < sample.least_support or before.prefix:
        return None
    if heading := _heading_around(before, token):
        return Label(heading, not before.linked or before.text != heading)
    if before.linked:
        return None
    is_wording = len(before.text) <= LONGEST_LABEL and before.text[0].isalpha()
    return Label(_bare(before.text)) if is_wording and _levels_apart(before, token) <= _NEAR_LEVELS else None


def _heading_around(before: Token, token: Token) -> str:
    """The text of a small heading right before the token, which may have markup inside it."""
    near = list(islice(token.lineage(), 1, _NEAR_LEVELS + 1))
    for above in islice(before.lineage(), _NEAR_LEVELS):
        if above.tag in _CAPTION_TAGS and above.parent in near:
            text = text_of(above.node)
            return _bare(text) if len(text) <= LONGEST_LABEL and text[:1].isalpha() else ""
    return ""


def _bare(label: str) -> str:
    return trimmed(label).rstrip(":： ")


def _role_after(sample: Sample, token: Token) -> str | None:
    """As in "Ann Lee (Author)"."""
    for after in sample.pages[token.page].texts[token.order + token.size :][:1]:
        role = _BRACKETED.fullmatch(after.text)
        if role and is_known_label(role[1]) and _levels_apart(after, token) <= _NEAR_LEVELS:
            return role[1]
    return None


def _levels_apart(label: Token, token: Token) -> int:
    above_token = set(token.lineage())
    return next(level for level, above in enumerate(label.lineage()) if above in above_token)


def _header_of(token: Token) -> Token | None:
    """The text at the top of a table cell's column, in a table whose first row is all headers."""
    cell = next((above for above in islice(token.lineage(), _NEAR_LEVELS) if above.tag == "td"), None)
    row = cell and cell.parent
    table = row and row.parent and row.parent.parent
    if not cell or not row or not table or row.children[0].tag == "th":
        return None
    top = next((part.children[0] for part in table.children if part.children and part.tag != "caption"), row)
    if top is row or len(top.children) != len(row.children) or len(row.children) < 2:
        return None
    are_all_headers = all(header.tag == "th" for header in top.children) or (
        len(row.children) > 2 and all(header.first and header.first.mark for header in top.children)
    )
    return top.children[row.children.index(cell)].first if are_all_headers else None


def _names_around(token: Token) -> Iterator[str]:
    for above in islice(token.lineage(), _NEAR_LEVELS + 1):
        if above.size > token.size + _NEAR_LEVELS and above is not token.parent:
            return
        yield from (name.value for name in above.names)
        if above.tag == "a":
            link = above.node.attrs.sget("href")
            yield _SCHEME_HINTS.get(link.partition(":")[0], above.node.attrs.sget("rel"))
            yield from _LINK_WORD.findall(_HOST.sub("", link))
