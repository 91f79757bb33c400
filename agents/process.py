"""A pipeline as a process of its own: signals, deadlines, probes and exit codes."""

import asyncio
import faulthandler
import gc
import logging
import os
import signal
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NoReturn

from pagefold.agents.pipeline import Pipeline, open_worker
from pagefold.schemas.config import Config
from pagefold.schemas.errors import PagefoldError
from pagefold.streams.runtime.probes import serving_probes
from pagefold.streams.runtime.worker import Worker
from pagefold.streams.shards.repairing import apply_config

_log = logging.getLogger(__name__)

_STOP_SECONDS = 20.0
_REARM_SECONDS = 1.0


def run_worker(
    config: Config,
    broker: str | None,
    state: str | None,
    stages: Sequence[str],
    *,
    batch: int,
    rescore: bool,
    probes: tuple[str, int] | None,
) -> NoReturn:
    """Exits 0 when told to stop, and 1 on a failure."""

    async def work() -> None:
        async with open_worker(config, broker, state, batch) as worker:
            if rescore:
                await _rescore(worker)
            await _run(Pipeline(worker, stages), probes)

    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: _exit(0))  # nothing is in flight yet
    try:
        asyncio.new_event_loop().run_until_complete(work())
    except PagefoldError as error:
        for line in str(error).splitlines():
            _log.error("%s", line)
        _exit(1)
    except Exception:
        _log.exception("the worker failed. What it had not finished will be handled again.")
        _exit(1)
    _log.info("stopped")
    _exit(0)


async def _rescore(worker: Worker) -> None:
    for shard in range(worker.cluster.config.match.shards):
        if (events := await apply_config(worker.cluster, worker.store_of(shard), shard)) is not None:
            _log.info("shard %d is re-scored under the new config: %d events", shard, events)


async def _run(pipeline: Pipeline, probes: tuple[str, int] | None) -> None:
    loop = asyncio.get_running_loop()
    deadline = threading.Timer(_STOP_SECONDS, _give_up)

    def stop(*_: object) -> None:
        if deadline.is_alive():
            _give_up()  # a second signal
        deadline.start()
        loop.call_soon_threadsafe(pipeline.worker.stop_wanted.set)

    def rearm() -> None:
        # This needs neither the loop nor the interpreter's lock, so it ends a hang in native code too.
        faulthandler.dump_traceback_later(pipeline.worker.cluster.config.kafka.stall_seconds, exit=True)
        loop.call_later(_REARM_SECONDS, rearm)

    with ExitStack() as running:
        if probes:
            running.enter_context(serving_probes(*probes, [app.health for app in pipeline.apps]))
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, stop)
        faulthandler.enable()
        rearm()
        gc.freeze()  # what the imports made is never garbage
        await pipeline.run()


def _give_up() -> NoReturn:
    _log.warning("stopping in the middle of a batch: the next worker will handle it again")
    _exit(1)


def _exit(code: int) -> NoReturn:
    """Does not wait for Faust's threads, which would wait for a broker that is away."""
    logging.shutdown()
    os._exit(code)
