"""What a column's values and names say about it, wherever the list came from."""

import re
from collections.abc import Iterable
from functools import lru_cache
from math import sqrt
from typing import Literal, NamedTuple

from pagefold.extraction.lists.outline import mass_of
from pagefold.extraction.naming.columns import Column
from pagefold.extraction.shapes import PLAIN_FIT, has_digit, shape_fit
from pagefold.schemas.records import Texts

MOST_COLUMNS = 200
TITLE_MASS = 40  # a title looks no more like one for being longer than this
PROSE_MASS = 150  # and less so past this
DISTINCT = 0.7  # the share of values that differ, in a column of the rows' own links
NAME_LIKE = 0.3  # the title likeness from which a column may be of names
_LETTERS = 1 / 3  # of a title's characters, at least
_MOSTLY_FIGURE = 0.7  # a fit as a date or a price
_TITLE_WORDS = re.compile(r"title|name|subject|headline|标题|名称")
_OTHER_WORDS = re.compile(
    r"author|user|member|profile|poster|avatar|seller|vendor|company|employer|brand|categor|\btags?\b"
    r"|reviewer|publisher|\bvenue|作者|用户|公司|分类"
)


class Table(NamedTuple):
    columns: list[Column]
    links: list[str | None]  # each row's own


class Traits(NamedTuple):
    filled: float  # the share of rows that have a value
    distinct: float  # the share of those values that differ
    mass: float  # of a value, on average
    typical: str  # the value of middle length

    @classmethod
    def of(cls, values: Iterable[Texts], rows: int) -> "Traits":
        texts = [value if isinstance(value, str) else " ".join(value) for value in values]
        texts.sort(key=len)
        distinct = (len(set(texts)) - 1) / (len(texts) - 1) if len(texts) > 1 else 0.5
        return cls(len(texts) / rows, distinct, mass_of("".join(texts)) / len(texts), texts[len(texts) // 2])

    @property
    def usefulness(self) -> float:
        """Up to 0.8, for a full column of long values that all differ."""
        return self.filled * (0.3 + 0.4 * sqrt(self.distinct) + 0.1 * min(self.mass / TITLE_MASS, 1))

    @property
    def title_likeness(self) -> float:
        """From 0 to 1, by the values alone."""
        length = sqrt(min(self.mass / TITLE_MASS, 1)) * min(PROSE_MASS / self.mass, 1)
        return self.filled * (0.2 + 0.8 * self.distinct) * length * (1 if self._is_wordy() else 0.1)

    def fit(self, kind: Literal["date", "price"]) -> float:
        text = self.typical
        is_possible = len(text) < TITLE_MASS and has_digit(text) and not text.isdigit()
        return shape_fit(text, kind) if is_possible else 0.0

    def are_organizations(self) -> bool:
        return shape_fit(self.typical, "organization") > PLAIN_FIT

    def _is_wordy(self) -> bool:
        start = self.typical[:TITLE_MASS]
        has_letters = sum(map(str.isalpha, start)) >= _LETTERS * len(start)
        return has_letters and max(self.fit("date"), self.fit("price")) < _MOSTLY_FIGURE


@lru_cache(maxsize=4096)
def names_title(names: str) -> bool:
    return _TITLE_WORDS.search(names.lower()) is not None


def is_about_another(names: str) -> bool:
    """Whether a label, class, key or URL points at something that rows can share, such as their author."""
    return _OTHER_WORDS.search(names.lower()) is not None
