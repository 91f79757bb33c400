"""Reduces records to what finding and comparing them needs."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import combinations
from operator import add
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from pagefold.matching.adaptive.kinds import NAME_TYPES
from pagefold.matching.adaptive.layout import POSITION, Layout
from pagefold.matching.adaptive.numeric.arrays import NONE, Ints, distinct
from pagefold.matching.adaptive.numeric.kernels import kernel, step
from pagefold.matching.adaptive.numeric.ragged import Ragged
from pagefold.matching.adaptive.profiling.readings import (
    MOST_REPEATS,
    Given,
    Reading,
    read_numbers,
    read_words,
)
from pagefold.matching.adaptive.tables.postings import KEY_BITS
from pagefold.matching.partition import part_of
from pagefold.schemas.records import Record

_CACHED_VALUES = 30_000  # of each field
_MOST_KEYS = 64
_KEY_MASK = (1 << KEY_BITS) - 1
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


class Profiles(NamedTuple):
    """By record: the readings of its values, one after another."""

    terms: list[bytes]
    texts: list[bytes]
    numbers: list[bytes]
    keys: Ragged  # the first stands for all its values, and so is shared by copies only
    parts: list[int]  # a hash of its key attribute, or 0 if it has none


class Profiler:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._readers = [(column.field, self._reader(at)) for at, column in enumerate(layout.columns)]
        self._has_position = any(column.type == "position" for column in layout.columns)
        self._paired = np.array(_paired_columns(layout), np.int64).reshape(-1, 2)

    def profiles(self, records: Sequence[Record]) -> Profiles:
        values = [self._with_position(record) if self._has_position else record.values for record in records]
        readings = [read(each.get(field)) for each in values for field, read in self._readers]

        def by_record(pieces: list[bytes]) -> list[bytes]:
            return list(map(b"".join, zip(*[iter(pieces)] * len(self._readers), strict=True))) or [b""] * len(
                records
            )

        terms = by_record([reading.terms for reading in readings])
        numbers = by_record([reading.numbers for reading in readings] if self._layout.numeric else [])
        parts = [part_of(record, self._layout.partition_by) for record in records]
        keys = _record_keys(
            np.fromiter(map(xxh3_64_intdigest, map(add, terms, numbers), parts), np.uint64).view(np.int64),
            *Ragged.of([reading.keys for reading in readings], np.int32),
            np.array([reading.anchor for reading in readings], np.int64).reshape(len(records), -1),
            self._paired,
            np.array(parts, np.int64),
        )
        return Profiles(
            terms, by_record([reading.text for reading in readings]), numbers, Ragged(*keys), parts
        )

    def search_keys(self, text: str) -> Ragged:
        """The keys that the text would have as a value of any of the fields, whole or word by word."""
        pieces = [text, *text.split()[:MOST_REPEATS]]
        columns = self._layout.columns
        readers = {column.type: read for column, (_, read) in zip(columns, self._readers, strict=True)}
        found = Ragged.of([read(piece).keys for read in readers.values() for piece in pieces], np.int32)
        keys = distinct(found.values).astype(np.int64)
        return Ragged(keys, np.array([0, len(keys)]))

    @staticmethod
    def _with_position(record: Record) -> Mapping[str, Given]:
        latitude, longitude = map(record.values.get, POSITION)
        return {**record.values, POSITION[0]: (latitude, longitude)}

    def _reader(self, at: int) -> Callable[[Given], Reading]:
        field_type = self._layout.columns[at].type
        read = partial(read_numbers if at in self._layout.numeric else read_words, at, field_type)
        is_prose = field_type == "text"  # which is long, and seldom comes twice
        return read if is_prose else lru_cache(_CACHED_VALUES)(read)


def _paired_columns(layout: Layout) -> list[tuple[int, int]]:
    rank = {
        at: _ANCHORS.index(column.type) for at, column in enumerate(layout.columns) if column.type in _ANCHORS
    }

    def cost(pair: tuple[int, int]) -> int:
        # Two names are more alike, and so worth less as a pair, than fields of different types.
        first, second = rank[pair[0]], rank[pair[1]]
        return first + second + len(NAME_TYPES) * (max(first, second) < len(NAME_TYPES))

    return sorted(combinations(rank, 2), key=cost)[:_PAIRED_KEYS]


@kernel
def _record_keys(
    wholes: Ints, keys: Ints, key_bounds: Ints, anchors: Ints, paired: Ints, parts: Ints
) -> tuple[Ints, Ints]:
    """`keys` and `anchors` are by record and column. A record without values has no keys."""
    records, columns = anchors.shape
    found, bounds = np.empty(records * _MOST_KEYS, np.int64), np.zeros(records + 1, np.int64)
    for record in range(records):
        own, anchor = found[bounds[record] : bounds[record] + _MOST_KEYS], anchors[record]
        own[0], count = wholes[record] & _KEY_MASK, 1
        for pair in range(len(paired)):
            first, second = anchor[paired[pair, 0]], anchor[paired[pair, 1]]
            if first != NONE and second != NONE:
                count = _with_key(own, count, first ^ second)
        has_values = False
        for column in range(columns):
            if anchor[column] != NONE:
                has_values = True
                cell = record * columns + column
                for at in range(key_bounds[cell], key_bounds[cell + 1]):
                    count = _with_key(own, count, np.int64(keys[at]))
                if parts[record]:  # or look-alikes in other parts would crowd out those in its own
                    count = _with_key(own, count, anchor[column] ^ parts[record] & _KEY_MASK)
        bounds[record + 1] = bounds[record] + count * has_values
    return found[: bounds[-1]], bounds


@step
def _with_key(own: Ints, count: int, key: np.int64) -> int:
    if count == len(own):
        return count
    for at in range(count):
        if own[at] == key:
            return count
    own[count] = key
    return count + 1
