"""Takes one value apart into packed terms and blocking keys."""

import math
import struct
from array import array
from itertools import chain

from msgspec import Struct
from xxhash import xxh3_64_intdigest as _hash

from pagefold.matching.adaptive.layout import MOST_COLUMNS
from pagefold.matching.adaptive.numeric.arrays import NONE, Ints, distinct
from pagefold.matching.adaptive.profiling import keys
from pagefold.matching.adaptive.tables.postings import KEY_BITS
from pagefold.matching.forms import terms_of
from pagefold.matching.forms.terms import Mark
from pagefold.schemas.records import Price, Scalar, Value

# A packed term is its hash, the length of its spelling, its column and its mark.
HASH_SHIFT = 24
COLUMN_SHIFT = 5
LENGTH_SHIFT = COLUMN_SHIFT + (MOST_COLUMNS - 1).bit_length()
LENGTH_MASK = (1 << HASH_SHIFT - LENGTH_SHIFT) - 1
COLUMN_MASK = MOST_COLUMNS - 1
MARK_MASK = (1 << COLUMN_SHIFT) - 1
HASH_BITS = 32
MOST_REPEATS = 12  # values of one field

_SPARE_BITS = 64 - HASH_BITS
_SPARE_KEY_BITS = 64 - KEY_BITS
# The marks of terms that may match without being equal. Only those are spelt out.
_LOOSE = frozenset(mark for mark in Mark if mark < Mark.PAIR)
_LOOSE_IN_PROSE = frozenset({Mark.CODE})
_MOST_TERMS = 48  # of one field
_LONGEST_SPELLING = 40
_PRICE_STEP = math.log(1.25)
_NUMBERS = struct.Struct("dd")

Given = Value | tuple[Value | None, Value | None] | None  # a position comes as two values


class Reading(Struct, gc=False):
    terms: bytes = b""  # packed, in 8 bytes each
    text: bytes = b""  # their spellings run together, to find a word inside, and then a space
    keys: bytes = b""  # in 4 bytes each
    anchor: int = NONE  # a coarse form, which makes a key together with another field's
    numbers: bytes = b""  # two, in a numeric column


_NO_WORDS = Reading()
_NO_NUMBERS = Reading(numbers=_NUMBERS.pack(math.nan, math.nan))


def digest(text: str, bits: int) -> int:
    return _hash(text.encode("utf-8", "replace")) >> 64 - bits


def identifying_keys(terms: Ints) -> Ints:
    """The blocking keys of those packed terms that are a whole identifier, phone, e-mail or web address."""
    marks = terms & MARK_MASK
    whole = terms[(marks == Mark.SERIAL) | (marks == Mark.CHECKED)]
    return distinct(whole >> HASH_SHIFT + HASH_BITS - KEY_BITS)


def read_words(column: int, field_type: str, value: Given) -> Reading:
    if value is None:
        return _NO_WORDS
    if isinstance(value, tuple):
        each = [terms for one in value[:MOST_REPEATS] if (terms := terms_of(field_type, str(one)))]
        first, terms = each[0] if each else [], list(chain.from_iterable(each))
        found = [key for one in each for key in keys.keys_of(field_type, one)]
    else:
        first = terms = terms_of(field_type, str(value))
        found = keys.keys_of(field_type, terms) if terms else []
    if not terms:
        return _NO_WORDS
    tag, loose = column << COLUMN_SHIFT, _LOOSE_IN_PROSE if field_type == "text" else _LOOSE
    packed: dict[str, int] = {}
    text = ""
    for word, mark in terms[:_MOST_TERMS]:
        if word not in packed:
            packed[word] = _hash(word.encode()) >> _SPARE_BITS << HASH_SHIFT | tag | mark
            if mark in loose and len(word) <= _LONGEST_SPELLING and word.isascii():
                packed[word] |= len(word) << LENGTH_SHIFT
                text += word
    anchor = _hash(keys.anchor_of(field_type, first).encode(), column + 1) >> _SPARE_KEY_BITS
    return Reading(array("q", packed.values()).tobytes(), f"{text} ".encode(), _packed_keys(found), anchor)


def read_numbers(column: int, field_type: str, value: Given) -> Reading:
    """The one term of a number is there to count how common such numbers are."""
    first, second = _amount(value), 0.0
    found: list[str] = []
    if field_type == "position":
        second = _amount(value[1]) if isinstance(value, tuple) else math.nan
        if not (abs(first) <= 90 and abs(second) <= 180 and (first or second)):
            return _NO_NUMBERS
        term, anchor = keys.cell_of(first, second), keys.position_anchor(first, second)
        found = keys.position_keys(first, second)
    elif not math.isfinite(first) or (field_type == "price" and first <= 0):
        return _NO_NUMBERS
    elif field_type == "price":
        price = value[0] if isinstance(value, tuple) else value
        second = digest(price.currency, 16) + 1 if isinstance(price, Price) and price.currency else 0
        term = anchor = str(round(math.log(first) / _PRICE_STEP))
    else:
        term = anchor = str(first)
    packed = digest(f"{column} {term}", HASH_BITS) << HASH_SHIFT | column << COLUMN_SHIFT | Mark.WORD
    return Reading(
        terms=array("q", [packed]).tobytes(),
        keys=_packed_keys(found),
        anchor=digest(f"{column} {anchor}", KEY_BITS),
        numbers=_NUMBERS.pack(first, second),
    )


def _packed_keys(found: list[str]) -> bytes:
    return array("i", [_hash(key.encode()) >> _SPARE_KEY_BITS for key in found]).tobytes()


def _amount(value: Scalar | tuple[Value | None, ...] | None) -> float:
    if isinstance(value, tuple):
        return _amount(value[0]) if value else math.nan
    if isinstance(value, Price):
        return value.amount
    return float(value) if isinstance(value, int | float) else math.nan
