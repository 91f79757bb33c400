"""Records a CPU-second of `run --events`, by store and batch size.

python -m benchmarks.batches [RECORDS]

Half of the generated people are stored first, and the rest arrive.
Redis's CPU counts, and the program's start does not.
"""

import resource
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.commands import records_argument, write_config
from benchmarks.matching import generated
from tests.support.command import write_json_lines
from tests.support.services.redis_server import RedisServer

SHARE_OF_BATCH = {1000: 0.4, 100: 0.1, 1: 0.02}  # of the records


def measure(name, state, folder, server_cpu, records):
    arrivals = {batch: int(share * records) for batch, share in SHARE_OF_BATCH.items()}
    people = generated.people(records // 2 + 1 + sum(arrivals.values()))
    config = write_config(folder, generated.FIELDS)

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) + server_cpu()

    def seconds(count, batch):
        path = write_json_lines(folder / "input.jsonl", islice(people, count))
        arguments = ["run", path, "--events", "--config", config, "--state", state, "--batch", str(batch)]
        before = cpu()
        subprocess.run([sys.executable, "-m", "pagefold", *arguments], check=True, capture_output=True)
        return cpu() - before

    seconds(records // 2, 1000)
    start = seconds(1, 1)
    for batch, count in arrivals.items():
        used = seconds(count, batch) - start
        rate = f"{count / used:,.0f} a CPU-second" if used > start / 2 else "too few records to time"
        print(f"{name}, batch {batch}: {rate}", flush=True)


if __name__ == "__main__":
    records = records_argument()
    with tempfile.TemporaryDirectory() as scratch:
        measure("embedded", f"{scratch}/state", Path(scratch), lambda: 0, records)
        with RedisServer(Path(scratch)) as redis:
            usage = ("used_cpu_sys", "used_cpu_user")
            measure(
                "Redis",
                redis.url,
                Path(scratch),
                lambda: sum(map(redis.client.info("cpu").get, usage)),
                records,
            )
