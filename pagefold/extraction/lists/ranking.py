"""Which column is the rows' title, and which columns are worth most."""

import re
from collections.abc import Iterable
from itertools import takewhile

from msgspec.structs import replace

from pagefold.extraction.labels import is_known_label, name_for_label
from pagefold.extraction.lists.columns import CUT_OFF, LIST_PRICE, WHOLE_ROW, Reading
from pagefold.extraction.lists.links import hrefs_of, is_of_another, named_folder, own_links, websites
from pagefold.extraction.lists.scoring import Row
from pagefold.extraction.lists.traits import (
    DISTINCT,
    NAME_LIKE,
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
_MAIN_USEFULNESS = 0.81  # above that of any column but the title
_HINTS = 4
_PRICE_FIT, _DATE_FIT = 0.5, 0.6  # that a column's typical value must pass
# Against a text that stands on its own.
_IMAGE_WORTH, _ATTRIBUTE_WORTH, _PART_WORTH, _JOINED_WORTH = 0.55, 0.4, 0.4, 0.6


def ranked_columns(readings: Iterable[Reading], rows: list[Row], base_url: str) -> Table:
    """The columns that hold data, and each row's own link."""
    kept = _with_data(readings, len(rows), base_url)
    shown = [reading for reading in kept if reading.attribute in ("", "alt")]
    headlines = {reading: _headline(reading, kept[reading], turn) for turn, reading in enumerate(shown)}
    title = _title(headlines, kept)
    links = own_links(title, kept, rows, base_url)
    if title and (uncut := _uncut(title, kept)):
        headlines[uncut], title = headlines.pop(title), uncut
    meanings = _meanings(shown, kept)
    if title and meanings.get(title) == "description" and not (title.place.anchors or title.place.in_heading):
        title = None  # posts and reviews need not have one
    columns = []
    for reading, traits in kept.items():
        column, headline = _column(reading, traits, len(rows)), headlines.get(reading, 0.0)
        column.headline = headline / 2
        if reading is title and meanings.get(title) != "date":
            column.headline, column.usefulness = min(0.5 + headline, 1.0), 1.0
        elif reading in meanings:
            column.hints = (meanings[reading], *column.hints)
            column.usefulness = max(column.usefulness, _MAIN_USEFULNESS * traits.filled)
        elif not reading.attribute and (folder := named_folder(reading, links)):
            column.hints += (folder,)
        columns.append(column)
    for name, urls in (("url", links), ("website", websites(rows, links, base_url))):
        if any(urls):
            columns.append(Column(f"@{name}", list(urls), hints=(name,), usefulness=_LINK_USEFULNESS))
    return Table(columns, links)


def _column(reading: Reading, traits: Traits, rows: int) -> Column:
    place = reading.place
    column = Column(place.path, list(map(reading.values.get, range(rows))))
    column.usefulness = traits.usefulness * _directness(reading)
    if reading.attribute == "src":
        column.hints = ("image",)
    else:
        column.labels, column.hints = (place.label,) if place.label else (), place.hints[:_HINTS]
    return column


def _title(headlines: dict[Reading, float], kept: dict[Reading, Traits]) -> Reading | None:
    """A company's name may be the longer one, but a linked name before it is what the row offers."""
    best = max(headlines, key=headlines.__getitem__, default=None)
    if best is None or best.place.in_heading:
        return best
    earlier = [
        reading
        for reading in takewhile(lambda reading: reading is not best, headlines)
        if kept[reading].title_likeness > NAME_LIKE and not reading.attribute and not reading.is_joined
        if reading.place.anchors and hrefs_of(reading) != hrefs_of(best) and not is_of_another(reading)
    ]
    if earlier and (is_of_another(best) or kept[best].are_organizations()):
        return max(earlier, key=headlines.__getitem__)
    return best


def _meanings(shown: list[Reading], kept: dict[Reading, Traits]) -> dict[Reading | None, str]:
    """The rows' price, date and free text, as far as their values tell."""
    amounts = [reading for reading in shown if kept[reading].fit("price") > _PRICE_FIT]
    _label_amounts(amounts, kept)
    return {_price(amounts, kept): "price", _date(shown, kept): "date", _body(shown, kept): "description"}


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
        return {
            row: text
            for row, text in values.items()
            if isinstance(text, list) or text[:1].isalnum() or _WORD.search(text)
        }
    urls = {
        src: src if src.startswith("http") else absolute_url(base_url, src)
        for src in set(map(str, values.values()))
    }
    return {row: url for row, src in values.items() if (url := urls[str(src)])}


def _body(shown: list[Reading], kept: dict[Reading, Traits]) -> Reading | None:
    """The rows' free text."""
    prose = [
        reading
        for reading in shown
        if kept[reading].mass > PROSE_MASS / 2 and reading.place.path != WHOLE_ROW
    ]
    return max(
        prose, key=lambda each: kept[each].mass * kept[each].usefulness * _directness(each), default=None
    )


def _date(shown: list[Reading], kept: dict[Reading, Traits]) -> Reading | None:
    """When the rows are from: the fullest of their dates, and the one that changes most from row to row."""

    def fitness(reading: Reading) -> float:
        traits = kept[reading]
        worth = traits.usefulness * (1 + traits.fit("date"))
        # One with a label, such as "Joined", is seldom the row's own. The length only settles ties.
        return (worth / 2 if reading.place.label else worth) + traits.mass / 200

    dates = (reading for reading in shown if kept[reading].fit("date") > _DATE_FIT)
    return max(dates, key=fitness, default=None)


def _label_amounts(amounts: list[Reading], kept: dict[Reading, Traits]) -> None:
    """A struck amount is never the price. The only other is, even if it is the same in every row."""
    current = [reading for reading in amounts if LIST_PRICE not in reading.place.hints]
    for reading in amounts:
        place = reading.place
        if reading not in current:
            reading.place = replace(place, label=LIST_PRICE, hints=(LIST_PRICE,))
        elif len(current) == 1 and not place.label and not kept[reading].distinct:
            meaning = next(map(name_for_label, filter(is_known_label, place.hints[:_HINTS])), "price")
            reading.place = replace(place, label=meaning)


def _price(amounts: list[Reading], kept: dict[Reading, Traits]) -> Reading | None:
    """The plainest amount of money, where no label or class says what any of them is."""
    amounts = [each for each in amounts if kept[each].filled > 0.5 and each.place.label != LIST_PRICE]
    if any(each.place.label or any(map(is_known_label, each.place.hints[:_HINTS])) for each in amounts):
        return None
    return max(
        amounts,
        key=lambda each: kept[each].fit("price") * kept[each].filled * _directness(each),
        default=None,
    )


def _directness(reading: Reading) -> float:
    if reading.attribute:
        return _IMAGE_WORTH if reading.attribute == "src" else _ATTRIBUTE_WORTH
    return _PART_WORTH if reading.place.is_part else _JOINED_WORTH if reading.is_joined else 1.0


def _headline(reading: Reading, traits: Traits, turn: int) -> float:
    """From 0 to 1. A title comes early, in a heading or a link, and is a few words that differ by row."""
    place = reading.place
    stands_out = 1.5 if place.in_heading else place.in_bold and turn == 0 and not place.anchors
    marks = (1 + stands_out + 1.5 * bool(place.anchors) + names_title(place.names)) / 5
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
