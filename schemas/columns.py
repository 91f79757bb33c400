"""Column names as people type them."""

import re
import unicodedata
from functools import lru_cache

_NOT_LETTERS = re.compile(r"[\W_]+")


@lru_cache(maxsize=2048)
def column_key(name: str) -> str:
    """Equal for "First Name", " first_name" and "firstName"."""
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", name)).casefold() or name
