"""Matching quality on labelled sets: python -m benchmarks.matching.quality DATA TASK [SET...]

f1        pairwise F1 and candidate recall, with the one_per_source hint where a set deserves it
no-hint   F1 without the hint
held-out  F1 with the parameters in --held-out, which `fit --held-out` fitted without that set
order     agreement of a shuffled run in batches of 100, and of one source by source, with the plain run
answers   F1 after 0, 20 and 100 answers to the top of the review queue, taken from the truth
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.matching.sets import LabelledSet, f1, pair_count, public_sets
from pagefold.matching.adaptive.corpus import Corpus
from pagefold.matching.adaptive.layout import Layout
from pagefold.matching.adaptive.numeric.arrays import components
from pagefold.matching.adaptive.scoring.parameters import Parameters
from pagefold.store import open_store
from pagefold.store.workspace import Workspace
from tests.matching.driver import Driver

ANSWERS = (20, 100)
ANSWERS_AT_ONCE = 10


class Run:
    def __init__(
        self, labelled: LabelledSet, batch: int = 1000, parameters: Parameters | None = None
    ) -> None:
        self.driver = Driver(labelled.fields, parameters=parameters, one_per_source=labelled.one_per_source)
        self.rows = dict(zip(self.driver.add(labelled.rows, batch), labelled.rows, strict=True))
        self.driver.settle()

    def labels(self) -> list[frozenset[int]]:
        """In the order of the records' ids."""
        return [self.driver.group_of[n] for n in sorted(self.rows, key=lambda n: self.rows[n]["id"])]

    def f1(self) -> float:
        return f1([self.driver.group_of[n] for n in self.rows], [row["entity"] for row in self.rows.values()])

    def candidate_recall(self) -> float:
        """The share of true pairs that a chain of true candidate pairs connects."""
        corpus = Corpus(Layout(self.driver.config), Workspace(open_store(None), "recall"))
        corpus.add(self.driver.records)
        low, high = corpus.candidates(np.array(list(self.rows)))
        entities = np.array(["", *(row["entity"] for row in self.rows.values())])  # numbers start at 1
        true = entities[low] == entities[high]
        return pair_count(components(len(entities), low[true], high[true]).tolist()) / pair_count(entities)


def after_answers(run: Run) -> list[float]:
    scores, answered, doubts = [run.f1()], set(), run.driver.doubts
    for count in range(ANSWERS_AT_ONCE, max(ANSWERS) + 1, ANSWERS_AT_ONCE):
        asked = sorted(doubts.keys() - answered, key=lambda pair: (-doubts[pair], pair))[:ANSWERS_AT_ONCE]
        answered.update(asked)
        run.driver.change(verdicts={(a, b): run.rows[a]["entity"] == run.rows[b]["entity"] for a, b in asked})
        scores += [run.f1()] if count in ANSWERS else []
    return scores


def measure(task: str, labelled: LabelledSet, held_out: Path | None) -> list[float]:
    if task == "no-hint":
        return [Run(replace(labelled, one_per_source=False)).f1()]
    if task == "held-out":
        fitted = msgspec.json.decode((held_out / f"{labelled.name}.json").read_bytes(), type=Parameters)
        return [Run(labelled, parameters=fitted).f1()]
    run = Run(labelled)
    if task == "order":
        shuffled = random.Random(0).sample(labelled.rows, len(labelled.rows))
        by_source = sorted(labelled.rows, key=lambda row: row["source"])
        others = Run(replace(labelled, rows=shuffled), 100), Run(replace(labelled, rows=by_source))
        return [f1(other.labels(), run.labels()) for other in others]
    return after_answers(run) if task == "answers" else [run.f1(), run.candidate_recall()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("task", choices=["f1", "no-hint", "held-out", "order", "answers"])
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--held-out", type=Path)
    args = parser.parse_intermixed_args()
    table = []
    for labelled in public_sets(args.data):
        if not args.sets or labelled.name in args.sets:
            table.append(measure(args.task, labelled, args.held_out))
            print(f"{labelled.name:20}", *(f"{figure:.3f}" for figure in table[-1]), flush=True)
    print(f"{'mean':20}", *(f"{figure:.3f}" for figure in np.mean(table, axis=0)))


if __name__ == "__main__":
    main()
