"""Tells pages from ready-made records, and gives each record its source, id and declared fields."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

import msgspec
from xxhash import xxh3_128_hexdigest

from pagefold.cleaning.conventions import conventions_of
from pagefold.schemas.columns import column_key
from pagefold.schemas.config import Config
from pagefold.schemas.errors import RefusedError, suggest
from pagefold.schemas.events import Arrival, Page, ReadyRecord, Stamp
from pagefold.stages.decoding.layouts import Event, Getter, Layout, single
from pagefold.stages.decoding.pages import page_of
from pagefold.stages.decoding.payloads import event_of
from pagefold.stages.decoding.stamps import stamp_of
from pagefold.web.urls import site_of

_MOST_LAYOUTS = 1024
_MOST_KEYS_KEPT = 1000  # to suggest one in a notice
_MOST_KEYS_SHOWN = 12
_LONGEST_NAME = 4096  # of an id or a source
_MADE_ID_LENGTH = 20  # hex digits: a clash is unlikely among billions of one source's records
_MOST_NOTICES = 20
_COLUMNS_HINT = 'To read a field from another column, set FIELD = "COLUMN" under [input.columns].'
_YES = frozenset({"true", "1", "1.0", "yes", "y", "t", "x", "wahr", "vrai", "是"})


class EventDecoder:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._layout = lru_cache(_MOST_LAYOUTS)(self._new_layout)
        self._conventions = lru_cache(_MOST_LAYOUTS)(
            lambda source: conventions_of(config.input.of_source(source), source, None)
        )
        # Most of a known page is never read. With a preset or a shape of its own, "html" may be base64.
        self._put_off = None if config.input.preset or config.input.page.body_encoding else "html"
        self._unseen_fields = set(config.fields)
        self._record_keys: dict[str, None] = {}
        self._fieldless_sources: dict[str, str] = {}  # source: its notice
        self._saw_pages = self._saw_records = False

    def decode(self, arrival: Arrival) -> Page | ReadyRecord:
        """Raises RefusedError."""
        event = event_of(arrival, self._config.limits, self._put_off)
        layout = self._layout(tuple(event), "")
        if layout.is_page:
            self._saw_pages = True
            return page_of(
                event, layout, self._config, self._stamp(arrival, event, layout, ""), arrival.place
            )
        if type(event.get("html")) is msgspec.Raw:
            event = event_of(arrival, self._config.limits)
        source = self._source(arrival, event, layout)
        if source in self._config.input.sources:
            layout = self._layout(tuple(event), source)
        return self._record(arrival, event, layout, source)

    def for_topic(self, arrival: Arrival) -> tuple[Literal["pages", "records"], bytes]:
        """The topic that the arrival belongs on, and a message that decodes there as it does here."""
        decoded = self.decode(arrival)
        payload = arrival.payload
        if isinstance(decoded, ReadyRecord):
            event = event_of(arrival, self._config.limits)
            if single(self._layout(tuple(event), "").source, event) is None:
                payload = event | {"source": decoded.source}
        message = payload if isinstance(payload, bytes) else msgspec.json.encode(payload)
        return "pages" if isinstance(decoded, Page) else "records", message

    def notices(self) -> list[str]:
        """Names the declared fields that no record has had so far, and sources that have none of them."""
        spare = [key for key in self._record_keys if key not in self._config.fields]
        hints = {name: suggest(name, spare) for name in self._config.fields if name in self._unseen_fields}
        notices = [f'No record has the field "{name}".{hint}' for name, hint in hints.items() if hint]
        if (rest := [name for name, hint in hints.items() if not hint]) and not self._saw_pages:
            notices.append(f"No record has: {_listed(rest)}. They have: {_listed(self._record_keys)}.")
        notices += self._fieldless_sources.values()
        return [f"{notice} {_COLUMNS_HINT}" for notice in notices] if self._saw_records else []

    def _new_layout(self, keys: tuple[str, ...], source: str) -> Layout:
        if sum(map(len, keys)) > (limit := self._config.limits.value_characters):
            raise RefusedError(f"its keys are longer than {limit:,} characters (limits.value_characters)")
        layout = Layout(keys, self._config, source)
        if not layout.is_page and len(self._record_keys) < _MOST_KEYS_KEPT:
            self._record_keys.update(dict.fromkeys(keys))
        return layout

    def _source(self, arrival: Arrival, event: Event, layout: Layout) -> str:
        if source := _name_in(event, layout.source, "source"):
            return source
        if arrival.source in self._config.input.sources:
            return arrival.source
        url = single(layout.url, event)
        return (isinstance(url, str) and site_of(url)) or arrival.source

    def _record(self, arrival: Arrival, event: Event, layout: Layout, source: str) -> ReadyRecord:
        record_id = _name_in(event, layout.id, "id")
        stamp = self._stamp(arrival, event, layout, source)
        if layout.deleted and str(single(layout.deleted, event)).strip().lower() in _YES:
            if not record_id:
                raise RefusedError('a deletion needs the "id" of its record')
            return ReadyRecord(source, record_id, {}, stamp, deleted=True)
        fields = {name: get(event) for name, get in layout.fields.items()}
        self._saw_records = True
        if self._unseen_fields:
            self._unseen_fields.difference_update(name for name in fields if fields[name] is not None)
        if not fields and not record_id:
            raise RefusedError(
                f"neither a page nor a record with a declared field. It has: {_listed(event) or 'nothing'}. "
                "Map them under [input.page] or [input.columns]."
            )
        if not fields and layout.other_keys and len(self._fieldless_sources) < _MOST_NOTICES:
            notice = f"{arrival.place}: this record has no declared field. It has: {_listed(event)}."
            self._fieldless_sources.setdefault(source, notice)
        return ReadyRecord(source, record_id or _made_id(event, layout), fields, stamp)

    def _stamp(self, arrival: Arrival, event: Event, layout: Layout, source: str) -> Stamp:
        if layout.fetched_at and (fetched_at := single(layout.fetched_at, event)) is not None:
            return stamp_of(arrival, fetched_at, self._conventions(source))
        return Stamp(arrival.arrived, arrival.arrived, arrival.partition, arrival.offset)


def _name_in(event: Event, getter: Getter | None, part: str) -> str:
    """An id or a source as text, so that 7, 7.0 and "7" are the same."""
    given = getter(event) if getter else ""
    if type(given) is not str:
        given = single(getter, event)
        if isinstance(given, dict) and len(given) == 1:  # as MongoDB writes it: {"$oid": "…"}
            (given,) = given.values()
        if isinstance(given, dict | list | bool):
            raise RefusedError(f'"{part}" must be a string or a number')
        given = "" if given is None else str(given).removesuffix(".0" if type(given) is float else "")
    if len(given) > _LONGEST_NAME or "\0" in given:
        raise RefusedError(f'"{part}" is longer than {_LONGEST_NAME:,} characters, or holds a NUL')
    return given.strip()


def _made_id(event: Event, layout: Layout) -> str:
    """From all that the record says, so that it depends on no order, config or file format."""
    fetched_at = layout.fetched_at(event) if layout.fetched_at else None
    parts = sorted(
        (column_key(key), " ".join(str(value).split()))
        for key, value in event.items()
        if value not in (None, "", fetched_at) and column_key(key) != "source"
    )
    return xxh3_128_hexdigest(msgspec.json.encode(parts))[:_MADE_ID_LENGTH]


def _listed(keys: Iterable[str]) -> str:
    names = [key[:40] for key in keys]
    return ", ".join(names[:_MOST_KEYS_SHOWN]) + (", …" if len(names) > _MOST_KEYS_SHOWN else "")
