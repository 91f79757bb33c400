"""Links records that share words and whose fields are alike."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from rapidfuzz import fuzz

from pagefold.matching.linker import Pair, RecordReader, Regrouping, Revision
from pagefold.schemas.config import Config
from pagefold.schemas.entities import Explanation, FieldEvidence, Member
from pagefold.schemas.records import Record
from pagefold.store.workspace import NUMBER, TEXT, Workspace, packed

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
_WEIGHTS = {"identifier": 20.0, "title": 12.0, "organization": 12.0, "person": 12.0, "address": 8.0}


def _words(value: object) -> list[str]:
    return _WORD.findall(str(value).casefold())


def _keys(record: Record) -> set[str]:
    keys = {word for value in record.values.values() for word in _words(value)[:30]}
    return keys | {f"@{record.listing}"} if record.listing else keys


class AdaptiveLinker:
    def __init__(self, config: Config, workspace: Workspace, read_records: RecordReader) -> None:
        self._config = config
        self._read = read_records
        self._postings = workspace.table("postings", TEXT, packed(list[int]))
        self._edges = workspace.table("edges", NUMBER, packed(dict[int, float]))
        self._verdicts = workspace.table("verdicts", NUMBER, packed(dict[int, bool]))

    def update(self, revision: Revision) -> Regrouping:
        result = Regrouping()
        touched = set(revision.added)
        for number, record in revision.removed.items():
            for key in _keys(record):
                self._postings.put(key, [n for n in self._postings.get(key) or [] if n != number] or None)
            for other in self._edges.get(number) or {}:
                self._edges.put(
                    other, {n: p for n, p in (self._edges.get(other) or {}).items() if n != number}
                )
                result.doubts[min(number, other), max(number, other)] = None
                touched.add(other)
            touched.update(self._verdicts.get(number) or {})
            self._edges.put(number, None)
        for number, record in revision.added.items():
            for other, evidence in self.lookup(record):
                if (chance := evidence.probability) > 0.2:
                    for a, b in (number, other), (other, number):
                        self._edges.put(a, {**(self._edges.get(a) or {}), b: chance})
                    if chance < 0.8:
                        result.doubts[min(number, other), max(number, other)] = 1 - abs(2 * chance - 1)
            for key in _keys(record):
                self._postings.put(key, [*(self._postings.get(key) or [])[-200:], number])
        for pair, verdict in revision.verdicts.items():
            for a, b in pair, pair[::-1]:
                known = {**(self._verdicts.get(a) or {}), b: verdict}
                self._verdicts.put(a, {n: said for n, said in known.items() if said is not None} or None)
            result.doubts[pair] = None
            touched.update(pair)
        seen: set[int] = set()
        for start in sorted(touched):
            if start not in seen and self._read([start])[0]:
                seen.add(start)
                group = [start]
                for number in group:
                    joined = [n for n in self._joined(number) if n not in seen and self._read([n])[0]]
                    seen.update(joined)
                    group += joined
                result.groups.append(group)
        return result

    def _joined(self, number: int) -> list[int]:
        enough = 0.8 if self._config.match.resolution == "review" else 0.5
        said = {other: chance > enough for other, chance in (self._edges.get(number) or {}).items()}
        return [other for other, same in (said | (self._verdicts.get(number) or {})).items() if same]

    def _explain(self, left: Record, right: Record) -> Explanation:
        fields = []
        for name, spec in self._config.fields.items():
            a, b = left.values.get(name), right.values.get(name)
            similarity, share = None, 0.0
            if a is not None and b is not None and _words(a) and _words(b):
                similarity = fuzz.token_set_ratio(" ".join(_words(a)), " ".join(_words(b))) / 100
                if spec.type == "identifier":
                    similarity = float(_words(a) == _words(b))
                share = (similarity - 0.8) * _WEIGHTS.get(spec.type, 2.0)
            fields.append(FieldEvidence(name, a, b, similarity, share))
        context = 100.0 if left.listing and left.listing == right.listing else 0.0
        odds = sum(field.share for field in fields) - 0.5 + context
        members = [Member(record.source, record.id, record.url) for record in (left, right)]
        return Explanation(members[0], members[1], 1 / (1 + math.exp(-odds)), -0.5, context, fields, [])

    def explain(self, pairs: Sequence[Pair]) -> list[Explanation]:
        return [self._explain(*filter(None, self._read(pair))) for pair in pairs]

    def evidence(self, numbers: Sequence[int]) -> Mapping[Pair, float]:
        return {(min(a, b), max(a, b)): p for a in numbers for b, p in (self._edges.get(a) or {}).items()}

    def _sharing(self, keys: set[str], limit: int) -> list[int]:
        votes: Counter[int] = Counter()
        for key, numbers in zip(sorted(keys), self._postings.get_many(sorted(keys)), strict=True):
            for number in numbers or []:
                votes[number] += 10**6 if key[0] == "@" else 1000 // len(numbers or [])
        return [number for number, _ in votes.most_common(limit)]

    def lookup(self, record: Record) -> list[tuple[int, Explanation]]:
        numbers = self._sharing(_keys(record), 10)
        stored = zip(numbers, self._read(numbers), strict=True)
        found = [(number, self._explain(record, other)) for number, other in stored if other]
        return sorted(found, key=lambda item: -item[1].probability)

    def search(self, text: str, limit: int) -> list[int]:
        return self._sharing(set(_words(text)), limit)
