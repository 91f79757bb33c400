"""The config's fields, laid out as the columns that records are compared in."""

import re
from typing import NamedTuple

from pagefold.matching.adaptive.kinds import KINDS, NUMERIC, Kind
from pagefold.schemas.config import Config

POSITION = ("latitude", "longitude")
_SHARE_PLACES = ("title", "person", "given")  # many people and things are at one address or phone
_GIVEN = re.compile("first|given|fore|fname|^名$")  # in the name of a field that holds first names


class Column(NamedTuple):
    field: str  # a position goes by its latitude
    type: str
    kind: Kind


class Layout:
    def __init__(self, config: Config) -> None:
        types: dict[str, str] = {name: spec.type for name, spec in sorted(config.fields.items())}
        if all(types.get(name) == "number" for name in POSITION):
            types[POSITION[0]] = "position"
            del types[POSITION[1]]
        if "person" not in types.values():  # which would hold the first name already
            types |= {
                name: "given"
                for name, kind in types.items()
                if kind == "name" and _GIVEN.search(name.lower())
            }
        # Availability says nothing about which thing a record is.
        self.columns = [Column(name, kind, KINDS[kind]) for name, kind in types.items() if kind in KINDS]
        self.numeric = [at for at, column in enumerate(self.columns) if column.type in NUMERIC]
        self.measures = [
            (at, measure) for at, column in enumerate(self.columns) for measure in column.kind.measures
        ]
        self.has_homes = any(column.kind.topic == "where" for column in self.columns) and any(
            column.type in _SHARE_PLACES for column in self.columns
        )
        self.partition_by = config.match.partition_by
        self.declared = list(config.fields)
