"""Parses less of a known page: parsing is most of its cost, and most of it is not what its templates read."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from pagefold.extraction.templates.boilerplate import Place, Stretch, shared_stretches, with_gaps
from pagefold.extraction.templates.reach import Reach
from pagefold.extraction.templates.reading import Reader
from pagefold.schemas.config.limits import Limits
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Page
from pagefold.web.bodies import Source, source_of

PAGES_TO_COMPARE = 4
_FIRST_COMPARISON, _BETWEEN_COMPARISONS = 16, 2000  # pages; comparing costs as much as parsing twenty
_SHORTEST_PAGE = 12_000  # bytes
_MOST_CREDIT = 1_500_000  # bytes that failed trials may waste
_WORTHWHILE = 0.9  # of the page
_FORGIVEN = 0.01  # of each page that was not tried, so that trying resumes


class Abridged(NamedTuple):
    html: bytes  # in UTF-8
    gaps: list[Place]
    saved: int


class Abridger:
    """Cuts a site's pages short and leaves out their boilerplate. It pauses while that does not pay."""

    def __init__(self, readers: Sequence[Reader]) -> None:
        self._readers = readers
        self._reach: Reach | None = None
        self._stretches: list[Stretch] = []
        self._credit = _MOST_CREDIT
        self._until_comparison = _FIRST_COMPARISON

    def abridge(self, page: Page, limits: Limits) -> Abridged | None:
        """None if that would save little."""
        if self._credit <= 0:
            self._credit += int(_FORGIVEN * len(page.body))
            self._stretches = []
            return None
        if self._reach is None:
            return None
        source = source_of(page, limits)
        html, gaps = with_gaps(self._start_of(source), self._stretches)
        is_worthwhile = len(html) <= _WORTHWHILE * len(source.data)
        return Abridged(html, gaps, len(source.data) - len(html)) if is_worthwhile else None

    def note_trial(self, abridged: Abridged, has_worked: bool) -> None:
        gain = abridged.saved if has_worked else -len(abridged.html)
        self._credit = min(self._credit + gain, _MOST_CREDIT)
        if has_worked and self._reach:
            self._reach.narrow()

    def note_whole(self, page: Page, limits: Limits, was_abridged: bool) -> None:
        """The whole of this page had all its fields."""
        if self._reach is None and len(page.body) >= _SHORTEST_PAGE:
            names = {name for reader in self._readers for name in reader.names}
            self._reach = Reach(names, source_of(page, limits).data)
        elif self._reach and was_abridged:
            self._reach.widen(source_of(page, limits).data)

    def compare_if_due(self, latest: Sequence[Page], limits: Limits) -> None:
        """Call it after each page that had all its fields, with the last few of those."""
        self._until_comparison -= 1
        if self._reach and self._until_comparison <= 0 and len(latest) >= PAGES_TO_COMPARE:
            self._until_comparison = _BETWEEN_COMPARISONS
            starts = [self._start_of(source_of(page, limits)) for page in latest]
            selectors = {selector for reader in self._readers for selector in reader.selectors}
            with suppress(RefusedError):  # with its marks, a page may pass a limit
                self._stretches = shared_stretches(starts, selectors, limits)

    def _start_of(self, source: Source) -> Source:
        assert self._reach is not None
        return source._replace(data=source.data[: self._reach.end_in(source.data)])
