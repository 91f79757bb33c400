"""Turns a slot into a column: how likely it is to be the record's name, and to be its data at all."""

import math
import re
from collections.abc import Sequence
from itertools import islice
from statistics import fmean, median

from pagefold.extraction.asides import is_aside
from pagefold.extraction.labels import is_known_label, words_of
from pagefold.extraction.naming.columns import Column
from pagefold.extraction.naming.known import plain
from pagefold.extraction.shapes import shape_fit
from pagefold.extraction.templates.compiling import PageTexts
from pagefold.extraction.templates.labelling import Label, usual_hints, usual_label
from pagefold.extraction.templates.locators import TEXT
from pagefold.extraction.templates.tokens import Sample, Token, TokenPage
from pagefold.schemas.field_types import FieldType
from pagefold.web.text import STRUCK_TAGS

_SAMPLED_PAGES = 8
_HEADING_LEVELS = 5
_BOX_LEVELS = 10
_NEAR_TEXTS = 60  # the distance from the headline at which nearness has fallen to a third
_TELLING_TYPES: tuple[FieldType, ...] = ("price", "phone", "date", "email", "url", "address")
_HEADING_RANKS = {"h1": 1.0, "h2": 0.5, "h3": 0.3}
_CHROME_TAGS = frozenset({"nav", "footer", "aside"})
_CHROME_NAME = re.compile(r"(?i)footer|navbar|\bnav\b|sponsor|advert|comment|popular")
_VAGUE_HINTS = frozenset({"id", "url", "link", "image", "img", "type", "title", "name", "page", "product"})

# What a slot's usefulness is made of, and what each doubt leaves of it.
_VARIES, _IS_NAMED, _IS_HEADLINE, _IS_NEAR, _IS_TYPED = 0.28, 0.22, 0.22, 0.25, 0.1
_IN_ROWS, _HIDDEN, _ASIDE, _STRUCK, _JOINED, _BARE_NUMBER = 0.45, 0.65, 0.6, 0.6, 0.75, 0.7
_FIXED_MESSAGE, _FIXED_HEADLINE, _FIXED_FAR = 0.4, 0.4, 0.5
_EMPTY_SAMPLE = 0.25  # what would be left of it if no page had the slot
_VARIES_AT_ALL, _MOST_IF_CONSTANT, _CONSTANT_HEADLINE_GAIN = 0.7, 0.6, 4
# The same for being the headline, and for being named.
_BY_TITLE, _BY_HEADING = 0.6, 0.4
_IS_THE_TITLE, _SAME_ON_ALL_PAGES, _NO_LETTERS = 0.7, 0.6, 0.3
_IN_TITLE, _STARTS_TITLE, _CUT_SHORT_IN_TITLE = 0.3, 0.2, 0.7
_ANY_LABEL, _MARKED_LABEL, _KNOWN_LABEL, _KNOWN_HINT = 0.15, 0.45, 0.4, 0.6
_PLAINLY_NAMED = 0.5
TELLING_FIT, _SURE_FIT = 0.7, 0.9  # of a value's shape to a type
_SENTENCE_ENDS = tuple(".!?…。！？")


class Describer:
    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._titles = [plain(page.document.title) for page in sample.pages]
        self._headlines = list(map(self._headline_order, sample.pages, self._titles))

    def describe(self, tokens: Sequence[Token], texts: PageTexts, in_rows: bool) -> Column:
        """Without key and values. `in_rows` marks a part of a repeated block, such as recommendations."""
        by_page = {token.page: token for token in reversed(tokens) if token.first}
        some = list(by_page.values())[:_SAMPLED_PAGES]
        if in_rows and self._is_recommendation(some[0]):
            return Column("", [], usefulness=0.0)
        values = [each[0] for each in texts if each]
        label, hints = usual_label(self._sample, some), usual_hints(some)
        headline = self.headline(some, texts) * (_IN_ROWS if in_rows else 1.0)
        named = _namedness(label, hints)
        distinct = len(set(values))
        # A crawl's first pages are often all of one brand or team, so a constant may yet be data.
        varies = min(_MOST_IF_CONSTANT, _CONSTANT_HEADLINE_GAIN * headline)
        if distinct > 1:
            varies = _VARIES_AT_ALL + (1 - _VARIES_AT_ALL) * distinct / len(values)
        nearness = math.exp(-median([self._distance(token) for token in some]) / _NEAR_TEXTS)
        merit = (
            _VARIES * varies
            + _IS_NAMED * named
            + _IS_HEADLINE * headline
            + _IS_NEAR * nearness * (1.0 if varies or named >= _PLAINLY_NAMED else _FIXED_FAR)
            + _IS_TYPED * any(shape_fit(values[0], kind) > TELLING_FIT for kind in _TELLING_TYPES)
        )
        if named < _PLAINLY_NAMED and shape_fit(values[0], "number") > _SURE_FIT:
            merit *= _BARE_NUMBER
        if not varies and len(values) > 1 and (some[0].hidden or values[0].endswith(_SENTENCE_ENDS)):
            merit *= _FIXED_MESSAGE
        presence = _EMPTY_SAMPLE + (1 - _EMPTY_SAMPLE) * len(values) / len(texts)
        usefulness = merit * presence * _doubts(some[0], in_rows)
        return Column("", [], (label.text,) if label.text else (), hints, headline, min(1.0, usefulness))

    def headline(self, tokens: Sequence[Token], texts: PageTexts) -> float:
        """Headings count, and so does being much of the page's title, most of all its start."""
        filled = [(values, title) for values, title in zip(texts, self._titles, strict=True) if values]
        share = fmean(
            [_title_share(plain(values[0]), title) * (len(values) == 1) for values, title in filled]
        )
        score = _BY_TITLE * share + _BY_HEADING * _heading_rank(tokens[0])
        if tokens[0].is_title:
            score *= _IS_THE_TITLE
        if len({values[0] for values, _ in filled}) == 1 < len(filled):
            score *= _SAME_ON_ALL_PAGES
        has_letters = any(char.isalpha() for values, _ in filled[:3] for char in values[0])
        return score if has_letters else _NO_LETTERS * score

    def _is_recommendation(self, token: Token) -> bool:
        """By the names of the boxes around a row, or by a fixed text that leads one of them."""
        for box in islice(token.lineage(), 1, _BOX_LEVELS):
            if box.order <= self._headlines[token.page] < box.order + box.size:
                break
            lead = box.first
            is_headed = lead is not None and lead.support > 1 and not lead.linked and is_aside(lead.text)
            if is_headed or is_aside(box.step.value):
                return True
        return False

    def _distance(self, token: Token) -> float:
        """Data follows its headline more often than it comes before."""
        offset = token.order - self._headlines[token.page]
        return offset if offset >= 0 else -3 * offset

    def _headline_order(self, page: TokenPage, title: str) -> int:
        def prominence(token: Token) -> float:
            is_data = token.support < len(self._sample.pages)
            standing = _title_share(plain(token.text), title) + _heading_rank(token) / 2
            return standing if is_data else _FIXED_HEADLINE * standing

        in_body = [token for token in page.texts if not token.is_title]
        return max(in_body, key=prominence).order if in_body else 0


def _heading_rank(token: Token) -> float:
    return max([_HEADING_RANKS.get(above.tag, 0.0) for above in islice(token.lineage(), _HEADING_LEVELS)])


def _title_share(value: str, title: str) -> float:
    if len(value) < 2 or not title:
        return 0.0
    if value in title:
        return min(1.0, _IN_TITLE + len(value) / len(title) + _STARTS_TITLE * title.startswith(value))
    start = value[: max(len(title) // 2, 5)]
    return _CUT_SHORT_IN_TITLE if len(value) > len(start) and start in title else 0.0


def _namedness(label: Label, hints: Sequence[str]) -> float:
    """How plainly the page says that a value here means something."""
    shown = _ANY_LABEL + _MARKED_LABEL * label.is_marked + _KNOWN_LABEL * is_known_label(label.text)
    words = {word for hint in hints[:4] for word in (hint.lower(), *words_of(hint))} - _VAGUE_HINTS
    return max(shown if label.text else 0.0, _KNOWN_HINT * any(map(is_known_label, words)))


def _doubts(token: Token, in_rows: bool) -> float:
    lineage = list(token.lineage())[:-2]
    is_chrome = any(
        above.tag in _CHROME_TAGS or is_aside(above.step.value) or _CHROME_NAME.search(above.step.value)
        for above in lineage
        if above.step.value or above.tag in _CHROME_TAGS
    )
    doubts = (
        (in_rows, _IN_ROWS),
        (token.hidden, _HIDDEN),
        (is_chrome, _ASIDE),
        (any(above.tag in STRUCK_TAGS for above in lineage[:3]), _STRUCK),
        (token.tag != TEXT and not _is_one_value(token), _JOINED),
    )
    return math.prod(factor for holds, factor in doubts if holds)


def _is_one_value(token: Token) -> bool:
    """A price whose sign or cents have markup of their own, or paragraphs."""
    text = "".join(token.node.text().split())
    return shape_fit(text, "price") > _SURE_FIT or any(child.tag == "p" for child in token.children)
