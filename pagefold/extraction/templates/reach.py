"""Parses only the start of a known page: parsing is most of its cost, and its fields come early."""

from msgspec.structs import replace

from pagefold.schemas.events import Page

_FIRST_REACH = 8192  # characters
_GROWTH = 1.25
_WORTHWHILE = 0.8  # of the page
# Each try that reads a page earns one point. With no points left, the site's pages are parsed whole.
_MOST_POINTS, _MISS_COST = 30, 2


class Reach:
    """How far into a site's pages their fields lie, found by trying."""

    def __init__(self) -> None:
        self._characters = _FIRST_REACH
        self._points = _MOST_POINTS

    def start_of(self, page: Page) -> Page | None:
        """The page up to a tag near the reach, or None if that would save little."""
        body = page.body
        if self._points <= 0 or not isinstance(body, str) or self._characters > _WORTHWHILE * len(body):
            return None
        end = body.rfind("<", 0, self._characters)
        return replace(page, body=body[: end if end > 0 else self._characters])

    def note_success(self) -> None:
        self._points = min(self._points + 1, _MOST_POINTS)

    def note_failure(self, was_too_short: bool) -> None:
        """If it was not too short, the page lacks a field, which only the whole of it can show."""
        if was_too_short:
            self._characters = int(self._characters * _GROWTH)
        else:
            self._points -= _MISS_COST
