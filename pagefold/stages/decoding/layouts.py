"""Where events hold their parts: the config's paths, then a preset's, then the standard names."""

from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any, NamedTuple

from pagefold.schemas.columns import column_key
from pagefold.schemas.config import Config
from pagefold.schemas.config.input import BodyEncoding, Preset

Event = dict[str, Any]
Getter = Callable[[Event], Any]

_STANDARD_KEYS = frozenset(map(column_key, ("id", "source", "fetched_at", "deleted")))


class Producer(NamedTuple):
    paths: dict[str, tuple[str, ...]] = {}
    body_encoding: BodyEncoding = "text"
    cuts_bodies_at: int | None = None  # bytes


# These producers send text or base64 by a setting of theirs, with no marker.
PRODUCERS: dict[Preset | None, Producer] = {
    None: Producer(),
    "scrapy-cluster": Producer(
        {
            "url": ("response_url",),
            "body": ("body",),
            "charset": ("encoding",),
            "status": ("status_code",),
            "headers": ("response_headers",),
            "fetched_at": ("timestamp",),
        },
        "either",
    ),
    "scrapy-kafka": Producer(
        {
            "body": ("body", "raw_content"),
            "charset": ("encoding",),
            "status": ("status_code",),
            "headers": ("response_headers",),
            "fetched_at": ("timestamp", "timestamp_crawl"),
            "id": ("_id",),
        },
        "either",
    ),
    "nutch": Producer(
        {"url": ("url", "id"), "body": ("binaryContent",), "fetched_at": ("tstamp",)}, "either", 2**20
    ),
}


class Layout:
    """Resolves the paths once for all events that have the same keys. A part they lack is None."""

    def __init__(self, keys: tuple[str, ...], config: Config, source: str = "") -> None:
        # Of two keys that differ only in case or spacing, the exact one wins, and otherwise the first.
        self._keys = {column_key(key): key for key in reversed(keys)} | {key: key for key in keys}
        self._preset = PRODUCERS[config.input.preset].paths
        settings, page = config.input.of_source(source), config.input.page

        self.url = self._part("url", page.url)
        self.html = self._getter(["html"])
        self.body_base64 = self._getter(["body_base64"])
        self.body = self._getter([*page.body, *self._preset.get("body", ())])
        self.charset = self._getter([*page.charset, *self._preset.get("charset", ())])
        self.status = self._part("status", page.status)
        self.headers = self._part("headers", page.headers)
        self.fetched_at = self._part("fetched_at", settings.fetched_at)
        self.id = self._part("id", settings.id)
        self.source = self._part("source", config.input.source)
        self.deleted = self._part("deleted", settings.deleted)

        self.other_keys = [key for key in keys if column_key(key) not in _STANDARD_KEYS]
        getters = {
            name: self._getter([*settings.columns.get(name, ()), name])
            for name in config.fields or self.other_keys
        }
        self.fields = {name: getter for name, getter in getters.items() if getter}
        self.is_page = self._is_page(config)

    def _is_page(self, config: Config) -> bool:
        if self.body or self.body_base64 or (self.html and "html" not in config.fields):
            return bool(self.url or not self.id)
        if config.input.preset == "nutch" and self.url and not self.source:
            return True
        # A crawler may report a failed fetch with no body at all.
        has_fields = config.fields and self.fields.keys() - {"url", "status"}
        return bool(self.url and self.status and not (self.id or has_fields))

    def _part(self, name: str, configured: tuple[str, ...]) -> Getter | None:
        return self._getter([*configured, *self._preset.get(name, ()), name])

    def _getter(self, paths: Iterable[str]) -> Getter | None:
        routes = list(dict.fromkeys(filter(None, map(self._route, paths))))
        if not routes:
            return None
        if len(routes) == 1 and len(routes[0]) == 1:
            return itemgetter(routes[0][0])
        return lambda event: next(
            (value for route in routes if (value := _follow(event, route)) not in (None, "", [])), None
        )

    def _route(self, path: str) -> tuple[str, ...] | None:
        """A column may have a dot in its name, so the whole path is tried as a key first."""
        for first, *rest in ([path], path.replace("[", ".").replace("]", "").split(".")):
            if (key := self._keys.get(first) or self._keys.get(column_key(first))) is not None:
                return (key, *rest)
        return None


def _follow(node: Any, route: tuple[str, ...]) -> Any:
    for depth, step in enumerate(route):
        if isinstance(node, dict):
            node = node.get(step)
        elif not isinstance(node, list):
            return None
        elif step.isdecimal():
            node = node[int(step)] if int(step) < len(node) else None
        else:
            return [value for item in node if (value := _follow(item, route[depth:])) is not None]
    return node


def single(getter: Getter | None, event: Event) -> Any:
    """The part's one value, or None. Some producers wrap every value in a list."""
    value = getter(event) if getter else None
    if type(value) is list and len(value) <= 1:
        value = value[0] if value else None
    return None if value == "" else value
