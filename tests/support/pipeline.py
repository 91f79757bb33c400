"""One pipeline on real servers: worker processes, and its topics as an independent client sees them."""

import asyncio
import json
import os
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import ExitStack, closing
from functools import cache
from itertools import count
from pathlib import Path

import pytest

from tests.support.command import json_lines, write_json_lines
from tests.support.services.processes import Process, free_ports, wait_for

ROOT = Path(__file__).parents[2]
FIELDS = '[fields]\nname = "title"\nbrand = "category"\nmpn = "identifier"\nprice = "price"\n'


class WorkerProcess(Process):
    def __init__(self, command, log_path, env):
        [self.port] = free_ports(1)
        super().__init__([*command, "--metrics-port", self.port], log_path, env)

    def get(self, path):
        """The status and the text, or (None, "") while nothing listens."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"http://127.0.0.1:{self.port}{path}", timeout=30) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()
        except OSError:
            return None, ""

    def is_ready(self):
        return self.get("/ready")[0] == 200

    def metric(self, sample):
        """For example `metric('pagefold_partitions{stage="match"}')`. Zero if there is none yet."""
        lines = self.get("/metrics")[1].splitlines()
        return next((float(line.split()[-1]) for line in lines if line.startswith(f"{sample} ")), 0)


class Topics:
    """What a consumer makes of the `messages` that a subclass gives."""

    def table(self, name="entities"):
        return {key: value for key, value in dict(self.messages(name)).items() if value is not None}

    def groups(self):
        return groups_of(self.table().values())

    def dead_letters(self):
        return [letter for _, letter in self.messages("dead-letters")]


class Pipeline(Topics):
    """A context manager: its workers end with it."""

    def __init__(self, broker, state, prefix, folder):
        self.broker, self.prefix, self.folder = broker, prefix, folder
        self.env = {"PAGEFOLD_BROKER": broker, "PAGEFOLD_STATE": state, "PYTHONPATH": str(ROOT)}
        self.workers = []
        self._numbers = count()
        self._stack = ExitStack()
        self.configure()
        _compile_matching()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()

    def configure(self, tables=FIELDS, kafka="", session_seconds=3):
        text = f'prefix = "{self.prefix}"\n{tables}\n[kafka]\nsession_seconds = {session_seconds}\n{kafka}\n'
        (self.folder / "pagefold.toml").write_text(text, encoding="utf-8")

    @property
    def cluster(self):
        from pagefold.schemas.config.loading import load_config
        from pagefold.streams.cluster import Cluster

        return Cluster(load_config(self.folder / "pagefold.toml"), self.broker)

    def launch(self, *arguments, module="pagefold", env=None):
        """Starts a worker, and does not wait for it."""
        log_path = self.folder / f"worker{next(self._numbers)}.log"
        command = [sys.executable, "-m", module, "worker", *arguments]
        worker = WorkerProcess(command, log_path, self.env | (env or {})).launch()
        self._stack.callback(worker.stop)
        self.workers.append(worker)
        return worker

    def start(self, *arguments, **settings):
        return self.launch(*arguments, **settings).wait_until_ready()

    def command(self, *arguments, exit_code=0, env=None):
        """Runs a command in a process of its own, as workers do."""
        ended = subprocess.run(
            [sys.executable, "-m", "pagefold", *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | self.env | (env or {}),
            capture_output=True,
            text=True,
            timeout=240,
        )
        assert ended.returncode == exit_code and "Traceback" not in ended.stderr, ended.stderr
        return ended

    def send(self, events):
        from pagefold.streams.inputs import read_batches
        from pagefold.streams.sending import Sender

        path = write_json_lines(self.folder / "sent.jsonl", events)
        with Sender(self.cluster) as sender:
            for arrivals in read_batches([path], self.cluster.config, 1000):
                sender.send(arrivals)

    def create_topic(self, topic, partitions=1, settings=None):
        from confluent_kafka.admin import AdminClient, NewTopic

        admin = AdminClient({"bootstrap.servers": self.broker})
        admin.create_topics([NewTopic(topic, partitions, config=settings or {})])[topic].result(60)
        wait_for(lambda: topic in admin.list_topics(timeout=60).topics, f"the topic {topic}")

    def produce(self, topic, values):
        """Sends bytes without key or headers, as a crawler would."""
        from confluent_kafka import Producer

        producer = Producer({"bootstrap.servers": self.broker, "message.max.bytes": 2**26, "log_level": 0})
        for value in values:
            producer.produce(topic, value)
        assert producer.flush(60) == 0

    def messages(self, name):
        """Every committed (key, value) of one of the pipeline's topics, read by librdkafka."""
        from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, TopicPartition

        topic = f"{self.prefix}.{name}"
        settings = {"group.id": "unused", "enable.auto.commit": False, "enable.partition.eof": True}
        settings |= {"bootstrap.servers": self.broker, "fetch.wait.max.ms": 10, "log_level": 0}
        with closing(Consumer(settings)) as consumer:
            unread = set(consumer.list_topics(topic, timeout=60).topics[topic].partitions)
            consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in unread])
            messages = []
            while unread:
                message = consumer.poll(60)
                if not message.error():
                    messages.append((message.key() and message.key().decode(), message.value()))
                elif message.error().code() == KafkaError._PARTITION_EOF:
                    unread.discard(message.partition())
        return [(key, None if value is None else json.loads(value)) for key, value in messages]

    def exported(self):
        return {
            entity["id"]: entity for entity in json_lines(self.command("export", "--format", "jsonl").stdout)
        }

    def wait_for(self, condition, what, seconds=90):
        try:
            return wait_for(condition, what, seconds)
        except TimeoutError as error:
            logs = "".join(f"\n{each.log_path.name}:\n{each.log[-1500:]}" for each in self.workers[-4:])
            raise TimeoutError(f"{error}{logs}") from None

    def wait_for_groups(self, *groups):
        """Each group is the ids of one entity's members, as one string."""
        wanted = {frozenset(group.split()) for group in groups}
        self.wait_for(lambda: self.groups() == wanted, f"the entities {groups}")

    def report(self):
        from pagefold.streams.report import pipeline_report

        return asyncio.run(pipeline_report(self.cluster))

    def is_drained(self):
        return not any(stage.lag for stage in self.report().stages.values())

    def settle(self):
        self.wait_for(
            lambda: all(each.settled for each in self.report().stages.values()), "the workers to finish"
        )


@cache
def _compile_matching():
    """Here and once, or every worker that starts before the first has finished would."""
    from pagefold.matching.methods import prepare_method
    from pagefold.schemas.config import Config

    prepare_method(Config())


def groups_of(entities):
    return {frozenset(member["id"] for member in entity["members"]) for entity in entities}


def unordered(entities):
    """A rebuild may list an entity's members in another order."""
    return {key: each | {"members": sorted(each["members"], key=str)} for key, each in entities.items()}


@pytest.fixture
def pipeline(kafka, redis_url, prefix, tmp_path):
    with Pipeline(kafka.address, redis_url, prefix, tmp_path) as pipeline:
        yield pipeline
