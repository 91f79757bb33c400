"""The values that each field is known to have, so that one source can teach the names to another."""

import random
import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from time import monotonic

from xxhash import xxh32_intdigest

from pagefold.schemas.events import ReadyRecord
from pagefold.store.base import Store

_TABLE = "extract.known"
_SOURCES = "extract.known_sources"  # those whose first records have been taken whole
_CHUNK_VALUES = 4096
_MOST_CHUNKS = 64  # then each new chunk takes the place of an old one
_RECORDS_TAKEN_WHOLE = 5000
_STRIDE = 8
_RELOAD_SECONDS = 30.0
_LONGEST_VALUE = 200
_SEVERAL_SOURCES = 0
_NOT_PLAIN = re.compile(r"[\W_]+")


def plain(text: str) -> str:
    """Letters and digits only, in one case."""
    return (text if text.isalnum() else _NOT_PLAIN.sub("", text)).casefold()


def text_hash(text: str) -> int:
    return xxh32_intdigest(text.encode(errors="replace"))


class KnownValues:
    """A bounded set of hashes, shared through the store. They are hints: losing some harms nothing."""

    def __init__(self, store: Store) -> None:
        self.added = 0  # by this process
        self._store = store
        self._chunk: dict[int, int] = {}  # a field's value: its source
        self._chunk_key: bytes | None = None
        self._is_saved = True
        self._loaded: dict[int, int] | None = None
        self._loaded_at = 0.0
        self._offered = 0
        self._is_taken: dict[str, bool] = {}  # by source, among the first records

    def add(self, source: str, fields: Mapping[str, object]) -> None:
        origin = text_hash(source)
        pairs = [
            (text_hash(f"{field}\0{plain(value)}"), origin)
            for field, value in fields.items()
            if isinstance(value, str) and len(value) <= _LONGEST_VALUE
        ]
        self.added += len(pairs)
        self._is_saved &= not pairs
        _merge(self._chunk, pairs)
        if self._loaded is not None:
            _merge(self._loaded, pairs)
        if len(self._chunk) >= _CHUNK_VALUES:
            self.save()
            self._chunk, self._chunk_key = {}, None
            self._loaded = None if self._is_stale() else self._loaded

    def add_some(self, records: Sequence[ReadyRecord]) -> None:
        """All of a stream's first records, unless an earlier run took as many, and then a share."""
        is_new = self._offered < _RECORDS_TAKEN_WHOLE and self._has_new_source(records)
        stride = 1 if is_new else _STRIDE
        for record in records[-self._offered % stride :: stride]:
            self.add(record.source, record.fields)
        self._offered += len(records)
        if is_new and self._offered >= _RECORDS_TAKEN_WHOLE:
            new = [source for source, is_taken in self._is_taken.items() if not is_taken]
            self._store.write({_SOURCES: {_key(source): b"1" for source in new}})

    def _has_new_source(self, records: Sequence[ReadyRecord]) -> bool:
        sources = {record.source for record in records}
        if unasked := list(sources - self._is_taken.keys()):
            rows = self._store.read(_SOURCES, list(map(_key, unasked)))
            self._is_taken.update(zip(unasked, map(bool, rows), strict=True))
        return not all(self._is_taken[source] for source in sources)

    def save(self) -> None:
        if self._is_saved:
            return
        if self._chunk_key is None:
            stored = self._store.count(_TABLE)
            self._chunk_key = b"%d" % (stored if stored < _MOST_CHUNKS else random.randrange(_MOST_CHUNKS))
        packed = array("I", [*self._chunk, *self._chunk.values()]).tobytes()
        self._store.write({_TABLE: {self._chunk_key: packed}})
        self._is_saved = True

    def count(self, field: str, texts: Sequence[str], other_than: str = "") -> int:
        """How many of the texts are known values of the field, from any source but `other_than`."""
        if self._loaded is None or self._is_stale():
            self._loaded, self._loaded_at = dict(self._chunk), monotonic()
            for _, packed in self._store.scan(_TABLE):
                numbers = array("I", packed)
                _merge(self._loaded, zip(numbers, numbers[len(numbers) // 2 :], strict=False))
        if not self._loaded:
            return 0
        ignored = (None, text_hash(other_than))
        return sum(self._loaded.get(text_hash(f"{field}\0{plain(text)}")) not in ignored for text in texts)

    def _is_stale(self) -> bool:
        return monotonic() - self._loaded_at > _RELOAD_SECONDS


def _key(source: str) -> bytes:
    return b"%d" % text_hash(source)


def _merge(sources: dict[int, int], pairs: Iterable[tuple[int, int]]) -> None:
    for value, source in pairs:
        if sources.setdefault(value, source) != source:
            sources[value] = _SEVERAL_SOURCES
