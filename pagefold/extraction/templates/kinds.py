"""Sorts a site's pages into kinds, by where they hold text of their own."""

import math
from collections import Counter
from collections.abc import Sequence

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


def content_digest(page: TokenPage) -> int:
    """Equal for copies of one page, which would make its data look like the template."""
    return hash(tuple(token.text for token in page.texts))


def _features(pages: Sequence[TokenPage]) -> list[set[object]]:
    texts = Counter(text for page in pages for text in {token.text for token in page.texts})
    names = Counter(name for page in pages for name in {n for token in page.elements for n in token.names})

    def path(token: Token) -> object:
        steps: list[object] = []
        above = token.parent
        while above is not None and len(steps) < _PATH_LEVELS:
            steps.append(
                max(
                    (name for name in above.names if names[name] > 1),
                    key=names.__getitem__,
                    default=above.tag,
                )
            )
            above = above.parent
        return tuple(steps)

    is_own = {text: count < max(_SITE_WIDE * len(pages), 2) for text, count in texts.items()}
    own = [
        {path(token) for token in page.texts if is_own[token.text] and not token.is_title} for page in pages
    ]
    # A path that one page alone has tells nothing about which pages go together.
    support = Counter(feature for features in own for feature in features)
    return [
        {f for f in features if support[f] > 1 or len(pages) < 2} | _unshared(features, support)
        for features in own
    ]


def _unshared(features: set[object], support: Counter[object]) -> set[object]:
    """Paths of its own do set a page apart, if it has little else."""
    alone = {feature for feature in features if support[feature] == 1}
    return alone if 2 * len(alone) > len(features) else set()
