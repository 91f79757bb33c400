"""Builds an entity's record from its members. The result does not depend on their order."""

from collections.abc import Callable, Hashable, Sequence

from pagefold.entities.ledger import EntityRow, Ledger, RecordRow
from pagefold.schemas.config import Config
from pagefold.schemas.entities import Entity, Provenance
from pagefold.schemas.field_types import MergeRule
from pagefold.schemas.records import Scalar, Value

_MOST_VALUES = 1000  # for the rule "all"

# The members that have one value, best first, and that value as the first of them spells it.
_Option = tuple[list[RecordRow], Value]
_PREFERENCE: dict[MergeRule, Callable[[_Option], tuple[int, ...]]] = {
    "most_agreed": lambda option: (len(option[0]), _length(option[1])),
    "longest": lambda option: (_length(option[1]), len(option[0])),
    "newest": lambda option: (max(row.changed for row in option[0]), len(option[0])),
}


class Merger:
    def __init__(self, config: Config) -> None:
        trusted = config.match.trusted_sources
        self._trust = {source: rank - len(trusted) for rank, source in enumerate(trusted)}  # lower is better
        self._keep_one = config.match.resolution == "keep_one"
        self._usual: dict[str, MergeRule] = {name: spec.traits.merge for name, spec in config.fields.items()}
        self._rules: dict[str, MergeRule] = {
            name: spec.merge or ("trusted" if trusted else self._usual[name])
            for name, spec in config.fields.items()
        }

    def entities(self, ledger: Ledger, rows: Sequence[tuple[int, EntityRow]]) -> list[Entity]:
        ledger.records.get_many([number for _, row in rows for number in row.members])
        return [
            self.entity(ledger.entity_id(entity), row.version, members)
            for entity, row in rows
            # Someone who only reads may find a record gone since the entity was read.
            if (members := list(filter(None, ledger.records.get_many(row.members))))
        ]

    def entity(self, entity_id: str, version: int, members: Sequence[RecordRow]) -> Entity:
        entity = Entity(entity_id, version, {}, [row.member for row in members], len(members), {})
        ranked = sorted(members, key=self._rank)
        for name, rule in self._rules.items():
            options = _options(name, ranked)
            if self._keep_one:
                options = [option for option in options if option[0][0] is ranked[0]]
            if options:
                holders, entity.fields[name] = self._choose(name, rule, options)
                record = holders[0].record
                entity.provenance[name] = Provenance(
                    record.source,
                    record.id,
                    "keep_one" if self._keep_one else rule,
                    len(holders),
                    record.found_by.get(name) if record.found_by else None,
                )
        return entity

    def _rank(self, row: RecordRow) -> tuple[int, int, str, str]:
        """The most trusted first, then the fullest."""
        record = row.record
        return self._trust.get(record.source, 0), -len(record.values), record.source, record.id

    def _choose(self, name: str, rule: MergeRule, options: list[_Option]) -> _Option:
        if rule == "all":
            return _all_values(options)
        if len(options) == 1:
            return options[0]
        if rule == "trusted":
            best = self._rank(options[0][0][0])[0]
            options = [option for option in options if self._rank(option[0][0])[0] == best]
            rule = self._usual[name]
        return max(options, key=_PREFERENCE[rule])


def _options(name: str, ranked: Sequence[RecordRow]) -> list[_Option]:
    options: dict[Hashable, _Option] = {}
    for row in ranked:
        value = row.record.values.get(name)
        if value is not None:
            options.setdefault(_folded(value), ([], value))[0].append(row)
    return list(options.values())


def _all_values(options: list[_Option]) -> _Option:
    options = sorted(options, key=lambda option: -len(option[0]))
    values: dict[Hashable, Scalar] = {}
    for _, value in options:
        for part in value if isinstance(value, tuple) else (value,):
            values.setdefault(_folded(part), part)
    return options[0][0], tuple(values.values())[:_MOST_VALUES]


def _folded(value: Value) -> Hashable:
    return value.casefold() if isinstance(value, str) else value


def _length(value: Value) -> int:
    if isinstance(value, tuple):
        return sum(map(_length, value))
    return len(value) if isinstance(value, str) else 0
