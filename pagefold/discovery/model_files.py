"""Fitted models are JSON, so reading one runs no code."""

from pathlib import Path
from typing import TypeVar

import msgspec

from pagefold.schemas.errors import PagefoldError

M = TypeVar("M")


def read_model(path: Path, kind: type[M], command: str) -> M:
    """`command` is the one that writes such a model."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except OSError as error:
        raise PagefoldError(f"{path}: {error.strerror}. `{command}` writes it.") from None
    except (ValueError, RecursionError) as error:
        raise PagefoldError(f"{path}: not a model from `{command}`: {error}") from None


def write_model(path: Path, model: object) -> None:
    draft = path.with_name(f".{path.name}.draft")  # a worker that starts meanwhile must not read half
    try:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(model)) + b"\n")
        draft.replace(path)
    except OSError as error:
        raise PagefoldError(f"{path}: {error.strerror}") from None
