"""Records a CPU-second of `run --events`, by store and batch size: `python -m benchmarks.batches`.

Generated people arrive on top of 25,000 stored ones. Redis's CPU counts, and the program's start does not.
"""

import resource
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.commands import write_config
from benchmarks.matching import generated
from tests.support.command import write_json_lines
from tests.support.services.redis_server import RedisServer

STORED = 25_000
ARRIVALS = {1000: 20_000, 100: 5000, 1: 1000}  # batch size: records


def measure(name, state, folder, server_cpu):
    people = generated.people(STORED + 1 + sum(ARRIVALS.values()))
    config = write_config(folder, generated.FIELDS)

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) + server_cpu()

    def seconds(count, batch):
        path = write_json_lines(folder / "input.jsonl", islice(people, count))
        arguments = ["run", path, "--events", "--config", config, "--state", state, "--batch", str(batch)]
        before = cpu()
        subprocess.run([sys.executable, "-m", "pagefold", *arguments], check=True, capture_output=True)
        return cpu() - before

    seconds(STORED, 1000)
    start = seconds(1, 1)
    for batch, count in ARRIVALS.items():
        print(
            f"{name}, batch {batch}: {count / (seconds(count, batch) - start):,.0f} a CPU-second", flush=True
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure("embedded", f"{scratch}/state", Path(scratch), lambda: 0)
        with RedisServer(Path(scratch)) as redis:
            usage = ("used_cpu_sys", "used_cpu_user")
            measure("Redis", redis.url, Path(scratch), lambda: sum(map(redis.client.info("cpu").get, usage)))
