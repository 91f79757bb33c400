"""The extract stage on Kafka: input topics in; changes and dead letters out."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence

from aiokafka import ConsumerRecord

from pagefold.extraction.templates.reports import site_summary
from pagefold.schemas.events import Arrival
from pagefold.stages.intake import Intake, Taken, dead_letter
from pagefold.streams.changes import route
from pagefold.streams.entry import to_arrival
from pagefold.streams.refusing import letter_for_input
from pagefold.streams.runtime import metrics
from pagefold.streams.runtime.batch import Batch
from pagefold.streams.runtime.lull import Lull
from pagefold.streams.runtime.outlet import Outlet
from pagefold.streams.runtime.quarantine import Quarantine, position_of_message
from pagefold.streams.runtime.worker import Worker

_log = logging.getLogger(__name__)

_SITES_REPORTED = 50  # each is a time series


class Extracting:
    def __init__(self, worker: Worker) -> None:
        self._cluster = worker.cluster
        self._store = worker.stores[0]
        self._quarantine = Quarantine(self._store, "extract", position_of_message)
        self._intake: Intake | None = Intake(self._cluster.config, self._store)
        self._outlet = Outlet(self._cluster, "extract")
        self._noticed: set[str] = set()
        self._lull = Lull()
        self._sites: Counter[str] = Counter()  # records from each since the last settling

    async def handle(self, batch: Batch) -> None:
        await self._outlet.open()
        if batch.records:
            await self._quarantine.handle(batch, batch.records, self._take, self._refuse)
        else:
            self._store.get("meta", b"format")  # a store that is away should show before input comes
        if self._lull.is_due(batch):
            await self._quarantine.chore(batch, self._settle)
            self._lull.end()

    async def close(self) -> None:
        self._intake = None
        await self._outlet.close()

    async def _take(self, records: Sequence[ConsumerRecord]) -> None:
        arrivals = list(map(to_arrival, records))
        await self._step(records, arrivals, lambda intake: intake.take(arrivals))

    async def _settle(self) -> None:
        await self._step([], [], Intake.settle)
        self._report_fit()
        for notice in self._intake.notices() if self._intake else []:  # by now they speak of enough input
            if notice not in self._noticed:
                self._noticed.add(notice)
                _log.warning("%s", notice)

    async def _step(
        self, records: Sequence[ConsumerRecord], arrivals: Sequence[Arrival], take: Callable[[Intake], Taken]
    ) -> None:
        # An intake that fails half-way is not used again.
        intake, self._intake = self._intake or Intake(self._cluster.config, self._store), None
        with self._quarantine.watching(records):
            taken = take(intake)
            by_place = {arrival.place: arrival for arrival in arrivals} if taken.refused else {}
            messages = route(self._cluster, [*taken.changes, *taken.renewals])
            messages += (
                letter_for_input(self._cluster, each, by_place.get(each.place)) for each in taken.refused
            )
        await self._outlet.publish(messages)
        intake.confirm()
        self._intake = intake
        self._report(taken)

    async def _refuse(self, record: ConsumerRecord, reason: str) -> None:
        arrival = to_arrival(record)
        letter = letter_for_input(self._cluster, dead_letter(arrival, reason), arrival)
        await self._outlet.publish([letter])

    def _report(self, taken: Taken) -> None:
        for kind, count in taken.counts.items():
            metrics.INPUTS.labels(kind).inc(count)
        from_pages = [record for change in taken.changes for record in change.records if record.url]
        self._sites.update(record.source for record in from_pages)
        steps = Counter(step for record in from_pages for step in (record.found_by or {}).values())
        for step, count in steps.items():
            metrics.VALUES.labels(step).inc(count)

    def _report_fit(self) -> None:
        if self._sites:
            metrics.TEMPLATE_FIT.clear()
        for site, _ in self._sites.most_common(_SITES_REPORTED):
            if (summary := site_summary(self._store, site)) and summary.fit is not None:
                metrics.TEMPLATE_FIT.labels(site).set(summary.fit)
        self._sites.clear()
