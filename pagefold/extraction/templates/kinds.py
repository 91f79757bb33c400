"""Sorts a site's pages into kinds, by where they hold text of their own."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from pagefold.extraction.templates.tokens import Token, TokenPage

_SAME_KIND = 0.33  # mean cosine between two groups' pages
_SITE_WIDE = 0.9  # a text on this share of the pages is the site's menu or footer
_PATH_LEVELS = 3


def page_kinds(pages: Sequence[TokenPage]) -> list[list[int]]:
    """Groups of page numbers, the largest first, by average linkage."""
    features = _features(pages)
    alike = [[len(a & b) / (math.sqrt(len(a) * len(b)) or 1) for b in features] for a in features]
    groups = {number: [number] for number in range(len(pages))}
    while len(groups) > 1:
        closeness, kept, joined = max((alike[a][b], -a, -b) for a in groups for b in groups if a < b)
        if closeness < _SAME_KIND:
            break
        ours, theirs = groups[-kept], groups.pop(-joined)
        for other in groups:
            total = alike[-kept][other] * len(ours) + alike[-joined][other] * len(theirs)
            alike[-kept][other] = alike[other][-kept] = total / (len(ours) + len(theirs))
        ours += theirs
    return sorted(map(sorted, groups.values()), key=len, reverse=True)


def _features(pages: Sequence[TokenPage]) -> list[set[tuple[object, ...]]]:
    texts = Counter(text for page in pages for text in {token.text for token in page.texts})
    names = Counter(name for page in pages for name in {n for token in page.elements for n in token.names})

    def step(element: Token) -> object:
        shared = [name for name in element.names if names[name] > 1]
        return max(shared, key=names.__getitem__, default=element.tag)

    site_wide = max(_SITE_WIDE * len(pages), 2)
    own = [
        {
            tuple(map(step, islice(token.lineage(), 1, _PATH_LEVELS + 1)))
            for token in page.texts
            if texts[token.text] < site_wide and not token.is_title
        }
        for page in pages
    ]
    support = Counter(path for paths in own for path in paths)
    shared = [{path for path in paths if support[path] > 1} for paths in own]
    # Paths that no other page has are noise, unless the page has little else.
    return [
        common if 2 * len(common) >= len(paths) else paths for common, paths in zip(shared, own, strict=True)
    ]
