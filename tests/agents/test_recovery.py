"""A store that is lost, outdated, filled elsewhere, or built under another config."""

import asyncio
import signal
from itertools import count

from pagefold.streams.decisions import send_decisions
from tests.faults.audit import check_topics
from tests.faults.workload import CONFIG, Workload
from tests.support.command import json_lines, write_json_lines
from tests.support.pipeline import FIELDS, unordered
from tests.support.products import DRILL, KETTLE, LAMP, decision, deletion, record


def test_an_outdated_then_an_empty_redis_is_refused_and_rebuilt_with_the_same_ids(pipeline, redis_server):
    redis = redis_server.client
    pipeline.configure(CONFIG)
    workload = Workload(seed=5)
    worker = pipeline.start()
    pipeline.send([*workload.take(100), record("kettle", KETTLE), record("lamp", LAMP)])
    pipeline.wait_for(pipeline.is_drained, "the first records")
    snapshot = {key: redis.dump(key) for key in redis.keys()}  # noqa: SIM118
    asyncio.run(send_decisions(pipeline.cluster, [decision("kettle", "lamp", "same")]))
    pipeline.send(workload.take(100))
    pipeline.settle()
    before = pipeline.table()

    with redis.pipeline() as rollback:
        rollback.flushall()
        for key, value in snapshot.items():
            if value:
                rollback.restore(key, 0, value)
        rollback.execute()
    assert worker.wait() == 1
    assert "is at commit" in worker.log and "pagefold rebuild" in worker.log and "Traceback" not in worker.log
    assert "changes: 0" in pipeline.command("rebuild").stderr
    assert unordered(pipeline.exported()) == unordered(before)
    assert "nothing to rebuild" in pipeline.command("rebuild").stderr

    redis.flushall()
    pipeline.send([record("drill", DRILL)])
    assert "holds nothing of shard 0" in pipeline.command("worker", exit_code=1).stderr
    pipeline.command("rebuild")
    pipeline.launch()
    pipeline.wait_for(lambda: frozenset({"drill"}) in pipeline.groups(), "the record that was waiting")
    after = check_topics(pipeline)
    assert before.items() <= after.items()
    assert frozenset({"kettle", "lamp"}) in pipeline.groups()


def test_what_run_has_stored_is_published_and_can_be_rebuilt(pipeline, redis_server):
    pipeline.configure(CONFIG)
    path = write_json_lines(pipeline.folder / "in.jsonl", Workload(seed=7).take(150))
    stored = {entity["id"]: entity for entity in json_lines(pipeline.command("run", path).stdout)}
    assert pipeline.start("match").stop(signal.SIGTERM) == 0
    assert pipeline.table() == stored
    assert len(pipeline.table("memberships")) == sum(entity["member_count"] for entity in stored.values())
    assert "belongs to workers" in pipeline.command("run", path, exit_code=1).stderr

    redis_server.client.flushall()
    pipeline.command("rebuild")
    assert unordered(pipeline.exported()) == unordered(pipeline.table())
    assert pipeline.table().keys() == stored.keys()


def test_a_changed_config_is_refused_until_it_is_applied_and_a_new_flat_topic_is_filled(pipeline):
    worker = pipeline.start()
    pipeline.send(
        [record("a", KETTLE), record("b", KETTLE), record("c", LAMP), record("d", DRILL), deletion("d")]
    )
    pipeline.wait_for_groups("a b", "c")
    ids = pipeline.table().keys()
    assert worker.stop(signal.SIGTERM) == 0
    assert pipeline.is_drained() and pipeline.report().stages["match"].workers == 0

    pipeline.configure(FIELDS.replace('brand = "category"\n', ""), kafka="flat = true")
    assert "worker --rescore" in pipeline.command("worker", exit_code=1).stderr
    pipeline.start("--rescore")
    assert pipeline.table().keys() == pipeline.table("entities-flat").keys() == ids
    assert not any("brand" in entity["fields"] for entity in pipeline.table().values())


def test_compacted_topics_still_equal_the_store_and_rebuild_it_without_what_has_expired(
    pipeline, redis_server
):
    def day(number):
        return {"fetched_at": f"2020-01-{number:02}T00:00:00Z"}

    def is_compacted():
        pipeline.send(
            [record("c", DRILL, price=next(prices), **day(20))]
        )  # only closed segments are compacted
        mirrored = [key for key, _ in pipeline.messages("mirror")]
        return (
            mirrored.count("a\0a") == 1 and [key for key, _ in pipeline.messages("entities")].count("e2") == 1
        )

    prices = count(1)
    pipeline.configure(FIELDS + '[match]\nwindow = "5d"\ntombstone_expired = true')
    eager = {"cleanup.policy": "compact", "segment.ms": "500", "min.cleanable.dirty.ratio": "0"}
    for topic in "entities", "mirror":
        pipeline.create_topic(f"{pipeline.prefix}.{topic}", settings=eager)
    worker = pipeline.launch()
    pipeline.send([record("a", KETTLE, **day(1)), record("b", LAMP, **day(1))])
    pipeline.wait_for_groups("a", "b")
    pipeline.send([record("b", LAMP, price=30, **day(4)), record("b", LAMP, price=35, **day(8))])
    pipeline.send([record("b", LAMP, price=40, **day(number)) for number in (12, 16, 20)])
    pipeline.wait_for(is_compacted, "Kafka to compact the topics")
    pipeline.wait_for(pipeline.is_drained, "the last updates")
    worker.stop()

    before = pipeline.table()
    assert before == pipeline.exported() and pipeline.groups() == {frozenset("b"), frozenset("c")}
    redis_server.client.flushall()
    assert "records: 2, entities: 2, changes: 0" in pipeline.command("rebuild").stderr
    assert pipeline.exported() == before
