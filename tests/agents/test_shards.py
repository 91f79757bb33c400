import asyncio
import signal

import pytest

from pagefold.streams.decisions import send_decisions
from tests.faults.audit import check_topics
from tests.streams.shards import brands_by_shard, without_brand
from tests.support.pipeline import FIELDS, unordered
from tests.support.products import KETTLE, LAMP, decision, deletion, record
from tests.support.services.redis_server import RedisServer

BRANDS = brands_by_shard(2)


@pytest.fixture
def second_redis(pipeline, tmp_path):
    with RedisServer(tmp_path) as server:
        pipeline.env["PAGEFOLD_STATE"] += f",{server.url}"
        pipeline.configure(FIELDS + '[match]\npartition_by = "brand"\nshards = 2')
        yield server


def test_records_follow_their_key_between_shards_that_each_have_their_own_redis(pipeline, second_redis):
    keyless = without_brand(LAMP)
    pipeline.launch("extract")
    matcher = pipeline.launch("match")
    pipeline.send(
        [
            record("a", KETTLE, brand=BRANDS[0]),
            record("b", KETTLE, brand=BRANDS[1]),
            record("mover", KETTLE, brand=BRANDS[1].upper()),
            record("x", keyless),
            record("y", keyless),
        ]
    )
    pipeline.wait_for_groups("a", "b mover", "x y")
    assert second_redis.client.keys("*:shard1.*") and not second_redis.client.keys("*:shard0.*")

    # Shard 0 takes the record up first, so shard 1's tombstone lands after the new membership.
    assert matcher.stop(signal.SIGTERM) == 0
    pipeline.send([record("mover", KETTLE, brand=BRANDS[0])])
    pipeline.wait_for(lambda: not pipeline.report().stages["extract"].lag, "the change to reach the shards")
    matcher = pipeline.launch("match")
    pipeline.wait_for_groups("a mover", "b", "x y")
    pipeline.wait_for(pipeline.is_drained, "the shards to finish")
    entities = check_topics(pipeline)

    second_redis.client.flushall()
    assert matcher.wait() == 1
    rebuilt = pipeline.command("rebuild").stderr
    assert "shard 1" in rebuilt and "shard 0" not in rebuilt
    assert unordered(pipeline.exported()) == unordered(entities)


def test_a_record_without_a_key_joins_another_shard_and_stays_there_through_rebuilds(pipeline, second_redis):
    pipeline.launch()
    pipeline.send([record("bare", without_brand(KETTLE)), record("lamp", LAMP, brand=BRANDS[0])])
    pipeline.wait_for_groups("bare", "lamp")
    pipeline.send([record("a", KETTLE, brand=BRANDS[1])])
    pipeline.wait_for_groups("a bare", "lamp")

    assert "different shards" in pipeline.command("review", "same", "a:a", "lamp:lamp", exit_code=1).stderr
    asyncio.run(send_decisions(pipeline.cluster, [decision("a", "lamp", "same")]))
    assert "different shards" in pipeline.wait_for(pipeline.dead_letters, "a report")[0]["reason"]
    pipeline.wait_for(pipeline.is_drained, "the shards to finish")
    entities = check_topics(pipeline)

    assert pipeline.workers[0].stop(signal.SIGTERM) == 0
    assert pipeline.command("rebuild", "--force").stderr.count("changes: 0") == 2
    assert unordered(pipeline.exported()) == unordered(entities)
    pipeline.launch()
    pipeline.send([deletion("a")])
    pipeline.wait_for_groups("bare", "lamp")
