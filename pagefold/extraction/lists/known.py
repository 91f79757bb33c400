"""The layouts of each site's lists, shared through the store. They are hints: losing one harms little."""

from dataclasses import replace
from functools import partial

import msgspec

from pagefold.extraction.lists.evidence import gather_evidence
from pagefold.extraction.lists.finding import FoundList, read_region
from pagefold.extraction.lists.layouts import Layout, is_emptied, layout_of, rows_by, way_to
from pagefold.extraction.lists.links import anchors_in
from pagefold.extraction.lists.main_region import Placed
from pagefold.extraction.lists.scoring import Row
from pagefold.extraction.lists.traits import Table
from pagefold.store.base import Store
from pagefold.web.document import Document

LISTS_TABLE = "extract.lists"
_MOST_LAYOUTS = 6  # of a site
_MOST_NOTED = 10_000
_WORTH_NOTING = 0.8  # a confidence
_ENOUGH_ROWS = 5  # to tell labels and buttons from values


class KnownLists:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._noted: set[tuple[str, str, bool]] = set()  # by this process

    def note(self, found: FoundList, document: Document, *, is_sure: bool) -> None:
        """Keeps a list's layout. Reviews can pass for a list, so in doubt its rows must lead elsewhere."""
        mark = document.site, found.key, is_sure
        if not found.placed or found.confidence < _WORTH_NOTING or mark in self._noted:
            return
        if len(self._noted) == _MOST_NOTED:
            self._noted.clear()
        if layout := layout_of(found.placed, found.key, found.links, document.url):
            self._noted.add(mark)
            if is_sure or layout.link_start:
                layout.is_sure = is_sure
                self._save(layout, document)

    def layouts_for(self, document: Document, *, is_sure: bool) -> list[Layout]:
        """The sure ones or the others, newest first, without those whose rows may lead to this page."""
        layouts = (layout for layout in self._load(document) if layout.is_sure == is_sure)
        return [layout for layout in layouts if not layout.is_like_rows_link(document.url)]

    def _save(self, new: Layout, document: Document) -> None:
        """In place of the same list's earlier layout, unless that is surer."""
        others = [
            old
            for old in self._load(document)
            if (old.key, old.way) != (new.key, new.way) or old.is_sure > new.is_sure
        ]
        row = msgspec.msgpack.encode([new, *others][:_MOST_LAYOUTS])
        self._store.write({LISTS_TABLE: {document.site.encode(): row}})

    def _load(self, document: Document) -> list[Layout]:
        row = self._store.get(LISTS_TABLE, document.site.encode())
        return msgspec.msgpack.decode(row, type=list[Layout]) if row else []


def list_by_layout(layouts: list[Layout], document: Document, found: FoundList | None) -> FoundList | None:
    """The page's rows in one of the layouts, however few. `found` is what the page alone shows."""
    if found and found.placed and found.is_list_page:
        place = found.key, way_to(found.placed)
        if same := next((layout for layout in layouts if (layout.key, layout.way) == place), None):
            return replace(found, confidence=1.0) if same.is_sure else found
    body = document.tree.body
    if body is None or (found and found.is_clear):
        return None
    for layout in layouts:
        # A page that lists one thing may well declare it, so that is not asked.
        if (shown := rows_by(layout, body)) and not gather_evidence(shown[0], False).is_beside_item:
            read = partial(_read_with_samples, *shown, document.base_url)
            return FoundList(layout.key, 1.0 if layout.is_sure else _WORTH_NOTING, read)
    return None


def has_emptied_list(layouts: list[Layout], document: Document, found: FoundList | None) -> bool:
    body = document.tree.body
    if body is None or (found and found.is_clear):
        return False
    return any(is_emptied(layout, body) for layout in layouts)


def _read_with_samples(placed: Placed, samples: list[Row], base_url: str) -> Table:
    """A sample that is on the page too would make that row's own link look shared."""
    own = set(map(_links_in, placed.region.rows)) - {()}
    others = [sample for sample in samples if _links_in(sample) not in own]
    return read_region(placed, base_url, others[: max(_ENOUGH_ROWS - len(placed.region.rows), 0)])


def _links_in(row: Row) -> tuple[str, ...]:
    return tuple(anchor.attribute("href") for anchor in anchors_in(row))
