"""A pair's log odds: how rare what it shares is, less how unusual its differences are among true pairs."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from pagefold.matching.adaptive.comparing.comparison import Comparison
from pagefold.matching.adaptive.comparing.measuring import ABSENT
from pagefold.matching.adaptive.comparing.weighing import UNSEEN_RECORDS
from pagefold.matching.adaptive.layout import Layout
from pagefold.matching.adaptive.numeric.arrays import Flags, Floats, Ints
from pagefold.matching.adaptive.scoring.parameters import Parameters


class Habit(NamedTuple):
    """How a source repeats itself."""

    partners: float  # how many others in it a record matches, on average
    baseline: float  # the log odds that a pair inside it starts from
    exclusive: float  # 1 if it lists each thing once, 0 if it often repeats one
    strict: float  # 1 if it all but never does, so that a common partner can't join two of its records


class Beliefs(Struct):
    """All that has been learned from the stream."""

    penalties: list[float]  # by whether a pair is inside one source, by measure and by level
    strengths: list[float]  # by column
    partners: float  # how many records of other sources a record matches, on average
    baseline: float  # for a pair across two sources
    coverage: float  # the share of records that have a partner in another source
    usual_habit: Habit
    habits: dict[int, Habit] = {}  # by source


class Correction(Struct):
    """What people's answers have shown the beliefs to be off by."""

    shifts: list[float]  # log odds, for a pair across two sources and inside one
    agreement: list[float]  # factors, by column
    penalty: list[float]  # factors, by measure


class Scores(NamedTuple):
    """A row for each pair."""

    baseline: Floats
    agreement: Floats  # by column
    penalty: Floats  # by measure
    surplus: Floats  # nats of plain information beyond what singles out a partner; no fitted number is in it
    handicap: Floats  # what the baseline has lost because the pair is inside a source that seldom repeats

    def odds(self) -> Floats:
        total: Floats = self.baseline + self.agreement.sum(axis=1) + self.penalty.sum(axis=1)
        return total


class Model:
    def __init__(
        self, layout: Layout, parameters: Parameters, beliefs: Beliefs, correction: Correction | None = None
    ) -> None:
        self.parameters = parameters
        self.beliefs = beliefs
        correction = correction or Correction([0, 0], [1] * len(layout.columns), [1] * len(layout.measures))
        factors = np.tile(np.repeat(correction.penalty, ABSENT + 1), 2)
        self._penalties = np.array(beliefs.penalties) * factors
        self._gains = parameters.gain * np.array(correction.agreement)
        self._across = np.array([beliefs.partners, beliefs.baseline + correction.shifts[0], 0])
        self._strengths = np.array(beliefs.strengths)
        self._plain = np.minimum([column.kind.strength for column in layout.columns], 1)
        columns = np.array([at for at, _ in layout.measures])
        self._same_column = np.equal.outer(columns, columns).astype(np.float64)
        self._rows = np.arange(len(layout.measures)) * (ABSENT + 1)
        topics = [column.kind.topic or f"field {column.field}" for column in layout.columns]
        self._topic_of = np.array([sorted(set(topics)).index(topic) for topic in topics], np.int64)
        self._topics = np.eye(len(set(topics)))[self._topic_of]
        known = sorted(beliefs.habits)
        self._sources = np.array([*known, -1], np.int64)
        self._habits = np.array([*map(beliefs.habits.__getitem__, known), beliefs.usual_habit])
        self._habits[:, 1] += correction.shifts[1]
        self.has_exclusive_sources = bool(self._habits[:, 2].any())

    def score(self, comparison: Comparison, left_source: Ints, right_source: Ints, count: int) -> Scores:
        """`count` is how many records there are for a record to be mistaken for."""
        p, inside = self.parameters, left_source == right_source
        strangers = np.log(count + UNSEEN_RECORDS)
        partners, baseline, exclusive = np.where(
            inside[:, None], self._habit(left_source)[:, :3], self._across
        ).T
        # A source that seldom repeats itself has done so all the same when two records differ in nothing.
        baseline += p.same_source * exclusive * comparison.agrees()
        worth = self._worth(comparison.information, strangers)
        plain = np.sqrt(np.square(comparison.information * self._plain) @ self._topics).sum(axis=1)

        def start(baseline: Floats, partners: Floats) -> tuple[Floats, Floats]:
            needed = strangers - np.log(partners)  # nats, to single out a partner
            surplus = plain - needed
            return baseline - p.gain * needed - p.too_little * np.logaddexp(0, p.enough - surplus), surplus

        baseline, surplus = start(baseline, partners)
        across, _ = start(self._across[1], self._across[0])
        return Scores(
            baseline,
            worth * self._gains,
            self._tempered(self._penalties[self.cells(comparison.levels, inside)]),
            surplus,
            np.maximum(across - baseline, 0) * (exclusive > 0),
        )

    def cells(self, levels: Ints, inside: Flags) -> Ints:
        """Where each level's penalty is kept."""
        cells: Ints = levels + self._rows + (inside * (len(self._penalties) // 2))[:, None]
        return cells

    def exclusive(self, sources: Ints) -> Floats:
        return self._habit(sources)[:, 2]

    def strict(self, sources: Ints) -> Floats:
        return self._habit(sources)[:, 3]

    def _tempered(self, penalty: Floats) -> Floats:
        """A value that fails one measure tends to fail its others, and should not pay in full for each."""
        losses = np.minimum(penalty, 0)
        scale = np.sqrt(np.square(losses) @ self._same_column) / (1e-9 - losses @ self._same_column)
        tempered: Floats = penalty - self.parameters.echo * (1 - scale) * losses
        return tempered

    def _habit(self, sources: Ints) -> Floats:
        at = self._sources[:-1].searchsorted(sources)
        return self._habits[np.where(self._sources[at] == sources, at, -1)]

    def _worth(self, information: Floats, strangers: float) -> Floats:
        squares = np.square(information * self._strengths)
        by_topic = np.sqrt(squares @ self._topics)
        # Past what singles one record out, more of the same topic says little: look-alikes share it too.
        knee = self.parameters.knee
        worth = np.minimum(by_topic, strangers) + knee * np.log1p(np.maximum(by_topic - strangers, 0) / knee)
        rate = worth / (np.square(by_topic) + 1e-12)
        shares: Floats = squares * rate[:, self._topic_of]
        return shares
