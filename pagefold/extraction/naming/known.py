"""The values that each field is known to have, so that one site can teach the names to another."""

import random
import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from time import monotonic

from xxhash import xxh32_intdigest

from pagefold.store.base import Store

_TABLE = "extract.known"
_CHUNK_VALUES = 4096
_MOST_CHUNKS = 128  # then each new chunk takes the place of an old one
_RECORDS_TAKEN_WHOLE = 5000
_STRIDE = 4
_RELOAD_SECONDS = 30.0
_LONGEST_VALUE = 200
_NOT_PLAIN = re.compile(r"[\W_]+")


def plain(text: str) -> str:
    """Letters and digits only, in one case."""
    return (text if text.isalnum() else _NOT_PLAIN.sub("", text)).casefold()


def _digest(field: str, text: str) -> int:
    return xxh32_intdigest(f"{field}\0{plain(text)}".encode(errors="replace"))


class KnownValues:
    """A bounded set of hashes, shared through the store. They are hints: losing some harms nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._chunk: set[int] = set()
        self._chunk_key: bytes | None = None
        self._unsaved = False
        self._loaded: set[int] | None = None
        self._loaded_at = 0.0
        self._offered = 0

    def add(self, records: Iterable[Mapping[str, object]]) -> None:
        digests = [
            _digest(field, value)
            for record in records
            for field, value in record.items()
            if isinstance(value, str) and len(value) <= _LONGEST_VALUE
        ]
        self._chunk.update(digests)
        self._unsaved |= bool(digests)
        if self._loaded is not None:
            self._loaded.update(digests)
        if len(self._chunk) >= _CHUNK_VALUES:
            self.save()
            self._chunk, self._chunk_key = set(), None
            self._loaded = None if self._is_stale() else self._loaded

    def add_some(self, records: Sequence[Mapping[str, object]]) -> None:
        """All of a stream's first records, and then a share, which keeps a fast stream fast."""
        stride = 1 if self._offered < _RECORDS_TAKEN_WHOLE else _STRIDE
        self.add(records[-self._offered % stride :: stride])
        self._offered += len(records)

    def save(self) -> None:
        if not self._unsaved:
            return
        if self._chunk_key is None:
            stored = self._store.count(_TABLE)
            self._chunk_key = b"%d" % (stored if stored < _MOST_CHUNKS else random.randrange(_MOST_CHUNKS))
        self._store.write({_TABLE: {self._chunk_key: array("I", self._chunk).tobytes()}})
        self._unsaved = False

    def count(self, field: str, texts: Sequence[str]) -> int:
        """How many of the texts are known values of the field."""
        if self._loaded is None or self._is_stale():
            self._loaded, self._loaded_at = set(self._chunk), monotonic()
            for _, chunk in self._store.scan(_TABLE):
                self._loaded.update(array("I", chunk))
        return sum(_digest(field, text) in self._loaded for text in texts) if self._loaded else 0

    def _is_stale(self) -> bool:
        return monotonic() - self._loaded_at > _RELOAD_SECONDS
