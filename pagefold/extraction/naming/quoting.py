"""Finds an example's quoted value in a column, and the cut that takes it out of a longer text."""

import re
from collections.abc import Iterator

from pagefold.extraction.naming.columns import WHOLE, Column, Cut, first_texts
from pagefold.extraction.naming.known import plain
from pagefold.extraction.rows import texts_in
from pagefold.schemas.field_types import FieldType
from pagefold.web.text import tidy

# How well a cell matches a quote.
_EQUAL, _ONE_OF_SEVERAL, _INSIDE, _MOST_OF_QUOTE = 1.0, 0.8, 0.6, 0.5
_LONGEST_CUT_TEXT = 300
_TOKEN = re.compile(r"\w+|[^\w\s]")


def match_quote(column: Column, rows: range, quote: str, kind: FieldType) -> tuple[float, Cut]:
    """How well the best of these rows matches, from 0 to 1."""
    wanted = plain(quote)
    best = (0.0, WHOLE)
    for row in rows if wanted else ():
        for at, text in enumerate(texts_in(column.values[row] or [])):
            found = plain(text)
            if found == wanted or any(plain(label) + found == wanted for label in column.labels):
                match = (_ONE_OF_SEVERAL if at else _EQUAL, WHOLE)
            elif wanted in found and (cut := _cut_for(column, text, tidy(quote), kind)):
                match = (_INSIDE, cut)
            elif found in wanted and 2 * len(found) > len(wanted):
                match = (_MOST_OF_QUOTE, WHOLE)
            else:
                continue
            best = match if match[0] > best[0] else best
    return best


def _cut_for(column: Column, text: str, quote: str, kind: FieldType) -> Cut | None:
    if len(text) > _LONGEST_CUT_TEXT:
        return None
    cuts = (Cut(part=kind), *map(Cut, _patterns(first_texts(column.values), text, quote)))
    return next((cut for cut in cuts if list(map(plain, cut.apply([text]))) == [plain(quote)]), None)


def _patterns(others: list[str], text: str, quote: str) -> Iterator[str]:
    """By what stands on either side, where other rows have that too; else by counting words."""
    found = re.search(rf"(?<![A-Za-z\d]){re.escape(quote)}(?![A-Za-z\d])", text, re.IGNORECASE)
    if not found:
        return
    before, after = text[: found.start()], text[found.end() :]

    def delimiter(tokens: list[str]) -> str | None:
        is_usual = tokens and 2 * sum(tokens[0] in other for other in others) > len(others)
        return re.escape(tokens[0]) if tokens and (is_usual or not tokens[0].isalnum()) else None

    left, right = delimiter(_TOKEN.findall(before)[-1:]), delimiter(_TOKEN.findall(after)[:1])
    words = rf"\S+(?: \S+){{{quote.count(' ')}}}"
    starts = [f"{left}\\s*", f"^.*{left}\\s*"] if left else []
    starts.append(rf"^(?:\S+ ){{{len(before.split())}}}" if before else "^")
    if right and not right[-1].isalnum():
        # "Vintage (2009)" and "Knopf; 1st edition (2010)" both end at the first such mark.
        marks = "".join(mark for mark in ";(|（" if mark not in quote)
        right = f"[{right}{marks}]"
    end = rf"(.+?)\s*(?:{right}|$)" if right else f"({words})" if after else "(.+)$"
    yield from (start + end for start in starts)
