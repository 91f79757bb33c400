"""What surrounds a slot in the sample: its labels and hints, and how likely it is to be the record's data."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import fmean, median

from pagefold.extraction.labels import is_known_label
from pagefold.extraction.naming.columns import Column
from pagefold.extraction.naming.known import plain
from pagefold.extraction.rows import one_or_many
from pagefold.extraction.shapes import shape_fit
from pagefold.extraction.templates.compiling import PageTexts, leading_label, text_before
from pagefold.extraction.templates.locators import TEXT, trimmed
from pagefold.extraction.templates.tokens import LONGEST_LABEL, Sample, Token, TokenPage
from pagefold.schemas.config.fields import FieldType

_SAMPLED_PAGES = 8
_HINT_LEVELS = 3
_NEAR_TEXTS = 60  # the distance from the headline at which nearness has fallen to a third
_TELLING_TYPES: tuple[FieldType, ...] = ("price", "phone", "date", "email", "url", "address")
_HEADING_RANKS = {"h1": 1.0, "h2": 0.5, "h3": 0.3}
_CHROME_TAGS = frozenset({"nav", "footer", "aside"})
_CHROME_NAME = re.compile(
    r"(?i)footer|navbar|\bnav\b|menu|related|recommend|similar|also|upsell|cross-?sell|accessor|sponsor|advert"
    r"|comment|recently|popular"
)
_STRUCK_TAGS = frozenset({"s", "del", "strike"})
_LINK_WORD = re.compile(r"[A-Za-z]{3,}")


class Describer:
    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._titles = [plain(page.document.title) for page in sample.pages]
        self._headlines = [
            self._headline_order(*pair) for pair in zip(sample.pages, self._titles, strict=True)
        ]

    def describe(self, tokens: Sequence[Token], texts: PageTexts, in_rows: bool) -> Column:
        """`in_rows` says that the slot is part of a repeated block, as in reviews or recommendations."""
        firsts = list({token.page: token for token in reversed(tokens) if token.first}.values())
        some = firsts[:_SAMPLED_PAGES]
        label, is_sure_label = self._label(some)
        column = Column(
            "", [one_or_many(each) if each else None for each in texts], (label,) if label else ()
        )
        column.headline = self.headline(some, texts) * (0.3 if in_rows else 1.0)
        values = [each[0] for each in texts if each]
        distinct = len(set(values))
        variety = 0.6 + 0.4 * distinct / len(values) if distinct > 1 else 0.0
        nearness = math.exp(-median([self._distance(token) for token in some]) / _NEAR_TEXTS)
        labelled = (0.6 * is_sure_label + 0.4 * is_known_label(label) + 0.2) if label else 0.0
        typed = max(shape_fit(values[0], kind) for kind in _TELLING_TYPES)
        merit = (
            0.3 * variety
            + 0.2 * min(labelled, 1.0) * (1.0 if variety else 0.8)
            + 0.25 * column.headline
            + 0.25 * nearness * (1.0 if variety else 0.6)
            + 0.1 * (typed > 0.7)
        )
        coverage = len(values) / len(texts)
        column.usefulness = min(1.0, merit * (0.25 + 0.75 * coverage) * _discount(some[0], in_rows))
        if column.usefulness:
            column.hints = _hints(some)
        return column

    def headline(self, tokens: Sequence[Token], texts: PageTexts) -> float:
        """Headings count, and so does being much of the page's title, most of all its start."""
        shares = []
        for title, values in zip(self._titles, texts, strict=True):
            if values:
                value = plain(values[0])
                shares.append(_title_share(value, title) if len(values) == 1 else 0.0)
        tags = [above.tag for above in islice(tokens[0].lineage(), 5)]
        heading = max(_HEADING_RANKS.get(tag, 0.0) for tag in tags)
        is_constant = len({each[0] for each in texts if each}) == 1 < len(shares)
        is_letters = any(map(str.isalpha, next(each[0] for each in texts if each)))
        score = (0.6 * fmean(shares) + 0.4 * heading) * (0.75 if "title" in tags else 1.0)
        return score * (0.5 if is_constant else 1.0) * (1.0 if is_letters else 0.3)

    def _distance(self, token: Token) -> float:
        """Data follows its headline more often than it comes before."""
        offset = token.order - self._headlines[token.page]
        return offset if offset >= 0 else -3 * offset

    def _headline_order(self, page: TokenPage, title: str) -> int:
        def prominence(token: Token) -> float:
            heading = max(_HEADING_RANKS.get(above.tag, 0.0) for above in islice(token.lineage(), 4))
            is_data = token.support < len(self._sample.pages)
            return (_title_share(plain(token.text), title) + heading / 2) * (1.0 if is_data else 0.4)

        in_body = [token for token in page.texts if token.parent and token.parent.tag != "title"]
        return max(in_body, key=prominence).order if in_body else 0

    def _label(self, tokens: Sequence[Token]) -> tuple[str, bool]:
        """The text that usually stands before or above the values, and whether it is marked as a label."""
        labels = [label for token in tokens if (label := self._label_of(token))]
        texts = Counter(label.prefix or label.text for label in labels)
        if not texts or 2 * (top := texts.most_common(1)[0])[1] <= len(tokens):
            return "", False
        is_sure = any(label.is_label or label.prefix for label in labels)
        return trimmed(top[0]).rstrip(":： "), is_sure

    def _label_of(self, token: Token) -> Token | None:
        if label := leading_label(token):
            return label
        before = text_before(self._sample, token)
        if before and before.is_label and not _header_of(token):
            return before
        for label in (_header_of(token), before):
            if label and label.support >= self._sample.least_support and not label.prefix:
                is_close = label is not before or _levels_apart(label, token) <= _HINT_LEVELS + 1
                if is_close and len(label.text) <= LONGEST_LABEL and not (label.linked and token.linked):
                    return label
        return None


def _title_share(value: str, title: str) -> float:
    if len(value) < 2 or not title:
        return 0.0
    if value in title:
        return min(1.0, 0.3 + len(value) / len(title) + 0.2 * title.startswith(value))
    start = value[: max(len(title) // 2, 5)]
    return 0.7 if len(value) > len(start) and start in title else 0.0


def _discount(token: Token, in_rows: bool) -> float:
    lineage = list(token.lineage())[:-2]
    discount = (0.45 if in_rows else 1.0) * (0.6 if token.hidden else 1.0)
    if any(above.tag in _CHROME_TAGS or _CHROME_NAME.search(above.step.value) for above in lineage):
        discount *= 0.6
    if any(above.tag in _STRUCK_TAGS for above in lineage[:_HINT_LEVELS]):
        discount *= 0.6
    return discount * (0.85 if token.tag != TEXT else 1.0)


def _levels_apart(label: Token, token: Token) -> int:
    above_token = set(token.lineage())
    return next(level for level, above in enumerate(label.lineage()) if above in above_token)


def _header_of(token: Token) -> Token | None:
    """The text at the top of a table cell's column, in a table whose first row is all headers."""
    cell = next((above for above in islice(token.lineage(), _HINT_LEVELS) if above.tag == "td"), None)
    row = cell and cell.parent
    table = row and row.parent and row.parent.parent
    if not cell or not row or not table:
        return None
    top = next((part.children[0] for part in table.children if part.children and part.tag != "caption"), row)
    if top is row or len(top.children) != len(row.children) or len(row.children) < 2:
        return None
    if not all(header.tag == "th" or (header.first and header.first.mark) for header in top.children):
        return None
    return top.children[row.children.index(cell)].first if row.children[0].tag != "th" else None


def _hints(tokens: Sequence[Token]) -> tuple[str, ...]:
    """Names in the markup that most pages have, innermost first."""
    counts = Counter(hint for token in tokens for hint in dict.fromkeys(_names_around(token)))
    return tuple(hint for hint, count in counts.items() if 2 * count > len(tokens))[:12]


def _names_around(token: Token) -> Iterable[str]:
    for above in islice(token.lineage(), _HINT_LEVELS + 1):
        if above.size > token.size + 3:
            return
        yield from (name.value for name in above.names)
        if above.tag == "a":
            link = above.node.attrs.sget("href")
            scheme = link.partition(":")[0]
            yield {"tel": "phone", "mailto": "email"}.get(scheme, above.node.attrs.sget("rel") or "a")
            yield from _LINK_WORD.findall(re.sub(r"^\w*:?//[^/]*", "", link))
