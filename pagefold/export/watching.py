"""Follows a store that has no topic, by looking at it again and again."""

import time
from collections.abc import Iterator

from pagefold.entities.catalog import Catalog
from pagefold.schemas.entities import Entity

_SECONDS_BETWEEN_LOOKS = 0.5


def watch_entities(catalog: Catalog) -> Iterator[dict[str, Entity | None]]:
    """Yields every live entity in one dict, then what changed after each commit, without end."""
    totals = catalog.totals()  # they hold the time of the last commit
    live: dict[str, Entity | None] = {entity.id: entity for entity in catalog.entities()}
    versions = {entity.id: entity.version for entity in live.values() if entity}
    yield live
    del live
    while True:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        seen, totals = totals, catalog.totals()
        if totals == seen:
            continue
        before, versions = versions, {}
        changes: dict[str, Entity | None] = {}
        for entity in catalog.entities():
            versions[entity.id] = entity.version
            if before.pop(entity.id, None) != entity.version:
                changes[entity.id] = entity
        if changes or before:
            yield changes | dict.fromkeys(before)
