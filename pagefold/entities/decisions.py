"""What people have said about pairs. It is kept by source and id, so it outlasts the records themselves."""

from collections.abc import Iterator, Mapping

from pagefold.entities.ledger import Ledger, RecordRow
from pagefold.matching.linker import Pair
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.records import Decision, RecordKey
from pagefold.store.workspace import Table, packed

_BINDING = {"same": True, "different": False}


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

    def _contradicted_by(self, decision: Decision) -> list[Decision]:
        if decision.verdict == "different":
            return self.joined_to(decision.left).get(decision.right, [])
        if decision.verdict == "same":
            left_side, right_side = self.joined_to(decision.left), self.joined_to(decision.right)
            for key, chain in left_side.items():
                for other in self.about(key):
                    if other.verdict == "different" and _partner(other, key) in right_side:
                        return [other, *chain, *right_side[_partner(other, key)]]
        return []

    def joined_to(self, start: RecordKey) -> dict[RecordKey, list[Decision]]:
        """The records that were said to be the same as this one, each with the decisions that say so."""
        chains: dict[RecordKey, list[Decision]] = {start: []}
        waiting = [start]
        for key in waiting:
            for decision in self.about(key):
                partner = _partner(decision, key)
                if decision.verdict == "same" and partner not in chains:
                    chains[partner] = [*chains[key], decision]
                    waiting.append(partner)
        return chains


def describe(decision: Decision) -> str:
    return (
        f'"{decision.verdict}" for {decision.left} and {decision.right}, by {decision.who} at {decision.when}'
    )


def _partner(decision: Decision, key: RecordKey) -> RecordKey:
    return decision.right if decision.left == key else decision.left
