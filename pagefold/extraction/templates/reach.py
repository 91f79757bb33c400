"""How far into a site's pages their fields lie, found by trying."""

from collections.abc import Collection

_LEAST_MARGIN = 8192  # bytes: enough to see the next rows, if the page is a list after all
_GROWTH, _DECAY = 1.5, 0.996  # the margin settles where about one page in a hundred is cut too soon
_RETREAT = 0.98  # of the search's beginning, after a page on which it found nothing
_SURELY_BEFORE = 0.8  # of the way to the landmark on one page; on others the search for it begins there


class Reach:
    """A margin past the landmark: the last of the labels and names that lead to the fields."""

    def __init__(self, names: Collection[str], source: bytes) -> None:
        self._names = [name.encode() for name in names]
        self._margin = _LEAST_MARGIN
        self._landmark, self._search_from = self._choose_landmark(source)

    def end_in(self, source: bytes) -> int:
        """Where to cut the page: after a tag."""
        landmark_at = source.find(self._landmark, self._search_from)
        if landmark_at < 0:
            landmark_at, self._search_from = self._search_from, int(self._search_from * _RETREAT)
        return source.find(b">", landmark_at + self._margin) + 1 or len(source)

    def narrow(self) -> None:
        self._margin = max(int(self._margin * _DECAY), _LEAST_MARGIN)

    def widen(self, source: bytes) -> None:
        """This page was cut too soon."""
        self._margin = min(int(self._margin * _GROWTH), len(source))
        self._landmark, self._search_from = self._choose_landmark(source)

    def _choose_landmark(self, source: bytes) -> tuple[bytes, int]:
        place, landmark = max([(0, b""), *((source.find(name), name) for name in self._names)])
        return landmark, int(_SURELY_BEFORE * place)
