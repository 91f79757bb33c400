"""Whether a stage is alive (its loop goes round) and ready (nothing holds it up)."""

import logging
import time

from pagefold.streams.runtime import metrics

_log = logging.getLogger(__name__)

_REMINDER_SECONDS = 30


class Health:
    def __init__(self, stage: str) -> None:
        self.stage = stage
        # Replaced whole at each change, as other threads read it.
        self.troubles = {"group": "joining the consumer group", "batch": "starting"}
        self._last_beat = time.monotonic()
        self._logged: dict[str, float] = {}
        metrics.READY.labels(stage).set_function(lambda: not self.troubles)
        metrics.SILENCE.labels(stage).set_function(self.silence)

    def beat(self) -> None:
        self._last_beat = time.monotonic()

    def silence(self) -> float:
        return time.monotonic() - self._last_beat

    def note_lag(self, messages: int) -> None:
        metrics.LAG.labels(self.stage).set(messages)

    def report(self, part: str, trouble: str, *, expected: bool = False) -> None:
        self.troubles = {**self.troubles, part: trouble}
        now = time.monotonic()
        if not expected and now - self._logged.get(part, -_REMINDER_SECONDS) >= _REMINDER_SECONDS:
            self._logged[part] = now
            _log.warning("%s is held up, and will try again: %s", self.stage, trouble)

    def clear(self, part: str) -> None:
        if part in self.troubles:
            self.troubles = {name: trouble for name, trouble in self.troubles.items() if name != part}
            if self._logged.pop(part, None) is not None:
                _log.info("%s goes on", self.stage)
