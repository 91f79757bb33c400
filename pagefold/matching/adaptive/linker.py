"""The default linker: finds candidates, scores them, regroups, and learns as the stream grows."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from pagefold.matching.adaptive.corpus import Corpus, source_id
from pagefold.matching.adaptive.explaining import explanation, standing_reasons
from pagefold.matching.adaptive.grouping.doubts import DOUBTFUL
from pagefold.matching.adaptive.grouping.regrouping import Edit, Region
from pagefold.matching.adaptive.layout import Layout
from pagefold.matching.adaptive.numeric.arrays import Ints, distinct, sigmoid
from pagefold.matching.adaptive.numeric.kernels import expect_much_work
from pagefold.matching.adaptive.numeric.pairs import NumberPairs, merged_pairs, number_pairs
from pagefold.matching.adaptive.scoring.context import Pairs, context_of
from pagefold.matching.adaptive.scoring.parameters import Parameters, fitted_parameters
from pagefold.matching.adaptive.scoring.scorer import Scorer
from pagefold.matching.adaptive.tables.edges import ends, joined, pairs_of
from pagefold.matching.adaptive.tables.graph import Graph
from pagefold.matching.adaptive.tables.listings import Listings
from pagefold.matching.adaptive.tables.roster import SOURCE
from pagefold.matching.adaptive.upkeep import Upkeep
from pagefold.matching.linker import Pair, RecordReader, Regrouping, Revision
from pagefold.schemas.config import Config
from pagefold.schemas.entities import Explanation
from pagefold.schemas.records import Record
from pagefold.store.workspace import Workspace

_LOOKUP_RESULTS = 10
_INTERPRETED_RECORDS = 40  # are linked in less time than compiled kernels take to load


class AdaptiveLinker:
    def __init__(
        self,
        config: Config,
        workspace: Workspace,
        read_records: RecordReader,
        parameters: Parameters | None = None,
    ) -> None:
        self._layout = layout = Layout(config)
        self._read = read_records
        self._threshold = DOUBTFUL if config.match.resolution == "review" else 0.0
        self._corpus = corpus = Corpus(layout, workspace)
        self._graph = Graph(workspace, corpus.roster)
        self._listings = Listings(workspace)
        parameters = parameters or fitted_parameters()
        self._scorer = Scorer(layout, parameters, config.match.one_per_source, corpus, workspace)
        self._upkeep = Upkeep(workspace, corpus, self._graph, self._scorer)

    def update(self, revision: Revision) -> Regrouping:
        if self._upkeep.live + len(revision.added) > _INTERPRETED_RECORDS:
            expect_much_work()
        added, stale = _numbers(revision.added), _numbers(revision.removed)
        gone = _numbers([number for number in revision.removed if number not in revision.added])
        found, again = self._refile(revision, stale)
        verdicts = self._standing(revision.verdicts)
        if bound := [*self._listings.revise(revision.removed, revision.added), *verdicts]:
            again.append(number_pairs(*np.array(bound).T))
        if apart := [pair for pair, same in verdicts.items() if same is False]:
            # A copy hangs on one record, which may be the one that is being taken out.
            neighbours = distinct(ends(self._graph.edges_of(np.array(apart).ravel())))
            found.append(self._corpus.candidates(self._corpus.copies_among(neighbours)))
        corrected = bool(verdicts) and self._scorer.note_answers(verdicts, self._contexts(list(verdicts)))
        self._upkeep.note(len(added), len(stale), corrected=corrected)

        if self._upkeep.choose_fresh_start(settle=revision.settle):
            everyone, scored = self._upkeep.fresh_start()
            stale = np.concatenate((everyone, gone))
        else:
            again += self._upkeep.revisit()
            scored = self._scorer.edges(merged_pairs(found))
        edges = self._scorer.worth_keeping(scored)
        if again:
            edges = joined(edges, self._scorer.edges(merged_pairs(again)))
        if not (len(edges) or len(added) or len(stale)):
            return Regrouping()
        new = _numbers([number for number in revision.added if number not in revision.removed])
        edit = Edit(edges, new, added, stale, gone, verdicts)
        region = Region(self._graph, self._corpus.roster, edit, self._scorer.model)
        result = region.regroup(self._threshold)
        result.scores = sigmoid(scored["odds"].astype(np.float64)).tolist()
        return result

    def explain(self, pairs: Sequence[Pair]) -> list[Explanation]:
        if not pairs:
            return []
        numbers = NumberPairs(*np.array(pairs).T)
        comparison = self._corpus.compare(numbers)
        scores = self._scorer.scores(numbers, comparison)
        stored = self._stored(np.concatenate(numbers))
        rows = self._corpus.roster.rows(np.concatenate(numbers)).reshape(2, len(pairs), -1)
        self._read(np.concatenate(numbers).tolist())  # one trip to the store for all
        explanations = []
        for at, (pair, odds) in enumerate(zip(pairs, scores.odds().tolist(), strict=True)):
            left, right = filter(None, self._read(pair))
            edge = stored.get((min(pair), max(pair)))
            # The stored odds made the decision, so what has drifted since goes under the context.
            context = 0.0 if edge is None else float(edge["final"]) - odds
            explained = explanation(self._layout, (left, right), comparison, scores, at, context)
            explained.reasons += standing_reasons(edge, odds, rows[0, at], rows[1, at], self._threshold)
            explanations.append(explained)
        return explanations

    def evidence(self, numbers: Sequence[int]) -> Mapping[Pair, float]:
        edges = self._graph.edges_of(_numbers(numbers))
        return dict(zip(pairs_of(edges), sigmoid(edges["final"].astype(np.float64)).tolist(), strict=True))

    def lookup(self, record: Record) -> list[tuple[int, Explanation]]:
        numbers, comparison = self._corpus.compare_stranger(record)
        sources = np.append(source_id(record.source), self._corpus.roster.rows(numbers)[:, SOURCE])
        pairs = Pairs(np.zeros(len(numbers), np.int64), np.arange(1, len(sources)), sources)
        model = self._scorer.model
        scores = model.score(comparison, sources[pairs.left], sources[1:], self._corpus.counted)
        context = context_of(model, pairs, scores.odds())
        best = (-scores.odds() - context).argsort(kind="stable")[:_LOOKUP_RESULTS]
        stored = zip(best.tolist(), self._read(numbers[best].tolist()), strict=True)
        return [
            (
                int(numbers[at]),
                explanation(self._layout, (record, other), comparison, scores, at, float(context[at])),
            )
            for at, other in stored
            if other
        ]

    def search(self, text: str, limit: int) -> list[int]:
        return self._corpus.search(text, limit)

    def _refile(self, revision: Revision, stale: Ints) -> tuple[list[NumberPairs], list[NumberPairs]]:
        """Brings the corpus up to date. Returns new candidate pairs, and stored pairs to score again."""
        corpus, coming = self._corpus, revision.added
        found, again = [], []
        if len(stale):
            bereft, loosened = self._graph.left_behind(stale)
            # A copy is known only through the record it copies. The newest is the last to expire in turn.
            copies = corpus.copies_among(bereft[::-1]).tolist()
            corpus.remove([*revision.removed, *copies])
            found.append(corpus.candidates(np.setdiff1d(loosened, copies)))
            coming = dict(zip(copies, filter(None, self._read(copies)), strict=True)) | coming
        if coming:
            pairs, generic = corpus.add(coming)
            found.append(pairs)
            if len(generic):
                edges = self._graph.edges_of(generic)
                again.append(corpus.held_pairs(number_pairs(edges["low"], edges["high"])))
        return found, again

    def _standing(self, verdicts: dict[Pair, bool | None]) -> dict[Pair, bool | None]:
        """Those about two records that are both still here."""
        if not verdicts:
            return {}
        held = set(self._corpus.held(np.array(list(verdicts)).ravel()).tolist())
        return {(a, b): same for (a, b), same in verdicts.items() if a != b and a in held and b in held}

    def _stored(self, numbers: Ints) -> dict[Pair, np.void]:
        edges = self._graph.edges_of(numbers)
        return dict(zip(pairs_of(edges), edges, strict=True))

    def _contexts(self, pairs: list[Pair]) -> dict[Pair, float]:
        stored = self._stored(np.array(pairs).ravel())
        return {pair: float(stored[pair]["final"] - stored[pair]["odds"]) for pair in pairs if pair in stored}


def _numbers(numbers: Collection[int]) -> Ints:
    return np.fromiter(numbers, np.int64, len(numbers))
