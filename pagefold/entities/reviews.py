"""The queue of doubtful pairs, most useful first."""

from collections.abc import Iterator, Mapping
from itertools import islice

from msgspec import Struct

from pagefold.entities.decisions import Decisions
from pagefold.entities.ledger import Ledger
from pagefold.matching.linker import Pair
from pagefold.schemas.records import RecordKey
from pagefold.store.workspace import Table, packed

# Stores can't sort, so each band of priority is a table, and the top of the queue is a short scan.
_BANDS = 20
_READ_PER_BAND = 500


class Doubt(Struct, array_like=True, gc=False):
    priority: float
    left: RecordKey
    right: RecordKey
    waiting: bool = False  # not while someone's decision on it stands


class ReviewQueue:
    def __init__(self, ledger: Ledger, decisions: Decisions) -> None:
        self._ledger = ledger
        self._decisions = decisions
        space, pairs = ledger.workspace, packed(Pair)
        self.doubts: Table[Pair, Doubt] = space.table("doubts", pairs, packed(Doubt))
        self._bands: list[Table[Pair, float]] = [
            space.table(f"queue{band}", pairs, packed(float), capacity=0) for band in range(_BANDS)
        ]

    def revise(self, priorities: Mapping[Pair, float | None]) -> dict[Pair, Doubt]:
        """Returns the pairs that entered the queue, moved to another band, or left it."""
        self._ledger.records.get_many(
            [n for pair, rank in priorities.items() if rank is not None for n in pair]
        )
        changed = {}
        for (pair, priority), old in zip(
            priorities.items(), self.doubts.get_many(list(priorities)), strict=True
        ):
            new = self._doubt(pair, priority)
            was, now = _band(old), _band(new)
            if was == now and (old is None) == (new is None):
                continue
            self.doubts.put(pair, new)
            if old and was is not None:
                self._bands[was].put(pair, None)
                changed[pair] = Doubt(old.priority, old.left, old.right, waiting=False)
            if new and now is not None:
                self._bands[now].put(pair, new.priority)
                changed[pair] = new
            self._ledger.head.totals.reviews += (now is not None) - (was is not None)
        return changed

    def top(self, limit: int) -> list[tuple[float, Pair]]:
        return list(islice(self._descending(max(limit, _READ_PER_BAND)), limit))

    def _descending(self, most_per_band: int) -> Iterator[tuple[float, Pair]]:
        for band in reversed(self._bands):
            rows = [(priority, pair) for pair, priority in islice(band.scan(), most_per_band)]
            yield from sorted(rows, key=lambda row: (-row[0], row[1]))

    def _doubt(self, pair: Pair, priority: float | None) -> Doubt | None:
        if priority is None:
            return None
        left, right = self._ledger.records.get_many(pair)
        if left is None or right is None:
            return None
        return Doubt(
            float(priority), left.key, right.key, self._decisions.between(left.key, right.key) is None
        )


def _band(doubt: Doubt | None) -> int | None:
    return min(int(doubt.priority * _BANDS), _BANDS - 1) if doubt and doubt.waiting else None
