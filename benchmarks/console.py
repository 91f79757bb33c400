"""How long each page of the console waits for its data, with RECORDS records stored.

    python -m benchmarks.console 1000000

The records are generated people, among them one huge entity. Run it on a quiet machine.
"""

import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.matching.generated import FIELDS, people
from pagefold.api import Pipeline
from pagefold.matching.methods import prepare_method
from pagefold.schemas.config.loading import parse_config
from tests.support.console import Client, serving

TARGET_MILLISECONDS = 200
REPEATS = 20
HUGE_SHARE = 0.01  # of the records
SITES, PAGES_PER_SITE = 100, 8
HUGE = {"name": "Quillon Zabrowsky", "born": "1931-01-01", "address": "1 Kiosk Way", "phone": "201-555-0100"}
REFUSED = 200

Row = dict[str, str]


def pages() -> Iterator[Row]:
    for number, person in enumerate(people(SITES * PAGES_PER_SITE, seed=1)):
        facts = "".join(
            f"<dt>{name}</dt><dd>{person.get(name, '')}</dd>" for name in FIELDS if name != "name"
        )
        html = f"<html><title>Directory</title><h1>{person['name']}</h1><dl>{facts}</dl></html>"
        yield {"url": f"https://site{number % SITES}.example/person/{number}", "html": html}


def fill(state: str, records: int) -> None:
    copies = int(records * HUGE_SHARE)
    huge = (HUGE | {"source": f"kiosk{number}", "id": "1"} for number in range(copies))
    refused = ({"stray": "x" * 10_000} for _ in range(REFUSED))
    with Pipeline({"fields": FIELDS}, state) as pipeline:
        if not pipeline.lookup(HUGE):
            pipeline.feed(chain(pages(), refused, people(records - copies), huge))


def visits(console: Client) -> dict[str, Callable[[Row], object]]:
    """Each page's requests, for a person who is stored."""
    huge = console.entity_of("kiosk0:1")
    size = console.get(f"entities/{huge}")["member_count"]

    def entity(entity_id: str, start: int = 0) -> None:
        for link in console.get(f"entities/{entity_id}", start=start)["links"][:1]:
            sides = {
                f"{side}_{part}": link[side][part] for side in ("left", "right") for part in ("source", "id")
            }
            console.get("explanation", **sides)

    return {
        "overview": lambda _: console.get("overview"),
        "newest entities": lambda _: console.get("entities"),
        "search for a name": lambda person: console.get("entities", q=person["name"]),
        "search for common words": lambda person: console.get("entities", q=f"Road {person.get('city', '')}"),
        "an entity": lambda person: entity(console.entity_of(f"{person['source']}:{person['id']}")),
        f"an entity of {size:,}": lambda _: entity(huge),
        "its later members": lambda _: entity(huge, size // 2),
        "review": lambda _: console.get("reviews", limit=1),
        "decisions": lambda _: console.get("decisions", limit=200),
        "try a record": lambda person: console.post("match", person),
        "sites": lambda _: console.get("sites"),
        "a site": lambda _: console.get("sites/site1.example"),
        "sources": lambda _: console.get("sources"),
        "dead letters": lambda _: console.get("dead-letters"),
    }


def answer(console: Client) -> None:
    for review in console.get("reviews", limit=1)["reviews"]:
        console.post("decisions", {"pairs": [review["evidence"]], "verdict": "different"})


def report(name: str, visit: Callable[[Row], object], sample: list[Row]) -> float:
    """Prints the median and the slowest, and returns the slowest."""
    times = []
    for person in sample:
        started = time.perf_counter()
        visit(person)
        times.append(1000 * (time.perf_counter() - started))
    print(f"{name:32}{statistics.median(times):8.0f}{max(times):9.0f}")
    return max(times)


@click.command()
@click.argument("records", type=click.IntRange(min=1000))
@click.option("--state", help="A store to fill, or one that this has filled. Default: a temporary file.")
def main(records: int, state: str | None) -> None:
    with TemporaryDirectory() as folder:
        state = state or str(Path(folder) / "console.db")
        fill(state, records)
        chosen = set(random.Random(0).sample(range(records // 2), REPEATS))
        sample = [person for number, person in enumerate(people(records // 2)) if number in chosen]
        prepare_method(parse_config({"fields": FIELDS}))  # as `pagefold console` does
        with serving(state) as console:
            print(f"{console.get('status')['totals']['records']:,} records\n{'ms':32}  median  slowest")
            slowest = max(report(name, visit, sample) for name, visit in visits(console).items())
            report("an answer (a write, no target)", lambda _: answer(console), sample)
    print(f"slowest page: {slowest:.0f} ms; the target is {TARGET_MILLISECONDS}")
    sys.exit(slowest > TARGET_MILLISECONDS)


if __name__ == "__main__":
    main()
