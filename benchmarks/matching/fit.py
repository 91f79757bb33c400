"""Fits the scorer's parameters: python -m benchmarks.matching.fit DATA [--held-out FOLDER]

Each set is scored as a stream would score it, unlabelled learning included, and Gauss-Newton steps on
finite differences lower the loss over all sets. A prior holds each parameter near its default.
"""

import argparse
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.matching.sets import LabelledSet, generated_sets, public_sets, variants
from pagefold.cleaning.cleaner import Cleaner
from pagefold.matching.adaptive import scoring
from pagefold.matching.adaptive.comparing.comparison import Comparison
from pagefold.matching.adaptive.corpus import Corpus
from pagefold.matching.adaptive.kinds import KINDS
from pagefold.matching.adaptive.layout import Layout
from pagefold.matching.adaptive.numeric.arrays import Floats, sigmoid
from pagefold.matching.adaptive.scoring.context import Pairs, context_of
from pagefold.matching.adaptive.scoring.learning import Learner, Sample
from pagefold.matching.adaptive.scoring.model import Model
from pagefold.matching.adaptive.scoring.parameters import Parameters
from pagefold.matching.adaptive.tables.roster import SOURCE
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.records import Record
from pagefold.store import open_store
from pagefold.store.workspace import Workspace
from tests.matching.cases import CASES

SHIPPED = Path(scoring.__file__).with_name("parameters.json")
MOST_ROWS = 5000  # of one set
PRIOR_WEIGHT = 5e-3
CASE_WEIGHT = 0.03
SET_WEIGHT = 1.5
VARIANT_WEIGHT = 0.3
CASE_MARGIN = 1.0  # log odds by which a case should be right
MISS_COST = 1.7  # against a false match: F1 is best served below even odds
WRONG_LABELS = 0.08  # bounds the loss of one pair, so that wrong labels do not steer
HOPELESS = -12.0  # log odds under the defaults, below which a false pair is left out
ROUNDS = 5
STEPS = 6  # in each round
STRIDE = 1.3  # the bounded loss is flatter than its Gauss-Newton matrix says
NUDGE = 0.05  # of a parameter's spread
FEW_RECORDS = 700  # above this, the caution of the first records has faded

_DEFAULTS = Parameters()
_MEASURES = [f"{name}.{measure.name}" for name, kind in KINDS.items() for measure in kind.measures]
_TABLES = {
    "strengths": KINDS,
    "trusts": KINDS,
    "weights": _MEASURES,
    "slopes": _MEASURES,
    "cautions": _MEASURES,
}
_TABLE_SPREADS = {"strengths": 0.12, "trusts": 0.4, "weights": 0.4, "slopes": 0.8, "cautions": 0.6}
_SHIFTS = ("bias", "enough", "generosity")
# Each parameter's table, or "" for a plain one, and its name there.
SLOTS = [("", name) for name in _DEFAULTS.__struct_fields__ if name not in _TABLES]
SLOTS += [(table, name) for table, names in _TABLES.items() for name in names]


def as_vector(parameters: Parameters) -> Floats:
    """Plain parameters other than shifts go by the logarithm of their ratio to the default."""

    def plain(name: str) -> float:
        value = getattr(parameters, name)
        return value if name in _SHIFTS else np.log(value / getattr(_DEFAULTS, name))

    return np.array(
        [getattr(parameters, table).get(name, 0.0) if table else plain(name) for table, name in SLOTS]
    )


def as_parameters(vector: Floats) -> Parameters:
    given = {table: {} for table in _TABLES}
    for (table, name), value in zip(SLOTS, vector.tolist(), strict=True):
        is_ratio = not table and name not in _SHIFTS
        (given[table] if table else given)[name] = round(
            getattr(_DEFAULTS, name) * math.exp(value) if is_ratio else value, 4
        )
    return Parameters(**given)


CENTRE = as_vector(_DEFAULTS)
SPREAD = np.array([_TABLE_SPREADS.get(table, 1.0 if name in _SHIFTS else 0.25) for table, name in SLOTS])


@dataclass
class Exercise:
    """A set's candidate pairs, compared once, to be scored under many parameters."""

    labelled: LabelledSet
    layout: Layout
    sample: Sample
    signs: Floats  # 1 for a true pair, -1 for a false one
    weights: Floats
    margin: float = 0.0
    jacobian: Floats | None = None  # of each pair's odds, by slot, in units of the slot's spread

    def odds(self, parameters: Parameters) -> Floats:
        beliefs = Learner(self.layout, parameters, self.labelled.one_per_source).learn(self.sample)
        model, (pairs, comparison, _, count) = Model(self.layout, parameters, beliefs), self.sample
        odds = model.score(comparison, pairs.sources[pairs.left], pairs.sources[pairs.right], count).odds()
        return odds + context_of(model, pairs, odds)

    def loss(self, odds: Floats) -> tuple[float, Floats, Floats]:
        """With its slope and its curvature in each pair's odds."""
        right = sigmoid(self.signs * odds - self.margin)
        noise = 1e-9 if self.margin else WRONG_LABELS
        likelihood, curvature = noise + (1 - noise) * right, self.weights * right * (1 - right)
        slope = -self.signs * (1 - noise) * curvature / likelihood
        return -float(self.weights @ np.log(likelihood)), slope, curvature

    def slots(self) -> list[int]:
        """The parameters that can affect it."""
        types = {column.type for column in self.layout.columns}
        return [
            at
            for at, (table, name) in enumerate(SLOTS)
            if not table
            or (name.split(".")[0] in types and (table != "cautions" or self.sample.records < FEW_RECORDS))
        ]


def exercise(labelled: LabelledSet, weight: float, margin: float = 0.0) -> Exercise:
    config = parse_config({"fields": labelled.fields})
    layout, cleaner, rows = Layout(config), Cleaner(config), labelled.rows
    corpus, numbers = Corpus(layout, Workspace(open_store(None), "fit")), np.arange(len(rows))
    corpus.add({n: Record(r["source"], "", cleaner.clean(r, source=r["source"])) for n, r in enumerate(rows)})
    pairs = corpus.candidates(numbers)
    comparison, sources = corpus.compare(pairs), corpus.roster.rows(numbers)[:, SOURCE]
    entities = np.array([row["entity"] for row in rows])
    true = entities[pairs.low] == entities[pairs.high]
    model = Model(layout, _DEFAULTS, Learner(layout, _DEFAULTS, False).assumed(len(rows)))
    odds = model.score(comparison, sources[pairs.low], sources[pairs.high], corpus.counted).odds()
    kept = true | (odds > HOPELESS) | bool(margin)
    sample = Sample(
        Pairs(pairs.low[kept], pairs.high[kept], sources),
        Comparison(*(column[kept] for column in comparison)),
        np.ones(len(rows), np.bool_),
        corpus.counted,
    )
    # A mistake costs about what it costs the set's F1. In a large entity, other pairs make up for a miss.
    _, entity, sizes = np.unique(entities, return_inverse=True, return_counts=True)
    weights = np.where(true, MISS_COST / np.maximum(sizes[entity[pairs.low]] - 1, 1) ** 0.7, 1)
    weights *= weight / max(weights[true].sum(), len(rows) / 5, 100)
    return Exercise(labelled, layout, sample, 2.0 * true[kept] - 1, weights[kept], margin)


def exercises(data: Path) -> Iterator[Exercise]:
    for labelled in public_sets(data):
        yield exercise(labelled.with_entities(MOST_ROWS), SET_WEIGHT)
        yield from (exercise(variant, VARIANT_WEIGHT) for variant in variants(labelled))
    yield from (exercise(labelled, 2 * VARIANT_WEIGHT) for labelled in generated_sets())
    for case in CASES:
        if len(case.records) == 2:
            rows = [
                row | {"source": str(n), "entity": case.entities[n]} for n, row in enumerate(case.records)
            ]
            yield exercise(LabelledSet(case.name, "cases", case.fields, rows), 100 * CASE_WEIGHT, CASE_MARGIN)


def total_loss(chosen: list[Exercise], vector: Floats) -> tuple[float, list[Floats]]:
    """With the odds that it comes from."""
    parameters = as_parameters(vector)
    odds = [one.odds(parameters) for one in chosen]
    prior = PRIOR_WEIGHT / 2 * float(np.square((vector - CENTRE) / SPREAD).sum())
    return prior + sum(one.loss(its)[0] for one, its in zip(chosen, odds, strict=True)), odds


def linearise(chosen: list[Exercise], vector: Floats) -> None:
    for one in chosen:
        odds = one.odds(as_parameters(vector))
        nudges = NUDGE * SPREAD * np.eye(len(SLOTS))[one.slots()]
        one.jacobian = np.array(
            [(one.odds(as_parameters(vector + nudge)) - odds) / NUDGE for nudge in nudges]
        )


def newton_step(chosen: list[Exercise], vector: Floats, odds: list[Floats], damping: float) -> Floats:
    gradient = PRIOR_WEIGHT * (vector - CENTRE) / SPREAD
    matrix = PRIOR_WEIGHT * (1 + damping) * np.eye(len(SLOTS))
    for one, its_odds in zip(chosen, odds, strict=True):
        slots, (_, slope, curvature) = one.slots(), one.loss(its_odds)
        gradient[slots] += one.jacobian @ slope
        matrix[np.ix_(slots, slots)] += (one.jacobian * curvature) @ one.jacobian.T
    return -SPREAD * np.linalg.solve(matrix, gradient)


def descend(chosen: list[Exercise], vector: Floats) -> Floats:
    """Steps on one linearisation, which is the costly part, for as long as they help."""
    (loss, odds), damping = total_loss(chosen, vector), 1.0
    for _ in range(STEPS):
        tried = vector + STRIDE * newton_step(chosen, vector, odds, damping)
        new_loss, new_odds = total_loss(chosen, tried)
        if new_loss < loss:
            loss, odds, vector, damping = new_loss, new_odds, tried, damping / 2
        else:
            damping = 10 * max(damping, 1)
    print(f"loss {loss:.4f}", flush=True)
    return vector


def fit(chosen: list[Exercise]) -> Floats:
    vector = CENTRE
    for _ in range(ROUNDS):
        linearise(chosen, vector)
        vector = descend(chosen, vector)
    return vector


def save(vector: Floats, path: Path) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(as_parameters(vector))) + b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", type=Path, help="a folder for one more fit without each set")
    args = parser.parse_args()
    chosen = list(exercises(args.data))
    save(fit(chosen), SHIPPED)
    if args.held_out:
        args.held_out.mkdir(parents=True, exist_ok=True)
        for family in sorted({one.labelled.family for one in chosen} - {"cases", "generated"}):
            save(
                fit([one for one in chosen if one.labelled.family != family]),
                args.held_out / f"{family}.json",
            )


if __name__ == "__main__":
    main()
