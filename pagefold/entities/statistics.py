"""Running totals, and their history, for the console and `status`."""

import time
from collections.abc import Sequence

import numpy as np
from msgspec import Struct, field

from pagefold.store.workspace import TEXT, Table, Workspace, packed

SCORE_BINS = 20
_SECONDS_BETWEEN_POINTS = 10
_MOST_POINTS = 400


class Totals(Struct):
    records: int = 0  # live
    entities: int = 0  # live
    reviews: int = 0  # waiting
    pages: int = 0  # from here on: since the start
    merges: int = 0
    splits: int = 0
    expired: int = 0
    scores: list[int] = field(default_factory=lambda: [0] * SCORE_BINS)  # scored pairs, by probability
    committed_at: float = 0.0  # seconds since 1970

    def count_scores(self, probabilities: Sequence[float]) -> None:
        if len(probabilities):
            bins = np.minimum((np.asarray(probabilities) * SCORE_BINS).astype(np.intp), SCORE_BINS - 1)
            self.scores = (np.bincount(bins, minlength=SCORE_BINS) + self.scores).tolist()


class Point(Struct, array_like=True):
    time: float
    pages: int
    records: int
    entities: int


class History:
    """The older the totals, the thinner they are kept, so the history never grows."""

    def __init__(self, workspace: Workspace) -> None:
        self._table: Table[str, list[Point]] = workspace.table("history", TEXT, packed(list[Point]))

    def points(self) -> list[Point]:
        return self._table.get("points") or []

    def note(self, totals: Totals) -> None:
        totals.committed_at = now = time.time()
        points = self.points()
        if points and now - points[-1].time < _SECONDS_BETWEEN_POINTS:
            return
        if len(points) >= _MOST_POINTS:
            points = points[: _MOST_POINTS // 2 : 2] + points[_MOST_POINTS // 2 :]
        self._table.put("points", [*points, Point(now, totals.pages, totals.records, totals.entities)])
