"""Records that are one listing: a list row and the page it links to, or one page under two addresses."""

from collections.abc import Mapping

from pagefold.matching.adaptive.corpus import listing_id
from pagefold.matching.linker import Pair
from pagefold.schemas.records import Record
from pagefold.store.workspace import NUMBER, Workspace, packed

_MATES = 6  # each record is paired with so many of the latest, which chains all of them together


class Listings:
    def __init__(self, workspace: Workspace) -> None:
        self._members = workspace.table("listings", NUMBER, packed(list[int]))

    def revise(self, removed: Mapping[int, Record], added: Mapping[int, Record]) -> list[Pair]:
        """Returns the pairs that keep each changed listing's records together."""
        leaving = {number: listing_id(record) for number, record in removed.items() if record.listing}
        coming = {number: listing_id(record) for number, record in added.items() if record.listing}
        listings = list({*leaving.values(), *coming.values()})
        members = {
            key: stored or [] for key, stored in zip(listings, self._members.get_many(listings), strict=True)
        }
        pairs = []
        for key in set(leaving.values()):
            kept: list[int] = []
            after_gap = False
            for number in members[key]:
                if number not in leaving:
                    pairs += [(kept[-1], number)] if after_gap and kept else []
                    kept.append(number)
                after_gap = number in leaving
            members[key] = kept
        for number, key in coming.items():
            pairs += [(mate, number) for mate in members[key][-_MATES:]]
            members[key].append(number)
        self._members.update({key: numbers or None for key, numbers in members.items()})
        return pairs
