"""Scored pairs: one row of a structured array each, and two words each in the store."""

import numpy as np

from pagefold.matching.adaptive.numeric.arrays import Flags, Floats, Ints, Rows, among
from pagefold.matching.adaptive.numeric.kernels import kernel, step

EDGE = np.dtype(
    [
        ("low", np.int64),
        ("high", np.int64),
        ("odds", np.float32),  # from the two records alone
        ("final", np.float32),  # with the context
        ("alike", np.bool_),  # they share so much that low odds mean a conflict, not a lack of evidence
        ("verdict", np.int8),  # a person's: 1 for same, -1 for different
        ("doubted", np.bool_),  # it is in the review queue
        ("linked", np.bool_),  # it counted for a match when its records were last grouped
    ],
    align=True,
)
Edges = Rows

# A stored word is a record's number, log odds in fixed point, and flags.
_FLAG_BITS = 3
_ODDS_BITS = 20
_ODDS_STEP = 2.0**-10
_ZERO_ODDS = 1 << _ODDS_BITS - 1
_NUMBER_SHIFT = _ODDS_BITS + _FLAG_BITS


def new_edges(low: Ints, high: Ints) -> Edges:
    edges = np.zeros(len(low), EDGE)
    edges["low"], edges["high"] = low, high
    return edges


def joined(*parts: Edges) -> Edges:
    """Far quicker than `np.concatenate` on a structured type."""
    return np.frombuffer(bytearray().join([part.view(np.uint8).data for part in parts]), EDGE)


def touching(edges: Edges, numbers: Ints) -> Flags:
    return among(edges["low"], numbers) | among(edges["high"], numbers)


def ends(edges: Edges) -> Ints:
    return np.concatenate((edges["low"], edges["high"]))


def pairs_of(edges: Edges) -> list[tuple[int, int]]:
    return list(zip(edges["low"].tolist(), edges["high"].tolist(), strict=True))


def rounded_odds(odds: Floats) -> Floats:
    rounded: Floats = np.rint(odds / _ODDS_STEP) * _ODDS_STEP
    return rounded


def best_first(odds: Floats) -> Ints:
    """A stable order. Sorting whole numbers is many times quicker than an argsort."""
    tagged = (odds * (-1 / _ODDS_STEP)).astype(np.int64) << 32 | np.arange(len(odds))
    tagged.sort()
    return tagged & 0xFFFFFFFF


@kernel
def packed_edges(edges: Edges, order: Ints) -> Ints:
    words = np.empty((len(order), 2), np.int64)
    for at in range(len(order)):
        edge = edges[order[at]]
        words[at, 0] = _word(
            edge["low"], edge["odds"], 1 * edge["alike"] + 2 * edge["doubted"] + 4 * edge["linked"]
        )
        words[at, 1] = _word(edge["high"], edge["final"], int(edge["verdict"]) + 1)
    return words


@kernel
def unpacked_edges(words: Ints) -> Edges:
    edges = np.empty(len(words) // 2, EDGE)
    for at in range(len(edges)):
        edge, first, second = edges[at], words[2 * at], words[2 * at + 1]
        edge["low"], edge["odds"] = first >> _NUMBER_SHIFT, _odds_in(first)
        edge["high"], edge["final"] = second >> _NUMBER_SHIFT, _odds_in(second)
        edge["alike"], edge["doubted"], edge["linked"] = first & 1 > 0, first & 2 > 0, first & 4 > 0
        edge["verdict"] = (second & 3) - 1
    return edges


@step
def _word(number: int, odds: float, flags: int) -> int:
    steps = min(max(round(float(odds) / _ODDS_STEP) + _ZERO_ODDS, 0), 2 * _ZERO_ODDS - 1)
    return number << _NUMBER_SHIFT | steps << _FLAG_BITS | flags


@step
def _odds_in(word: int) -> float:
    return ((word >> _FLAG_BITS & 2 * _ZERO_ODDS - 1) - _ZERO_ODDS) * _ODDS_STEP
