"""Labelled sets of records: the public ones, and variants that put them in other circumstances."""

import csv
import gzip
import json
import random
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.matching import generated
from benchmarks.matching.generated import Row
from pagefold.entities.evaluation import count_pairs, pair_scores


@dataclass(frozen=True)
class LabelledSet:
    name: str
    family: str  # the set that its records come from
    fields: dict[str, str]
    rows: list[Row]  # each with its true `entity`
    one_per_source: bool = False

    def variant(self, name: str, **changes: object) -> "LabelledSet":
        return replace(self, name=f"{self.family}/{name}", **changes)

    def with_entities(self, most_rows: int) -> "LabelledSet":
        """Whole entities, up to about so many records."""
        chance = random.Random(0)
        kept = {
            e
            for e in sorted({row["entity"] for row in self.rows})
            if chance.random() * len(self.rows) < most_rows
        }
        return replace(self, rows=[row for row in self.rows if row["entity"] in kept])


def pair_count(labels: Iterable[Hashable]) -> int:
    return count_pairs(Counter(labels).values())


def f1(found: Sequence[Hashable], true: Sequence[Hashable]) -> float:
    """Over pairs of records."""
    return pair_scores(dict(enumerate(found)), dict(enumerate(true)))[2]


def public_sets(data: Path) -> Iterator[LabelledSet]:
    """Each folder in `data`/records has about.json, records.jsonl.gz and truth.csv."""
    for folder in sorted((data / "records").iterdir()):
        about = json.loads((folder / "about.json").read_text(encoding="utf-8"))
        with (folder / "truth.csv").open(encoding="utf-8") as lines:
            truth = {row["id"]: row["entity"] for row in csv.DictReader(lines)}
        with gzip.open(folder / "records.jsonl.gz", "rt", encoding="utf-8") as lines:
            rows = [row | {"entity": truth[row["id"]]} for row in map(json.loads, lines)]
        hinted = len(about["sources"]) == 2 or about["sources_are_duplicate_free"]
        yield LabelledSet(folder.name, folder.name, about["fields"], rows, hinted)


def variants(labelled: LabelledSet) -> Iterator[LabelledSet]:
    """What a scorer must also cope with: few matches or none, few records, fewer fields, no hint, repeats."""
    chance = random.Random(0)
    rows, fields = labelled.rows, labelled.fields
    share = min(0.4, 3000 / len(rows))
    thinned = [row for row in rows if chance.random() < share]
    yield labelled.variant("thinned", rows=thinned)
    yield labelled.variant("small", rows=labelled.with_entities(120).rows)
    yield labelled.variant("tiny", rows=labelled.with_entities(40).rows, one_per_source=False)
    single = list({row["entity"]: row for row in thinned}.values())
    yield labelled.variant("no-matches", rows=single, one_per_source=False)
    half = labelled.with_entities(2000)
    if len(fields) > 3:
        first = dict(list(fields.items())[: len(fields) // 2])
        yield labelled.variant("fewer-fields", rows=thinned if share < 0.4 else half.rows, fields=first)
    if labelled.one_per_source:
        yield labelled.variant("no-hint", rows=half.rows, one_per_source=False)
        alone = [row for row in half.rows if row["source"] == rows[0]["source"]]
        yield labelled.variant("one-source", rows=alone, one_per_source=False)
    if labelled.one_per_source and "year" in fields.values():
        yield labelled.variant("cited", rows=_cited(labelled.with_entities(1200), chance))


def generated_sets() -> Iterator[LabelledSet]:
    fields = generated.FIELDS
    homes = list(generated.people(2500, 1, housemates=0.6, sources=1))
    yield LabelledSet("generated/homes", "generated", {f: t for f, t in fields.items() if f != "born"}, homes)
    yield LabelledSet("generated/lists", "generated", fields, list(generated.people(2500, 2)))
    parted = [
        _name_in_parts(row) for row in generated.people(5000, 3, duplicates=0.08, sources=1, surnames=300)
    ]
    names = {"given": "name", "surname": "name"}
    yield LabelledSet("generated/register", "generated", names | {"born": "date"}, parted)
    for shops, families in (2, 500), (4, 150), (3, 15):
        rows = list(generated.products(families, shops, shops=shops))
        yield LabelledSet(f"generated/{shops}-shops", "generated", generated.PRODUCT_FIELDS, rows)
    parted = [_name_in_parts(row) for row in generated.people(2500, 4, housemates=0.4, sources=1)]
    yield LabelledSet(
        "generated/parts", "generated", names | {f: t for f, t in fields.items() if f != "name"}, parted
    )


def _name_in_parts(row: Row) -> Row:
    given, _, surname = row["name"].partition(" ")
    return row | {"given": given, "surname": surname}


def _cited(labelled: LabelledSet, chance: random.Random) -> list[Row]:
    """One source becomes a pile of careless citations, which lists most things several times."""
    careless = min(row["source"] for row in labelled.rows)
    rows = [row for row in labelled.rows if row["source"] != careless]
    for row in labelled.rows:
        copies = chance.choice((1, 1, 1, 1, 2, 2, 3, 4, 8)) if row["source"] == careless else 0
        rows += [row | _citation(row, labelled.fields, chance) for _ in range(copies)]
    chance.shuffle(rows)
    return rows


def _citation(row: Row, fields: dict[str, str], chance: random.Random) -> Row:
    cited = {}
    strays = [word for field in fields for word in str(row.get(field, "")).split()]
    for field, kind in fields.items():
        words = str(row.get(field, "")).split()
        if kind == "title":
            words = words[: max(len(words) - chance.choice((0, 0, 0, 0, 1, 2)), 3)]
            words += chance.choices(strays, k=chance.choice((0, 0, 0, 1, 3)))
        elif kind == "text":
            words = [
                word[0] if at % 2 == 0 else word for at, word in enumerate(words[: chance.randint(2, 10)])
            ]
        elif chance.random() < 0.5:
            words = []
        text = " ".join(words)
        cited[field] = (
            generated.mistyped(text, chance) if kind == "title" and chance.random() < 0.25 else text
        )
    return cited
