"""One linker for all the published methods: they differ only in their index and their pair rule."""

from collections.abc import Iterable, Mapping, Sequence
from math import isnan

from msgspec import Struct

from pagefold.matching.linker import Pair, RecordReader, Regrouping, Revision
from pagefold.matching.partition import are_apart
from pagefold.matching.published.canopies import Canopies
from pagefold.matching.published.closure import Group, close
from pagefold.matching.published.neighbourhood import Neighbourhood
from pagefold.matching.published.rule import ODDS_WHEN_EQUAL, PairRule
from pagefold.matching.published.views import Finder, View, view_of
from pagefold.schemas.config import Config
from pagefold.schemas.entities import Explanation, FieldEvidence, Member
from pagefold.schemas.records import Record
from pagefold.store.workspace import NUMBER, TEXT, Table, Workspace, packed

_DOUBTFUL_FROM, _MATCH, _DOUBTFUL_UP_TO = 0.25, 0.5, 0.75
_MOST_PAIRS_KEPT = 10  # of those that one arriving record finds


class _Node(Struct, array_like=True):
    view: View
    source: str
    listing: str | None
    pairs: dict[int, float] = {}
    verdicts: dict[int, bool] = {}


class PublishedLinker:
    def __init__(self, config: Config, workspace: Workspace, read_records: RecordReader) -> None:
        self._config = config
        self._read_records = read_records
        self._rule = PairRule(config)
        self._finder = _finder(config, workspace)
        self._nodes: Table[int, _Node] = workspace.table("nodes", NUMBER, packed(_Node))
        self._listings: Table[str, list[int]] = workspace.table("listings", TEXT, packed(list[int]))
        self._joins_from = _DOUBTFUL_UP_TO if config.match.resolution == "review" else _MATCH

    def update(self, revision: Revision) -> Regrouping:
        result = Regrouping()
        touched = set(revision.added)
        verdicts: dict[Pair, bool | None] = {}  # those on updated records are kept
        for number in revision.removed:
            node = self._remove(number)
            touched.update(self._neighbours(node))
            result.doubts |= {_pair(number, other): None for other in node.pairs}
            verdicts |= {_pair(number, other): same for other, same in node.verdicts.items()}
        pairs = [
            (other, number)
            for number, record in revision.added.items()
            for other in self._add(number, record)
        ]
        result.scores = self._keep_best(pairs, result)
        for pair, same in (verdicts | revision.verdicts).items():
            touched.update(pair)
            self._set_verdict(pair, same, result)
        result.groups = self._groups(touched)
        return result

    def explain(self, pairs: Sequence[Pair]) -> list[Explanation]:
        records = [self._read_records(pair) for pair in pairs]
        return self._explain([(left, right) for left, right in records if left and right])

    def evidence(self, numbers: Sequence[int]) -> Mapping[Pair, float]:
        nodes = zip(numbers, self._nodes.get_many(numbers), strict=True)
        return {_pair(number, other): p for number, node in nodes if node for other, p in node.pairs.items()}

    def lookup(self, record: Record) -> list[tuple[int, Explanation]]:
        numbers = self._finder.near(view_of(record, self._config))
        stored = {
            number: other for number, other in zip(numbers, self._read_records(numbers), strict=True) if other
        }
        hits = zip(stored, self._explain([(record, other) for other in stored.values()]), strict=True)
        return sorted(hits, key=lambda hit: -hit[1].probability)[:_MOST_PAIRS_KEPT]

    def search(self, text: str, limit: int) -> list[int]:
        view = view_of(Record("", "", dict.fromkeys(self._config.fields, text)), self._config)
        return list(self._finder.search(view._replace(part=0)))[:limit]

    def _add(self, number: int, record: Record) -> Sequence[int]:
        """Returns the records to compare it with."""
        view = view_of(record, self._config)
        near = self._finder.near(view)
        self._finder.add(number, view)
        self._nodes.put(number, _Node(view, record.source, record.listing))
        if record.listing:
            self._listings.put(record.listing, [*(self._listings.get(record.listing) or []), number])
        return [
            other
            for other, node in zip(near, self._nodes.need(near), strict=True)
            if not are_apart(view.part, node.view.part)
        ]

    def _remove(self, number: int) -> _Node:
        node = self._nodes[number]
        self._nodes.put(number, None)
        self._finder.remove(number, node.view)
        if node.listing:
            others = [other for other in self._listings[node.listing] if other != number]
            self._listings.put(node.listing, others or None)
        linked = list(node.pairs | node.verdicts)
        for other, partner in zip(linked, self._nodes.need(linked), strict=True):
            partner.pairs.pop(number, None)
            partner.verdicts.pop(number, None)
            self._nodes.put(other, partner)
        return node

    def _keep_best(self, pairs: list[tuple[int, int]], result: Regrouping) -> list[float]:
        if not pairs:
            return []
        lefts, rights = ([node.view for node in self._nodes.need(side)] for side in zip(*pairs, strict=True))
        probabilities: list[float] = self._rule.score(lefts, rights).probability.tolist()
        plausible: dict[int, list[tuple[float, int]]] = {}
        for (other, number), probability in zip(pairs, probabilities, strict=True):
            if probability >= _DOUBTFUL_FROM:
                plausible.setdefault(number, []).append((probability, other))
        for number, found in plausible.items():
            for probability, other in sorted(found, reverse=True)[:_MOST_PAIRS_KEPT]:
                for own, partner in (number, other), (other, number):
                    node = self._nodes[own]
                    node.pairs[partner] = probability
                    self._nodes.put(own, node)
                result.doubts[_pair(number, other)] = _priority(probability)
        return probabilities

    def _set_verdict(self, pair: Pair, same: bool | None, result: Regrouping) -> None:
        left, right = self._nodes.get_many(pair)
        if left and right:
            for number, node, other in (pair[0], left, pair[1]), (pair[1], right, pair[0]):
                node.verdicts.pop(other, None)
                node.verdicts |= {} if same is None else {other: same}
                self._nodes.put(number, node)
            result.doubts[pair] = _priority(left.pairs.get(pair[1], 0)) if same is None else None

    def _neighbours(self, node: _Node) -> Iterable[int]:
        yield from (other for other, probability in node.pairs.items() if probability >= self._joins_from)
        yield from node.verdicts
        yield from (self._listings.get(node.listing) or []) if node.listing else []

    def _groups(self, touched: set[int]) -> list[list[int]]:
        nodes: dict[int, _Node] = {}
        while frontier := sorted(touched - nodes.keys()):
            reached = {
                n: node for n, node in zip(frontier, self._nodes.get_many(frontier), strict=True) if node
            }
            nodes |= reached
            touched = {other for node in reached.values() for other in self._neighbours(node)}
        ties = [(n, other) for n in sorted(nodes) for other, same in nodes[n].verdicts.items() if same]
        ties += [(n, self._listings[key][0]) for n in sorted(nodes) if (key := nodes[n].listing)]
        matches = [
            (-p, n, other) for n, node in nodes.items() for other, p in node.pairs.items() if n < other
        ]
        strongest_first = [
            (n, other) for negated, n, other in sorted(matches) if -negated >= self._joins_from
        ]
        return close(
            {number: self._single(number, node) for number, node in nodes.items()}, ties, strongest_first
        )

    def _single(self, number: int, node: _Node) -> Group:
        shunned = {other for other, same in node.verdicts.items() if not same}
        sources = {node.source} if self._config.match.one_per_source else set()
        return Group([number], shunned, sources, {node.view.part} if node.view.part else set())

    def _explain(self, pairs: Sequence[tuple[Record, Record]]) -> list[Explanation]:
        if not pairs:
            return []
        lefts, rights = (
            [view_of(record, self._config) for record in side] for side in zip(*pairs, strict=True)
        )
        scores = self._rule.score(lefts, rights)
        explanations = []
        for at, ((left, right), probability) in enumerate(
            zip(pairs, scores.probability.tolist(), strict=True)
        ):
            columns = zip(
                self._config.fields, scores.similarity[at].tolist(), scores.shares[at].tolist(), strict=True
            )
            fields = [
                FieldEvidence(
                    name,
                    left.values.get(name),
                    right.values.get(name),
                    None if isnan(alike) else alike,
                    share,
                )
                for name, alike, share in columns
            ]
            rejected = float(scores.rejected[at])
            reasons = (
                ["a field is farther apart than delta1, or they have none in common"] if rejected else []
            )
            if are_apart(lefts[at].part, rights[at].part):
                reasons.append(f"they differ in {self._config.match.partition_by}, the key attribute")
            members = (Member(record.source, record.id, record.url) for record in (left, right))
            explanations.append(
                Explanation(
                    next(members), next(members), probability, ODDS_WHEN_EQUAL, rejected, fields, reasons
                )
            )
        return explanations


def _finder(config: Config, workspace: Workspace) -> Finder:
    match, names = config.match, list(config.fields)
    if match.method == "sorted_neighbourhood":
        return Neighbourhood(
            workspace, [names.index(name) for name in match.sort_by or names], match.neighbourhood
        )
    return Canopies(workspace, match.loose, match.tight)


def _pair(one: int, other: int) -> Pair:
    return min(one, other), max(one, other)


def _priority(probability: float) -> float | None:
    return 1 - 2 * abs(probability - _MATCH) if _DOUBTFUL_FROM <= probability < _DOUBTFUL_UP_TO else None
