"""Remembers the sources that were announced, so that a form repeated across a site is announced once."""

from xxhash import xxh3_64_hexdigest

from pagefold.discovery.finder import Finding
from pagefold.discovery.forms.interface import action_of, controls_of, identity_of
from pagefold.schemas.sources import Source
from pagefold.store.base import Store
from pagefold.web.document import Document

_TABLE = "sources"


class SourceLog:
    """Two workers may both announce a source, and so may a replay. Its id is then the same."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._unconfirmed: dict[bytes, bytes | None] = {}

    def new_source(self, finding: Finding, document: Document) -> Source | None:
        """None if it is known."""
        form, verdict = finding
        identity = identity_of(form, document)
        any_path, this_path = _digest(identity.shape), _digest(f"{identity.shape}\n\n{identity.path}")
        key = any_path if identity.sends_to_own_page else this_path
        if key in self._unconfirmed or self._store.get(_TABLE, key) is not None:
            return None
        # Both, because on the search page itself a site's search form sends to its own page.
        self._unconfirmed[any_path] = self._unconfirmed[this_path] = key
        return Source(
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

    def confirm(self) -> None:
        """Call once the new sources are safely published. Until then, a crash has them announced again."""
        if self._unconfirmed:
            self._store.write({_TABLE: self._unconfirmed})
            self._unconfirmed = {}


def _digest(text: str) -> bytes:
    return xxh3_64_hexdigest(text.encode(errors="replace")).encode()
