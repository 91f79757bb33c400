"""Whether the pages of one kind are lists, or detail pages that have one: reviews, say."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from pagefold.extraction.labels import is_known_label
from pagefold.extraction.shapes import shape_fit
from pagefold.schemas.field_types import FieldType
from pagefold.web.document import Document
from pagefold.web.text import shown_texts

_FACT_TYPES: tuple[FieldType, ...] = ("phone", "address", "price")
_LONGEST_FACT = 120
_PAGES_ASKED = 8
_USUAL = 0.7  # of the pages
# In log odds. A filter's caption may pass for a label, so one counts for less.
_TYPED_FACT, _LABELLED_FACT = 2.0, 1.0


def are_lists(confidences: Sequence[float], documents: Sequence[Document]) -> bool:
    """Each page's own confidence votes. Against that stand the facts that each states once, of itself."""
    mean = min(max(fmean(confidences), 0.01), 0.99)
    odds = math.log(mean / (1 - mean))
    bodies = (document.tree.body for document in documents[:_PAGES_ASKED])
    return odds >= 0 and odds >= _weight_of_facts([shown_texts(body) for body in bodies if body])


def _weight_of_facts(pages: Sequence[list[str]]) -> float:
    support = Counter(text for page in pages for text in set(page))
    stating: Counter[str] = Counter()
    for page in pages:
        values = defaultdict(set)
        for fact, value in _facts(page):
            if support[value] < len(pages):
                values[fact].add(value)
        stating.update(fact for fact, found in values.items() if len(found) <= 1 + (fact in _FACT_TYPES))
    usual = [fact for fact, count in stating.items() if count >= _USUAL * len(pages)]
    return sum(_TYPED_FACT if fact in _FACT_TYPES else _LABELLED_FACT for fact in usual)


def _facts(texts: list[str]) -> Iterator[tuple[str, str]]:
    for before, text in pairwise(texts):
        if len(text) > _LONGEST_FACT:
            continue
        if any(map(str.isdigit, text)):
            yield from ((kind, text) for kind in _FACT_TYPES if shape_fit(text, kind) > 0.9)
        if before.endswith((":", "：")) and is_known_label(before) and shape_fit(text, "date") < 0.5:
            yield before, text
