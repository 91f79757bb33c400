"""From a page to its main list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

from pagefold.discovery.vocabulary import subject_vocabulary
from pagefold.extraction.lists.columns import read_columns
from pagefold.extraction.lists.evidence import content_mass, declares_item, gather_evidence
from pagefold.extraction.lists.main_region import Placed, best_regions
from pagefold.extraction.lists.outline import Node, read_outline
from pagefold.extraction.lists.ranking import ranked_columns
from pagefold.extraction.lists.scoring import Row
from pagefold.extraction.lists.script_arrays import main_array, read_array
from pagefold.extraction.lists.splitting import with_parts
from pagefold.extraction.lists.strays import with_strays
from pagefold.extraction.lists.tables import split_header
from pagefold.extraction.lists.traits import MOST_COLUMNS, Table
from pagefold.extraction.lists.verdict import confidence
from pagefold.extraction.naming.columns import Column
from pagefold.extraction.rows import row_records
from pagefold.schemas.config import Config
from pagefold.schemas.records import RawRecord, Texts
from pagefold.web.document import Document

STEP = "list"
_LIKELY = 0.5
_CLEAR = 0.9
_ON_SUBJECT_SCORE = 0.2  # of the best region's score, for a region on the subject to take its place
_SUBJECT_TRIES = 8
_SUBJECT_ROWS = 20


@dataclass
class FoundList:
    """The verdict is known at once. The rows are aligned only when their columns are asked for."""

    key: str  # where the rows are: the same on a site's pages of one kind
    confidence: float  # from 0 to 1, that the page is a list page and this is its list
    read: Callable[[], Table]
    placed: Placed | None = None  # where the page shows the rows, unless they may be beside one thing

    @property
    def is_list_page(self) -> bool:
        return self.confidence >= _LIKELY

    @property
    def is_clear(self) -> bool:
        """Sure enough not to look for a better list, in scripts or elsewhere."""
        return self.confidence >= _CLEAR

    @cached_property
    def _table(self) -> Table:
        return self.read()

    @property
    def columns(self) -> list[Column]:
        """Rows of another page may follow this one's, to show what the columns are."""
        return self._table.columns

    @property
    def links(self) -> list[str | None]:
        """Where each of the page's rows leads."""
        return self._table.links


def find_list(document: Document, config: Config) -> FoundList | None:
    """The page's main list, or None if nothing on it repeats."""
    body = document.tree.body
    if body is None:
        return None
    # These search the whole tree, which is several times quicker while it is still in the CPU's cache.
    is_item, base_url = declares_item(document), document.base_url
    page = read_outline(body)
    shown = _shown_list(page, is_item, base_url, config)
    if shown and shown.is_clear:
        return shown
    if array := main_array(document):
        sureness = array.confidence(content_mass(page, page), is_item)
        if shown is None or sureness > max(shown.confidence, _LIKELY):
            return FoundList(
                "/".join(("script", *array.path)), sureness, partial(read_array, array, base_url)
            )
    return shown


def _shown_list(page: Node, is_item: bool, base_url: str, config: Config) -> FoundList | None:
    """The best region or, if the user has a subject, the best of the good ones that are on it."""
    vocabulary = subject_vocabulary(config)
    regions = best_regions(page, within=_ON_SUBJECT_SCORE if vocabulary else 1.0)[:_SUBJECT_TRIES]
    if not regions:
        return None
    best = regions[0]
    wanted = (
        next((each for each in regions if vocabulary.covers(_text_of(each))), best) if vocabulary else best
    )
    placed = with_strays(wanted)
    evidence = gather_evidence(placed, is_item)
    sureness = confidence(evidence)
    if wanted is not best:  # a page that is about one list is a list page for another of its lists too
        sureness = max(sureness, confidence(gather_evidence(best, is_item)))
    key = "/".join(node.tag for node in (*placed.path, placed.region.rows[-1][0]))
    read = partial(read_region, placed, base_url)
    return FoundList(key, sureness, read, None if evidence.is_beside_item else placed)


def _text_of(placed: Placed) -> str:
    return " ".join(node.whole_text() for row in placed.region.rows[:_SUBJECT_ROWS] for node in row)


def read_region(placed: Placed, base_url: str, samples: Sequence[Row] = ()) -> Table:
    """`samples` are like rows from another page. They get values, but no links."""
    header, rows = split_header([*placed.region.rows, *samples], placed.path)
    readings = islice(with_parts(read_columns(rows, header)), MOST_COLUMNS)
    columns, links = ranked_columns(readings, rows, base_url)
    return Table(columns, [link for row, link in zip(rows, links, strict=True) if row not in samples])


def list_records(found: FoundList, document: Document, rows: Sequence[dict[str, Texts]]) -> list[RawRecord]:
    """`rows` are the list's rows under their field names. One that has no field gives no record."""
    filled = [(row, link) for row, link in zip(rows, found.links, strict=False) if row]
    return row_records(document.url, [row for row, _ in filled], [link for _, link in filled], STEP)
