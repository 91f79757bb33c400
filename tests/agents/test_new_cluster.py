import asyncio

from pagefold.schemas.config import Config
from pagefold.streams.cluster import Cluster
from pagefold.streams.report import pipeline_report
from pagefold.streams.topics import ensure_topics
from tests.support.services import skipping_if_unavailable
from tests.support.services.kafka_server import KafkaServer


def test_a_report_waits_for_a_cluster_that_has_never_had_a_consumer_group(tmp_path):
    with skipping_if_unavailable(), KafkaServer(tmp_path) as kafka:
        cluster = Cluster(Config(), kafka.address)
        asyncio.run(ensure_topics(cluster))
        report = asyncio.run(pipeline_report(cluster))
    assert [stage.workers for stage in report.stages.values()] == [0, 0]
