"""A pair's log odds: how rare what it shares is, less how unusual its differences are among true pairs."""

import math
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from pagefold.matching.adaptive.comparing.comparison import Comparison
from pagefold.matching.adaptive.comparing.measuring import ABSENT
from pagefold.matching.adaptive.comparing.weighing import UNSEEN_RECORDS
from pagefold.matching.adaptive.layout import Layout
from pagefold.matching.adaptive.numeric.arrays import Flags, Floats, Ints, row_sums, serials, softened
from pagefold.matching.adaptive.numeric.kernels import kernel, step
from pagefold.matching.adaptive.scoring.parameters import Parameters


class Habit(NamedTuple):
    """How a source repeats itself."""

    partners: float  # how many others in it a record matches, on average
    baseline: float  # the log odds that a pair inside it starts from
    exclusive: float  # 1 if it lists each thing once, 0 if it often repeats one
    strict: float  # 1 if it all but never does, so that a common partner can't join two of its records


_PARTNERS, _BASELINE, _EXCLUSIVE, _STRICT = range(len(Habit._fields))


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
        total: Floats = self.baseline + row_sums(self.agreement) + row_sums(self.penalty)
        return total


class _Rules(NamedTuple):
    """The parameters that baselines depend on."""

    strangers: float  # nats, to single out one record among all
    same_source: float
    gain: float
    too_little: float
    enough: float


class Model:
    def __init__(
        self, layout: Layout, parameters: Parameters, beliefs: Beliefs, correction: Correction | None = None
    ) -> None:
        self.parameters = parameters
        self.beliefs = beliefs
        correction = correction or Correction([0, 0], [1] * len(layout.columns), [1] * len(layout.measures))
        factors = np.tile(np.repeat(correction.penalty, ABSENT + 1), 2)
        self._penalties = (factors * beliefs.penalties).reshape(2, len(layout.measures), ABSENT + 1)
        self._gains = parameters.gain * np.array(correction.agreement)
        self._across = float(beliefs.partners), float(beliefs.baseline + correction.shifts[0])
        self._strengths = np.array(beliefs.strengths, np.float64)
        self._plain = np.minimum([column.kind.strength for column in layout.columns], 1.0)
        self._column_of = np.array([at for at, _ in layout.measures], np.int64)
        topics = [column.kind.topic or f"field {column.field}" for column in layout.columns]
        self._topic_of = np.array([sorted(set(topics)).index(topic) for topic in topics], np.int64)
        self._row_of = {source: row for row, source in enumerate(beliefs.habits)}
        self._habits = np.array([*beliefs.habits.values(), beliefs.usual_habit])
        self._habits[:, _BASELINE] += correction.shifts[1]
        self.has_exclusive_sources = bool(self._habits[:, _EXCLUSIVE].any())

    def score(self, comparison: Comparison, left_source: Ints, right_source: Ints, count: int) -> Scores:
        """`count` is how many records there are for a record to be mistaken for."""
        p, inside = self.parameters, left_source == right_source
        strangers = math.log(count + UNSEEN_RECORDS)
        agreement, plain = _agreements(
            comparison.information,
            self._strengths,
            self._plain,
            self._gains,
            self._topic_of,
            strangers,
            p.knee,
        )
        penalty = _penalties(self._penalties, comparison.levels, inside, self._column_of, p.echo)
        baseline, surplus, handicap = _baselines(
            plain - strangers,
            inside,
            self._habit(left_source),
            comparison.agrees(),
            self._across,
            _Rules(strangers, p.same_source, p.gain, p.too_little, p.enough),
        )
        return Scores(baseline, agreement, penalty, surplus, handicap)

    def exclusive(self, sources: Ints) -> Floats:
        return self._habit(sources)[:, _EXCLUSIVE]

    def strict(self, sources: Ints) -> Floats:
        return self._habit(sources)[:, _STRICT]

    def _habit(self, sources: Ints) -> Floats:
        known, which = serials(np.ascontiguousarray(sources))
        usual = len(self._habits) - 1
        return self._habits.take([self._row_of.get(source, usual) for source in known.tolist()], axis=0).take(
            which, axis=0
        )


@kernel
def _agreements(
    information: Floats,
    strengths: Floats,
    plainness: Floats,
    gains: Floats,
    topic_of: Ints,
    strangers: float,
    knee: float,
) -> tuple[Floats, Floats]:
    """The log odds that each column gains, and each pair's information without any fitted number in it."""
    pairs, columns = information.shape
    agreement, plain = np.empty((pairs, columns)), np.zeros(pairs)
    squares, plain_squares = np.empty(columns), np.empty(columns)  # by topic
    for pair in range(pairs):
        for topic in range(columns):
            squares[topic] = plain_squares[topic] = 0.0
        for column in range(columns):
            agreement[pair, column] = (information[pair, column] * strengths[column]) ** 2
            squares[topic_of[column]] += agreement[pair, column]
            plain_squares[topic_of[column]] += (information[pair, column] * plainness[column]) ** 2
        for column in range(columns):
            plain[pair] += math.sqrt(plain_squares[column])
            worth = math.sqrt(squares[topic_of[column]])
            # Past what singles one record out, more of the same topic says little: look-alikes share it too.
            if worth > strangers:
                worth = strangers + knee * math.log1p((worth - strangers) / knee)
            agreement[pair, column] *= gains[column] * worth / (squares[topic_of[column]] + 1e-12)
    return agreement, plain


@kernel
def _penalties(table: Floats, levels: Ints, inside: Flags, column_of: Ints, echo: float) -> Floats:
    """A value that fails one measure tends to fail its others, and should not pay in full for each."""
    penalty = np.empty(levels.shape)
    for pair in range(len(penalty)):
        first, losses, squares = 0, 0.0, 0.0
        for at in range(len(column_of)):
            penalty[pair, at] = table[int(inside[pair]), at, levels[pair, at]]
            loss = min(penalty[pair, at], 0.0)
            losses, squares = losses - loss, squares + loss * loss
            if at + 1 == len(column_of) or column_of[at + 1] != column_of[at]:
                relief = echo * (1 - math.sqrt(squares) / (losses + 1e-9))
                for measure in range(first, at + 1):
                    penalty[pair, measure] -= relief * min(penalty[pair, measure], 0.0)
                first, losses, squares = at + 1, 0.0, 0.0
    return penalty


@kernel
def _baselines(
    spare: Floats, inside: Flags, habits: Floats, agrees: Flags, across: tuple[float, float], rules: _Rules
) -> tuple[Floats, Floats, Floats]:
    """`spare` is each pair's plain information, less what singles out one record among all."""
    baselines, surplus, handicap = np.empty(len(spare)), np.empty(len(spare)), np.zeros(len(spare))
    for pair in range(len(spare)):
        partners, baseline, exclusive = across[0], across[1], 0.0
        if inside[pair]:
            partners, baseline, exclusive = (
                habits[pair, _PARTNERS],
                habits[pair, _BASELINE],
                habits[pair, _EXCLUSIVE],
            )
        # A source that seldom repeats itself has done so all the same when two records differ in nothing.
        baseline += rules.same_source * exclusive * agrees[pair]
        surplus[pair] = spare[pair] + math.log(partners)
        baselines[pair] = baseline - _cost(spare[pair], partners, rules)
        if exclusive:
            handicap[pair] = max(across[1] - _cost(spare[pair], across[0], rules) - baselines[pair], 0.0)
    return baselines, surplus, handicap


@step
def _cost(spare: float, partners: float, rules: _Rules) -> float:
    """The log odds that it takes to single out a partner, and more where the information falls short."""
    lacking = rules.enough - spare - math.log(partners)
    return rules.gain * (rules.strangers - math.log(partners)) + rules.too_little * float(softened(lacking))
