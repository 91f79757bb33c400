"""Fits the weights that tell a list page from other pages, and measures them on sites left out.

python -m benchmarks.list_verdict DATA

DATA holds pages/{list,detail,product}/*/pages.jsonl.xz and forms/formasaurus/pages.jsonl.xz.
Paste the printed weights into pagefold/extraction/lists/verdict.py.
"""

import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.list_pages import read_pages
from pagefold.extraction.lists.evidence import Evidence, declares_item, gather_evidence
from pagefold.extraction.lists.finding import find_list
from pagefold.extraction.lists.main_region import best_regions
from pagefold.extraction.lists.outline import read_outline
from pagefold.extraction.lists.strays import with_strays
from pagefold.extraction.lists.verdict import confidence
from pagefold.schemas.config import Config
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Page
from pagefold.web.document import parse_page

DETAIL_PAGES = 10  # of each site: they share a template
# A missed list loses all its rows, while a false one is outvoted by the site's other pages.
KINDS = {"list": 2.0, "mixed, list": 2.0, "detail": 1.0, "product": 1.0, "mixed, other": 0.5}


def labelled_pages(data: Path) -> Iterator[tuple[str, Page]]:
    for kind in ("list", "detail", "product"):
        for path in sorted(data.glob(f"pages/{kind}/*/pages.jsonl.xz")):
            for page in islice(read_pages(path), DETAIL_PAGES if kind == "detail" else None):
                yield kind, page
    labels = tomllib.loads(Path(__file__).with_name("list_verdict_labels.toml").read_text(encoding="utf-8"))
    mixed = list(read_pages(data / "forms/formasaurus/pages.jsonl.xz"))
    for label, lines in labels.items():
        yield from ((f"mixed, {label}", mixed[line]) for line in lines)


def main(data: Path) -> None:
    config = Config()
    pages: Counter[str] = Counter()
    said_list: Counter[str] = Counter()
    examples = []
    for kind, page in labelled_pages(data):
        try:
            document = parse_page(page, config.limits)
        except RefusedError:
            continue
        pages[kind] += 1
        found = find_list(document, config)
        if found and found.key.startswith("script"):
            said_list[kind] += found.is_list_page  # judged by a fixed rule
        elif document.tree.body and (regions := best_regions(read_outline(document.tree.body))):
            examples.append(
                (kind, document.site, gather_evidence(with_strays(regions[0]), declares_item(document)))
            )

    kinds, sites, evidence = zip(*examples, strict=True)
    features = np.array(evidence, dtype=float)
    truth = np.array([kind.endswith("list") for kind in kinds])
    copies = Counter(zip(kinds, sites, strict=True))
    weights = np.array([KINDS[kind] / copies[kind, site] ** 0.5 for kind, site, _ in examples])

    def fit(chosen: np.ndarray) -> tuple[Evidence, float]:
        model = LogisticRegression(C=3, max_iter=500).fit(features[chosen], truth[chosen], weights[chosen])
        return Evidence(*model.coef_[0].round(2).tolist()), round(float(model.intercept_[0]), 2)

    without = {site: fit(np.array(sites) != site) for site in set(sites)}
    for kind, site, seen in examples:
        said_list[kind] += confidence(seen, *without[site]) >= 0.5
    for kind in KINDS:
        print(f"{kind:13} {said_list[kind]:3} of {pages[kind]:3} taken for list pages, their site left out")
    print("_WEIGHTS = {}\n_BIAS = {}".format(*fit(np.full(len(truth), True))))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
