"""Gathers events into batches that are bounded in count, in bytes and, from a pipe, in time."""

import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from queue import Empty, Queue
from threading import Thread
from typing import Any

import msgspec

from pagefold.schemas.config import Config
from pagefold.schemas.events import Arrival
from pagefold.streams.inputs.files import InputFile, list_files
from pagefold.streams.inputs.formats import read_items
from pagefold.streams.inputs.saved_pages import SavedPages

MOST_BATCH_BYTES = 32 * 2**20
_LONGEST_WAIT = 0.25  # seconds that an event from a pipe waits for others
_READ_AHEAD = 16  # events from a pipe; each may be as large as the limit

Sized = tuple[Arrival, int]


class _Clock:
    """Microseconds since 1970, never the same twice. With the work on it, no event takes less than one."""

    def __init__(self) -> None:
        self._latest = 0

    def next(self) -> int:
        now = time.time_ns() // 1000
        self._latest = now if now > self._latest else self._latest + 1
        return self._latest


_clock = _Clock()


def read_batches(inputs: Iterable[str | Path], config: Config, size: int) -> Iterator[list[Arrival]]:
    """Raises PagefoldError at once if an input is missing. What can't be read arrives with a `problem`."""
    files = list_files(inputs)
    arrivals = _arrivals(files, config)
    return _batches(_with_pauses(arrivals) if any(file.is_pipe for file in files) else arrivals, size)


def batch_events(events: Iterable[Mapping[str, Any]], size: int) -> Iterator[list[Arrival]]:
    """For events that a program holds as objects."""
    return _batches((_as_json(event, f"event {number}") for number, event in enumerate(events, 1)), size)


def _as_json(event: Mapping[str, Any], place: str) -> Sized:
    if isinstance(event, Mapping) and isinstance(event.get("html"), bytes):
        event = {"body_base64" if key == "html" else key: value for key, value in event.items()}
    try:
        payload, problem = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number").encode(event), None
    except (TypeError, ValueError, RecursionError) as error:
        payload, problem = b"", f"can't be written as JSON: {error}"
    return Arrival(payload, place, _clock.next(), problem=problem, source="input"), len(payload)


def _plain(value: Any) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)  # numpy's numbers and arrays


def _arrivals(files: list[InputFile], config: Config) -> Iterator[Sized]:
    saved_pages = SavedPages(files)
    for file in files:
        name = file.name
        for item in read_items(file, config, saved_pages):
            place = f"{name}:{item.position}" if item.position else name
            yield (
                Arrival(item.payload, place, _clock.next(), problem=item.problem, source=file.source),
                item.size,
            )


def _batches(arrivals: Iterator[Sized | None], size: int) -> Iterator[list[Arrival]]:
    """A None ends the batch early."""
    batch: list[Arrival] = []
    held_bytes = 0
    for sized in arrivals:
        if sized is not None:
            batch.append(sized[0])
            held_bytes += sized[1]
        if batch and (sized is None or len(batch) >= size or held_bytes >= MOST_BATCH_BYTES):
            yield batch
            batch, held_bytes = [], 0
    if batch:
        yield batch


def _with_pauses(arrivals: Iterator[Sized]) -> Iterator[Sized | None]:
    """Reads in a thread, and yields None when the pipe has kept the events so far waiting."""
    queue: Queue[Sized | BaseException] = Queue(_READ_AHEAD)

    def read() -> None:
        try:
            while True:
                queue.put(next(arrivals))
        except BaseException as end:
            queue.put(end)

    Thread(target=read, daemon=True).start()
    deadline: float | None = None
    while True:
        try:
            got = queue.get(timeout=None if deadline is None else max(deadline - time.monotonic(), 0))
        except Empty:
            deadline = None
            yield None
            continue
        if isinstance(got, StopIteration):
            return
        if isinstance(got, BaseException):
            raise got
        paused = time.monotonic()
        yield got
        # The time that the consumer takes is no waiting for the pipe.
        deadline = (deadline or paused + _LONGEST_WAIT) + time.monotonic() - paused
