"""What people have said about pairs. It is kept by source and id, so it outlasts the records themselves."""

from collections.abc import Iterator, Mapping

from pagefold.entities.ledger import Ledger, RecordRow
from pagefold.matching.linker import Pair
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.records import Decision, RecordKey
from pagefold.store.workspace import Table, packed

_BINDING = {"same": True, "different": False}
_Steps = dict[RecordKey, Decision | None]


class Decisions:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        # Each decision stands under both of its records.
        self._table: Table[RecordKey, list[Decision]] = ledger.workspace.table(
            "decisions", packed(RecordKey), packed(list[Decision])
        )

    def __iter__(self) -> Iterator[Decision]:
        for key, decisions in self._table.scan():
            yield from (decision for decision in decisions if decision.left == key)

    def about(self, key: RecordKey) -> list[Decision]:
        return (self._table.get(key) or []) if self._ledger.head.decisions else []

    def between(self, left: RecordKey, right: RecordKey) -> Decision | None:
        return next((each for each in self.about(left) if _partner(each, left) == right), None)

    def record(self, decision: Decision) -> None:
        """Raises RefusedError, and changes nothing, if the decision contradicts others."""
        left, right = decision.left, decision.right
        if left == right:
            raise RefusedError(f"a decision needs two records, and this one names {left} twice")
        if others := self._contradicted_by(decision):
            named = "; ".join(map(describe, others))
            raise RefusedError(
                f'"{decision.verdict}" for {left} and {right} contradicts {named}. Undo that first.'
            )
        earlier = self.between(left, right)
        kept = [] if decision.verdict == "undo" else [decision]
        for key in left, right:
            self._table.put(key, [each for each in self.about(key) if each != earlier] + kept or None)
        self._ledger.head.decisions += len(kept) - (earlier is not None)

    def verdict(self, decision: Decision) -> dict[Pair, bool | None]:
        """The decision in the linker's terms; nothing while one of its records is absent."""
        left, right = self._ledger.numbers_of([decision.left, decision.right])
        return (
            {(min(left, right), max(left, right)): _BINDING.get(decision.verdict)} if left and right else {}
        )

    def verdicts_on(self, rows: Mapping[int, RecordRow]) -> dict[Pair, bool | None]:
        """What was said about these records before they came, or came back."""
        verdicts: dict[Pair, bool | None] = {}
        if self._ledger.head.decisions:
            for decisions in filter(None, self._table.get_many([row.key for row in rows.values()])):
                for decision in decisions:
                    if decision.verdict in _BINDING:
                        verdicts |= self.verdict(decision)
        return verdicts

    def joined_to(self, start: RecordKey) -> list[RecordKey]:
        """This record, and those that were said to be the same as it."""
        return list(self._walk(start, {}))

    def _contradicted_by(self, decision: Decision) -> list[Decision]:
        if decision.verdict == "different":
            return self._chain(decision.left, decision.right) or []
        if decision.verdict == "same":
            far, steps = self._smaller_side(decision.left, decision.right)
            for key in () if far in steps else steps:
                for other in self.about(key):
                    if (
                        other.verdict == "different"
                        and (rest := self._chain(far, _partner(other, key))) is not None
                    ):
                        return [other, *_traced(steps, key), *rest]
        return []

    def _chain(self, one: RecordKey, other: RecordKey) -> list[Decision] | None:
        """The decisions that make two records the same, or None if there are none."""
        far, steps = self._smaller_side(one, other)
        return _traced(steps, far) if far in steps else None

    def _smaller_side(self, one: RecordKey, other: RecordKey) -> tuple[RecordKey, _Steps]:
        """Walks from both in turn, until one meets the other or runs out. Returns its goal and steps."""
        sides: list[tuple[RecordKey, _Steps]] = [(other, {}), (one, {})]
        walks = [self._walk(start, steps) for start, (_, steps) in zip((one, other), sides, strict=True)]
        while True:
            for walk, (far, steps) in zip(walks, sides, strict=True):
                if next(walk, far) == far:
                    return far, steps

    def _walk(self, start: RecordKey, steps: _Steps) -> Iterator[RecordKey]:
        """Follows "same" decisions, and notes in `steps` which one led to each record."""
        steps[start] = None
        yield start
        waiting = [start]
        for key in waiting:
            for decision in self.about(key):
                if decision.verdict == "same" and (partner := _partner(decision, key)) not in steps:
                    steps[partner] = decision
                    waiting.append(partner)
                    yield partner


def _traced(steps: _Steps, key: RecordKey) -> list[Decision]:
    chain = []
    while decision := steps[key]:
        chain.append(decision)
        key = _partner(decision, key)
    return chain[::-1]


def describe(decision: Decision) -> str:
    return (
        f'"{decision.verdict}" for {decision.left} and {decision.right}, by {decision.who} at {decision.when}'
    )


def _partner(decision: Decision, key: RecordKey) -> RecordKey:
    return decision.right if decision.left == key else decision.left
