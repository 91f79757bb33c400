"""Makes the aiokafka consumers, which see only committed transactions. All that we change in them is here."""

from collections.abc import Iterator
from typing import Any

from aiokafka import AIOKafkaConsumer
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord

from pagefold.streams.cluster import Cluster

NEVER = 2**31 - 1  # as long a wait as Kafka's protocol can state
_FETCH_MILLISECONDS = 100  # that the broker waits for input. Other requests queue behind a fetch.


def new_consumer(cluster: Cluster, **settings: Any) -> AIOKafkaConsumer:
    return AIOKafkaConsumer(
        **cluster.settings,
        **settings,
        enable_auto_commit=False,
        auto_offset_reset="earliest",
        isolation_level="read_committed",
        fetch_max_wait_ms=_FETCH_MILLISECONDS,
    )


def fetch_all_partitions_together(started: AIOKafkaConsumer) -> None:
    """While one partition's records lie unread, aiokafka would soon send a fetch for the others alone.

    If those have no input, the busy partition then has to sit out that fetch's whole wait.
    """
    started._fetcher._prefetch_backoff = NEVER


def _contains_abort_marker(_self: PartitionRecords, control_batch: Iterator[Any]) -> bool:
    marker = next(control_batch, None)
    return marker is not None and ControlRecord.parse(marker.key) == ABORT_MARKER


# Compaction can take a transaction's marker out of its batch, and keep the batch. aiokafka's own version
# raises an error on that, so nothing behind it could ever be read.
PartitionRecords._contains_abort_marker = _contains_abort_marker
