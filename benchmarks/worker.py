"""What Kafka costs: CPU over `run`, each stage's share, a second worker, latency and takeover.

    python -m benchmarks.worker

It starts its own Kafka and Redis, as the tests do, and generates its input. Run it on a quiet machine.
"""

import json
import os
import random
import resource
import signal
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition

from tests.faults.workload import CONFIG, Workload, event_of
from tests.support.command import write_json_lines
from tests.support.pipeline import Pipeline
from tests.support.services.kafka_server import KafkaServer
from tests.support.services.redis_server import RedisServer

WARM_UP = 300
PAGES_PER_SECOND = 100
LONGEST_SESSION = 30  # seconds that a worker may be stopped while its backlog is sent


def listings(source: str, total: int) -> list[dict]:
    """New listings, a third of them of a product that is already known."""
    workload, choose = Workload(seed=1), random.Random(1).choice
    products = [workload.new_product() | {"price": "$99.00"} for _ in range(total * 2 // 3)]
    return [event_of(source, n, products[n] if n < len(products) else choose(products)) for n in range(total)]


def full_pages(total: int) -> list[dict]:
    """Pages of about 60 KB: a site's constant navigation, and some text of their own."""
    draw = random.Random(2)
    words = [draw.randbytes(draw.randint(2, 5)).hex() for _ in range(3000)]

    def links(number: int) -> str:
        texts = (" ".join(draw.choices(words, k=6)) for _ in range(number))
        return "".join(f'<li class="item"><a href="/c/{text[:14]}">{text}</a></li>' for text in texts)

    navigation = links(450)
    pages = listings("ruled.example", total)
    return [
        page | {"html": page["html"].replace("</body>", f"<ul>{navigation}{links(130)}</ul></body>")}
        for page in pages
    ]


class Bench:
    def __init__(self, kafka: KafkaServer, redis: RedisServer, folder: Path) -> None:
        self._kafka, self._redis, self._folder = kafka, redis, folder
        self._numbers = count()

    @contextmanager
    def pipeline(self, session_seconds: int = LONGEST_SESSION) -> Iterator[Pipeline]:
        self._redis.client.flushall()
        prefix = f"bench{next(self._numbers)}"
        with Pipeline(self._kafka.address, self._redis.url, prefix, self._folder) as pipeline:
            pipeline.configure(CONFIG, session_seconds=session_seconds)
            yield pipeline

    def run_cpu(self, events: list[dict]) -> float:
        """CPU seconds an event in `run` on Redis, less what starting and warming up cost."""
        seconds = []
        for part in events[:WARM_UP], events:
            with self.pipeline() as pipeline:
                path = write_json_lines(self._folder / "input.jsonl", part)
                before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                pipeline.command("run", path)
                seconds.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
        return (seconds[1] - seconds[0]) / (len(events) - WARM_UP)

    def backlog(self, events: list[dict], *stages: tuple[str, ...]) -> tuple[list[float], float]:
        """Each worker's CPU seconds an event, and events a second, while they clear a backlog."""
        with self.pipeline() as pipeline:
            workers = [pipeline.start(*each) for each in stages]
            pipeline.send(events[:WARM_UP])
            pipeline.settle()
            before = [cpu_seconds(worker.pid) for worker in workers]
            for worker in workers:
                worker.send_signal(signal.SIGSTOP)
            pipeline.send(events[WARM_UP:])
            began = time.time()
            for worker in workers:
                worker.send_signal(signal.SIGCONT)
            ended = max(at for _, at in first_sightings(pipeline, len(events)).values())
            pipeline.settle()
            after = [cpu_seconds(worker.pid) for worker in workers]
        timed = len(events) - WARM_UP
        cpu = [(end - start) / timed for start, end in zip(before, after, strict=True)]
        return cpu, timed / (ended - began)

    def latencies(self, pages: list[dict]) -> list[float]:
        """Seconds from handing a page to a producer to reading its entity."""
        with self.pipeline() as pipeline:
            pipeline.start()
            producer = Producer({"bootstrap.servers": pipeline.broker, "linger.ms": 0})
            values = [json.dumps(page) for page in pages]
            sent: list[float] = []

            def send() -> None:
                began = time.time()
                for number, value in enumerate(values):
                    time.sleep(max(0, began + number / PAGES_PER_SECOND - time.time()))
                    sent.append(time.time())
                    producer.produce(f"{pipeline.prefix}.pages", value)
                producer.flush()

            threading.Thread(target=send).start()
            read = first_sightings(pipeline, len(pages))
        return [read[page["url"]][0] - at for page, at in zip(pages, sent, strict=True)][WARM_UP:]

    def takeover(self, pages: list[dict]) -> float:
        """Seconds from killing the worker that matches to the next entity, with the default session."""
        with self.pipeline(session_seconds=10) as pipeline:
            workers = [pipeline.start(), pipeline.start()]
            pipeline.settle()
            next(each for each in workers if each.metric('pagefold_partitions{stage="match"}')).stop()
            began = time.time()
            pipeline.send(pages)
            return max(at for at, _ in first_sightings(pipeline, len(pages)).values()) - began


def cpu_seconds(pid: int) -> float:
    """Of a process and its children, on Linux. Site rules run in a child."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    children = (
        child for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
    )
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(
        cpu_seconds(int(child)) for child in children
    )


def first_sightings(pipeline: Pipeline, records: int) -> dict[str, tuple[float, float]]:
    """When each record was first read in an entity, and when that was published."""
    seen: dict[str, tuple[float, float]] = {}
    settings = {"bootstrap.servers": pipeline.broker, "group.id": "unused", "enable.auto.commit": False}
    with closing(Consumer(settings)) as consumer:
        consumer.assign([TopicPartition(f"{pipeline.prefix}.entities", 0, OFFSET_BEGINNING)])
        while len(seen) < records:
            message = consumer.poll(60)
            for member in json.loads(message.value())["members"] if message.value() else []:
                seen.setdefault(member["id"], (time.time(), message.timestamp()[1] / 1000))
    return seen


@click.command()
@click.option("--pages", "page_count", default=3000, show_default=True)
@click.option("--records", "record_count", default=20_000, show_default=True)
@click.option("--rounds", default=3, show_default=True, help="Of the CPU timings, whose median counts.")
@click.option("--only", type=click.Choice(["cpu", "workers", "latency", "takeover"]))
def main(page_count: int, record_count: int, rounds: int, only: str | None) -> None:
    pages = full_pages(WARM_UP + page_count)
    with TemporaryDirectory() as name, KafkaServer(Path(name)) as kafka, RedisServer(Path(name)) as redis:
        bench = Bench(kafka, redis, Path(name))
        if only in (None, "cpu"):
            for kind, events in ("page", pages), ("record", listings("feed-a", WARM_UP + record_count)):
                # In turns, because a machine's speed can drift by more than the difference.
                timings = [(bench.run_cpu(events), bench.backlog(events, ())) for _ in range(rounds)]
                alone = statistics.median(each for each, _ in timings)
                cpu = statistics.median(each for _, ([each], _) in timings)
                rate = statistics.median(each for _, (_, each) in timings)
                print(
                    f"CPU a {kind}: run {alone * 1e6:,.0f} µs, worker {cpu * 1e6:,.0f} µs "
                    f"({(cpu - alone) * 1e6:+,.0f}); one worker: {rate:,.0f} {kind}s a second"
                )
        if only in (None, "workers"):
            (extract, match), _ = bench.backlog(pages, ("extract",), ("match",))
            print(f"CPU a page: extract {extract * 1e6:,.0f} µs, match {match * 1e6:,.0f} µs")
            print(f"two workers: {bench.backlog(pages, (), ())[1]:,.0f} pages a second")
        if only in (None, "latency"):
            cuts = statistics.quantiles(bench.latencies(pages[: WARM_UP + 15 * PAGES_PER_SECOND]), n=100)
            median, tail = cuts[49] * 1e3, cuts[98] * 1e3
            print(f"at {PAGES_PER_SECOND} pages a second: median {median:.0f} ms, 99% {tail:.0f} ms")
        if only in (None, "takeover"):
            print(f"takeover after SIGKILL: {bench.takeover(pages[:16]):.1f} s")


if __name__ == "__main__":
    main()
