"""The form classifier: cross-validation by site, forms a CPU-second, and the refit of the shipped trees.

FOLDER has pages.jsonl.xz (page events) and truth.jsonl ({"url", "forms": [a type or null for each form]}).
"""

import json
import lzma
import time
from pathlib import Path
from statistics import mean
from typing import get_args

import click

from pagefold.discovery.finder import SourceFinder
from pagefold.discovery.forms.classifier import (
    FormClassifier,
    LabelledForm,
    Scores,
    cross_validate,
    shipped_model,
)
from pagefold.discovery.forms.features import Evidence
from pagefold.discovery.forms.reading import read_forms
from pagefold.discovery.model_files import write_model
from pagefold.schemas.config import Config
from pagefold.schemas.config.discovery import FeatureSet
from pagefold.schemas.events import Page, Stamp
from pagefold.web.document import Document, parse_page

CONFIG = Config()
SHUFFLES = 5


def read_truth(folder: Path) -> dict[str, dict]:
    with (folder / "truth.jsonl").open(encoding="utf-8") as lines:
        return {page["url"]: page for page in map(json.loads, lines)}


def read_documents(folder: Path):
    with lzma.open(folder / "pages.jsonl.xz") as lines:
        for event in map(json.loads, lines):
            yield parse_page(Page(event["url"], event["html"], Stamp(0, 0)), CONFIG.limits)


def labelled_forms(document: Document, kinds: list[str | None]) -> list[LabelledForm]:
    forms = read_forms(document.html, CONFIG.limits)
    return [
        LabelledForm(document.site, Evidence(form), kind == "search")
        for form, kind in zip(forms, kinds, strict=True)  # so the indexes are known to agree
        if kind
    ]


def forms_a_second(folder: Path) -> float:
    finder = SourceFinder(CONFIG)
    forms, seconds = 0, 0.0
    for document in read_documents(folder):
        started = time.process_time()
        forms += len(finder.judge(document))
        seconds += time.process_time() - started
    return forms / seconds


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--refit", is_flag=True, help="Write the trees that pagefold ships.")
def main(folder: Path, refit: bool) -> None:
    truth = read_truth(folder)
    examples = [
        example
        for document in read_documents(folder)
        for example in labelled_forms(document, truth[document.url]["forms"])
    ]
    print(f"{len(examples):,} labelled forms, {len({example.site for example in examples})} sites")
    for feature_set in get_args(FeatureSet):
        runs = [cross_validate(examples, feature_set, seed) for seed in range(SHUFFLES)]
        spread = f"F1 from {min(run.f1 for run in runs):.3f} to {max(run.f1 for run in runs):.3f}"
        print(f"\n{feature_set}: {Scores(*map(mean, zip(*runs, strict=True)))} ({spread})")
        classifier = FormClassifier.fit(examples, feature_set)
        print(*classifier.rules(), sep="\n")
        if refit:
            write_model(shipped_model(feature_set), classifier)
    print(f"\n{forms_a_second(folder):,.0f} forms a CPU-second, from a parsed page to its verdicts")


if __name__ == "__main__":
    main()
