import signal

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient

from tests.support.pipeline import FIELDS
from tests.support.products import DRILL, KETTLE, LAMP, record
from tests.support.services.redis_server import RedisServer


@pytest.fixture
def own_redis(pipeline, tmp_path):
    with RedisServer(tmp_path) as server:
        pipeline.env["PAGEFOLD_STATE"] = server.url
        yield server


@pytest.mark.parametrize(
    ("env", "tables", "message"),
    [
        ({"PAGEFOLD_BROKER": ""}, FIELDS, "give --broker"),
        ({"PAGEFOLD_STATE": "state.db"}, FIELDS, "workers share a Redis"),
        ({}, FIELDS + "[match]\nshards = 2", "partition_by"),
        ({}, "", "no [fields]"),
    ],
)
def test_a_worker_that_lacks_something_says_what(pipeline, env, tables, message):
    pipeline.configure(tables)
    assert message in pipeline.command("worker", env=env, exit_code=1).stderr


def test_a_redis_that_may_evict_keys_is_refused(pipeline, own_redis):
    own_redis.client.config_set("maxmemory-policy", "allkeys-lru")
    assert "noeviction" in pipeline.command("worker", exit_code=1).stderr


def test_a_worker_without_its_redis_is_alive_but_not_ready_and_still_stops_when_told(pipeline, own_redis):
    worker = pipeline.start()
    own_redis.stop()
    pipeline.wait_for(
        lambda: f"extract: {own_redis.url}" in worker.get("/ready")[1], "it to name its trouble"
    )
    pipeline.send([record("a", KETTLE)])
    assert (worker.get("/ready")[0], worker.get("/live")[0]) == (503, 200)
    assert worker.stop(signal.SIGTERM) == 0
    assert pipeline.report().stages["extract"].lag == 1


def test_sigterm_ends_a_worker_whose_redis_has_frozen(pipeline, own_redis):
    worker = pipeline.start("extract")
    own_redis.send_signal(signal.SIGSTOP)
    pipeline.wait_for(lambda: worker.metric('pagefold_silence_seconds{stage="extract"}') > 2, "it to block")
    worker.send_signal(signal.SIGTERM)
    assert worker.wait(50) == 1  # sooner than Redis's client would give up
    assert "in the middle of a batch" in worker.log


def test_input_that_kafka_deleted_unread_is_reported(pipeline):
    pipeline.send([record("a", KETTLE)])
    worker = pipeline.launch("extract")
    pipeline.wait_for(lambda: not pipeline.report().stages["extract"].lag, "the first record")
    assert worker.stop(signal.SIGTERM) == 0
    pipeline.send([record("b", LAMP), record("c", DRILL)])
    admin = AdminClient({"bootstrap.servers": pipeline.broker})
    for deleted in admin.delete_records([TopicPartition(f"{pipeline.prefix}.records", 0, 3)]).values():
        deleted.result(60)
    assert "records[0]: Kafka deleted 2 unread messages" in pipeline.start("extract").log
