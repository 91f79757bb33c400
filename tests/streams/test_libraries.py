"""What we rely on in Faust and aiokafka beyond their documents. Run these first when upgrading either."""

import asyncio
import inspect
from itertools import count

import pytest
from aiokafka.consumer.fetcher import PartitionRecords
from mode.threads import MethodQueue

from pagefold.streams import consuming
from pagefold.streams.publishing import Message, Publisher
from pagefold.streams.reading import read_table
from pagefold.streams.runtime.app import StageApp
from pagefold.streams.runtime.consumer import BatchConsumer
from pagefold.streams.runtime.fetching import FetchingThread
from tests.streams.transactions import abort_a_transaction

OVERRIDES = {
    FetchingThread: "_create_worker_consumer on_start",
    BatchConsumer: "_new_consumer_thread _drain_messages on_partitions_revoked on_partitions_assigned "
    "perform_seek verify_event_path",
    StageApp: "on_first_start crash",
}


@pytest.mark.parametrize(("ours", "name"), [(c, name) for c in OVERRIDES for name in OVERRIDES[c].split()])
def test_faust_has_each_method_that_we_override_with_the_same_parameters(ours, name):
    own, inherited = (inspect.signature(each) for each in (vars(ours)[name], getattr(ours.__base__, name)))
    assert own.parameters.keys() == inherited.parameters.keys()


def test_faust_can_do_without_its_producer():
    assert StageApp.BootStrategy.__base__.enable_kafka_producer is None
    assert StageApp.BootStrategy.enable_kafka_producer is False


async def test_a_consumers_thread_takes_a_commit_while_a_fetch_waits():
    assert MethodQueue().num_workers >= 2


async def test_aiokafka_has_the_setting_that_holds_back_partial_fetches(pipeline):
    async with consuming.new_consumer(pipeline.cluster) as consumer:
        assert consumer._fetcher._prefetch_backoff < 1
        consuming.fetch_all_partitions_together(consumer)
        assert consumer._fetcher._prefetch_backoff == consuming.NEVER
        await consumer.topics()  # one that never waited can't be stopped


async def test_a_table_can_be_read_after_compaction_has_emptied_a_transactions_marker(pipeline, monkeypatch):
    def watched(self, control_batch):
        records = list(control_batch)
        marker_sizes.add(len(records))
        return contains_abort_marker(self, iter(records))

    marker_sizes, contains_abort_marker = set(), PartitionRecords._contains_abort_marker
    monkeypatch.setattr(PartitionRecords, "_contains_abort_marker", watched)
    topic = f"{pipeline.prefix}.entities"
    eager = {"segment.ms": "100", "min.cleanable.dirty.ratio": "0", "delete.retention.ms": "0"}
    pipeline.create_topic(topic, settings={"cleanup.policy": "compact", **eager})
    await abort_a_transaction(pipeline, topic)
    async with asyncio.timeout(30), Publisher(pipeline.cluster, f"{pipeline.prefix}-next") as publisher:
        for value in map(b"%d".__mod__, count()):
            await publisher.publish([Message(topic, b"key", value)])
            await asyncio.sleep(0.3)
            assert await read_table(pipeline.cluster, topic) == {b"key": value}
            if 0 in marker_sizes:
                break
