"""Drives a linker as the match stage does, and holds it to the protocol on the way."""

from pagefold.cleaning.cleaner import Cleaner
from pagefold.matching.adaptive import AdaptiveLinker
from pagefold.matching.linker import Revision
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.records import Record
from pagefold.store import open_store
from pagefold.store.workspace import Workspace


class Driver:
    def __init__(self, fields, *, parameters=None, store=None, **match):
        self.config = parse_config({"fields": fields, "match": match})
        self.store = store or open_store(None)
        self.records = {}
        self.group_of = {}
        self.doubts = {}
        self._parameters = parameters
        self._cleaner = Cleaner(self.config)
        self._next = 1
        self.reopen()

    def reopen(self):
        """Forgets all that is not in the store."""
        self._workspace = Workspace(self.store, "linker")
        self.linker = AdaptiveLinker(
            self.config,
            self._workspace,
            lambda numbers: [self.records.get(n) for n in numbers],
            self._parameters,
        )

    def record(self, row):
        source = row.get("source", "elsewhere")
        return Record(
            source, row.get("id", ""), self._cleaner.clean(row, source=source), listing=row.get("listing")
        )

    def add(self, rows, batch=1000):
        """Returns their numbers."""
        numbers = list(range(self._next, self._next + len(rows)))
        self._next += len(rows)
        for at in range(0, len(rows), batch):
            self.change(dict(zip(numbers[at : at + batch], rows[at : at + batch], strict=True)))
        return numbers

    def change(self, rows=(), *, verdicts=(), settle=False):
        """`rows` gives a number's new row, or None to withdraw it. Without a source it gets its own."""
        rows = dict(rows)
        removed = {number: self.records.pop(number) for number in rows if number in self.records}
        added = {
            number: self.record({"source": f"site{number}"} | row) for number, row in rows.items() if row
        }
        self.records |= added
        result = self.linker.update(Revision(added, removed, dict(verdicts), settle))
        self._workspace.commit()
        self._follow(result, added, removed.keys() - added.keys())
        return result

    def settle(self):
        return self.change(settle=True)

    def groups(self):
        return sorted(sorted(group) for group in set(self.group_of.values()))

    def together(self, *numbers):
        return len({self.group_of[number] for number in numbers}) == 1

    def _follow(self, result, added, gone):
        reported = [number for group in result.groups for number in group]
        named = set(reported)
        assert len(reported) == len(named) and added.keys() <= named <= self.records.keys()
        for former in {self.group_of[number] for number in named | gone if number in self.group_of}:
            assert former - gone <= named, "part of an earlier group is missing"
        for number in gone:
            del self.group_of[number]
        for group in map(frozenset, result.groups):
            self.group_of |= dict.fromkeys(group, group)
        for pair, priority in result.doubts.items():
            self.doubts[pair] = priority
            if priority is None:
                del self.doubts[pair]
