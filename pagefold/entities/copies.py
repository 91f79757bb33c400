"""A page that is gone is gone under all its addresses: with tracking parameters, and without."""

from msgspec.structs import replace

from pagefold.entities.ledger import Ledger
from pagefold.schemas.records import Replacement
from pagefold.web.urls import untracked


def with_copies(ledger: Ledger, page: Replacement) -> list[Replacement]:
    """What a page's replacement comes to. Their stamps still decide which of them count."""
    plain = untracked(page.origin)
    if page.is_gone:
        origins = dict.fromkeys([page.origin, plain, *(ledger.copies.get(plain) or ())])
        return [replace(page, origin=origin) for origin in origins]
    if plain != page.origin and (row := ledger.pages.get(plain)) and row.is_gone and row.stamp > page.stamp:
        return [Replacement(page.origin, row.stamp, [], is_gone=True)]
    return [page]


def note_copy(ledger: Ledger, origin: str) -> None:
    """Call it when a page is first stored."""
    if (plain := untracked(origin)) != origin:
        ledger.copies.put(plain, [*(ledger.copies.get(plain) or ()), origin])


def forget_copy(ledger: Ledger, origin: str) -> None:
    if (plain := untracked(origin)) != origin:
        ledger.copies.put(plain, [each for each in ledger.copies.get(plain) or () if each != origin] or None)
