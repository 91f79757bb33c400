"""Opens a stream, decompressing it if its first bytes say so, and shows how it begins."""

import bz2
import gzip
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader, RawIOBase
from typing import Any

from pagefold.schemas.errors import RefusedError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_HEAD_BYTES = 8192
_BUFFER_BYTES = 2**18
_LONGEST_MAGIC = 7
# By a pattern of their first bytes.
_DECOMPRESSORS: dict[bytes, Callable[[Any], BufferedIOBase]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": zstd.open,  # parallel packers begin with a frame to skip
    rb"BZh[1-9]1AY": bz2.open,
}


class _Resumed(RawIOBase):
    """A stream with its head put back. It gives what there is, and never waits to fill a buffer."""

    def __init__(self, head: bytes, rest: BufferedIOBase) -> None:
        self._head = head
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._head:
            with _refusing_damage():
                return self._rest.readinto1(buffer)
        part, self._head = self._head[: len(buffer)], self._head[len(buffer) :]
        buffer[: len(part)] = part
        return len(part)


def open_plain(stream: BufferedIOBase) -> tuple[bytes, BufferedReader]:
    """The first line or more, and the whole stream. Reading a damaged one raises RefusedError."""
    head = _read_head(stream)
    for magic, decompress in _DECOMPRESSORS.items():
        if re.match(magic, head):
            stream = decompress(_Resumed(head, stream))
            head = _read_head(stream)
            break
    return head, BufferedReader(_Resumed(head, stream), _BUFFER_BYTES)


def _read_head(stream: BufferedIOBase) -> bytes:
    head = b""
    with _refusing_damage():
        while len(head) < _HEAD_BYTES and (b"\n" not in head.lstrip() or len(head) < _LONGEST_MAGIC):
            if not (part := stream.read1(_HEAD_BYTES)):
                break
            head += part
    return head


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise RefusedError("the compressed file is cut short; what came before was read") from None
    except MemoryError:
        raise RefusedError("unpacking this file needs more memory than there is") from None
    except (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise RefusedError(f"the rest of the file can't be read: {error}") from None
