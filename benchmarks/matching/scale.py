"""The match stage as records pile up: python -m benchmarks.matching.scale SHAPE RECORDS [--state redis://…]

Prints, for each tenth of the input, the records a CPU-second of this process, and at the end the time to
open the store anew and take one record, the time of a search, and Redis's memory beyond the records' text.
"""

import argparse
import json
import time
from collections.abc import Iterator
from itertools import islice

from benchmarks.matching import generated
from pagefold.cleaning.cleaner import Cleaner
from pagefold.entities.catalog import Catalog
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.events import Stamp
from pagefold.schemas.records import Record, Replacement, record_origin
from pagefold.stages.match import MatchStage
from pagefold.store import is_redis, open_store

BATCH = 1000
CONFIG = parse_config({"fields": generated.FIELDS})


def rows(shape: str, count: int) -> Iterator[generated.Row]:
    people = generated.people(count)
    if shape == "identical":
        first = next(people)
        return (first | {"id": str(number)} for number in range(count))
    return (row | {"phone": "202-555-0143"} for row in people) if shape == "one-phone" else people


def changes(shape: str, count: int) -> Iterator[tuple[Replacement, int]]:
    """Each with the size of its text."""
    cleaner = Cleaner(CONFIG)
    for number, row in enumerate(rows(shape, count)):
        record = Record(row["source"], row["id"], cleaner.clean(row, source=row["source"]))
        change = Replacement(record_origin(record.source, record.id), Stamp(0, 0, number), [record])
        yield change, len(json.dumps(record.values))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=["people", "identical", "one-phone"])
    parser.add_argument("records", type=int)
    parser.add_argument("--state", help="an empty store; by default a temporary one")
    args = parser.parse_args()
    store = open_store(args.state)
    stage, stream, text, batches = (
        MatchStage(CONFIG, store),
        changes(args.shape, args.records + 1),
        0,
        args.records // BATCH // 10,
    )
    for tenth in range(1, 11):
        seconds = 0.0
        for _ in range(batches):
            batch, sizes = zip(*islice(stream, BATCH), strict=True)
            start = time.process_time()
            stage.apply(batch)
            stage.commit()
            seconds, text = seconds + time.process_time() - start, text + sum(sizes)
        print(f"{tenth * batches * BATCH:9,} stored {batches * BATCH / seconds:8,.0f} a second", flush=True)
    last, start = next(stream)[0], time.perf_counter()
    stage = MatchStage(CONFIG, store)
    stage.apply([last])
    stage.commit()
    print(f"start and one record: {time.perf_counter() - start:.2f} s")
    start = time.perf_counter()
    Catalog(CONFIG, store).search(str(last.records[0].values["name"]), 20)
    print(f"search: {1000 * (time.perf_counter() - start):.0f} ms")
    if args.state and is_redis(args.state):
        import redis

        used = redis.Redis.from_url(args.state).info("memory")["used_memory"]
        print(f"Redis: {(used - text) / args.records:.0f} bytes a record beyond its text")


if __name__ == "__main__":
    main()
