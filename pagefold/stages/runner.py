"""Both stages in turn, in one process, without a broker."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pagefold.entities.refusals import Refusals
from pagefold.schemas.config import Config
from pagefold.schemas.entities import EntityEvent
from pagefold.schemas.errors import PagefoldError
from pagefold.schemas.events import Arrival
from pagefold.schemas.records import Decision
from pagefold.stages.intake import Intake, Taken
from pagefold.stages.match import MatchStage
from pagefold.stages.outcome import Outcome
from pagefold.store.base import Store


@dataclass
class Step:
    taken: Taken
    events: list[EntityEvent]


class Runner:
    """Hold the store's `sole_writer` while using one. Each call is committed before it returns."""

    def __init__(self, config: Config, store: Store) -> None:
        if config.match.shards > 1:
            raise PagefoldError("match.shards is for workers on Kafka. Without a broker, leave it out.")
        self.match = MatchStage(config, store)
        self.intake = Intake(config, store)
        self._refusals = Refusals(self.match.ledger.workspace)
        self._unsettled = False

    def steps(self, batches: Iterable[Sequence[Arrival]], *, settle: bool = True) -> Iterator[Step]:
        """One for each batch and, with `settle`, one for what was put off until the input ends."""
        for arrivals in batches:
            yield self._fold(self.intake.take(arrivals))
        if settle:
            yield self._settle()

    def _settle(self) -> Step:
        step = self._fold(self.intake.settle())
        if self._unsettled:
            step.events += self.match.settle().events
            self.match.commit()
            self._unsettled = False
        return step

    def decide(self, decisions: Sequence[Decision]) -> Outcome:
        outcome = self.match.apply(decisions)
        self.match.commit()
        return outcome

    def _fold(self, taken: Taken) -> Step:
        outcome = self.match.apply([*taken.changes, *taken.renewals])
        if taken.changes or taken.renewals or taken.refused:
            self._refusals.add(taken.refused)
            self.match.commit()
            self._unsettled = True
        self.intake.confirm()
        return Step(taken, outcome.events)
