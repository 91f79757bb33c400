"""Runs real workers through a seeded series of faults, then compares the outputs with one clean run."""

import random
import signal
import time
from collections import Counter
from contextlib import contextmanager
from functools import partial

from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource

from tests.faults.audit import check_topics, compare_with_clean_run
from tests.faults.rigged_worker import STEPS, set_trap
from tests.faults.workload import CONFIG, Workload
from tests.support.command import json_lines, write_json_lines

LEAST_AGREEMENT = 0.98
_PORTION = 60
_SESSION_SECONDS = 3
_SHARDS = '[match]\npartition_by = "brand"\n'


def set_topic_config(pipeline, topic, name, value):
    """None puts the default back."""
    operation = AlterConfigOpType.DELETE if value is None else AlterConfigOpType.SET
    entry = ConfigEntry(name, None if value is None else str(value), incremental_operation=operation)
    resource = ConfigResource("topic", f"{pipeline.prefix}.{topic}", incremental_configs=[entry])
    admin = AdminClient({"bootstrap.servers": pipeline.broker, "log_level": 0})
    admin.incremental_alter_configs([resource])[resource].result(60)


class Harness:
    """`faults` maps each kind to a call that injects it. Each is followed by proof that work goes on."""

    def __init__(self, pipeline, kafka, redis, *, seed, workers, shards, outage_seconds):
        self.injected = Counter()
        self._pipeline, self._kafka, self._redis = pipeline, kafka, redis
        self._random = random.Random(seed)
        self._workload = Workload(seed)
        self._wanted_workers = workers
        self._workers = []
        pipeline.configure(f"{CONFIG}{_SHARDS}shards = {shards}", session_seconds=_SESSION_SECONDS)
        self.faults = {
            **{f"SIGKILL: {step}": partial(self._kill_at, step) for step in STEPS},
            **{f"paused past the timeout: {step}": partial(self._pause_at, step) for step in STEPS},
            "SIGTERM": self._terminate,
            "a worker joins and leaves": self._join_and_leave,
            "a rejected send": self._reject_sends,
            "Redis out of memory": self._fill_redis,
            "Redis restarted": partial(self._take_away, redis, 0),
            "Kafka restarted": partial(self._take_away, kafka, 0),
            "Redis away": partial(self._take_away, redis, outage_seconds),
            "Kafka away": partial(self._take_away, kafka, outage_seconds),
            "Redis emptied, then rebuilt": self._lose_redis,
        }

    def inject(self, kind):
        self.recover()
        self.faults[kind]()
        self.injected[kind] += 1

    def finish(self):
        """Returns how many events were sent, and the F1 of the grouping against the clean run's."""
        pipeline = self._pipeline
        self.recover()
        pipeline.settle()
        entities = check_topics(pipeline)
        assert len({letter["input"] for letter in pipeline.dead_letters()}) == self._workload.bad
        path = write_json_lines(pipeline.folder / "all.jsonl", self._workload.events)
        pipeline.configure(CONFIG + _SHARDS)
        clean = json_lines(pipeline.command("run", path, env={"PAGEFOLD_STATE": ""}).stdout)
        agreement = compare_with_clean_run(list(entities.values()), clean, self._workload.prices)
        return len(self._workload.events), agreement

    def feed(self, count=_PORTION):
        self._pipeline.send(self._workload.take(count))

    def _launch(self):
        self._workers.append(self._pipeline.launch(module="tests.faults.rigged_worker"))
        return self._workers[-1]

    def recover(self):
        """Replaces the workers that a fault ended. All must become ready, and none may end by itself."""
        while len(self._workers) < self._wanted_workers:
            self._launch()

        def all_ready():
            for worker in self._workers:
                assert worker.exit_code is None, f"a worker ended by itself:\n{worker.log[-3000:]}"
            return all(worker.is_ready() for worker in self._workers)

        self._pipeline.wait_for(all_ready, "every worker to be ready", 240)

    def _catch(self, step, signal_number):
        caught = set_trap(self._pipeline.folder, step, signal_number)
        if step == "shard taken over":
            self._redis.client.hincrby(f"{self._pipeline.prefix}:sequences", "0")  # as a rival's commit would
        self._pipeline.wait_for(lambda: caught.exists() or self.feed() or time.sleep(0.3), f"the step {step}")
        return next(worker for worker in self._workers if worker.pid == int(caught.read_text()))

    def _kill_at(self, step):
        victim = self._catch(step, signal.SIGKILL)
        assert victim.wait() == -signal.SIGKILL
        self._workers.remove(victim)
        self.feed()

    def _pause_at(self, step):
        """The sleeper wakes only after others have taken over all its work and moved on."""
        sleeper = self._catch(step, signal.SIGSTOP)
        self.feed()
        self._pipeline.wait_for(self._pipeline.is_drained, "the others to take over")
        self.feed()
        sleeper.send_signal(signal.SIGCONT)
        self.feed()

    def _terminate(self):
        self.feed()
        leaver = self._workers.pop(self._random.randrange(len(self._workers)))
        assert leaver.stop(signal.SIGTERM) == 0, leaver.log

    def _join_and_leave(self):
        joiner = self._launch()
        self._pipeline.wait_for(
            lambda: joiner.is_ready() or self.feed() or time.sleep(0.5), "a worker to join"
        )
        self._terminate()

    @contextmanager
    def _held_up(self, put_right):
        try:
            yield
            self._pipeline.wait_for(
                lambda: not all(worker.is_ready() for worker in self._workers),
                "a worker to say it is held up",
            )
        finally:
            put_right()

    def _reject_sends(self):
        topic = self._random.choice(["changes", "entities", "memberships", "events", "mirror"])
        setting = partial(set_topic_config, self._pipeline, topic, "message.timestamp.before.max.ms")
        with self._held_up(partial(setting, None)):
            setting(0)  # every message is too old now
            for _ in range(3):
                self.feed()

    def _fill_redis(self):
        with self._held_up(partial(self._redis.client.config_set, "maxmemory", 0)):
            self.feed()
            self._redis.client.config_set("maxmemory", 1)
            self.feed()

    def _take_away(self, server, seconds):
        self.feed()
        time.sleep(self._random.random() / 10)
        server.stop(signal.SIGKILL)
        try:
            if server is self._redis:
                self.feed()
            time.sleep(seconds)
        finally:
            server.start()
        self.feed()
        self._pipeline.wait_for(self._pipeline.is_drained, "the workers to catch up", 240)

    def _lose_redis(self):
        self.feed()
        self._pipeline.wait_for(lambda: self._pipeline.messages("events"), "a first output")
        self._redis.client.flushall()
        while self._workers:  # each one that is given a shard must refuse it
            self._pipeline.wait_for(
                lambda: any(each.exit_code for each in self._workers), "a worker to notice"
            )
            for worker in [each for each in self._workers if each.exit_code]:
                assert "pagefold rebuild" in worker.log, worker.log
                self._workers.remove(worker)
        self.feed()
        self._pipeline.command("rebuild")
