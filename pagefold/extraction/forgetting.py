"""Drops what was learned about sites that send no more pages, so that an open crawl's state levels off."""

import time
from contextlib import suppress

from pagefold.extraction.lists.known import LISTS_TABLE
from pagefold.extraction.templates.holding import Holding
from pagefold.extraction.templates.library import SITES_TABLE, VERSIONS_TABLE, Library, expect_version
from pagefold.extraction.templates.statistics import STATISTICS_TABLE, stored_statistics
from pagefold.schemas.config import Config
from pagefold.store.base import ConflictError, Store, Writes
from pagefold.web.urls import site_of

_LEAST_IDLE_SECONDS = 30 * 24 * 3600  # a site that is crawled monthly keeps its templates under any window


def forget_idle_sites(config: Config, store: Store, holding: Holding) -> None:
    """What a person or an example taught is kept: it could not be learned again."""
    horizon = time.time() - max(config.match.window or 0, _LEAST_IDLE_SECONDS)
    idle = {name for name, statistics in stored_statistics(store) if statistics.last_seen < horizon}
    for name in idle - {site_of(example.url) for example in config.examples} - set(holding.sites()):
        site = Library(store).load(name)
        if not site.given_names:
            tables = SITES_TABLE, VERSIONS_TABLE, STATISTICS_TABLE, LISTS_TABLE
            deletions: Writes = {table: {name.encode(): None} for table in tables}
            with suppress(ConflictError):  # it has just come back
                store.write(deletions, expect=[expect_version(name, site)])
