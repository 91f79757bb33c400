"""Entities as files, in UTF-8. A new format is a function here, and its row in `FILE_FORMATS`."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from io import StringIO
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import msgspec

from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.entities import Entity
from pagefold.schemas.flat import ENTITY_COLUMNS, amount_text, as_text, distinct_names, scalars_of
from pagefold.schemas.records import Price, Scalar, key_of

# Where a formula could begin. In much of the world a spreadsheet also starts a cell after a semicolon.
_FORMULA_START = re.compile(r'(?:^(?=\s)|(?:^|(?<=[;\t\r\n]))(?="*[-=+@－＝＋＠]))')
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def json_lines(entities: Iterable[Entity], _: Mapping[str, FieldSpec]) -> Iterator[str]:
    return (f"{msgspec.json.encode(entity).decode()}\n" for entity in entities)


def csv_lines(entities: Iterable[Entity], fields: Mapping[str, FieldSpec]) -> Iterator[str]:
    """One row an entity. Text that a spreadsheet would run gets an apostrophe in front."""
    names = [column.name for column in ENTITY_COLUMNS]
    for name, spec in fields.items():
        names += [name, f"{name}_currency"] if spec.traits.column == "money" else [name]
    yield _csv_line(distinct_names([*names, "sources", "members"]))
    for entity in entities:
        cells: list[Scalar] = [entity.id, entity.version, entity.member_count]
        for name, spec in fields.items():
            scalars = scalars_of(entity.fields.get(name))
            cells += _price_cells(scalars) if spec.traits.column == "money" else [_one_cell(scalars)]
        cells.append(as_text(*dict.fromkeys(member.source for member in entity.members)))
        cells.append(as_text(*(member.url or str(key_of(member)) for member in entity.members)))
        yield _csv_line(cells)


def _price_cells(scalars: tuple[Scalar, ...]) -> list[Scalar]:
    if len(scalars) == 1 and isinstance(price := scalars[0], Price):
        return [int(price.amount) if price.amount % 1 == 0 else price.amount, price.currency or ""]
    return [as_text(*scalars), ""]


def _one_cell(scalars: tuple[Scalar, ...]) -> Scalar:
    return scalars[0] if len(scalars) == 1 else as_text(*scalars)


def _csv_line(cells: Iterable[Scalar]) -> str:
    line = StringIO()
    csv.writer(line).writerow(
        _FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell for cell in cells
    )
    return line.getvalue()


def xml_lines(entities: Iterable[Entity], _: Mapping[str, FieldSpec]) -> Iterator[str]:
    """A field that repeats has one element for each value."""
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<entities>\n'
    for entity in entities:
        lines = [
            f"  <entity{_attributes(id=entity.id, version=entity.version, members=entity.member_count)}>"
        ]
        lines += [
            _field(name, scalar) for name, value in entity.fields.items() for scalar in scalars_of(value)
        ]
        lines += [f"    <member{_attributes(source=m.source, id=m.id, url=m.url)}/>" for m in entity.members]
        yield _NOT_XML.sub("\ufffd", "\n".join([*lines, "  </entity>\n"]))
    yield "</entities>\n"


def _field(name: str, scalar: Scalar) -> str:
    text, currency = (
        (amount_text(scalar), scalar.currency) if isinstance(scalar, Price) else (str(scalar), None)
    )
    return f"    <field{_attributes(name=name, currency=currency)}>{escape(text)}</field>"


def _attributes(**given: object) -> str:
    return "".join(f" {name}={quoteattr(str(value))}" for name, value in given.items() if value is not None)


class FileFormat(NamedTuple):
    lines: Callable[[Iterable[Entity], Mapping[str, FieldSpec]], Iterator[str]]
    is_table: bool = False  # its columns come from the config's fields


FILE_FORMATS = {
    "jsonl": FileFormat(json_lines),
    "csv": FileFormat(csv_lines, is_table=True),
    "xml": FileFormat(xml_lines),
}
