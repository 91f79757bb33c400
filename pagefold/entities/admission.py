"""Decides by their stamps which replacements count, and writes their records into the ledger."""

from collections.abc import Iterable, Sequence

from pagefold.entities.copies import note_copy, with_copies
from pagefold.entities.ledger import KeyRow, Ledger, PageRow, RecordRow
from pagefold.matching.linker import Revision
from pagefold.schemas.events import Stamp
from pagefold.schemas.records import Record, Renewal, Replacement, is_page_origin, page_origin, record_origin


class Admission:
    """Collects what one step does to the records. Several changes to one record count as their sum."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.before: dict[int, RecordRow] = {}  # each updated or withdrawn record, as it was
        self.now: dict[int, RecordRow] = {}  # each new or updated record
        self.accepted: list[Replacement] = []
        self.stamped: list[tuple[str, Stamp, Stamp | None]] = []  # origin, its stamp, its earlier stamp

    def admit(self, replacements: Sequence[Replacement]) -> None:
        self._fetch(replacements)
        for replacement in replacements:
            if is_page_origin(replacement.origin):
                self.accepted += filter(self._replace_page, with_copies(self._ledger, replacement))
            elif self._replace_record(
                replacement.origin, replacement.stamp, next(iter(replacement.records), None)
            ):
                self.accepted.append(replacement)

    def forget(self, numbers: Iterable[int]) -> None:
        """Withdraws records and leaves no trace of them."""
        for number in numbers:
            self._ledger.keys.put(self._withdraw(number).origin, None)

    def repeat(self, numbers: Sequence[int]) -> None:
        """Has these records linked again, as if they had been updated."""
        for number, row in zip(numbers, self._ledger.records.need(numbers), strict=True):
            self.before[number] = self.now[number] = row

    def revision(self) -> Revision:
        return Revision(
            added={number: row.record for number, row in self.now.items()},
            removed={number: row.record for number, row in self.before.items()},
        )

    def _fetch(self, replacements: Sequence[Replacement]) -> None:
        """Brings every row that the batch needs into the cache, in one trip a table."""
        ledger = self._ledger
        pages = [each for each in replacements if is_page_origin(each.origin)]
        keys = [each.origin for each in replacements if not is_page_origin(each.origin)]
        for page, stored in zip(pages, ledger.pages.get_many([page.origin for page in pages]), strict=True):
            keys += [record_origin(record.source, record.id) for record in page.records]
            keys += stored.keys if stored else []
        ledger.records.get_many([row.number for row in ledger.keys.get_many(keys) if row and row.number])

    def _replace_page(self, page: Replacement) -> bool:
        ledger = self._ledger
        stored = ledger.pages.get(page.origin)
        if stored and (stored.stamp, stored.generation) >= (page.stamp, page.generation):
            return False
        records = {record_origin(record.source, record.id): record for record in page.records}
        for key in stored.keys if stored else []:
            if key not in records and (number := self._number_if_from(key, page.origin)):
                self.forget([number])
        for key, record in records.items():
            self._replace_record(key, page.stamp, record, on_tie=True)
        ledger.pages.put(page.origin, PageRow(page.stamp, page.generation, list(records), page.is_gone))
        if not stored:
            note_copy(ledger, page.origin)
        ledger.head.totals.pages += not stored or stored.stamp != page.stamp
        self.stamped.append((page.origin, page.stamp, stored.stamp if stored else None))
        return True

    def _number_if_from(self, key: str, origin: str) -> int | None:
        """Another page may have taken the record over, or the window may have dropped it."""
        row = self._ledger.keys.get(key)
        if row is None or row.number is None:
            return None
        url = self._ledger.records[row.number].record.url
        return row.number if page_origin(url or "") == origin else None

    def _replace_record(self, key: str, stamp: Stamp, record: Record | None, *, on_tie: bool = False) -> bool:
        ledger = self._ledger
        stored = ledger.keys.get(key)
        if stored and (stored.stamp > stamp or (stored.stamp == stamp and not on_tie)):
            return False
        number = stored.number if stored else None
        if record is None:
            if number:
                self._withdraw(number)
            number = None
        elif number:
            self._update(number, record, stamp)
        else:
            number = ledger.head.next_record
            ledger.head.next_record += 1
            ledger.head.totals.records += 1
            self.now[number] = row = RecordRow(record, stamp.fetched)
            ledger.records.put(number, row)
        ledger.keys.put(key, KeyRow(stamp, number))
        self.stamped.append((key, stamp, stored.stamp if stored else None))
        return True

    def _update(self, number: int, record: Record, stamp: Stamp) -> None:
        stored = self._ledger.records[number]
        if _says_the_same(stored.record, record):
            return
        self._remember(number, stored)
        row = self.now[number] = RecordRow(record, stamp.fetched, stored.entity)
        self._ledger.records.put(number, row)

    def _withdraw(self, number: int) -> RecordRow:
        stored = self._ledger.records[number]
        self._remember(number, stored)
        self.now.pop(number, None)
        self._ledger.records.put(number, None)
        self._ledger.head.totals.records -= 1
        return stored

    def _remember(self, number: int, stored: RecordRow) -> None:
        if number not in self.now:  # else it is new, or remembered already
            self.before[number] = stored


def as_stored(ledger: Ledger, renewals: Sequence[Renewal]) -> list[Replacement]:
    """Each renewed page once more, with the records that it has now."""
    replacements = []
    for renewal, page in zip(
        renewals, ledger.pages.get_many([each.origin for each in renewals]), strict=True
    ):
        if page:
            numbers = [row.number for row in ledger.keys.get_many(page.keys) if row and row.number]
            records = [row.record for row in ledger.records.need(numbers)]
            own = [record for record in records if page_origin(record.url or "") == renewal.origin]
            is_gone = page.is_gone and renewal.stamp == page.stamp  # else it has been seen since
            replacements.append(Replacement(renewal.origin, renewal.stamp, own, page.generation, is_gone))
    return replacements


def _says_the_same(old: Record, new: Record) -> bool:
    return old.values == new.values and old.url == new.url and old.listing == new.listing
