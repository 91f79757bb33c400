"""Data goes to standard output; progress, refusals and the summary go to standard error."""

import sys
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any, Self

import click
import msgspec

from pagefold.schemas.events import DeadLetter

_ENCODER = msgspec.json.Encoder()
# Crawled text must not steer the terminal.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if code != ord("\n")}


def print_json_lines(items: Iterable[object]) -> None:
    remaining = iter(items)
    while part := list(islice(remaining, 1000)):
        sys.stdout.buffer.write(_ENCODER.encode_lines(part))
        sys.stdout.buffer.flush()


def say(text: str, *, err: bool = False) -> None:
    """Prints text for people, which may quote users' data."""
    click.echo(text.translate(_CONTROLS), err=err)


class Progress:
    """Counts what a command does. Shows a bar on a terminal, and the summary at the end."""

    def __init__(self, *, strict: bool = False) -> None:
        self.counts: Counter[str] = Counter()
        self._strict = strict
        self._bar: Any = None
        if sys.stderr.isatty():
            from tqdm import tqdm

            self._bar = tqdm(unit=" events", leave=False)

    def advance(self, events: int) -> None:
        if self._bar is not None:
            self._bar.update(events)

    def note(self, text: str) -> None:
        if self._bar is not None:
            self._bar.clear()
        say(text, err=True)

    def refuse(self, letters: Iterable[DeadLetter]) -> None:
        for letter in letters:
            self.counts["refused"] += 1
            self.note(f"refused {letter.place}: {letter.reason}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
        if error is None:
            say(
                ", ".join(f"{name}: {count:,}" for name, count in self.counts.items()) or "no input", err=True
            )
            if self._strict and self.counts["refused"]:
                sys.exit(1)
