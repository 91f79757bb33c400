"""CSV and TSV as people save them: any usual delimiter, a title above the header, empty rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import BufferedReader, TextIOWrapper
from itertools import chain, islice
from typing import Any, NamedTuple

from pagefold.schemas.columns import column_key
from pagefold.schemas.config import Config
from pagefold.schemas.errors import RefusedError
from pagefold.streams.inputs.csv_rows import Row, bounded_lines, split_rows
from pagefold.streams.inputs.items import Item, unreadable

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # for a table of one column
_NAMES_OF_SURE_HEADER = 2
_MOST_LINES_ABOVE_HEADER = 30
_LONGEST_HEADER = 2**16
_EXCEL_DELIMITER_LINE = re.compile(r'"?sep=([^"\r\n])"?\s*')
_UNDECODED = re.compile("[\udc80-\udcff]")
_TOTAL_ROW = re.compile(r"(?:(?:grand )?totals?|sum(?:me)?|gesamt|合计|总计|合計):?[\d\W]*", re.IGNORECASE)
_UNIT = re.compile(r"[(\[（][^\d()\[\]]{1,12}[)\]）]|[^\W\d]{1,3}(?:/[^\W\d]{1,3}|[²³])?|[^\w\s]{1,2}[CF]?")
_NUMBER = re.compile(r"\W{0,2}\d[\d .,'/:-]*%?")
_ENCODING_HINT = 'Save it as UTF-8, or set encoding = "gb18030" (or "cp1252", "utf-16") under [input].'


def read_table(stream: BufferedReader, config: Config, source: str) -> Iterator[Item]:
    settings = config.input.of_source(source)
    limit = config.limits.event_bytes
    text = TextIOWrapper(stream, settings.encoding, errors="surrogateescape", newline="")
    lines = bounded_lines(text, limit)
    try:
        top, header_at, delimiter = _find_header(lines, _known_columns(config), settings.delimiter)
        if top and (_UNDECODED.search(top[header_at]) or "\0" in top[header_at]):
            raise RefusedError(f"not {settings.encoding} text. {_ENCODING_HINT}")
        rows = split_rows(chain(top[header_at:], lines), delimiter, header_at + 1, limit)
        yield from _without_units_row(_records(rows, settings.encoding))
    except UnicodeError:
        raise RefusedError(f"not {settings.encoding} text. {_ENCODING_HINT}") from None


def _known_columns(config: Config) -> set[str]:
    names = ["id", "source", "url", "html", *config.fields, *config.input.source, *config.input.page.url]
    for settings in (config.input, *config.input.sources.values()):
        names += chain(settings.id, *settings.columns.values())
    return set(map(column_key, names))


class _Split(NamedTuple):
    """One line, split at one delimiter."""

    at: int
    delimiter: str
    width: int
    names: set[str]


def _find_header(lines: Iterator[str], known: set[str], stated: str | None) -> tuple[list[str], int, str]:
    """The lines read so far, which of them is the header, and the delimiter.

    The header has the most known column names; failing that, it is the first filled row of the usual width.
    """
    top: list[str] = []
    splits: list[_Split] = []
    for at, line in enumerate(islice(lines, _MOST_LINES_ABOVE_HEADER)):
        top.append(line)
        if declared := _EXCEL_DELIMITER_LINE.fullmatch(line):
            stated = declared[1]
            continue
        for delimiter in stated or _DELIMITERS:
            cells = next(csv.reader([line[:_LONGEST_HEADER].strip("\r\n")], delimiter=delimiter), [])
            if names := {column_key(cell) for cell in cells if cell.strip()}:
                splits.append(_Split(at, delimiter, len(cells), names))
        if any(len(split.names & known) >= _NAMES_OF_SURE_HEADER for split in splits):
            break
    if not splits:
        return top, 0, stated or ","
    widths = Counter((split.delimiter, split.width) for split in splits)

    def rank(split: _Split) -> tuple[int, int, int]:
        is_filled = len(split.names) > max(1, split.width / 2)
        return len(split.names & known), widths[split.delimiter, split.width] * is_filled, -split.at

    header = max(splits, key=rank)
    return top, header.at, header.delimiter if header.width > 1 else _NO_DELIMITER


def _records(rows: Iterator[Row], encoding: str) -> Iterator[Item]:
    header: list[str] = []
    repeats = False
    total: Item | None = None  # held back: it is a record unless it is the last row
    for number, cells in rows:
        if isinstance(cells, Item):
            yield cells
            continue
        whole = "".join(cells)
        if not whole.strip(" \t\x1a") or cells == header:  # files that were joined repeat the header
            continue
        if not header:
            header = [cell.strip() for cell in cells]
            repeats = len(set(header)) < len(header) or "" in header
            continue
        if total:
            yield total
            total = None
        if problem := _problem(cells, whole, len(header), encoding):
            yield unreadable(problem, number, ",".join(cells).encode(errors="replace"))
            continue
        item = Item(
            _gather(header, cells) if repeats else dict(zip(header, cells, strict=False)), len(whole), number
        )
        if "" in cells and _TOTAL_ROW.fullmatch(whole):
            total = item
        else:
            yield item
    if total:
        total.problem = "the last row is a total, not a record"
        yield total


def _without_units_row(items: Iterator[Item]) -> Iterator[Item]:
    """Only a first row that looks like one waits for the second, which settles it."""
    for first in islice(items, 1):
        units = _columns_of_units(first)
        following = list(islice(items, 1)) if units else []
        rows = [item.payload for item in following if isinstance(item.payload, dict)]
        if any(all(_is_number(row.get(name)) for name in units) for row in rows):
            first.problem = "this row holds the columns' units, not a record"
        yield from (first, *following)
    yield from items


def _columns_of_units(row: Item) -> list[str]:
    """The filled columns, if none holds anything but a unit."""
    cells = (
        {name: str(cell).strip() for name, cell in row.payload.items()}
        if isinstance(row.payload, dict)
        else {}
    )
    filled = [name for name, cell in cells.items() if cell]
    return filled if len(cells) > 1 and all(_UNIT.fullmatch(cells[name]) for name in filled) else []


def _is_number(cell: object) -> bool:
    return isinstance(cell, str) and _NUMBER.fullmatch(cell.strip()) is not None


def _problem(cells: list[str], whole: str, width: int, encoding: str) -> str | None:
    if not whole.isprintable() and _UNDECODED.search(whole):
        return f"not {encoding} text. {_ENCODING_HINT}"
    if "".join(cells[width:]).strip():
        return f"{len(cells)} cells under {width} columns: a delimiter lacks its quotes"
    if len(cells) == 1 and width > 2:
        return f"one cell under {width} columns: a note, or another delimiter"
    return None


def _gather(header: list[str], cells: list[str]) -> dict[str, Any]:
    """Columns of one name give a list, and those without a name are left out."""
    values: dict[str, list[str]] = {}
    for name, cell in zip(header, cells, strict=False):
        if name:
            values.setdefault(name, []).append(cell)
    return {name: found if len(found) > 1 else found[0] for name, found in values.items()}
