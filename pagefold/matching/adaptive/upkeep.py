"""Statistics move as records arrive. This decides when to learn again, and which old pairs to score again.

The model is refitted each time the records have doubled or been replaced. The first few thousand are then
linked afresh, and so is a young corpus when the input pauses, so that the order of arrival leaves no trace.
An older one changes little: unless most of it has just been loaded, only its close calls are revisited.
"""

import numpy as np
from msgspec import Struct

from pagefold.matching.adaptive.comparing.comparison import Comparison
from pagefold.matching.adaptive.corpus import Corpus
from pagefold.matching.adaptive.numeric.arrays import Ints, components
from pagefold.matching.adaptive.numeric.pairs import NumberPairs, merged_pairs, number_pairs
from pagefold.matching.adaptive.scoring.scorer import Scorer
from pagefold.matching.adaptive.tables.edges import Edges, joined
from pagefold.matching.adaptive.tables.graph import Graph
from pagefold.matching.adaptive.tables.roster import GROUP
from pagefold.store.workspace import TEXT, Workspace, packed

NEWBORN = 5000  # records
YOUNG = 20_000
LARGEST_LOAD = 4 * YOUNG  # up to here, a corpus that has doubled without a pause is linked afresh at the next
_WORTH_SETTLING = 0.02  # changed records, as a share of all
_SAMPLE = 1200
_CLOSE_CALL = 1.5  # log odds, either way
_LEAST_SWEEP = 500  # records


class _Progress(Struct, array_like=True):
    live: int = 0
    fitted_on: int = 0  # how many were live at the last fit
    changes: int = 0  # records added or removed since
    unsettled: int = 0  # the same, since they were last linked afresh
    since_pause: int = 0  # records added since the input last paused
    cursor: int | None = None  # the number that the sweep for close calls has reached, while one is under way
    credit: int = 0  # how many records it may pass now


class Upkeep:
    def __init__(self, workspace: Workspace, corpus: Corpus, graph: Graph, scorer: Scorer) -> None:
        self._corpus, self._graph, self._scorer = corpus, graph, scorer
        self._table = workspace.table("upkeep", TEXT, packed(_Progress))
        self._progress = self._table.get("progress") or _Progress()

    @property
    def live(self) -> int:
        return self._progress.live

    def note(self, added: int, removed: int, *, corrected: bool) -> None:
        """`corrected` says that answers have changed the model, which a person expects to see at once."""
        progress = self._progress
        progress.live += added - removed
        progress.changes += max(added, removed)
        progress.unsettled += max(added, removed)
        progress.credit += max(added, removed)
        progress.since_pause += max(added - removed, 0)
        if corrected:
            progress.cursor, progress.credit = 0, YOUNG
        self._table.put("progress", progress)

    def choose_fresh_start(self, *, settle: bool) -> bool:
        """Whether to link every record afresh now. With `settle`, this also notes the pause."""
        progress = self._progress
        ends_load = settle and 2 * progress.since_pause > progress.live
        if settle:
            progress.since_pause = 0
        if progress.live > YOUNG:
            return ends_load and progress.live <= LARGEST_LOAD
        if settle and progress.unsettled > _WORTH_SETTLING * progress.live:
            return True
        return progress.live <= NEWBORN and self._is_fit_due()

    def fresh_start(self) -> tuple[Ints, Edges]:
        """Every record, and all its pairs under a new model."""
        numbers = self._corpus.held(self._corpus.roster.live())
        pairs = self._corpus.candidates(numbers)
        comparison = self._corpus.compare(pairs)
        self._refit(numbers, pairs, comparison)
        self._progress.cursor, self._progress.unsettled = None, 0
        edges = self._scorer.edges(pairs, comparison)
        sure = edges.compress(edges["odds"] > _CLOSE_CALL)
        cliques = components(
            len(numbers), numbers.searchsorted(sure["low"]), numbers.searchsorted(sure["high"])
        )
        return numbers, joined(edges, self._scorer.edges(self._corpus.outside_candidates(numbers, cliques)))

    def revisit(self) -> list[NumberPairs]:
        """Refits on a sample if that is due, and returns the stored pairs to score again now."""
        progress, corpus = self._progress, self._corpus
        if self._is_fit_due():
            asked = corpus.held(corpus.roster.sample(_SAMPLE))
            pairs = corpus.candidates(asked)
            if self._scorer.model.has_exclusive_sources:  # their context takes their candidates' rivals too
                pairs = merged_pairs([pairs, corpus.candidates(self._likely_partners(asked, pairs))])
            self._refit(asked, pairs, corpus.compare(pairs))
            progress.cursor = progress.cursor or 0
        if progress.cursor is None or progress.credit < _LEAST_SWEEP:
            return []
        numbers = corpus.roster.live(progress.cursor, progress.credit)
        progress.cursor = int(numbers[-1]) + 1 if len(numbers) > 1 else None
        progress.credit = 0
        edges = self._graph.read(numbers[corpus.roster.rows(numbers)[:, GROUP] == numbers])
        close = edges.compress((edges["low"] != edges["high"]) & (abs(edges["final"]) < _CLOSE_CALL))
        return [corpus.held_pairs(number_pairs(close["low"], close["high"]))]

    def _is_fit_due(self) -> bool:
        progress = self._progress
        return progress.changes >= max(min(progress.fitted_on, progress.live), 1)

    def _refit(self, asked: Ints, pairs: NumberPairs, comparison: Comparison) -> None:
        progress = self._progress
        self._scorer.learn(asked, pairs, comparison)
        if progress.live < progress.fitted_on + progress.changes:
            self._corpus.frequencies.tidy()
        progress.fitted_on, progress.changes, progress.credit = progress.live, 0, 0

    def _likely_partners(self, asked: Ints, pairs: NumberPairs) -> Ints:
        likely = self._scorer.edges(pairs)["odds"] > -2 * _CLOSE_CALL
        return np.setdiff1d(np.concatenate(pairs)[np.tile(likely, 2)], asked)[: 2 * _SAMPLE]
