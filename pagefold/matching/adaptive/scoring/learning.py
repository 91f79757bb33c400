"""Fits the beliefs to a sample of the stream's own candidate pairs, without labels.

It is expectation maximisation: score the pairs, count what the likely ones look like, and score again.
"""

from typing import NamedTuple

import numpy as np

from pagefold.matching.adaptive.comparing.comparison import Comparison
from pagefold.matching.adaptive.comparing.measuring import ABSENT, TOP
from pagefold.matching.adaptive.layout import Layout
from pagefold.matching.adaptive.numeric.arrays import Flags, Floats, indexed, row_sums, sigmoid, sums
from pagefold.matching.adaptive.scoring.context import Pairs, Rivalry, context_of, rivalry
from pagefold.matching.adaptive.scoring.model import Beliefs, Habit, Model, Scores
from pagefold.matching.adaptive.scoring.parameters import Parameters

_ROUNDS = 6
_FEWEST_RECORDS = 16  # to learn anything from
_ASSUMED_PAIRS = 20  # what is assumed of a measure counts as much as this many true pairs
_ASSUMED_RECORDS = 20  # and what is assumed of a rate, as this many records
_ASSUMED_PARTNERS = 0.4
_CAUTIOUS_RECORDS = 150  # the extra caution of the first records fades over about this many
_MOST_COVERAGE = 0.9
_UNLIKELY = -10.0  # log odds below which a pair teaches nothing about true ones
_UNBOUNDED = 8.0  # log odds
_MAKERS = ("organization", "person")
_SLOPE = 0.5  # log odds, before its fitted factor
_PLIANCY = 0.5  # the power to which a penalty follows the stream, before its fitted factor
_HINT = 14.0  # log odds against a pair inside one source, under one_per_source
# A source counts as repeating itself between these shares of repeated records: without the hint, and with it.
_REPEATING = {False: (0.1, 0.35), True: (0.12, 0.35)}
_SOMETIMES_REPEATING = (0.02, 0.04)
_FEW_REPEATS = 3
_ASSUMED_REPEATS = {False: 0.35, True: 0.0}


class Sample(NamedTuple):
    pairs: Pairs
    comparison: Comparison
    asked: Flags  # by record: its candidates were looked up, so rates may be counted on it
    records: int  # in the whole stream


class Learner:
    def __init__(self, layout: Layout, parameters: Parameters, one_per_source: bool) -> None:
        self._layout = layout
        self._p = parameters
        self._hinted = one_per_source
        measures = [measure for _, measure in layout.measures]
        types = [layout.columns[at].type for at, _ in layout.measures]
        names = [f"{kind}.{measure.name}" for kind, measure in zip(types, measures, strict=True)]
        knots = (0, TOP // 3, 2 * TOP // 3, TOP - 1, TOP)
        at_most = [np.interp(range(TOP + 1), knots, np.log([*measure.usual, 1])) for measure in measures]
        # How surprising each level is in a true pair, and how surprising such a pair is on average.
        self._surprise = -np.reshape(at_most, (-1, TOP + 1))
        self._usual_surprise = (np.diff(np.exp(-self._surprise), prepend=0) * self._surprise).sum(axis=1)
        weights = _factors(parameters.weights, names) * [measure.weight for measure in measures]
        slopes = _SLOPE * _factors(parameters.slopes, names)
        self._costs = weights[:, None] * self._surprise + np.outer(slopes, np.linspace(1, 0, TOP + 1))
        self._costs[self._surprise == 0] = 0  # a level that surprises nobody is as good as full agreement
        # Agreeing on a model or a house number is worth more than not stating one.
        self._rewards = slopes * [measure.rule == "clash" for measure in measures]
        self._cautions = _factors(parameters.cautions, names)
        self._pliancy = _PLIANCY * _factors(parameters.trusts, types)
        strengths = _factors(parameters.strengths, [column.type for column in layout.columns])
        if layout.has_homes:
            self._pliancy *= [measure.pliancy_at_home for measure in measures]
            strengths *= [parameters.home if column.kind.topic == "where" else 1 for column in layout.columns]
        if layout.titles:
            strengths *= [parameters.maker if column.type in _MAKERS else 1 for column in layout.columns]
        self._strengths = (strengths * [column.kind.strength for column in layout.columns]).tolist()

    def assumed(self, count: int = 0) -> Beliefs:
        """What is believed before anything has been counted."""
        penalties = self._penalties(np.ones((2, len(self._costs))), count)
        habit = self._habit(_ASSUMED_PARTNERS, _ASSUMED_REPEATS[self._hinted])
        return Beliefs(penalties, self._strengths, _ASSUMED_PARTNERS, self._p.bias, 0.0, habit)

    def learn(self, sample: Sample) -> Beliefs:
        beliefs = self.assumed(sample.records)
        pairs = sample.pairs
        left, right = pairs.sources[pairs.left], pairs.sources[pairs.right]
        inside = left == right
        for _ in range(_ROUNDS if len(inside) and sample.records >= _FEWEST_RECORDS else 0):
            model = Model(self._layout, self._p, beliefs)
            scores = model.score(sample.comparison, left, right, sample.records)
            odds, exclusive = scores.odds(), model.exclusive(pairs.sources)
            rivals = rivalry(pairs, odds, self._p.taken)
            final = odds + context_of(model, pairs, odds, rivals)
            # Whether a source repeats itself is judged as if nothing had been assumed of that.
            neutral = odds + inside * exclusive[pairs.left] * self._against_repeats()
            # The fitted odds are bolder than chance agreement allows. Learning from those alone would take
            # coincidences for matches, grow more lenient, and so find more of them.
            ceiling = scores.surplus + row_sums(np.minimum(scores.penalty, 0))
            # Where a record can have only one partner in a source, that bounds it well enough.
            ceiling += _UNBOUNDED * ~inside * np.minimum(exclusive[pairs.left], exclusive[pairs.right])
            final, neutral = np.minimum(final, ceiling), np.minimum(neutral, ceiling)
            partners, coverage = _reach(sample, rivals, np.tile(sigmoid(final) * ~inside, 2))
            beliefs = Beliefs(
                self._learn_penalties(sample, scores, final, inside),
                self._strengths,
                partners,
                self._p.bias - self._p.by_coverage * float(np.log1p(-min(coverage, _MOST_COVERAGE))),
                coverage,
                *self._learn_habits(sample, rivals, neutral, inside),
            )
        return beliefs

    def _learn_penalties(self, sample: Sample, scores: Scores, final: Floats, inside: Flags) -> list[float]:
        likely = (final > _UNLIKELY).nonzero()[0]
        levels, penalty = sample.comparison.levels[likely], scores.penalty[likely]
        # A measure that rejected every pair that fails it would never find out that true pairs do.
        chance = sigmoid((final[likely] + self._p.generosity)[:, None] - self._p.forgiveness * penalty)
        shape = (2, len(self._costs), ABSENT + 1)
        cells = (levels + (ABSENT + 1) * (np.arange(shape[1]) + shape[1] * inside[likely, None])).ravel()
        counts = sums(cells, chance.ravel(), int(np.prod(shape))).reshape(shape)[:, :, :ABSENT]
        seen = counts.sum(axis=2)
        surprise = ((counts * self._surprise).sum(axis=2) + _ASSUMED_PAIRS * self._usual_surprise) / (
            seen + _ASSUMED_PAIRS
        )
        # Where true pairs agree better than is usual, a difference counts for more; where worse, for less.
        across, within = self._pliancy * np.log(
            (self._usual_surprise + self._p.noise) / (surprise + self._p.noise)
        )
        # One source's copies of a thing differ no more than two sources' do; its neighbours might.
        within += np.maximum(across - within, 0) * seen[0] / (seen[0] + _ASSUMED_PAIRS)
        company = _company(penalty, levels != ABSENT, sigmoid(final[likely]))
        return self._penalties(
            np.minimum(np.exp([across, within]), self._p.sharpest) / company**self._p.overlap, sample.records
        )

    def _learn_habits(
        self, sample: Sample, rivals: Rivalry, odds: Floats, inside: Flags
    ) -> tuple[Habit, dict[int, Habit]]:
        sources, source_of = indexed(np.ascontiguousarray(sample.pairs.sources))
        sizes, others = sums(source_of, sample.asked), source_of[rivals.other]
        inside, chance = np.tile(inside, 2), np.tile(sigmoid(odds), 2) * sample.asked[rivals.own]

        def by_source(values: Floats) -> Floats:
            return sums(others, values, len(sources))

        # Repeats show as two partners in the source for one record of another, and inside the source.
        found = chance * rivals.best * ~inside
        twice, once = by_source(found * rivals.twin(odds) * sigmoid(rivals.rival)), by_source(found)
        if not self._hinted:
            repeated = by_source(chance * rivals.best * inside)
            twice, once = twice + repeated, once + sizes
            # Few repeats say little if matches are rare anyway: set them against those across sources.
            expected = by_source(found) * sizes / np.maximum(sizes.sum() - sizes, 1)
            twice = np.maximum(
                twice,
                once
                * _REPEATING[False][1]
                * np.minimum((repeated + _FEW_REPEATS) / (expected + _FEW_REPEATS), 1),
            )
        partners = by_source(chance * inside)
        usual_repeats = float(_rate(twice.sum(), once.sum(), _ASSUMED_REPEATS[self._hinted]))
        usual_partners = float(_rate(partners.sum(), sizes.sum(), _ASSUMED_PARTNERS))
        habits = map(self._habit, _rate(partners, sizes, usual_partners), _rate(twice, once, usual_repeats))
        return self._habit(usual_partners, usual_repeats), dict(zip(sources.tolist(), habits, strict=True))

    def _habit(self, partners: float, repeats: float) -> Habit:
        exclusive = float(np.interp(repeats, _REPEATING[self._hinted], (1, 0)))
        strict = float(np.interp(repeats, _SOMETIMES_REPEATING, (1, 0)))
        return Habit(float(partners), self._p.bias - exclusive * self._against_repeats(), exclusive, strict)

    def _against_repeats(self) -> float:
        return self._p.same_source + _HINT * self._hinted

    def _penalties(self, factors: Floats, count: int) -> list[float]:
        """`factors` are by whether a pair is inside one source, and by measure."""
        factors = factors * self._cautions ** np.exp(-count / _CAUTIOUS_RECORDS)
        table = np.zeros((*factors.shape, ABSENT + 1))
        table[:, :, :ABSENT] = self._rewards[:, None] - factors[:, :, None] * self._costs
        penalties: list[float] = table.ravel().tolist()
        return penalties


def _factors(logarithms: dict[str, float], names: list[str]) -> Floats:
    factors: Floats = np.exp([logarithms.get(name, 0.0) for name in names])
    return factors


def _reach(sample: Sample, rivals: Rivalry, chance: Floats) -> tuple[float, float]:
    """How many partners a record has on average, and the share of records that have one."""
    chance, records = chance * sample.asked[rivals.own], sample.asked.sum()
    covered = np.zeros(len(sample.asked))
    np.maximum.at(covered, rivals.own, chance)
    return float(_rate(chance.sum(), records, _ASSUMED_PARTNERS)), float(_rate(covered.sum(), records, 0))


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
