"""Learns from people's answers how far the scorer is off, and on which fields."""

from collections import Counter

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import Flags, Floats, sigmoid
from pagefold.matching.adaptive.scoring.model import Correction, Scores
from pagefold.matching.linker import Pair

_SHIFT_SPREAD = 1.0  # how far off, before any answer, the log odds may be thought to be
_FACTOR_SPREAD = 0.3  # and each field's weight
_LEAST_FACTOR = 0.1
_SURPRISE = 6.0  # log odds; an answer against surer ones is taken as an exception, not a lesson
_STEPS = 8


def answer_weights(pairs: list[Pair]) -> Floats:
    """Many answers about one record, as when it is taken out of an entity, count as about one."""
    uses = Counter(number for pair in pairs for number in pair)
    return np.array([1 / max(uses[low], uses[high]) for low, high in pairs])


def correction_for(
    scores: Scores, context: Floats, inside: Flags, same: Flags, weights: Floats
) -> Correction:
    """A logistic regression on top of the uncorrected scores, drawn towards no correction."""
    features = np.column_stack((~inside, inside, scores.agreement, scores.penalty)).astype(np.float64)
    columns = scores.agreement.shape[1]
    odds = scores.odds() + context
    weights = weights * (abs(odds) < _SURPRISE)
    spreads = np.where(np.arange(features.shape[1]) < 2, _SHIFT_SPREAD, _FACTOR_SPREAD)
    pull = np.diag(spreads**-2)
    found = np.zeros(len(spreads))
    for _ in range(_STEPS):
        chance = sigmoid(odds + features @ found)
        slope = features.T @ (weights * (same - chance)) - pull @ found
        # A quarter bounds the curvature, so these steps can't overshoot.
        found += np.linalg.solve((features.T * weights / 4) @ features + pull, slope)
    factors = np.maximum(1 + found[2:], _LEAST_FACTOR).tolist()
    return Correction(found[:2].tolist(), factors[:columns], factors[columns:])
