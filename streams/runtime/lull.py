"""Tells a stage when to settle: when its input pauses, and now and then if that never happens."""

import time

from pagefold.streams.runtime.batch import Batch

_PAUSE_SECONDS = 3.0
_BUSY_SECONDS = 300.0
_IDLE_SECONDS = 30.0  # work can also come through the store: a slot named in the console, say


class Lull:
    def __init__(self) -> None:
        self._epoch = -1
        self._last_input = self._last_settled = time.monotonic()
        self._unsettled = True

    def is_due(self, batch: Batch) -> bool:
        """Call it with each batch. It marks those that come after all is settled."""
        now = time.monotonic()
        if batch.records or batch.epoch != self._epoch:  # the partitions' last holder may not have settled
            self._last_input, self._epoch, self._unsettled = now, batch.epoch, True
        if not self._unsettled:
            batch.settled = True
            return now - self._last_settled > _IDLE_SECONDS
        return now - self._last_input > _PAUSE_SECONDS or now - self._last_settled > _BUSY_SECONDS

    def end(self) -> None:
        self._last_settled, self._unsettled = time.monotonic(), False
