"""Keeps at hand what takes longer to find out than a page may: Kafka's figures, and the list of sites."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pagefold.extraction.templates.reports import SiteSummary, site_summaries
from pagefold.oversight.deployment import Deployment
from pagefold.schemas.errors import PagefoldError
from pagefold.schemas.events import DeadLetter
from pagefold.store.base import StoreError

if TYPE_CHECKING:
    from pagefold.streams.cluster import Cluster
    from pagefold.streams.report import PipelineReport

MOST_LETTERS = 50  # each may hold a whole page
_MOST_SITES = 1000
_PATIENCE_SECONDS = 20
_SECONDS_BETWEEN_LOOKS = 5
_REST_PER_SECOND_OF_WORK = 20  # reading very many sites must leave the processor to the pages
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sighting:
    """One look at Kafka. It has a report or a problem, or neither if there has been no look."""

    report: "PipelineReport | None" = None
    problem: str | None = None
    letters: list[DeadLetter] = field(default_factory=list)
    behind_since: dict[str, float] = field(default_factory=dict)  # stage: since when its lag has not fallen
    time: float = 0.0

    def followed_by(self, report: "PipelineReport", letters: list[DeadLetter], now: float) -> "Sighting":
        before = self.report.stages if self.report else {}
        behind_since = {
            name: self.behind_since.get(name, now)
            if name in before and stage.lag >= before[name].lag
            else now
            for name, stage in report.stages.items()
            if stage.lag and stage.workers
        }
        return Sighting(report, None, letters, behind_since, now)


class Watcher:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self.kafka = Sighting()
        self.sites: list[SiteSummary] = []  # those with the most pages

    async def look_at_kafka(self) -> None:
        if (cluster := self._deployment.cluster) is None:
            return
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                self.kafka = await self._ask(cluster)
        except PagefoldError as error:
            self.kafka = Sighting(problem=str(error))
        except TimeoutError:
            self.kafka = Sighting(problem=f"Kafka at {cluster.name} does not answer in time")
        except Exception as error:  # the last good report must not be left standing
            _log.exception("asking Kafka failed")
            self.kafka = Sighting(problem=f"asking Kafka at {cluster.name} failed: {error!r}")

    async def look_at_sites(self) -> None:
        with suppress(StoreError):  # every page says so itself while the store is away
            self.sites = await asyncio.to_thread(site_summaries, self._deployment.store, _MOST_SITES)

    async def watching(self) -> AsyncIterator[None]:
        """Looks again and again, for as long as a server runs."""
        await self.look_at_sites()
        tasks = [
            asyncio.create_task(self._watch_kafka()),
            asyncio.create_task(self._watch_sites()),
        ]
        yield
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)

    async def _watch_kafka(self) -> None:
        while self._deployment.cluster:
            await self.look_at_kafka()
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def _watch_sites(self) -> None:
        worked = 0.0
        while True:
            await asyncio.sleep(max(_SECONDS_BETWEEN_LOOKS, _REST_PER_SECOND_OF_WORK * worked))
            started = time.monotonic()
            await self.look_at_sites()
            worked = time.monotonic() - started

    async def _ask(self, cluster: "Cluster") -> Sighting:
        from pagefold.streams.dead_letters import read_dead_letters
        from pagefold.streams.report import pipeline_report

        report = await pipeline_report(cluster)
        letters = await read_dead_letters(cluster, MOST_LETTERS) if report.dead_letters else []
        return self.kafka.followed_by(report, letters, time.time())
