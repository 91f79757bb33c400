"""A pipeline as seen from outside: its stores, and its Kafka if it has one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pagefold.entities.catalog import Catalog
from pagefold.schemas.config import Config
from pagefold.store import open_stores
from pagefold.store.base import Store

if TYPE_CHECKING:
    from pagefold.streams.cluster import Cluster


@dataclass(frozen=True)
class Deployment:
    config: Config  # as the user gave it; a catalog's has the fields that the state was built under
    stores: Sequence[Store]
    cluster: "Cluster | None" = None

    @property
    def store(self) -> Store:
        """The one that holds whatever is not sharded."""
        return self.stores[0]

    def catalog(self, most_merged: int | None = None) -> Catalog:
        return Catalog(self.config, *self.stores, most_merged=most_merged)


@contextmanager
def open_deployment(config: Config, state: str, broker: str | None) -> Iterator[Deployment]:
    cluster = None
    if broker:
        from pagefold.streams.cluster import Cluster

        cluster = Cluster(config, broker)
    with open_stores(state, config.prefix, create=False) as stores:
        yield Deployment(config, stores, cluster)
