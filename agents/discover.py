"""Reads pages, and publishes the query interfaces on them. It runs only where it is asked for."""

from faust.types import StreamT

from pagefold.streams.discovering import Discovering
from pagefold.streams.runtime.app import StageApp
from pagefold.streams.runtime.batch import Batch
from pagefold.streams.runtime.worker import Worker


def build(worker: Worker) -> StageApp:
    app = StageApp(worker, "discover", Discovering(worker))

    @app.agent(app.batches_of(*worker.cluster.topics.inputs))
    async def discover(batches: StreamT[Batch]) -> None:
        async for batch in batches:
            await app.process(batch)

    return app
