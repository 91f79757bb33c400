"""Turns a record's values, as they came, into clean values of their declared types."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from pkgutil import resolve_name
from typing import Any

import msgspec

from pagefold.cleaning.conventions import Conventions, Doubt, Reading, conventions_of
from pagefold.cleaning.numbers import plain_number, read_coordinate
from pagefold.cleaning.prices import currency_of
from pagefold.cleaning.text import (
    half_width,
    plain_text,
    read_name,
    read_text,
    resolve_link,
)
from pagefold.schemas.config import Config
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.field_types import Traits
from pagefold.schemas.flat import scalars_of
from pagefold.schemas.records import Price, Scalar, Value
from pagefold.web.urls import host_of

Reader = Callable[[str, Conventions], Reading]

_NEVER_TEXT = frozenset({"price", "availability"})
_COORDINATES = frozenset({"latitude", "longitude"})
_LONGEST_TYPED_TEXT = 500  # a longer one is prose, not a date or a price
_LONGEST_REMEMBERED = 64
_MOST_REMEMBERED = 20_000  # texts for each field, over all conventions
_MOST_NOTICES = 100
_LONGEST_QUOTE = 60


class _Field:
    """Reads one field's values."""

    def __init__(self, name: str, traits: Traits) -> None:
        self.kind = traits.basis
        self.reader: Reader | None = resolve_name(traits.reader) if traits.reader else None
        if self.kind == "number" and name.lower() in _COORDINATES:
            self.reader = read_coordinate
        self._read_plain = read_name if traits.is_name else read_text
        # Values repeat, and a cache is quickest where the text alone is its key.
        self.read_short_plain = lru_cache(_MOST_REMEMBERED)(self._read_plain)
        self.read_short_text = lru_cache(_MOST_REMEMBERED)(self.read_text)

    def read_text(self, given: str, conventions: Conventions) -> Reading:
        text = self._read_plain(given)
        if text is None or self.reader is None:
            return text
        if not text.isascii() and (text := self._read_plain(half_width(text))) is None:
            return None
        if len(text) > _LONGEST_TYPED_TEXT:
            return Doubt(None if self.kind in _NEVER_TEXT else text, f"is too long for the type {self.kind}")
        reading = self.reader(text, conventions)
        return _one_or_many(reading) if type(reading) is tuple else reading

    def read_number(self, given: float, conventions: Conventions) -> Reading:
        """A JSON number needs no guess about its decimal mark."""
        if isinstance(given, int) and self.kind not in ("price", "number"):
            return self.read_text(str(given), conventions)
        number = plain_number(given) if abs(given) < 1e308 else None
        if number is None or self.kind == "number":
            return number
        if self.kind == "price":
            return Price(float(number), conventions.currency)
        return self.read_text(str(number), conventions)


class Cleaner:
    """Cleaning depends on the config and the record alone, and a clean value stays as it is."""

    def __init__(self, config: Config) -> None:
        self._input = config.input
        self._limits = config.limits
        self._fields = {name: _Field(name, spec.traits) for name, spec in config.fields.items()}
        self._conventions = lru_cache(_MOST_REMEMBERED)(self._find_conventions)
        self._notices: dict[tuple[str, str, str], str] = {}

    def clean(
        self,
        fields: Mapping[str, Any],
        *,
        source: str,
        url: str | None = None,
        language: str | None = None,
        place: str | None = None,
    ) -> dict[str, Value]:
        """The declared fields that have a value. Raises RefusedError only for a value past a limit."""
        conventions = self._conventions(source, host_of(url) if url else source, language)
        values: dict[str, Value] = {}
        for name, field in self._fields.items():
            given = fields.get(name)
            if given is None:
                continue
            if type(given) is not str or len(given) > _LONGEST_REMEMBERED:
                reading = self._read(name, given, conventions)
            elif field.reader is None:
                reading = field.read_short_plain(given)
            else:
                reading = field.read_short_text(given, conventions)
            if isinstance(reading, Doubt):
                self._note(reading, given, name, source, place or url)
                reading = _one_or_many(reading.kept) if isinstance(reading.kept, tuple) else reading.kept
            if reading is not None:
                values[name] = _resolve_links(reading, url) if url and field.kind == "url" else reading
        return values

    def notices(self) -> list[str]:
        """All so far: one for each source, field and cause of doubt, quoting the first such value."""
        return list(self._notices.values())

    def _find_conventions(self, source: str, host: str, language: str | None) -> Conventions:
        return conventions_of(self._input.of_source(source), host, language)

    def _read(self, name: str, given: object, conventions: Conventions) -> Reading:
        field = self._fields[name]
        if isinstance(given, str):
            if len(given) > (limit := self._limits.value_characters):
                raise RefusedError(f'"{name}" is longer than {limit:,} characters (limits.value_characters)')
            return field.read_text(given, conventions)
        if isinstance(given, bool):
            return field.read_text(str(given).lower(), conventions)
        if isinstance(given, int | float):
            return field.read_number(given, conventions)
        if isinstance(given, list | tuple):
            return self._read_many(name, given, conventions)
        if isinstance(given, Price):
            given = msgspec.structs.asdict(given)
        if isinstance(given, Mapping):
            return self._read_object(name, given, conventions)
        return None if given is None else self._read(name, str(given), conventions)

    def _read_many(self, name: str, items: list[Any] | tuple[Any, ...], conventions: Conventions) -> Reading:
        if len(items) > (limit := self._limits.fields_per_record):
            raise RefusedError(f'"{name}" has more than {limit:,} values (limits.fields_per_record)')
        readings = [self._read(name, item, conventions) for item in items]
        kept = _one_or_many(tuple(scalar for reading in readings for scalar in _scalars(reading)))
        doubt = next((reading for reading in readings if isinstance(reading, Doubt)), None)
        return doubt.keeping(kept) if doubt else kept

    def _read_object(self, name: str, given: Mapping[str, Any], conventions: Conventions) -> Reading:
        """Reads {"amount", "currency"}, a named thing such as {"name": "Acme"}, or an address in parts."""
        kind = self._fields[name].kind
        if kind == "price":
            sign = _first_of(given, "currency", "priceCurrency")
            stated = conventions._replace(currency=currency_of(str(sign or ""), conventions))
            amount = _first_of(given, "amount", "price", "value", "lowPrice")
            return Doubt(None, "holds no amount") if amount is None else self._read(name, amount, stated)
        main = _first_of(given, "url" if kind == "url" else "name", "value", "@value")
        if main is not None and kind != "address":
            return self._read(name, main, conventions)
        parts = self._read(name, [part for key, part in given.items() if key[:1] != "@"], conventions)
        if self._fields[name].reader or kind == "url":
            return parts
        return (" " if kind == "person" else ", ").join(map(str, _scalars(parts))) or None

    def _note(self, doubt: Doubt, given: object, name: str, source: str, place: str | None) -> None:
        key = (source, name, doubt.cause)
        if key in self._notices or len(self._notices) >= _MOST_NOTICES:
            return
        quote = plain_text(str(given))[:_LONGEST_QUOTE]
        kept = next(iter(_scalars(doubt)), None)
        if kept is None:
            outcome = "it is left out"
        elif isinstance(kept, str) and kept in half_width(plain_text(str(given))):
            outcome = "it is kept as text"
        else:
            outcome = f"it is read as {kept.amount if isinstance(kept, Price) else kept}"
        fix = f' Set {doubt.setting} under [input] or [input.sources."{source}"].' if doubt.setting else ""
        self._notices[key] = f'{place or source}: {name} "{quote}" {doubt.cause}; {outcome}.{fix}'


def _first_of(given: Mapping[str, Any], *keys: str) -> object:
    return next((given[key] for key in keys if given.get(key) is not None), None)


def _scalars(reading: Reading) -> tuple[Scalar, ...]:
    return scalars_of(reading.kept if isinstance(reading, Doubt) else reading)


def _one_or_many(scalars: tuple[Scalar, ...]) -> Value | None:
    distinct = tuple(dict.fromkeys(scalars))
    return distinct if len(distinct) > 1 else next(iter(distinct), None)


def _resolve_links(value: Value, page_url: str) -> Value:
    return _one_or_many(tuple(resolve_link(str(link), page_url) for link in _scalars(value))) or value
