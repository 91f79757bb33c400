"""Scores pairs of stored records with the current model, and keeps that model up to date."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from pagefold.matching.adaptive.comparing.comparison import Comparison
from pagefold.matching.adaptive.corpus import Corpus
from pagefold.matching.adaptive.layout import Layout
from pagefold.matching.adaptive.numeric.arrays import Ints, among, indexed, row_sums
from pagefold.matching.adaptive.numeric.pairs import NumberPairs
from pagefold.matching.adaptive.scoring.answers import answer_weights, correction_for
from pagefold.matching.adaptive.scoring.context import Pairs
from pagefold.matching.adaptive.scoring.learning import Learner, Sample
from pagefold.matching.adaptive.scoring.model import Beliefs, Correction, Model, Scores
from pagefold.matching.adaptive.scoring.parameters import Parameters
from pagefold.matching.adaptive.tables.edges import Edges, ends, new_edges, rounded_odds
from pagefold.matching.adaptive.tables.roster import LISTING, SOURCE
from pagefold.matching.linker import Pair
from pagefold.store.workspace import TEXT, Workspace, packed

_ALIKE = 2.0  # log odds before penalties, from which two records are look-alikes
_IDENTIFYING = ("identifier", "birthday")
_HOPELESS = -3.0
_OWN_PAGES = 4.0  # log odds against two records that differ, and that one site gives a page each
_MOST_ANSWERS = 500  # the latest are learned from
_ANSWERS_PER_LESSON = 10
_MOST_ODDS = 60.0


class _Knowledge(Struct):
    beliefs: Beliefs
    correction: Correction | None = None


class _Answer(Struct, array_like=True):
    pair: Pair
    same: bool
    context: float
    is_new: bool = True


class Scorer:
    def __init__(
        self,
        layout: Layout,
        parameters: Parameters,
        one_per_source: bool,
        corpus: Corpus,
        workspace: Workspace,
    ) -> None:
        self._identifying = np.array(
            [float(layout.columns[at].type in _IDENTIFYING) for at, _ in layout.measures]
        )
        self._layout, self._parameters, self._corpus = layout, parameters, corpus
        self._learner = Learner(layout, parameters, one_per_source)
        self._knowledge = workspace.table("knowledge", TEXT, packed(_Knowledge))
        self._answers = workspace.table("answers", TEXT, packed(list[_Answer]))

    @cached_property
    def model(self) -> Model:
        known = self._knowledge.get("current") or _Knowledge(self._learner.assumed())
        return Model(self._layout, self._parameters, known.beliefs, known.correction)

    def scores(self, pairs: NumberPairs, comparison: Comparison, model: Model | None = None) -> Scores:
        rows = self._corpus.roster.rows(np.concatenate(pairs))
        left, right = rows[: len(pairs.low)].T, rows[len(pairs.low) :].T
        scores = (model or self.model).score(comparison, left[SOURCE], right[SOURCE], self._corpus.counted)
        if left[LISTING].any():
            own_pages = (left[SOURCE] == right[SOURCE]) & (np.minimum(left[LISTING], right[LISTING]) > 0)
            own_pages &= (left[LISTING] != right[LISTING]) & ~comparison.agrees()
            scores.baseline[own_pages] -= _OWN_PAGES
        return scores

    def edges(self, pairs: NumberPairs, comparison: Comparison | None = None) -> Edges:
        edges = new_edges(*pairs)
        if len(edges):
            scores = self.scores(pairs, comparison or self._corpus.compare(pairs))
            odds = scores.odds()
            edges["odds"] = rounded_odds(np.clip(odds, -_MOST_ODDS, _MOST_ODDS))
            losses = np.minimum(scores.penalty, 0)
            # Two ids or birthdays conflict no less for being in one source, where any match is unlikely.
            excused = scores.handicap * (losses @ self._identifying < -_ALIKE)
            edges["alike"] = odds + excused - row_sums(losses) > _ALIKE
        return edges

    def worth_keeping(self, edges: Edges) -> Edges:
        """A hopeless pair matters only as a conflict, or as the next best candidate."""
        wanted = (edges["odds"] > _HOPELESS) | edges["alike"]
        if self.model.has_exclusive_sources:
            exclusive = self.model.exclusive(self._corpus.roster.rows(ends(edges))[:, SOURCE])
            wanted |= exclusive.reshape(2, -1).any(axis=0) & (edges["odds"] > self._parameters.floor)
        return edges.compress(wanted)

    def learn(self, asked: Ints, pairs: NumberPairs, comparison: Comparison) -> None:
        """`pairs` hold the candidates of the records in `asked`, and perhaps of others."""
        numbers, places = indexed(np.concatenate((*pairs, asked)))
        left, right, _ = np.split(places, (len(pairs.low), 2 * len(pairs.low)))
        sources = self._corpus.roster.rows(numbers)[:, SOURCE]
        sample = Sample(Pairs(left, right, sources), comparison, among(numbers, asked), self._corpus.counted)
        self._adopt(self._learner.learn(sample))

    def note_answers(self, verdicts: dict[Pair, bool | None], contexts: dict[Pair, float]) -> bool:
        """Returns whether there were enough new ones to correct the model by."""
        earlier = {answer.pair: answer for answer in self._answers.get("latest") or []}
        for pair, same in verdicts.items():
            if same is None:
                earlier.pop(pair, None)
            elif pair not in earlier or earlier[pair].same != same:
                earlier[pair] = _Answer(pair, same, contexts.get(pair, 0.0))
        answers = list(earlier.values())[-_MOST_ANSWERS:]
        self._answers.put("latest", answers or None)
        if answer_weights([answer.pair for answer in answers if answer.is_new]).sum() < _ANSWERS_PER_LESSON:
            return False
        for answer in answers:
            answer.is_new = False
        self._adopt(self.model.beliefs)
        return True

    def _adopt(self, beliefs: Beliefs) -> None:
        self._knowledge.put("current", _Knowledge(beliefs, self._correction(beliefs)))
        vars(self).pop("model", None)

    def _correction(self, beliefs: Beliefs) -> Correction | None:
        answers = [answer for answer in self._answers.get("latest") or [] if not answer.is_new]
        numbers = np.array([answer.pair for answer in answers], np.int64).reshape(-1, 2)
        live = self._corpus.holds(numbers[:, 0]) & self._corpus.holds(numbers[:, 1])
        answers = [answer for answer, is_live in zip(answers, live, strict=True) if is_live]
        if not answers:
            return None
        pairs = NumberPairs(*numbers[live].T)
        sources = self._corpus.roster.rows(numbers[live].ravel())[:, SOURCE]
        return correction_for(
            self.scores(pairs, self._corpus.compare(pairs), Model(self._layout, self._parameters, beliefs)),
            np.array([answer.context for answer in answers]),
            sources[::2] == sources[1::2],
            np.array([answer.same for answer in answers]),
            answer_weights([answer.pair for answer in answers]),
        )
