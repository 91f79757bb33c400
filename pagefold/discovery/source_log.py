"""Remembers the sources that were announced, so that a form repeated across a site is announced once."""

from itertools import islice

import msgspec
from xxhash import xxh3_64_hexdigest

from pagefold.discovery.finder import Finding
from pagefold.discovery.forms.interface import action_of, controls_of, identity_of
from pagefold.schemas.sources import Source
from pagefold.store.base import Store
from pagefold.web.document import Document

_SOURCES = "sources"  # id: the source as JSON
_SEEN = "sources.seen"  # a digest of an identity: the id


class SourceLog:
    """Two workers may both announce a source, and so may a replay. Its id is then the same."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._sources: dict[bytes, bytes] = {}
        self._seen: dict[bytes, bytes] = {}

    def new_source(self, finding: Finding, document: Document) -> Source | None:
        """None if it is known."""
        form, verdict = finding
        identity = identity_of(form, document)
        any_path, this_path = _digest(identity.shape), _digest(f"{identity.shape}\n\n{identity.path}")
        key = any_path if identity.sends_to_own_page else this_path
        if key in self._seen or self._store.get(_SEEN, key) is not None:
            return None
        # Both, because on the search page itself a site's search form sends to its own page.
        self._seen[any_path] = self._seen[this_path] = key
        source = Source(
            id=key.decode(),
            site=document.site,
            url=document.url,
            form=form.index,
            action=action_of(form, document),
            method="POST" if form.posts else "GET",
            controls=controls_of(form),
            subject=verdict.subject,
            rule=verdict.rule,
        )
        self._sources[key] = msgspec.json.encode(source)
        return source

    def confirm(self) -> None:
        """Call once the new sources are safely published. Until then, a crash has them announced again."""
        if self._sources:
            self._store.write({_SOURCES: self._sources, _SEEN: self._seen})
        self.discard()

    def discard(self) -> None:
        """Forgets the sources that were not confirmed."""
        self._sources, self._seen = {}, {}


def stored_sources(store: Store, limit: int | None = None) -> tuple[int, list[Source]]:
    """How many sources were found, and up to `limit` of them, by site."""
    sources = [msgspec.json.decode(row, type=Source) for _, row in islice(store.scan(_SOURCES), limit)]
    return store.count(_SOURCES), sorted(sources, key=lambda source: (source.site, source.action, source.id))


def _digest(text: str) -> bytes:
    return xxh3_64_hexdigest(text.encode(errors="replace")).encode()
