"""Parses only the start of a known page: parsing is most of its cost, and its fields often come early."""

from msgspec.structs import replace

from pagefold.schemas.events import Page

# All in characters.
_FIRST_REACH = 8192
_MOST_CREDIT = 1_500_000
_GROWTH = 1.25
_WORTHWHILE = 0.75  # of the page


class Reach:
    """How far into a site's pages their fields lie, found by trying. It stops once trying does not pay."""

    def __init__(self) -> None:
        self._characters = _FIRST_REACH
        self._credit = _MOST_CREDIT

    def start_of(self, page: Page) -> Page | None:
        """The page up to a tag near the reach, or None if that would save little."""
        body = page.body
        if self._credit <= 0 or not isinstance(body, str) or self._characters > _WORTHWHILE * len(body):
            return None
        end = body.rfind("<", 0, self._characters)
        return replace(page, body=body[: end if end > 0 else self._characters])

    def note_success(self, page: Page) -> None:
        self._credit = min(self._credit + len(page.body) - self._characters, _MOST_CREDIT)

    def note_failure(self, was_too_short: bool) -> None:
        """If it was not too short, the page lacks a field, which only the whole of it can show."""
        self._credit -= self._characters
        if was_too_short:
            self._characters = int(self._characters * _GROWTH)
