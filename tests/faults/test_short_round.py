import pytest

from tests.faults.harness import LEAST_AGREEMENT, Harness
from tests.support.pipeline import Pipeline
from tests.support.services import skipping_if_unavailable
from tests.support.services.redis_server import RedisServer

FAULTS = [
    "SIGKILL: records extracted",
    "SIGKILL: changes confirmed",
    "SIGKILL: state stored",
    "SIGKILL: outputs sent",
    "SIGKILL: outputs committed",
    "paused past the timeout: records matched",
    "paused past the timeout: outputs sent",
    "a rejected send",
    "Redis out of memory",
    "Redis restarted",
    "Kafka restarted",
    "SIGTERM",
]


def test_three_workers_on_three_shards_end_like_one_clean_run(pipeline, kafka, redis_server):
    harness = Harness(pipeline, kafka, redis_server, seed=2, workers=3, shards=3, outage_seconds=0)
    harness.recover()
    for _ in range(5):
        harness.feed(400)
    _events, agreement = harness.finish()
    assert agreement >= LEAST_AGREEMENT


@pytest.mark.timeout(900)
def test_three_workers_through_faults_end_like_one_clean_run(kafka, prefix, tmp_path):
    with (
        skipping_if_unavailable(),
        RedisServer(tmp_path) as redis,
        Pipeline(kafka.address, redis.url, prefix, tmp_path) as pipeline,
    ):
        harness = Harness(pipeline, kafka, redis, seed=1, workers=3, shards=2, outage_seconds=0)
        for kind in FAULTS:
            harness.inject(kind)
        _events, agreement = harness.finish()
    assert agreement >= LEAST_AGREEMENT
