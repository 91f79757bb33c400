"""The blocking keys of one value: any record that shares one of them is a possible candidate."""

import math
from itertools import pairwise

from jellyfish import metaphone

from pagefold.matching.forms.terms import Mark, Term

_KEYED = frozenset({Mark.WORD, Mark.GIVEN, Mark.CODE, Mark.SERIAL, Mark.DATE, Mark.CHECKED, Mark.PAIR})
_ALIASES = frozenset({Mark.ACRONYM, Mark.PINYIN})
_MOST_WORDS = {"title": 24, "organization": 24, "text": 10, "address": 12}
_FEW_WORDS = 6
_PHRASES = 3
_CODE_GRAM = 5
_CELL_DEGREES = 0.001  # about 100 m
_WIDE_CELL_DEGREES = 0.01


def keys_of(field_type: str, terms: list[Term]) -> list[str]:
    words = [term for term in terms if term[1] in _KEYED][: _MOST_WORDS.get(field_type, _FEW_WORDS)]
    spellings = [word for word, _ in words]
    keys = spellings + [word for word, mark in terms if mark in _ALIASES]
    if field_type in ("title", "identifier"):
        keys += [gram for word, mark in words if mark is not Mark.WORD for gram in _grams(word)]
    if field_type in ("person", "name") or (field_type == "organization" and len(words) <= _PHRASES):
        keys += [_sound(word) for word in spellings if word.isascii()]
    if field_type in ("title", "organization", "address"):
        # Common words make rare phrases.
        latin = [word for word, mark in terms if word.isascii() and mark not in _ALIASES]
        keys += [first + second for first, second in pairwise(latin[: _PHRASES + 1])]
    if field_type in ("title", "organization", "person"):
        keys.append("".join(sorted(word for word, mark in terms if mark not in _ALIASES)))
    return keys


def anchor_of(field_type: str, terms: list[Term]) -> str:
    """A coarse form of the value, to be paired with another field's as one key."""
    words = [word for word, mark in terms if mark in _KEYED or mark is Mark.HOUSE] or [terms[0][0]]
    if field_type in ("person", "name"):
        return _sound(words[-1]) if words[-1].isascii() else "".join(words)
    return words[0]


def cell_of(latitude: float, longitude: float, degrees: float = _CELL_DEGREES, shift: float = 0.0) -> str:
    row, column = math.floor(latitude / degrees + shift), math.floor(longitude / degrees + shift)
    return f"{degrees} {shift} {row} {column}"


def position_keys(latitude: float, longitude: float) -> list[str]:
    """Cells of three staggered grids, so that a near neighbour shares one wherever the borders fall."""
    return [cell_of(latitude, longitude, shift=third / 3) for third in range(3)]


def position_anchor(latitude: float, longitude: float) -> str:
    return cell_of(latitude, longitude, _WIDE_CELL_DEGREES)


def _sound(word: str) -> str:
    return f"~{metaphone(word) or word}"


def _grams(code: str) -> list[str]:
    """Its two ends, since shops add their own prefixes and suffixes to a model number."""
    plain = code.replace("|", "")
    return [f"#{plain[:_CODE_GRAM]}", f"#{plain[-_CODE_GRAM:]}"] if len(plain) >= _CODE_GRAM else []
