"""The blocking keys of one value: any record that shares one of them is a possible candidate."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from jellyfish import metaphone

from pagefold.matching.adaptive.kinds import NAME_TYPES
from pagefold.matching.forms.terms import Mark, Term

_KEYED = frozenset({Mark.WORD, Mark.GIVEN, Mark.CODE, Mark.SERIAL, Mark.DATE, Mark.CHECKED, Mark.PAIR})
_ANCHORED = _KEYED | {Mark.HOUSE}
_SPOKEN = frozenset({Mark.WORD, Mark.GIVEN})
_CODES = frozenset({Mark.CODE, Mark.SERIAL})
_ALIASES = frozenset({Mark.ACRONYM, Mark.PINYIN})
_MOST_WORDS = {"title": 24, "organization": 24, "text": 10, "address": 12}
_FEW_WORDS = 6
_PHRASES = 3
_CODE_END = 5  # characters
_CELL_DEGREES = 0.001  # about 100 m
_WIDE_CELL_DEGREES = 0.01


def keys_of(field_type: str, terms: list[Term]) -> list[str]:
    keys = [word for word, mark in terms if mark in _KEYED] or [word for word, _ in terms]
    del keys[_MOST_WORDS.get(field_type, _FEW_WORDS) :]
    for more in _MORE_KEYS.get(field_type, ()):
        keys += more(terms)
    return keys


def anchor_of(field_type: str, terms: list[Term]) -> str:
    """A coarse form of the value, to be paired with another field's as one key."""
    if field_type in NAME_TYPES:
        return _sound(terms[-1][0]) if terms[-1][1] not in _ALIASES else terms[0][0]
    for word, mark in terms:
        if mark in _ANCHORED:
            return word
    return terms[0][0]


def cell_of(latitude: float, longitude: float, degrees: float = _CELL_DEGREES, shift: float = 0.0) -> str:
    row, column = math.floor(latitude / degrees + shift), math.floor(longitude / degrees + shift)
    return f"{degrees} {shift} {row} {column}"


def position_keys(latitude: float, longitude: float) -> list[str]:
    """Cells of three staggered grids, so that a near neighbour shares one wherever the borders fall."""
    return [cell_of(latitude, longitude, shift=third / 3) for third in range(3)]


def position_anchor(latitude: float, longitude: float) -> str:
    return cell_of(latitude, longitude, _WIDE_CELL_DEGREES)


@lru_cache(50_000)
def _sound(word: str) -> str:
    return f"~{(word.isascii() and metaphone(word)) or word}"


def _sounds(terms: list[Term]) -> list[str]:
    """Of a short name only: in a long one, a misspelt word leaves enough others."""
    words = [word for word, mark in terms if mark in _SPOKEN and word.isascii()]
    return list(map(_sound, words if len(words) <= _PHRASES else (words[0], words[-1])))


def _aliases(terms: list[Term]) -> list[str]:
    return [word for word, mark in terms if mark in _ALIASES]


def _code_ends(terms: list[Term]) -> list[str]:
    """Shops add their own prefixes and suffixes to a model number."""
    codes = [word.replace("|", "") for word, mark in terms if mark in _CODES][:_PHRASES]
    return [
        f"#{end}" for code in codes if len(code) >= _CODE_END for end in (code[:_CODE_END], code[-_CODE_END:])
    ]


def _phrases(terms: list[Term]) -> list[str]:
    """Common words make rare phrases."""
    latin = [word for word, mark in terms if word.isascii() and mark not in _ALIASES]
    return [first + second for first, second in pairwise(latin[: _PHRASES + 1])]


def _whole(terms: list[Term]) -> list[str]:
    return ["".join(sorted([word for word, mark in terms if mark not in _ALIASES]))]


_MORE_KEYS: dict[str, tuple[Callable[[list[Term]], list[str]], ...]] = {
    "title": (_code_ends, _phrases, _whole),
    "organization": (_aliases, _sounds, _phrases, _whole),
    "person": (_aliases, _sounds, _whole),
    "name": (_sounds,),
    "given": (_sounds,),
    "address": (_phrases,),
    "identifier": (_code_ends,),
}
