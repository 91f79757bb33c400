"""Passwords come from the environment or from files, so that no config or command line holds one."""

import os
from pathlib import Path

from pagefold.schemas.errors import PagefoldError


def read_secret(variable: str) -> str | None:
    """The value of `variable`, or else the text of the file that `variable`_FILE names."""
    path = os.environ.get(f"{variable}_FILE")
    if os.environ.get(variable) or not path:
        return os.environ.get(variable) or None
    try:
        return Path(path).read_text(encoding="utf-8").rstrip("\r\n")
    except (OSError, UnicodeDecodeError):
        raise PagefoldError(f"{variable}_FILE does not name a readable text file") from None
