"""Finds the files that the INPUT arguments stand for."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from io import BufferedIOBase, UnsupportedOperation
from pathlib import Path
from typing import cast

from pagefold.schemas.errors import PagefoldError, suggest

_COMPRESSED = (".gz", ".xz", ".zst", ".zstd", ".bz2")
_PAGE_ASSETS = ("_files", "-Dateien", "_fichiers", "_archivos")  # what browsers save beside "page.html"
STANDARD_INPUT = "-"


@dataclass(frozen=True)
class InputFile:
    path: Path | None  # None for standard input
    source: str  # of its records that name none
    given_folder: Path = Path()  # absolute: the argument that led to it, or else its own folder
    within: str = ""  # its path from the argument that led to it
    named: bool = True  # False if it was only found in a folder

    @property
    def name(self) -> str:
        return _printable(str(self.path or "stdin"))

    @property
    def suffix(self) -> str:
        return _uncompressed(self.path).suffix.lower() if self.path else ""

    @property
    def plain_name(self) -> str:
        return _printable(_uncompressed(self.path).name) if self.path else ""

    @property
    def folder(self) -> Path:
        return _absolute(self.path.parent) if self.path else Path()

    def folders_from(self, root: Path) -> tuple[str, ...]:
        """The names from `root` down to its own folder."""
        return tuple(map(_printable, (root.name, *self.folder.relative_to(root).parts)))

    @property
    def is_pipe(self) -> bool:
        return not self.path.is_file() if self.path else _standard_input_descriptor() is not None

    def open(self) -> BufferedIOBase:
        if self.path:
            return self.path.open("rb")
        descriptor = _standard_input_descriptor()
        # Python aborts at exit if a thread is still waiting on sys.stdin itself.
        return (
            cast(BufferedIOBase, sys.stdin.buffer)
            if descriptor is None
            else open(descriptor, "rb", closefd=False)
        )


def list_files(inputs: Iterable[str | Path]) -> list[InputFile]:
    paths = [None if str(given) == STANDARD_INPUT else _existing(Path(given)) for given in inputs]
    files = []
    for path in paths:
        if path is None:
            if sys.stdin is None:
                raise PagefoldError("standard input is closed.")
            files.append(InputFile(None, "stdin"))
        elif path.is_dir():
            files += [_describe(found, path, found.relative_to(path), named=False) for found in _walk(path)]
        else:
            files.append(_describe(path, path.parent, path, named=True))
    return _with_distinct_sources(files)


def _existing(path: Path) -> Path:
    try:
        path.stat()
    except FileNotFoundError:
        neighbours = [found.name for found in path.parent.glob("*")]
        raise PagefoldError(
            f"{_printable(str(path))}: no such file or folder.{suggest(path.name, neighbours)}"
        ) from None
    except OSError as error:
        raise PagefoldError(f"{_printable(str(path))}: {error.strerror}") from None
    return path


def _walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """In the order of their names, without hidden files."""
    if (real := folder.resolve()) in above:  # a link to a folder that holds it
        return
    try:
        entries = sorted(
            entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$", "__MACOSX"))
        )
    except OSError as error:
        raise PagefoldError(f"{_printable(str(folder))}: {error.strerror}") from None
    assets = {entry.stem + ending for entry in entries if ".htm" in entry.suffix for ending in _PAGE_ASSETS}
    for entry in entries:
        if entry.is_file():
            yield entry
        elif entry.is_dir() and entry.name not in assets:
            yield from _walk(entry, above | {real})


def _describe(path: Path, folder: Path, within: Path, *, named: bool) -> InputFile:
    source = _printable(_uncompressed(path).stem)
    return InputFile(path, source, _absolute(folder), _printable(within.as_posix()), named)


def _with_distinct_sources(files: list[InputFile]) -> list[InputFile]:
    """Row 1 of a/products.csv must not replace row 1 of b/products.csv."""
    folders_of: dict[str, set[Path]] = defaultdict(set)
    for file in files:
        if file.path:
            folders_of[file.source].add(file.folder)
    roots = {source: common_folder(folders) for source, folders in folders_of.items() if len(folders) > 1}
    return [
        replace(file, source="/".join([*file.folders_from(roots[file.source])[1:], file.source]))
        if file.path and file.source in roots
        else file
        for file in files
    ]


def common_folder(folders: Iterable[Path]) -> Path:
    return Path(os.path.commonpath(list(folders)))


def _uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _printable(name: str) -> str:
    """A file's name may be any bytes."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _standard_input_descriptor() -> int | None:
    try:
        return sys.stdin.fileno()
    except UnsupportedOperation:  # it was replaced by an object in memory
        return None
