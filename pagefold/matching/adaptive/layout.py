"""The config's fields, laid out as the columns that records are compared in."""

import re
from typing import NamedTuple

from pagefold.matching.adaptive.kinds import KINDS, NAME_TYPES, NUMERIC, Kind
from pagefold.schemas.config import Config
from pagefold.schemas.errors import PagefoldError

MOST_COLUMNS = 2048
POSITION = ("latitude", "longitude")
_GIVEN = re.compile("first|given|fore|fname|^名$")  # in the name of a field that holds first names
_BRAND = re.compile("brand|manufactur|make|品牌")
_BIRTH = re.compile("birth|born|dob|出生|生日")


class Column(NamedTuple):
    field: str  # a position goes by its latitude
    type: str  # a field type, or one of the finer ones in `KINDS`
    kind: Kind


class Layout:
    def __init__(self, config: Config) -> None:
        types = _finer_types({name: spec.type for name, spec in sorted(config.fields.items())})
        # Availability has no kind: it says nothing about which thing a record is.
        self.columns = [Column(name, kind, KINDS[kind]) for name, kind in types.items() if kind in KINDS]
        if len(self.columns) > MOST_COLUMNS:
            raise PagefoldError(
                f"[fields] has {len(self.columns):,} fields. At most {MOST_COLUMNS:,} can be matched on."
            )
        self.numeric = [at for at, column in enumerate(self.columns) if column.type in NUMERIC]
        self.titles = [at for at, column in enumerate(self.columns) if column.type == "title"]
        self.measures = [
            (at, measure) for at, column in enumerate(self.columns) for measure in column.kind.measures
        ]
        # An organization has its address and phone to itself. People and things share theirs.
        are_people = "organization" not in types.values() and bool({"person", "given"} & {*types.values()})
        has_places = any(column.kind.topic == "where" for column in self.columns)
        self.has_homes = has_places and (are_people or bool(self.titles))
        self.partition_by = config.match.partition_by
        self.declared = list(config.fields)


def _finer_types(declared: dict[str, str]) -> dict[str, str]:
    types, kinds = dict(declared), set(declared.values())
    are_people = "title" not in kinds and not kinds.isdisjoint(NAME_TYPES)
    for name, kind in declared.items():
        if kind == "name" and "person" not in kinds and _GIVEN.search(name.lower()):
            types[name] = "given"
        elif kind == "category" and _BRAND.search(name.lower()):
            types[name] = "brand"
        elif kind == "date" and (are_people or _BIRTH.search(name.lower())):
            types[name] = "birthday"
    if all(types.get(name) == "number" for name in POSITION):
        types[POSITION[0]] = "position"
        del types[POSITION[1]]
    return types
