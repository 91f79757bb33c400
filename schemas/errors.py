"""The errors that users can cause, and so should read without a traceback."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class PagefoldError(Exception):
    """Ends a command. The message names the place, the cause and, where there is one, the fix."""


class RefusedError(PagefoldError):
    """One event can't be handled. It becomes a dead letter, and the rest goes on."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A hint to append to a message about an unknown word, or "" if no choice is near it."""
    by_lower = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(word.lower(), by_lower, n=1)
    return f' Did you mean "{by_lower[nearest[0]]}"?' if nearest else ""


def not_allowed(given: object, allowed: Collection[str]) -> str:
    return f"{given!r} is not allowed.{suggest(str(given), allowed)} Allowed: {', '.join(allowed)}"
