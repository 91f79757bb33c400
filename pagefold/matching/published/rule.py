"""The pair rule: no field too far apart, and a weighted mean of field distances below a tolerance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cpdist

from pagefold.matching.published.views import View
from pagefold.schemas.config import Config

Floats = NDArray[np.float64]

_NAMES = ("organization", "person", "name")
_WEIGHT_OF_TYPE = dict.fromkeys(("title", "identifier", *_NAMES), 3.0) | dict.fromkeys(
    ("address", "phone", "email", "url", "date"), 2.0
)
_SHORT_FORM_DISTANCE = 0.2  # what is left of the plain distance when one name is short for the other
# To rank pairs, the rule's yes or no is spread into log odds: this many at distance 0, none at the tolerance.
ODDS_WHEN_EQUAL = 8.0


class Scores(NamedTuple):
    """A row for each pair, and in the first two a column for each field."""

    similarity: Floats  # NaN where a side lacks the field
    shares: Floats
    rejected: Floats  # log odds taken off because a field is farther than delta1, or none is in common

    @property
    def probability(self) -> Floats:
        log_odds = ODDS_WHEN_EQUAL + self.shares.sum(axis=1) + self.rejected
        return np.asarray(1 / (1 + np.exp(-np.maximum(log_odds, -50))))


class PairRule:
    def __init__(self, config: Config) -> None:
        match, fields = config.match, config.fields
        is_scde = match.method == "scde"
        self._weights = np.array(
            [match.weights.get(n, _WEIGHT_OF_TYPE.get(f.type, 1.0)) for n, f in fields.items()]
        )
        self._knows_short_forms = [is_scde and spec.type in _NAMES for spec in fields.values()]
        self._dynamic = match.dynamic_weights
        self._field_tolerance = match.delta1
        self._tolerance = 1 - match.threshold if is_scde else match.delta2

    def score(self, lefts: Sequence[View], rights: Sequence[View]) -> Scores:
        columns = [
            _compare([view.texts[at] for view in lefts], [view.texts[at] for view in rights], short_forms)
            for at, short_forms in enumerate(self._knows_short_forms)
        ]
        edits, longer, shorter = np.stack(columns, axis=2)
        both = shorter > 0
        relative = np.where(both, edits / np.maximum(longer, 1), 1.0)
        distances = edits if self._field_tolerance > 1 else relative
        # With fixed weights, a field that either record lacks keeps its weight and counts as different.
        weights = self._weights * (both if self._dynamic else np.ones_like(both))
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
        shares = -ODDS_WHEN_EQUAL * weights * distances / self._tolerance
        too_far = (both & (distances > self._field_tolerance)).any(axis=1)
        rejected = too_far | ~(both & (self._weights > 0)).any(axis=1)
        return Scores(np.where(both, 1 - relative, np.nan), shares, -2 * ODDS_WHEN_EQUAL * rejected)


def _compare(lefts: list[str], rights: list[str], short_forms: bool) -> Floats:
    """Three rows: the edit distances, and the lengths of the longer and of the shorter values."""
    lengths = np.array([list(map(len, lefts)), list(map(len, rights))], dtype=np.float64)
    edits = cpdist(lefts, rights, scorer=Levenshtein.distance).astype(np.float64)
    shorter = lengths.min(axis=0)
    if short_forms:
        contained = (cpdist(lefts, rights, scorer=LCSseq.similarity) == shorter) & (shorter > 1) & (edits > 0)
        for at in np.flatnonzero(contained).tolist():
            if _is_short_for(*sorted((lefts[at], rights[at]), key=len)):
                edits[at] *= _SHORT_FORM_DISTANCE
    return np.stack([edits, lengths.max(axis=0), shorter])


def _is_short_for(short: str, full: str) -> bool:
    """`short` is a subsequence of `full`, which in Chinese is all it takes: 北林, 北京林业大学."""
    if not short.isascii():
        return True
    words, remaining = short.split(), iter(full.split())
    is_acronym = short == "".join(word[0] for word in full.split())
    return is_acronym or (
        len(words) > 1 and all(any(w.startswith(word) for w in remaining) for word in words)
    )
