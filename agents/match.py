"""Matches cleaned records, and publishes entities. Each shard goes to one worker; the rest stand by."""

from faust.types import StreamT

from pagefold.matching.methods import prepare_method
from pagefold.streams.runtime.app import StageApp
from pagefold.streams.runtime.batch import Batch
from pagefold.streams.runtime.worker import Worker
from pagefold.streams.shards.matching import Matching


def build(worker: Worker) -> StageApp:
    prepare_method(worker.cluster.config)  # before it joins its group, so that no batch waits for it
    app: StageApp = StageApp(worker, "match", Matching(worker, on_progress=lambda: app.health.beat()))

    @app.agent(app.batches_of(worker.cluster.topics.changes))
    async def match(batches: StreamT[Batch]) -> None:
        async for batch in batches:
            await app.process(batch)

    return app
