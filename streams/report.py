"""What Kafka knows of a pipeline's health: who is working, how far behind, and what was refused."""

import asyncio
from collections.abc import Callable
from typing import Any

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient
from msgspec import Struct

from pagefold.streams.cluster import SETTLED, Cluster
from pagefold.streams.dead_letters import Letters
from pagefold.streams.reading import Reader

_POLL_SECONDS = 0.5
_COORDINATOR_POLL_SECONDS = 0.2
_NO_COORDINATOR_YET = (
    errors.GroupCoordinatorNotAvailableError,
    errors.GroupLoadInProgressError,
    errors.NotCoordinatorForGroupError,
)


class StageReport(Struct):
    workers: int
    lag: int  # messages not yet committed; for `match`, each holds many records
    settled: bool = False  # no lag, and nothing held back to look at again
    ever_ran: bool = True


class PipelineReport(Struct):
    stages: dict[str, StageReport]  # "extract" and "match", and "discover" if it ever ran
    dead_letters: int  # neither replayed nor dismissed


async def pipeline_report(cluster: Cluster) -> PipelineReport:
    stages = await _main_stages(cluster)
    if (discover := await _stage_report(cluster, "discover", *cluster.topics.inputs)).ever_ran:
        stages["discover"] = discover
    return PipelineReport(stages, await Letters(cluster).count())


async def wait_until_settled(cluster: Cluster, tell: Callable[[str], None]) -> None:
    """Returns when the outputs are final for the input so far."""
    told = set()
    while True:
        stages = await _main_stages(cluster)
        if all(stage.settled for stage in stages.values()):
            return
        for name, stage in stages.items():
            if not stage.workers and name not in told:
                told.add(name)
                tell(f"waiting for a worker that runs {name}")
        await asyncio.sleep(_POLL_SECONDS)


async def _main_stages(cluster: Cluster) -> dict[str, StageReport]:
    # In the order of the flow, so that work in passing is counted twice rather than missed.
    return {
        "extract": await _stage_report(cluster, "extract", *cluster.topics.inputs),
        "match": await _stage_report(cluster, "match", cluster.topics.changes),
    }


async def _stage_report(cluster: Cluster, stage: str, *topics: str) -> StageReport:
    async with cluster.admin() as admin:
        committed = await _committed_offsets(admin, cluster.group(stage))
        [described] = await admin.describe_consumer_groups([cluster.group(stage)])
        workers = len(described.to_object()["groups"][0]["members"])
    async with Reader.open(cluster, *topics) as reader:
        beginnings, ends = await reader.beginnings(), await reader.ends()
    marks = {each: mark for each, mark in committed.items() if each in ends}
    reached = {
        each: max(first, marks[each].offset if each in marks else 0) for each, first in beginnings.items()
    }
    lag = sum(max(0, end - reached[each]) for each, end in ends.items())
    settled = not lag and all(mark.metadata == SETTLED for mark in marks.values())
    return StageReport(workers, lag, settled, ever_ran=bool(workers or committed))


async def _committed_offsets(admin: AIOKafkaAdminClient, group: str) -> Any:
    """Waits for the group's coordinator, which a new cluster sets up only when it is first asked for."""
    while True:
        try:
            return await admin.list_consumer_group_offsets(group)
        except _NO_COORDINATOR_YET:
            await asyncio.sleep(_COORDINATOR_POLL_SECONDS)
