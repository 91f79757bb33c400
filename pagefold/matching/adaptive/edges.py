"""Scored pairs, as they are kept: one row of a structured array each."""

import numpy as np
from numpy.typing import NDArray

from pagefold.matching.adaptive.arrays import Flags, Ints, among

EDGE = np.dtype(
    [
        ("low", np.int64),
        ("high", np.int64),
        ("odds", np.float16),  # from the two records alone
        ("final", np.float16),  # with the context
        ("alike", np.bool_),  # they share so much that low odds mean a conflict, not a lack of evidence
        ("verdict", np.int8),  # a person's: 1 for same, -1 for different
        ("doubted", np.bool_),  # it is in the review queue
        ("linked", np.bool_),  # it counted for a match when its records were last grouped
    ]
)
Edges = NDArray[np.void]


def new_edges(low: Ints, high: Ints) -> Edges:
    edges = np.zeros(len(low), EDGE)
    edges["low"], edges["high"] = low, high
    return edges


def joined(*parts: Edges) -> Edges:
    """Far quicker than `np.concatenate` on a structured type."""
    return np.frombuffer(bytearray().join([part.tobytes() for part in parts]), EDGE)


def touching(edges: Edges, numbers: Ints) -> Flags:
    return among(edges["low"], numbers) | among(edges["high"], numbers)


def ends(edges: Edges) -> Ints:
    return np.concatenate((edges["low"], edges["high"]))


def pairs_of(edges: Edges) -> list[tuple[int, int]]:
    return list(zip(edges["low"].tolist(), edges["high"].tolist(), strict=True))
