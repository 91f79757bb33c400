"""Splits CSV text into rows, so that one broken row takes no other with it."""

import csv
from collections.abc import Iterator
from io import TextIOWrapper

from pagefold.streams.inputs.items import Item, too_large, unreadable

_TOO_LONG = "\ud800"  # stands in for such a line: no decoded text holds it
_SKIPPED_AT_ONCE = 2**18  # characters
_MOST_LINES_READ_AGAIN = 100_000  # beyond the file's own lines: keeps the time linear

Row = tuple[int, list[str] | Item]  # its line, and its cells or what is wrong with it


def bounded_lines(text: TextIOWrapper, limit: int) -> Iterator[str]:
    while line := text.readline(limit + 1):
        if len(line) <= limit:
            yield line
            continue
        yield _TOO_LONG
        while line and not line.endswith(("\n", "\r")):
            line = text.readline(_SKIPPED_AT_ONCE)


def split_rows(lines: Iterator[str], delimiter: str, number: int, limit: int) -> Iterator[Row]:
    """`number` is the first line's. After a broken row, reading resumes at that row's second line."""
    csv.field_size_limit(max(limit, csv.field_size_limit()))
    again: list[str] = []  # in reverse
    taken: list[str] = []
    size = read_again = 0

    def feed() -> Iterator[str]:
        nonlocal size, number
        while line := again.pop() if again else next(lines, ""):
            if not taken and line.isspace():
                number += 1
                continue
            size = size + len(line) if taken else len(line)
            taken.append(line)
            if size > limit or line == _TOO_LONG:
                raise csv.Error
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            alone = 1 if read_again < number + _MOST_LINES_READ_AGAIN else len(taken)
            for line in taken[:alone]:
                yield (
                    number,
                    too_large(limit, number) if line == _TOO_LONG else _read_alone(line, delimiter, number),
                )
                number += 1
            again += reversed(taken[alone:])
            read_again += len(taken) - alone
            taken.clear()


def _read_alone(line: str, delimiter: str, number: int) -> list[str] | Item:
    """Text after a closing quote, as in `"Oak" stool`, is plain to read. An open quote is not."""
    if line.count('"') % 2 == 0:
        try:
            return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            pass
    return unreadable("a quote is opened and not closed", number, line.encode(errors="replace"))
