"""Puts events on the input topics, for programs without an event loop."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import Self

from pagefold.schemas.errors import RefusedError
from pagefold.schemas.events import Arrival, DeadLetter
from pagefold.stages.decoding import EventDecoder
from pagefold.stages.intake import dead_letter
from pagefold.streams.cluster import Cluster
from pagefold.streams.entry import entry_headers
from pagefold.streams.publishing import Message, Publisher
from pagefold.streams.refusing import fitted, letter_for_input, too_large


class Sender:
    """A context manager. Entering it creates the topics that are missing."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._decoder = EventDecoder(cluster.config)
        self._runner = asyncio.Runner()

    def __enter__(self) -> Self:
        try:
            self._publisher = self._runner.run(self._open())
        except BaseException:
            self._runner.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with self._runner:
            self._runner.run(self._publisher.close())

    async def _open(self) -> Publisher:
        return await Publisher(self._cluster).open()

    def send(self, arrivals: Sequence[Arrival]) -> tuple[Counter[str], list[DeadLetter]]:
        """Returns, once Kafka has them, how many pages and records were sent, and what was refused."""
        counts: Counter[str] = Counter()
        messages, refused = [], []
        for arrival in arrivals:
            try:
                kind, value = self._decoder.for_topic(arrival)
                message = Message(
                    getattr(self._cluster.topics, kind), None, value, None, entry_headers(arrival)
                )
                if not self._publisher.fits(message):
                    raise RefusedError(too_large(self._publisher, message))
                counts[kind] += 1
                messages.append(message)
            except RefusedError as error:
                refused.append(dead_letter(arrival, str(error)))
                messages += fitted(self._publisher, [letter_for_input(self._cluster, refused[-1], arrival)])
        self._runner.run(self._publisher.publish(messages))
        return counts, refused
