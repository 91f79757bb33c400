"""When a site's held pages are worth a round of learning, and which of them must make room."""

from collections.abc import Callable, Collection

from pagefold.extraction.templates.holding import MOST_BYTES, MOST_PAGES, Held, Index

LEAST_SAMPLE = 3
FULL_SAMPLE = 20  # a template from fewer pages is learned again as more come
MOST_SAMPLE = 30
_PAGES_A_ROUND = 10
_NEAR_MISSES_A_ROUND = 6  # fewer are the odd pages that any site has
_FEW_PAGES = 12  # up to this many, each further page improves a template enough to be worth a round


def is_due_in_flow(held: Collection[Held], new_digests: Collection[int]) -> bool:
    """Copies of one page count once: they teach nothing."""
    untried = {page.digest for page in held if not page.was_tried}
    return len(untried | set(new_digests)) >= _PAGES_A_ROUND or (bool(new_digests) and is_nearly_full(held))


def is_due_in_pause(held: Collection[Held]) -> bool:
    misfits = len({page.digest for page in held if not page.was_tried and not page.is_near_miss})
    near_misses = len({page.digest for page in held if not page.was_tried and page.is_near_miss})
    is_young = 1 < len(held) <= _FEW_PAGES
    return misfits >= (1 if is_young else LEAST_SAMPLE) or near_misses >= _NEAR_MISSES_A_ROUND


def is_nearly_full(held: Collection[Held]) -> bool:
    """Pages this large can't wait for a full sample."""
    return 4 * sum(page.size for page in held) > 3 * MOST_BYTES


def overflow(index: Index, coming: int, is_kept: Callable[[str], bool]) -> list[str]:
    """The pages that must go to leave room: the oldest of those already tried, then of the others."""
    leaving = []
    count, size = len(index) + coming, sum(held.size for held in index.values())
    for url, held in sorted(index.items(), key=lambda pair: not pair[1].was_tried):
        if (count > MOST_PAGES or 4 * size > 3 * MOST_BYTES) and not is_kept(url):
            leaving.append(url)
            count, size = count - 1, size - held.size
    return leaving
