"""Splits texts that hold more than a value: "Brand: Acme", or "Leeds | Full time"."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from pagefold.extraction.labels import is_known_label, split_label
from pagefold.extraction.lists.columns import Reading
from pagefold.schemas.records import Texts

_LATER_LABEL = re.compile(r"(?<=\s)([^\W\d]{2,12}) ?[:：](?!//)")
_BAR = re.compile(r" ?[|｜] ?| [·•] ")
_LONGEST = 200
_SAMPLE = 5
_USUAL = 0.8  # the share of values that must split alike


def with_parts(readings: Iterable[Reading]) -> Iterator[Reading]:
    """A text that splits is kept too, behind its parts."""
    for reading in readings:
        first = next(iter(reading.values.values()), "")
        is_plain = not (reading.attribute or reading.is_joined or reading.place.in_heading)
        parts = []
        if is_plain and isinstance(first, str) and len(first) <= _LONGEST:
            if ":" in first or "：" in first:
                parts = _by_labels(reading)
            elif _BAR.search(first):
                parts = _by_bars(reading)
        yield from parts
        yield replace(reading, place=replace(reading.place, label=""), is_joined=True) if parts else reading


def _by_labels(reading: Reading) -> list[Reading]:
    texts = {row: text for row, text in reading.values.items() if isinstance(text, str)}
    sample = list(texts.values())[:_SAMPLE]
    pair = split_label(sample[0])
    if not pair or sum(text.startswith(pair[0]) for text in texts.values()) < _USUAL * len(texts):
        return []
    if reading.place.anchors and not is_known_label(pair[0]):
        return []  # titles that begin alike
    later = Counter(label for text in sample for label in set(_LATER_LABEL.findall(text, len(pair[0]))))
    labels = [pair[0], *(label for label, count in later.items() if count > max(1, len(sample) / 2))]
    splitter = re.compile(rf"({'|'.join(map(re.escape, labels))}) ?[:：]")
    values: dict[str, dict[int, Texts]] = {label: {} for label in labels}
    for row, text in texts.items():
        pieces = splitter.split(text)
        for label, value in zip(pieces[1::2], pieces[2::2], strict=True):
            values[label].setdefault(row, value.strip(" |/,;"))
    place = reading.place
    return [
        Reading(replace(place, path=f"{place.path}:{label}", label=label), found)
        for label, found in values.items()
        if found
    ]


def _by_bars(reading: Reading) -> list[Reading]:
    """Only rows with the usual number of parts are split: in another, a part may be missing anywhere."""
    split = {row: _BAR.split(text) for row, text in reading.values.items() if isinstance(text, str)}
    usual, count = Counter(map(len, split.values())).most_common(1)[0]
    if usual == 1 or count < max(_USUAL * len(split), 2) or reading.place.anchors:
        return []
    place = reading.place
    return [
        Reading(
            replace(place, path=f"{place.path}|{at}"),
            {row: parts[at] for row, parts in split.items() if len(parts) == usual},
        )
        for at in range(usual)
    ]
