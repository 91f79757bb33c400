"""pagefold from Python, without a broker or a command line."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self

from pagefold.cleaning.cleaner import Cleaner
from pagefold.entities.catalog import Catalog, Hit
from pagefold.entities.explaining import Account, explain_pair
from pagefold.schemas.config import Config
from pagefold.schemas.config.loading import load_config, parse_config
from pagefold.schemas.entities import Entity, EntityEvent
from pagefold.schemas.errors import PagefoldError, suggest
from pagefold.schemas.events import Arrival, DeadLetter
from pagefold.schemas.records import Price, Record
from pagefold.stages.runner import Runner
from pagefold.store import open_store
from pagefold.streams.inputs import batch_events, read_batches

__all__ = ["Changes", "Entity", "EntityEvent", "Hit", "PagefoldError", "Pipeline", "Price"]


@dataclass
class Changes:
    events: list[EntityEvent] = field(default_factory=list)
    refused: list[DeadLetter] = field(default_factory=list)


class Pipeline:
    """The main job in this process. `config` is a config file's path, or its content as a dict.

    `state` is a file's path or a Redis address; without one, nothing outlives the pipeline.
    Use it from one thread at a time.
    """

    def __init__(
        self,
        config: Config | Mapping[str, Any] | str | PathLike[str],
        state: str | PathLike[str] | None = None,
        *,
        batch: int = 1000,
    ) -> None:
        if isinstance(config, str | PathLike):
            config = load_config(Path(config))
        elif isinstance(config, Mapping):
            config = parse_config(config)
        elif not isinstance(config, Config):
            raise TypeError("config is a config file's path, or its content as a dict")
        if batch < 1:
            raise ValueError("batch is at least 1")
        self.config = config
        self._batch = batch
        self._resources = ExitStack()
        self._store = self._resources.enter_context(
            open_store(fspath(state) if state else None, self.config.prefix)
        )
        self._cleaner = Cleaner(self.config)
        self._runner: Runner | None = None
        self._is_writer = False  # a pipeline that only reads can stand beside one that writes

    def feed(self, events: Iterable[Mapping[str, Any]], *, settle: bool = True) -> Changes:
        """Takes pages and ready-made records, and stores their effects before it returns.

        Pass `settle=False` while more of the same input is to come: sites are then learned from more pages.
        """
        if isinstance(events, Mapping | str):
            raise TypeError("feed takes a list of events; for files, use feed_files")
        return self._fold(batch_events(events, self._batch), settle)

    def feed_files(self, *inputs: str | PathLike[str], settle: bool = True) -> Changes:
        """Takes files and folders, as `pagefold run` does."""
        return self._fold(read_batches([fspath(each) for each in inputs], self.config, self._batch), settle)

    def entities(self) -> Iterator[Entity]:
        return self._catalog().entities()

    def entity(self, entity_id: str) -> Entity | None:
        return self._catalog().entity(entity_id)

    def records(self, entity_id: str) -> list[Record]:
        """The entity's members, each with its own clean values."""
        return self._catalog().members(entity_id)

    def lookup(self, fields: Mapping[str, Any], source: str = "") -> list[Hit]:
        """The stored entities that a record with these fields is most like, best first. Stores nothing."""
        if unknown := [name for name in fields if name not in (*self.config.fields, "source", "id")]:
            raise PagefoldError(
                f'"{unknown[0]}" is not in [fields].{suggest(unknown[0], self.config.fields)}'
            )
        source = source or str(fields.get("source", ""))
        catalog, record = self._catalog(), Record(source, "", self._cleaner.clean(fields, source=source))
        return catalog.steadily(lambda: catalog.lookup(record))

    def explain(self, first: str, second: str) -> Account:
        """Each is "source:id", a page's URL or an entity's id."""
        catalog = self._catalog()
        return catalog.steadily(
            lambda: explain_pair(catalog, catalog.resolve(first), catalog.resolve(second))
        )

    def notices(self) -> list[str]:
        """What was doubtful in the input so far, though nothing was refused for it."""
        return self._runner.intake.notices() if self._runner else []

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _catalog(self) -> Catalog:
        return Catalog(self.config, self._store)

    def _fold(self, batches: Iterable[list[Arrival]], settle: bool) -> Changes:
        if not self._is_writer:
            self._resources.enter_context(self._store.sole_writer())
            self._is_writer = True
        # After an error the runner may hold changes that were never stored, so it is not kept.
        runner, self._runner = self._runner or Runner(self.config, self._store), None
        changes = Changes()
        for step in runner.steps(batches, settle=settle):
            changes.events += step.events
            changes.refused += step.taken.refused
        self._runner = runner
        return changes
