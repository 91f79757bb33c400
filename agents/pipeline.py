"""Runs stages side by side in one event loop: that of `pagefold worker`, or of the user's own Faust app."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib import import_module

import faust

from pagefold.schemas.config import Config
from pagefold.schemas.errors import PagefoldError
from pagefold.stages.match import MatchStage
from pagefold.store import is_redis, open_stores
from pagefold.streams.cluster import Cluster
from pagefold.streams.runtime.app import StageApp
from pagefold.streams.runtime.worker import Worker
from pagefold.streams.topics import ensure_topics

_log = logging.getLogger(__name__)

MAIN_JOB = ("extract", "match")
_WATCH_SECONDS = 1.0
_LEAVING_SECONDS = 15.0


class Pipeline:
    def __init__(self, worker: Worker, stages: Sequence[str]) -> None:
        self.worker = worker
        if set(stages) & set(MAIN_JOB):  # a worker that holds no shard must not run on another config either
            MatchStage(worker.cluster.config, worker.store_of(0), published=True)
        self.apps: list[StageApp] = [
            import_module(f"pagefold.agents.{name}").build(worker) for name in stages
        ]

    async def run(self) -> None:
        """Works until `worker.stop_wanted` is set, and raises what made it stop, if anything did."""
        worker = self.worker
        tasks = [asyncio.create_task(self._start(app)) for app in self.apps]
        tasks.append(asyncio.create_task(self._watch()))
        await worker.stop_wanted.wait()
        leaving = [asyncio.create_task(app.leave()) for app in self.apps]
        _, late = await asyncio.wait(leaving, timeout=_LEAVING_SECONDS)
        if late:
            _log.warning("stopping without a last commit: the next worker will handle some input again")
        for task in (*tasks, *late):
            task.cancel()
        if worker.failure:
            with worker.cluster.explaining_errors():
                raise worker.failure

    async def _start(self, app: StageApp) -> None:
        try:
            await app.start()
        except Exception as error:
            self.worker.fail(error)

    async def _watch(self) -> None:
        limit = self.worker.cluster.config.kafka.stall_seconds
        while not (stuck := [app.health for app in self.apps if app.health.silence() > limit]):
            await asyncio.sleep(_WATCH_SECONDS)
        why = "; ".join(stuck[0].troubles.values()) or "in a batch"
        self.worker.fail(PagefoldError(f"{stuck[0].stage} has been stuck for {limit} s: {why}"))


@asynccontextmanager
async def open_worker(
    config: Config, broker: str | None, state: str | None, batch: int
) -> AsyncIterator[Worker]:
    """Checks the config, Redis and the topics, and creates those that are missing."""
    cluster = Cluster(config, broker)
    if not state or not is_redis(state):
        raise PagefoldError("workers share a Redis: give --state redis://HOST:PORT, or set PAGEFOLD_STATE")
    if config.match.shards > 1 and not config.match.partition_by:
        raise PagefoldError("match.shards needs match.partition_by: the field that picks a record's shard")
    with open_stores(state, config.prefix) as stores:
        await ensure_topics(cluster)
        yield Worker(cluster, stores, batch)


def mount(
    app: faust.App,
    config: Config,
    *,
    broker: str,
    state: str,
    stages: Sequence[str] = MAIN_JOB,
    batch: int = 1000,
) -> None:
    """Makes the agents start and stop with `app`, and crash it if they fail.

    They keep their own consumer groups and settings, so they share the work with any `pagefold worker`.
    """

    @app.service
    class Pagefold(faust.Service):
        async def on_start(self) -> None:
            self._worker: Worker | None = None
            self._running = asyncio.create_task(self._run())

        async def _run(self) -> None:
            try:
                async with open_worker(config, broker, state, batch) as self._worker:
                    await Pipeline(self._worker, stages).run()
            except Exception as error:
                await self.crash(error)

        async def on_stop(self) -> None:
            if self._worker:
                self._worker.stop_wanted.set()
            else:
                self._running.cancel()
            await asyncio.wait([self._running])
