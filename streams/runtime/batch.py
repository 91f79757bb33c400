"""One fetch from Kafka, which a stage handles as a whole."""

import asyncio
from dataclasses import dataclass, field

from aiokafka import ConsumerRecord, TopicPartition


@dataclass(eq=False)
class Batch:
    epoch: int  # how many rebalances had begun when it was fetched
    partitions: set[TopicPartition] = field(default_factory=set)  # all that the worker holds
    records: list[ConsumerRecord] = field(default_factory=list)  # in order within each partition
    positions: dict[TopicPartition, int] = field(default_factory=dict)  # what to commit once it is handled
    inherited: bool = True  # some of it was there before the rebalance, so a worker may have died of it
    settled: bool = False  # the stage has nothing left to do until more input comes
    seconds: float = 0.0  # that handling it took
    started: bool = False
    ended: asyncio.Event = field(default_factory=asyncio.Event)
