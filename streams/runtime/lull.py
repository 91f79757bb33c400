"""Tells a stage when to settle: when its input pauses, and now and then if that never happens."""

import time

from pagefold.streams.runtime.consumer import Batch

_PAUSE_SECONDS = 3.0
_BUSY_SECONDS = 300.0


class Lull:
    def __init__(self) -> None:
        self._epoch = -1
        self._last_input = 0.0
        self._unsettled_since: float | None = None

    def is_due(self, batch: Batch) -> bool:
        """Call it with each batch. It marks those that come after all is settled."""
        now = time.monotonic()
        if batch.records or batch.epoch != self._epoch:  # the partitions' last holder may not have settled
            self._last_input, self._epoch = now, batch.epoch
            self._unsettled_since = self._unsettled_since or now
        if self._unsettled_since is None:
            batch.settled = True
            return False
        return now - self._last_input > _PAUSE_SECONDS or now - self._unsettled_since > _BUSY_SECONDS

    def end(self) -> None:
        self._unsettled_since = None
