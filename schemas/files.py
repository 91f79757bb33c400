"""Reads the small files that users write by hand: configs, templates and labels."""

import re
import tomllib
from pathlib import Path
from typing import Any

from pagefold.schemas.errors import PagefoldError

_UNQUOTED_FOREIGN_KEY = re.compile(r"^[ \t]*([\w.-]*[^\W\x00-\x7f][\w.-]*)[ \t]*=", re.MULTILINE)


def read_text_file(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise PagefoldError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise PagefoldError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None


def read_toml_file(path: Path, hint: str = "") -> dict[str, Any]:
    text = read_text_file(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        if key := _UNQUOTED_FOREIGN_KEY.search(text):
            hint = f'A name with other letters than A to Z needs quotes: "{key[1].rpartition(".")[2]}" = …'
        raise PagefoldError(f"{path}: not valid TOML: {error}. {hint}".rstrip()) from None
