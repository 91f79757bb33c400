"""Each site's templates in the store, shared by all workers and installed by compare-and-set."""

from collections.abc import Callable, Sequence

import msgspec

from pagefold.extraction.templates.abridging import Abridger
from pagefold.extraction.templates.model import Site
from pagefold.extraction.templates.reading import Reader
from pagefold.store.base import ConflictError, Expect, Store

SITES_TABLE = "extract.sites"
VERSIONS_TABLE = "extract.versions"  # apart from the sites, so that checking a cached one reads a few bytes
_MOST_CACHED = 2000


class CompiledSite:
    """What extraction needs of a site, without its sample values."""

    def __init__(self, site: Site) -> None:
        self.readers = [Reader(template) for template in site.templates]
        self.facts = msgspec.structs.replace(site, templates=[])
        self.version = site.version
        self.abridger = Abridger(self.readers)


_UNKNOWN = CompiledSite(Site())


def expect_version(name: str, site: Site) -> Expect:
    return Expect(VERSIONS_TABLE, name.encode(), b"%d" % site.version if site.version else None)


class Library:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: dict[str, CompiledSite] = {}

    def versions(self, names: Sequence[str]) -> list[int]:
        return [int(row or 0) for row in self._store.read(VERSIONS_TABLE, [name.encode() for name in names])]

    def compiled(self, name: str, version: int) -> CompiledSite:
        """The site at this version, or a later one."""
        if not version:
            return _UNKNOWN
        cached = self._cache.pop(name, None)
        is_current = cached is not None and cached.version == version
        return self._remember(name, cached if cached and is_current else CompiledSite(self.load(name)))

    def load(self, name: str) -> Site:
        row = self._store.get(SITES_TABLE, name.encode())
        return msgspec.msgpack.decode(row, type=Site) if row else Site()

    def install(self, name: str, change: Callable[[Site], bool]) -> CompiledSite:
        """`change` edits the stored site, and says whether it did. It runs again if another was first."""
        key = name.encode()
        while True:
            site = self.load(name)
            expected = expect_version(name, site)
            if not change(site):
                return self._remember(name, CompiledSite(site))
            site.version += 1
            writes = {
                SITES_TABLE: {key: msgspec.msgpack.encode(site)},
                VERSIONS_TABLE: {key: b"%d" % site.version},
            }
            try:
                self._store.write(writes, expect=[expected])
            except ConflictError:
                continue
            return self._remember(name, CompiledSite(site))

    def _remember(self, name: str, site: CompiledSite) -> CompiledSite:
        self._cache[name] = site
        if len(self._cache) > _MOST_CACHED:
            del self._cache[next(iter(self._cache))]
        return site
