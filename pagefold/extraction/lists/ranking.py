"""Which column is the rows' title, and which columns are worth most."""

import re
from collections.abc import Iterable

from pagefold.extraction.lists.columns import CUT_OFF, Reading
from pagefold.extraction.lists.links import own_links, websites
from pagefold.extraction.lists.regions import Row
from pagefold.extraction.lists.traits import (
    DISTINCT,
    PROSE_MASS,
    Table,
    Traits,
    is_about_another,
    names_title,
)
from pagefold.extraction.naming.columns import Column
from pagefold.schemas.records import Texts
from pagefold.web.urls import absolute_url

_WORD = re.compile(r"[^\W_]")
_LINK_USEFULNESS = 0.5
_HINTS = 4


def ranked_columns(readings: Iterable[Reading], rows: list[Row], base_url: str) -> Table:
    """The columns that hold data, and each row's own link."""
    kept = _with_data(readings, len(rows), base_url)
    shown = [reading for reading in kept if reading.attribute in ("", "alt")]
    headlines = {reading: _headline(reading, kept[reading], turn) for turn, reading in enumerate(shown)}
    title = max(shown, key=headlines.__getitem__, default=None)
    links = own_links(title, kept, rows, base_url)
    if title and (uncut := _uncut(title, kept)):
        headlines[uncut], title = headlines.pop(title), uncut
    body = max(shown, key=lambda each: kept[each].mass * kept[each].filled * _directness(each), default=None)
    columns = []
    for reading, traits in kept.items():
        place, headline = reading.place, headlines.get(reading, 0.0)
        hints = ("image",) if reading.attribute == "src" else place.hints[:_HINTS]
        if reading is body and reading is not title and traits.mass > PROSE_MASS / 2:
            hints = ("description", *hints)
        columns.append(
            Column(
                key=place.path,
                values=list(map(reading.values.get, range(len(rows)))),
                labels=(place.label,) if place.label and reading.attribute != "src" else (),
                hints=hints,
                headline=min(0.5 + headline, 1.0) if reading is title else headline / 2,
                usefulness=1.0 if reading is title else traits.usefulness * _directness(reading),
            )
        )
    for name, urls in (("url", links), ("website", websites(rows, links, base_url))):
        if any(urls):
            columns.append(Column(f"@{name}", list(urls), hints=(name,), usefulness=_LINK_USEFULNESS))
    return Table(columns, links)


def _with_data(readings: Iterable[Reading], rows: int, base_url: str) -> dict[Reading, Traits]:
    """Without separators, icons, and columns that only repeat another."""
    kept: dict[Reading, Traits] = {}
    for reading in sorted(readings, key=lambda reading: bool(reading.attribute)):
        values = reading.values = _data_in(reading, base_url)
        if values and all(values != other.values for other in kept):
            traits = Traits.of(values.values(), rows)
            if not reading.attribute or traits.distinct > (DISTINCT / 2 if reading.attribute == "src" else 0):
                kept[reading] = traits
    return kept


def _data_in(reading: Reading, base_url: str) -> dict[int, Texts]:
    values = reading.values
    if reading.attribute != "src":
        return {row: text for row, text in values.items() if isinstance(text, list) or _WORD.search(text)}
    urls = {
        src: src if src.startswith("http") else absolute_url(base_url, src)
        for src in set(map(str, values.values()))
    }
    return {row: url for row, src in values.items() if (url := urls[str(src)])}


def _directness(reading: Reading) -> float:
    if reading.attribute:
        return 0.55 if reading.attribute == "src" else 0.4
    return 0.4 if reading.place.is_part else 0.6 if reading.is_joined else 1.0


def _headline(reading: Reading, traits: Traits, turn: int) -> float:
    """From 0 to 1. A title comes early, in a heading or a link, and is a few words that differ by row."""
    place = reading.place
    marks = (1 + 1.5 * place.in_heading + 1.5 * bool(place.anchors) + names_title(place.names)) / 5
    doubt = (0.5 if is_about_another(place.names) else 1) * (0.4 if reading.attribute else 1)
    doubt *= 0.5 if place.is_part else 0.8 if reading.is_joined else 1
    return traits.title_likeness * marks * doubt / (1 + turn / 10)


def _uncut(title: Reading, kept: dict[Reading, Traits]) -> Reading | None:
    """The tooltip that has the whole of a title that the page cuts short."""
    for row, text in title.values.items():
        if isinstance(text, str) and text.endswith(CUT_OFF):
            start = text.rstrip(".… ")
            tips = (tip for tip in kept if tip.attribute and len(tip.values) >= len(title.values))
            return next((tip for tip in tips if str(tip.values.get(row)).startswith(start)), None)
    return None
