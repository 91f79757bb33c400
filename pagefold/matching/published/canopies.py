"""Overlapping canopies, formed in the stream by a cheap similarity: the share of words in common."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from msgspec import Struct

from pagefold.matching.partition import are_apart
from pagefold.matching.published.views import View
from pagefold.store.workspace import NUMBER, TEXT, Table, Workspace, packed

# These keep the work for one record bounded, however common its words are.
_MOST_CANOPIES_PER_WORD = 100
_MOST_CENTRES_TRIED = 30
_MOST_CANOPIES_JOINED = 5
_MOST_MEMBERS = 50  # the latest


class _Canopy(Struct, array_like=True):
    words: list[str]  # of its centre, which may have been withdrawn since
    part: int
    members: list[int]


class Canopies:
    """A record joins each canopy whose centre is within `loose`, and starts one if none is within `tight`."""

    def __init__(self, workspace: Workspace, loose: float, tight: float) -> None:
        self._loose = loose
        self._tight = tight
        self._canopies: Table[int, _Canopy] = workspace.table("canopies", NUMBER, packed(_Canopy))
        self._with_word: Table[str, list[int]] = workspace.table("words", TEXT, packed(list[int]))
        self._joined: Table[int, list[int]] = workspace.table("joined", NUMBER, packed(list[int]))
        self._last: Table[str, int] = workspace.table("last", TEXT, packed(int))

    def near(self, view: View) -> Sequence[int]:
        return _members([canopy for _, _, canopy in self._within(view, self._loose)])

    def search(self, view: View) -> Sequence[int]:
        return _members([canopy for _, _, canopy in self._within(view, 0)])

    def add(self, number: int, view: View) -> None:
        found = self._within(view, self._loose)
        canopies = {key: canopy for _, key, canopy in found}
        if view.words and not (found and found[0][0] >= self._tight):
            key = (self._last.get("canopy") or 0) + 1
            self._last.put("canopy", key)
            canopies[key] = _Canopy(view.words, view.part, [])
            for word, keys in zip(view.words, self._with_word.get_many(view.words), strict=True):
                if len(keys or []) < _MOST_CANOPIES_PER_WORD:
                    self._with_word.put(word, [*(keys or []), key])
        for key, canopy in canopies.items():
            canopy.members = [*canopy.members, number][-_MOST_MEMBERS:]
            self._canopies.put(key, canopy)
        self._joined.put(number, list(canopies))

    def remove(self, number: int, view: View) -> None:
        keys = self._joined.get(number) or []
        self._joined.put(number, None)
        for key, canopy in zip(keys, self._canopies.get_many(keys), strict=True):
            if canopy and number in canopy.members:
                canopy.members.remove(number)
                self._canopies.put(key, canopy if canopy.members else None)
                if not canopy.members:
                    self._unlist(key, canopy.words)

    def _unlist(self, key: int, words: list[str]) -> None:
        for word, keys in zip(words, self._with_word.get_many(words), strict=True):
            self._with_word.put(word, [other for other in keys or [] if other != key] or None)

    def _within(self, view: View, least: float) -> list[tuple[float, int, _Canopy]]:
        """The nearest canopies, nearest first."""
        listed = list(filter(None, self._with_word.get_many(view.words)))
        telling = [keys for keys in listed if len(keys) < _MOST_CANOPIES_PER_WORD] or listed
        keys = [key for key, _ in Counter(chain.from_iterable(telling)).most_common(_MOST_CENTRES_TRIED)]
        words = set(view.words)
        scored = [
            (2 * len(words.intersection(canopy.words)) / (len(words) + len(canopy.words)), key, canopy)
            for key, canopy in zip(keys, self._canopies.need(keys), strict=True)
            if not are_apart(view.part, canopy.part)
        ]
        scored.sort(key=lambda each: (-each[0], each[1]))
        return [each for each in scored[:_MOST_CANOPIES_JOINED] if each[0] >= least]


def _members(canopies: list[_Canopy]) -> list[int]:
    return list(dict.fromkeys(number for canopy in canopies for number in canopy.members))
