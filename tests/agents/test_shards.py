import signal

import pytest

from pagefold.schemas.records import Record
from pagefold.streams.changes import shard_of
from tests.faults.audit import check_topics
from tests.support.pipeline import FIELDS, unordered
from tests.support.products import KETTLE, LAMP, record
from tests.support.services.redis_server import RedisServer

BRANDS = {shard_of(Record("", "", {"brand": f"Make{n}"}), "brand", 2): f"Make{n}" for n in range(20)}


@pytest.fixture
def second_redis(pipeline, tmp_path):
    with RedisServer(tmp_path) as server:
        pipeline.env["PAGEFOLD_STATE"] += f",{server.url}"
        pipeline.configure(FIELDS + '[match]\npartition_by = "brand"\nshards = 2')
        yield server


def test_records_follow_their_key_between_shards_that_each_have_their_own_redis(pipeline, second_redis):
    keyless = {name: value for name, value in LAMP.items() if name != "brand"}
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
