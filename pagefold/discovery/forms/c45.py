"""Quinlan's C4.5 for numeric features and two classes: gain ratio, binary splits, error-based pruning."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import log2, sqrt
from statistics import NormalDist
from typing import NamedTuple

from msgspec import Struct

Features = Mapping[str, int]

_CONFIDENCE = 0.25  # C4.5's own default
_DEVIATIONS = NormalDist().inv_cdf(1 - _CONFIDENCE)
_MOST_DEPTH = 100  # keeps recursion shallow, whatever the labels
_ROUNDING = 1e-9


class Case(NamedTuple):
    features: Features
    label: bool


class Leaf(Struct, tag="leaf"):
    label: bool
    cases: int
    errors: int


class Split(Struct, tag="split"):
    feature: str
    threshold: int
    low: "Leaf | Split"  # for values up to the threshold
    high: "Leaf | Split"


Tree = Leaf | Split


class Condition(NamedTuple):
    feature: str
    threshold: int
    above: bool


class Rule(NamedTuple):
    """The path from the root to one leaf."""

    conditions: tuple[Condition, ...]
    leaf: Leaf


class _Cut(NamedTuple):
    feature: str
    threshold: int
    gain: float
    ratio: float


def fit(cases: Sequence[Case], least_cases: int) -> Tree:
    """No split leaves fewer than `least_cases` on either side."""
    return prune(grow(cases, least_cases), cases)


def rule_for(tree: Tree, features: Features) -> Rule:
    conditions = []
    while isinstance(tree, Split):
        above = features[tree.feature] > tree.threshold
        conditions.append(Condition(tree.feature, tree.threshold, above))
        tree = tree.high if above else tree.low
    return Rule(tuple(conditions), tree)


def rules_of(tree: Tree, path: tuple[Condition, ...] = ()) -> Iterator[Rule]:
    if isinstance(tree, Leaf):
        yield Rule(path, tree)
    else:
        yield from rules_of(tree.high, (*path, Condition(tree.feature, tree.threshold, above=True)))
        yield from rules_of(tree.low, (*path, Condition(tree.feature, tree.threshold, above=False)))


def grow(cases: Sequence[Case], least_cases: int, depth: int = 0) -> Tree:
    leaf = _leaf(cases)
    if not leaf.errors or depth == _MOST_DEPTH:
        return leaf
    cuts = [cut for feature in cases[0].features if (cut := _best_cut(cases, feature, least_cases))]
    if not cuts:
        return leaf
    # Gain ratio alone would favour cuts that peel off a few cases, so the gain must be average at least.
    mean_gain = sum(cut.gain for cut in cuts) / len(cuts)
    best = max((cut for cut in cuts if cut.gain >= mean_gain - _ROUNDING), key=lambda cut: cut.ratio)
    low, high = (grow(part, least_cases, depth + 1) for part in _divide(cases, best.feature, best.threshold))
    return Split(best.feature, best.threshold, low, high)


def prune(tree: Tree, cases: Sequence[Case]) -> Tree:
    """Bottom up, replaces a subtree by a leaf, or by its larger branch, where that should err no more."""
    if isinstance(tree, Leaf) or not cases:
        return _leaf(cases)
    low, high = _divide(cases, tree.feature, tree.threshold)
    kept = Split(tree.feature, tree.threshold, prune(tree.low, low), prune(tree.high, high))
    raised = kept.low if len(low) >= len(high) else kept.high
    best = min(_leaf(cases), raised, kept, key=lambda choice: _expected_errors(choice, cases))
    return prune(raised, cases) if best is raised else best


def entropy(*counts: float) -> float:
    total = sum(counts)
    return -sum(count / total * log2(count / total) for count in counts if count)


def _best_cut(cases: Sequence[Case], feature: str, least_cases: int) -> _Cut | None:
    sizes = Counter(case.features[feature] for case in cases)
    positives = Counter(case.features[feature] for case in cases if case.label)
    total, total_positive = len(cases), positives.total()
    before = entropy(total_positive, total - total_positive)
    cuts = []
    low = low_positive = 0
    for value in sorted(sizes):
        low += sizes[value]
        low_positive += positives[value]
        high, high_positive = total - low, total_positive - low_positive
        if min(low, high) >= least_cases:
            after = low * entropy(low_positive, low - low_positive)
            after += high * entropy(high_positive, high - high_positive)
            # Release 8 charges for the choice of threshold, or features with many values would win.
            gain = before - (after + log2(len(sizes) - 1)) / total
            cuts.append(_Cut(feature, value, gain, gain / entropy(low, high)))
    return max((cut for cut in cuts if cut.gain > _ROUNDING), key=lambda cut: cut.gain, default=None)


def _divide(cases: Sequence[Case], feature: str, threshold: int) -> tuple[list[Case], list[Case]]:
    return (
        [case for case in cases if case.features[feature] <= threshold],
        [case for case in cases if case.features[feature] > threshold],
    )


def _leaf(cases: Sequence[Case]) -> Leaf:
    positive = sum(case.label for case in cases)
    negative = len(cases) - positive
    return Leaf(positive > negative, len(cases), min(positive, negative))


def _expected_errors(tree: Tree, cases: Sequence[Case]) -> float:
    if isinstance(tree, Leaf):
        return _error_limit(len(cases), _leaf(cases).errors)
    low, high = _divide(cases, tree.feature, tree.threshold)
    return _expected_errors(tree.low, low) + _expected_errors(tree.high, high)


def _error_limit(cases: int, errors: int) -> float:
    """The upper confidence limit of a leaf's errors: exact where it has none, else Wilson's."""
    if not errors:
        return cases * (1 - float(_CONFIDENCE ** (1 / cases))) if cases else 0.0
    rate, square = (errors + 0.5) / cases, _DEVIATIONS**2
    spread = _DEVIATIONS * sqrt(rate * (1 - rate) / cases + square / (4 * cases**2))
    return cases * (rate + square / (2 * cases) + spread) / (1 + square / cases)
