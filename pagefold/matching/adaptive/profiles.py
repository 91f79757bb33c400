"""Reduces a record to what finding and comparing it needs, packed to be read many at a time."""

import math
import struct
from array import array
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import chain, combinations
from operator import itemgetter

from msgspec import Struct
from xxhash import xxh3_64_intdigest as _hash

from pagefold.matching.adaptive import keys
from pagefold.matching.adaptive.arrays import Ints
from pagefold.matching.adaptive.kinds import NAME_TYPES
from pagefold.matching.adaptive.layout import POSITION, Layout
from pagefold.matching.adaptive.postings import KEY_BITS
from pagefold.matching.forms import terms_of
from pagefold.matching.forms.terms import Mark
from pagefold.matching.partition import partition_of
from pagefold.schemas.records import Price, Record, Scalar, Value

# A packed term is its hash, its column and its mark.
HASH_SHIFT = 16
COLUMN_SHIFT = 5
MARK_MASK = (1 << COLUMN_SHIFT) - 1
_HASH_BITS = 32
_SPARE_BITS = 64 - _HASH_BITS
_SPARE_KEY_BITS = 64 - KEY_BITS
# The marks of terms that may match without being equal.
_LOOSE = frozenset(mark for mark in Mark if mark < Mark.PAIR)
_LOOSE_IN_PROSE = frozenset({Mark.CODE})
_MOST_TERMS = 48  # of one field
_MOST_REPEATS = 12
_LONGEST_SPELLING = 40
_CACHED_VALUES = 30_000  # of each field
_MOST_KEYS = 64
_PAIRED_KEYS = 6
# The types whose anchors are paired into keys, the most telling first.
_ANCHORS = (
    *NAME_TYPES,
    "organization",
    "birthday",
    "date",
    "position",
    "address",
    "title",
    "year",
    "category",
    "brand",
)
_PRICE_STEP = math.log(1.25)
_NUMBERS = struct.Struct("dd")
_ABSENT = (math.nan, math.nan)


class Profile(Struct, array_like=True, gc=False):
    terms: bytes  # packed terms, sorted
    spellings: str  # of those terms, split by spaces; empty for one that only matches exactly
    text: str  # the Latin terms run together in their own order, to find a word inside
    numbers: bytes  # two for each numeric column
    keys: bytes  # the blocking keys that it is filed under
    is_copy: bool = False  # of enough others that it is neither filed nor counted; `keys` finds them


class Reading(Struct, gc=False):
    """One value, taken apart."""

    terms: list[tuple[int, str]]
    text: str
    keys: list[int]
    anchor: int
    numbers: tuple[float, float] = _ABSENT


def digest(text: str, bits: int) -> int:
    return _hash(text.encode("utf-8", "replace")) >> 64 - bits


def key_of(text: str) -> int:
    return digest(text, KEY_BITS)


def identifying_keys(terms: Ints) -> bytes:
    """The blocking keys of those packed terms that are a whole identifier, phone, e-mail or web address."""
    marks = terms & MARK_MASK
    whole = terms[(marks == Mark.SERIAL) | (marks == Mark.CHECKED)]
    return array("i", set((whole >> HASH_SHIFT + _HASH_BITS - KEY_BITS).tolist())).tobytes()


class Profiler:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._readers = [
            (column.field, column.type == "position", self._reader(at))
            for at, column in enumerate(layout.columns)
        ]
        anchored = [(_ANCHORS.index(c.type), at) for at, c in enumerate(layout.columns) if c.type in _ANCHORS]
        # Two fields of one type are more alike, and so worth less as a pair, than two of different types.
        pairs = sorted(combinations(anchored, 2), key=lambda p: p[0][0] + p[1][0] + 3 * self._both_names(*p))
        self._paired = [(first, second) for (_, first), (_, second) in pairs[:_PAIRED_KEYS]]

    def profile(self, record: Record) -> Profile:
        """Its first key stands for all its values, and so is shared by copies only."""
        values = record.values
        readings = [
            None
            if (value := values.get(field)) is None
            else read((value, values.get(POSITION[1])) if is_position else value)
            for field, is_position, read in self._readers
        ]
        terms: list[tuple[int, str]] = []
        found, texts, part = [0], [], self.part(record)
        for first, second in self._paired:
            if (one := readings[first]) and (other := readings[second]):
                found.append(one.anchor ^ other.anchor)
        for reading in filter(None, readings):
            terms += reading.terms
            found += reading.keys
            texts.append(reading.text)
            if part:  # or look-alikes in other parts would crowd out those in its own
                found.append(reading.anchor ^ part % (1 << KEY_BITS))
        numbers = b""
        for at in self._layout.numeric:
            numbers += _NUMBERS.pack(*(read.numbers if (read := readings[at]) else _ABSENT))
        if not terms:
            return Profile(b"", "", "", numbers, b"")
        terms.sort(key=itemgetter(0))
        hashed, spellings = zip(*terms, strict=True)
        packed = array("q", hashed).tobytes()
        found[0] = _hash(packed + numbers, part) >> _SPARE_KEY_BITS
        unique = array("i", list(dict.fromkeys(found))[:_MOST_KEYS]).tobytes()
        return Profile(packed, " ".join(spellings), " ".join(texts), numbers, unique)

    def search_keys(self, text: str) -> bytes:
        """The keys that the text would have as a value of any of the fields, whole or word by word."""
        pieces = [text, *text.split()[:_MOST_REPEATS]]
        columns = {column.type: at for at, column in enumerate(self._layout.columns)}.values()
        readings = [self._read(at, piece) for at in columns for piece in pieces]
        return array("i", {key for reading in readings if reading for key in reading.keys}).tobytes()

    def part(self, record: Record) -> int:
        """A hash of the record's key attribute, or 0 if it has none."""
        field = self._layout.partition_by
        value = record.values.get(field) if field else None
        return 0 if value is None else partition_of(value)

    def _reader(self, at: int) -> Callable[[Value | tuple[Value, Value | None]], Reading | None]:
        is_prose = self._layout.columns[at].type == "text"  # which is long, and seldom comes twice
        return lru_cache(0 if is_prose else _CACHED_VALUES)(partial(self._read, at))

    def _read(self, at: int, value: Value | tuple[Value, Value | None]) -> Reading | None:
        column = self._layout.columns[at]
        if at in self._layout.numeric:
            return _read_numbers(at, column.type, value)
        if isinstance(value, tuple):
            each = [terms for one in value[:_MOST_REPEATS] if (terms := terms_of(column.type, str(one)))]
            first, terms = each[0] if each else [], list(chain.from_iterable(each))
            found = [key for one in each for key in keys.keys_of(column.type, one)]
        else:
            first = terms = terms_of(column.type, str(value))
            found = keys.keys_of(column.type, terms) if terms else []
        if not terms:
            return None
        tag, loose = at << COLUMN_SHIFT, _LOOSE_IN_PROSE if column.type == "text" else _LOOSE
        packed: dict[str, tuple[int, str]] = {}
        text = ""
        for word, mark in terms[:_MOST_TERMS]:
            if word not in packed:
                spelling = word if mark in loose and len(word) <= _LONGEST_SPELLING and word.isascii() else ""
                packed[word] = _hash(word.encode()) >> _SPARE_BITS << HASH_SHIFT | tag | mark, spelling
                text += spelling
        anchor = _hash(keys.anchor_of(column.type, first).encode(), at + 1) >> _SPARE_KEY_BITS
        return Reading(
            list(packed.values()), text, [_hash(key.encode()) >> _SPARE_KEY_BITS for key in found], anchor
        )

    @staticmethod
    def _both_names(first: tuple[int, int], second: tuple[int, int]) -> bool:
        return max(first[0], second[0]) < len(NAME_TYPES)


def _read_numbers(at: int, field_type: str, value: Value | tuple[Value, Value | None]) -> Reading | None:
    """The one term of a number is there to count how common such numbers are."""
    first, second = _amount(value), 0.0
    found: list[str] = []
    if field_type == "position":
        second = _amount(value[1]) if isinstance(value, tuple) else math.nan
        if not (abs(first) <= 90 and abs(second) <= 180 and (first or second)):
            return None
        term, anchor = keys.cell_of(first, second), keys.position_anchor(first, second)
        found = keys.position_keys(first, second)
    elif not math.isfinite(first) or (field_type == "price" and first <= 0):
        return None
    elif field_type == "price":
        price = value[0] if isinstance(value, tuple) else value
        second = digest(price.currency, 16) + 1 if isinstance(price, Price) and price.currency else 0
        term = anchor = str(round(math.log(first) / _PRICE_STEP))
    else:
        term = anchor = str(first)
    packed = digest(f"{at} {term}", _HASH_BITS) << HASH_SHIFT | at << COLUMN_SHIFT | Mark.WORD
    return Reading([(packed, "")], "", list(map(key_of, found)), key_of(f"{at} {anchor}"), (first, second))


def _amount(value: Scalar | tuple[Value | None, ...] | None) -> float:
    if isinstance(value, tuple):
        return _amount(value[0]) if value else math.nan
    if isinstance(value, Price):
        return value.amount
    return float(value) if isinstance(value, int | float) else math.nan
