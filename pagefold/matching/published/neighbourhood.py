"""Sorted neighbourhood in a stream: a record meets its neighbours on both sides in a sorted index."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Sequence

from pagefold.matching.published.views import View
from pagefold.store.workspace import NUMBER, TEXT, Table, Workspace, packed

_KEY_CHARACTERS = 60
_MOST_PER_LEAF = 256

_Entry = tuple[str, int]  # sort key, record
_Branch = tuple[_Entry, int]  # the least entry that a leaf may hold, and that leaf


class Neighbourhood:
    """A two-level B-tree over the store's rows."""

    def __init__(self, workspace: Workspace, key_fields: Sequence[int], window: int) -> None:
        self._key_fields = key_fields
        self._reach = window - 1
        self._root: Table[str, list[_Branch]] = workspace.table("root", TEXT, packed(list[_Branch]))
        self._leaves: Table[int, list[_Entry]] = workspace.table("leaves", NUMBER, packed(list[_Entry]), 2000)
        self._branches = self._root.get("root") or [(("", 0), 0)]

    def near(self, view: View) -> Sequence[int]:
        entry = self._entry(2**62, view)  # behind the records with an equal key
        at = self._branch_of(entry)
        leaf = self._leaf(at)
        cut = bisect_left(leaf, entry)
        before, after = leaf[:cut], leaf[cut:]
        low = high = at
        while len(before) < self._reach and low > 0:
            low -= 1
            before = self._leaf(low) + before
        while len(after) < self._reach and high < len(self._branches) - 1:
            high += 1
            after += self._leaf(high)
        return [number for _, number in after[: self._reach] + before[-self._reach :]]

    search = near

    def add(self, number: int, view: View) -> None:
        entry = self._entry(number, view)
        at = self._branch_of(entry)
        leaf = self._leaf(at)
        insort(leaf, entry)
        if len(leaf) > _MOST_PER_LEAF:
            leaf, upper = leaf[: _MOST_PER_LEAF // 2], leaf[_MOST_PER_LEAF // 2 :]
            unused = max(key for _, key in self._branches) + 1
            self._leaves.put(unused, upper)
            self._branches.insert(at + 1, (upper[0], unused))
            self._root.put("root", self._branches)
        self._leaves.put(self._branches[at][1], leaf)

    def remove(self, number: int, view: View) -> None:
        entry = self._entry(number, view)
        at = self._branch_of(entry)
        leaf = [other for other in self._leaf(at) if other != entry]
        self._leaves.put(self._branches[at][1], leaf or None)
        if not leaf and at > 0:
            del self._branches[at]
            self._root.put("root", self._branches)

    def _entry(self, number: int, view: View) -> _Entry:
        return " ".join(filter(None, (view.texts[at] for at in self._key_fields)))[:_KEY_CHARACTERS], number

    def _branch_of(self, entry: _Entry) -> int:
        return bisect_right(self._branches, entry, key=lambda branch: branch[0]) - 1

    def _leaf(self, at: int) -> list[_Entry]:
        return self._leaves.get(self._branches[at][1]) or []
