"""Fits the beliefs to a sample of the stream's own candidate pairs, without labels.

It is expectation maximisation: score the pairs, count what the likely ones look like, and score again.
"""

from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.arrays import Flags, Floats, sigmoid
from pagefold.matching.adaptive.comparison import Comparison
from pagefold.matching.adaptive.context import Pairs, Rivalry, context_of, rivalry
from pagefold.matching.adaptive.layout import Layout
from pagefold.matching.adaptive.measuring import ABSENT, TOP
from pagefold.matching.adaptive.model import Beliefs, Habit, Model, Scores
from pagefold.matching.adaptive.parameters import Parameters

_ROUNDS = 6
_FEWEST_RECORDS = 16  # to learn anything from
_ASSUMED_PAIRS = 20  # what is assumed of a measure counts as much as this many true pairs
_ASSUMED_RECORDS = 20  # and what is assumed of a rate, as this many records
_ASSUMED_PARTNERS = 0.4
_HINT = 9.0  # log odds against a pair inside one source, under one_per_source
# A source counts as repeating itself between these shares of repeated records: without the hint, and with it.
_REPEATING = {False: (0.1, 0.35), True: (0.2, 0.4)}
_ASSUMED_REPEATS = {False: 0.35, True: 0.0}


class Sample(NamedTuple):
    pairs: Pairs
    comparison: Comparison
    asked: Flags  # by record: its candidates were looked up, so rates may be counted on it
    count: int  # of records in the whole stream


class Learner:
    def __init__(self, layout: Layout, parameters: Parameters, one_per_source: bool) -> None:
        self._layout = layout
        self._p = parameters
        self._hinted = one_per_source
        names = [f"{layout.columns[at].type}.{measure.name}" for at, measure in layout.measures]
        measures = [measure for _, measure in layout.measures]
        knots = (0, TOP // 3, 2 * TOP // 3, TOP - 1, TOP)
        usual = [np.interp(range(TOP + 1), knots, np.log([*measure.usual, 1])) for measure in measures]
        self._usual = np.exp(usual).reshape(-1, TOP + 1)
        factors = np.exp([parameters.weights.get(name, 0.0) for name in names])
        self._weights = factors * [measure.weight for measure in measures]
        self._slopes = np.outer(
            [parameters.slopes.get(name, 0.0) for name in names], np.linspace(-1, 0, TOP + 1)
        )
        self._pliancy = np.array([measure.pliancy for measure in measures])[:, None]
        self._strengths = [
            column.kind.strength * float(np.exp(parameters.strengths.get(column.type, 0.0)))
            for column in layout.columns
        ]

    def assumed(self) -> Beliefs:
        """What is believed before there is anything to count."""
        habit = self._habit(_ASSUMED_PARTNERS, _ASSUMED_REPEATS[self._hinted])
        penalties = self._penalties(np.stack((self._usual, self._usual)), self._weights)
        baseline = self._baseline(_ASSUMED_PARTNERS, 0.0)
        return Beliefs(penalties, self._strengths, baseline, 0.0, habit)

    def learn(self, sample: Sample) -> Beliefs:
        beliefs = self.assumed()
        pairs = sample.pairs
        left, right = pairs.sources[pairs.left], pairs.sources[pairs.right]
        inside = left == right
        for _ in range(_ROUNDS if len(inside) and sample.count >= _FEWEST_RECORDS else 0):
            model = Model(self._layout, self._p, beliefs)
            scores = model.score(sample.comparison, left, right, sample.count)
            odds = scores.odds()
            # Whether a source repeats itself is judged as if nothing had been assumed of that.
            neutral = odds + inside * model.exclusive(left) * self._against_repeats()
            rivals = rivalry(pairs, neutral, self._p.taken)
            final = odds + context_of(model, pairs, odds)
            beliefs = Beliefs(
                self._learn_penalties(model, sample, scores, final, inside),
                self._strengths,
                *self._learn_rates(sample, rivals, sigmoid(final), sigmoid(neutral), inside),
            )
        return beliefs

    def _learn_penalties(
        self, model: Model, sample: Sample, scores: Scores, final: Floats, inside: Flags
    ) -> list[float]:
        likely = (final - scores.penalty.min(axis=1, initial=0) > -6).nonzero()[0]
        levels, penalty = sample.comparison.levels[likely], scores.penalty[likely]
        # A measure that rejected every pair that fails it would never find out that true pairs do.
        chance = sigmoid((final[likely] + self._p.generosity)[:, None] - self._p.forgiveness * penalty)
        shape = (2, len(self._weights), ABSENT + 1)
        counts = np.bincount(model.cells(levels, inside[likely]).ravel(), chance.ravel(), int(np.prod(shape)))
        at_most = counts.reshape(shape)[:, :, :ABSENT].cumsum(axis=2)
        seen = at_most[:, :, -1:]
        trust = sigmoid(np.array(self._p.trust)) * self._pliancy * seen / (seen + _ASSUMED_PAIRS)
        usual = (1 - trust) * self._usual + trust * at_most / (seen + 1e-9)
        company = _company(penalty, levels != ABSENT, sigmoid(final[likely]))
        return self._penalties(usual, self._weights / company**self._p.overlap)

    def _learn_rates(
        self, sample: Sample, rivals: Rivalry, chance: Floats, neutral: Floats, inside: Flags
    ) -> tuple[float, float, Habit, dict[int, Habit]]:
        sources, source_of = np.unique(sample.pairs.sources, return_inverse=True)
        asked = sample.asked[rivals.own]
        inside, chance, neutral = np.tile(inside, 2), np.tile(chance, 2) * asked, np.tile(neutral, 2) * asked
        sizes = np.bincount(source_of, sample.asked)

        def by_source(values: Floats) -> Floats:
            return np.bincount(source_of[rivals.other], values, len(sources))

        covered = np.zeros(len(source_of))
        np.maximum.at(covered, rivals.own, chance * ~inside)
        coverage = float(covered.sum() / (sizes.sum() + _ASSUMED_RECORDS))
        partners = _rate((chance * ~inside).sum(), sizes.sum(), _ASSUMED_PARTNERS)

        # Repeats show inside a source, and as two partners there for one record of another source.
        found = neutral * rivals.best * ~inside
        twice, once = by_source(found * rivals.twin * sigmoid(rivals.rival)), by_source(found)
        if not self._hinted:
            twice, once = twice + by_source(neutral * rivals.best * inside), once + sizes
        own_partners = by_source(neutral * inside)
        usual_repeats = _rate(twice.sum(), once.sum(), _ASSUMED_REPEATS[self._hinted])
        usual_partners = _rate(own_partners.sum(), sizes.sum(), _ASSUMED_PARTNERS)
        habits = map(
            self._habit, _rate(own_partners, sizes, usual_partners), _rate(twice, once, usual_repeats)
        )
        return (
            self._baseline(partners, coverage),
            coverage,
            self._habit(usual_partners, usual_repeats),
            dict(zip(sources.tolist(), habits, strict=True)),
        )

    def _baseline(self, partners: float, coverage: float) -> float:
        p = self._p
        return float(
            p.bias + p.by_partners * np.log(partners) - p.by_coverage * np.log1p(-min(coverage, 0.95))
        )

    def _habit(self, partners: float, repeats: float) -> Habit:
        exclusive = float(np.interp(repeats, _REPEATING[self._hinted], (1, 0)))
        return Habit(self._baseline(partners, 0.0) - exclusive * self._against_repeats(), exclusive)

    def _against_repeats(self) -> float:
        return self._p.same_source + _HINT * self._hinted

    def _penalties(self, usual: Floats, weights: Floats) -> list[float]:
        table = np.zeros((2, len(weights), ABSENT + 1))
        table[:, :, :ABSENT] = np.log(usual) * weights[:, None] + self._slopes
        penalties: list[float] = table.ravel().tolist()
        return penalties


def _rate(events: Floats, records: Floats, assumed: float) -> Floats:
    return (events + _ASSUMED_RECORDS * assumed) / (records + _ASSUMED_RECORDS)


def _company(penalty: Floats, applies: Flags, chance: Floats) -> Floats:
    """For each measure, how many measures, itself among them, fail along with it in true pairs."""
    weights = applies * chance[:, None]
    centred = (penalty - (penalty * weights).sum(axis=0) / (weights.sum(axis=0) + 1e-9)) * np.sqrt(weights)
    moments = centred.T @ centred
    spread = np.sqrt(moments.diagonal() + _ASSUMED_PAIRS)
    correlation = np.maximum(moments / np.outer(spread, spread), 0)
    np.fill_diagonal(correlation, 1)
    company: Floats = np.square(correlation).sum(axis=1)
    return company
