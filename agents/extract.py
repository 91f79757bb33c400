"""Reads pages and ready-made records, and sends cleaned records to the shards. Any number may run."""

from faust.types import StreamT

from pagefold.streams.extracting import Extracting
from pagefold.streams.runtime.app import StageApp
from pagefold.streams.runtime.batch import Batch
from pagefold.streams.runtime.worker import Worker


def build(worker: Worker) -> StageApp:
    app = StageApp(worker, "extract", Extracting(worker))

    @app.agent(app.batches_of(*worker.cluster.topics.inputs))
    async def extract(batches: StreamT[Batch]) -> None:
        async for batch in batches:
            await app.process(batch)

    return app
