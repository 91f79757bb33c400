"""Whether the pages of one kind are lists, or detail pages that have one: reviews, say."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from pagefold.extraction.labels import is_known_label
from pagefold.extraction.shapes import shape_fit
from pagefold.extraction.templates.tokens import TokenPage
from pagefold.schemas.config.fields import FieldType

_FACT_TYPES: tuple[FieldType, ...] = ("phone", "address", "price")
_LONGEST_FACT = 120
_PAGES_ASKED = 8
_USUAL = 0.7  # of the pages
# In log odds. A filter's caption may pass for a label, so one counts for less.
_TYPED_FACT, _LABELLED_FACT = 2.0, 1.0


def are_lists(confidences: Sequence[float], pages: Sequence[TokenPage]) -> bool:
    """Each page's own confidence votes. Against that stand the facts that each states once, of itself."""
    mean = min(max(fmean(confidences), 0.01), 0.99)
    odds = math.log(mean / (1 - mean))
    return odds >= 0 and odds >= _weight_of_facts(pages[:_PAGES_ASKED])


def _weight_of_facts(pages: Sequence[TokenPage]) -> float:
    support = Counter(text for page in pages for text in {token.text for token in page.texts})
    stating: Counter[str] = Counter()
    for page in pages:
        values = defaultdict(set)
        for fact, value in _facts(page):
            if support[value] < len(pages):
                values[fact].add(value)
        stating.update(fact for fact, found in values.items() if len(found) <= 1 + (fact in _FACT_TYPES))
    usual = [fact for fact, count in stating.items() if count >= _USUAL * len(pages)]
    return sum(_TYPED_FACT if fact in _FACT_TYPES else _LABELLED_FACT for fact in usual)


def _facts(page: TokenPage) -> Iterator[tuple[str, str]]:
    for before, token in pairwise(page.texts):
        text = token.text
        if len(text) > _LONGEST_FACT:
            continue
        if any(map(str.isdigit, text)):
            yield from ((kind, text) for kind in _FACT_TYPES if shape_fit(text, kind) > 0.9)
        if (
            before.text.endswith((":", "："))
            and is_known_label(before.text)
            and shape_fit(text, "date") < 0.5
        ):
            yield before.text, text
