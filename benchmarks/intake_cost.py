"""CPU time to read, decode and clean an event: `python benchmarks/intake_cost.py`."""

import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from pagefold.cleaning.cleaner import Cleaner
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.events import ReadyRecord
from pagefold.stages.decoding import EventDecoder
from pagefold.streams.inputs import read_batches

FIELDS = {
    "name": "person",
    "employer": "organization",
    "address": "address",
    "city": "category",
    "code": "identifier",
    "born": "date",
    "phone": "phone",
    "salary": "price",
}
RECORDS, PAGES, PAGE_BYTES, BATCH = 50_000, 1000, 100_000, 1000
SYLLABLES = ("al", "ber", "cor", "den", "el", "fin", "gar", "hol", "ir", "jun")


def record(number: int, rng: random.Random) -> dict[str, str]:
    def word() -> str:
        return "".join(rng.choices(SYLLABLES, k=3)).title()

    return {
        "id": str(number),
        "source": f"list{number % 5}",
        "name": f"{word()} {word()}",
        "employer": f"{word()} Ltd",
        "address": f"{rng.randrange(1, 200)} {word()} Street",
        "city": word(),
        "code": f"K-{rng.randrange(10**7)}",
        "born": f"{rng.randrange(1940, 2005)}-{rng.randrange(1, 13):02}-{rng.randrange(1, 29):02}",
        "phone": f"202-555-{rng.randrange(10**4):04}",
        "salary": f"${rng.randrange(200, 900) * 100}",
    }


def take_in(path: Path) -> None:
    config = parse_config({"fields": FIELDS})
    decoder, cleaner = EventDecoder(config), Cleaner(config)
    for batch in read_batches([path], config, BATCH):
        for event in map(decoder.decode, batch):
            if isinstance(event, ReadyRecord):
                cleaner.clean(event.fields, source=event.source)


def only_parse(path: Path) -> None:
    with path.open("rb") as lines:
        for line in lines:
            msgspec.json.decode(line)


def microseconds(work: Callable[[Path], None], path: Path, events: int) -> float:
    start = time.process_time()
    work(path)
    return (time.process_time() - start) / events * 1e6


def main() -> None:
    rng = random.Random(1)
    row = '<li class="item"><a href="/p/1">Oak Stool</a></li>\n'
    kinds = {
        "record of 8 fields": [record(number, rng) for number in range(RECORDS)],
        "page of 100 KB": [{"url": "https://shop.example/", "html": row * (PAGE_BYTES // len(row))}] * PAGES,
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "events.jsonl")
        for kind, events in kinds.items():
            path.write_bytes(msgspec.json.Encoder().encode_lines(events))
            whole, parsing = (microseconds(work, path, len(events)) for work in (take_in, only_parse))
            print(f"{kind}: {whole:.1f} µs, against {parsing:.1f} µs to read and parse its line alone")


if __name__ == "__main__":
    main()
