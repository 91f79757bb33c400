"""The long round of the fault harness: `make faults`."""

import random
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import click

from tests.faults.harness import LEAST_AGREEMENT, Harness
from tests.support.pipeline import Pipeline
from tests.support.services.kafka_server import KafkaServer
from tests.support.services.redis_server import RedisServer


@click.command()
@click.option("--faults", default=200, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--workers", default=3, show_default=True, type=click.IntRange(min=2))
@click.option("--shards", default=2, show_default=True)
@click.option("--outage-seconds", default=30, show_default=True)
@click.option("--only", default="", help="Inject only the kinds whose name holds this.")
def main(faults, only, **settings):
    began = time.monotonic()
    folder = Path(tempfile.mkdtemp(prefix="pagefold-faults-"))
    print(f"logs are in {folder}", flush=True)
    with (
        KafkaServer(folder) as kafka,
        RedisServer(folder) as redis,
        Pipeline(kafka.address, redis.url, "faults", folder) as pipeline,
    ):
        harness = Harness(pipeline, kafka, redis, **settings)
        kinds = list(islice(cycle(kind for kind in harness.faults if only in kind), faults))
        random.Random(settings["seed"]).shuffle(kinds)
        for number, kind in enumerate(kinds, 1):
            print(f"{number:4} {kind}", flush=True)
            harness.inject(kind)
        events, agreement = harness.finish()
    for kind, count in sorted(harness.injected.items()):
        print(f"{count:4} × {kind}")
    print(f"{faults} faults, {events:,} events: every check held; F1 against a clean run {agreement:.4f}")
    print(f"it took {(time.monotonic() - began) / 60:.0f} minutes")
    assert agreement >= LEAST_AGREEMENT


if __name__ == "__main__":
    main()
