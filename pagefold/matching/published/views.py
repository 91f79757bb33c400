"""A record as the published methods see it: one plain text a field."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from pagefold.matching.forms import terms_of
from pagefold.matching.forms.terms import Mark
from pagefold.matching.forms.text import fold
from pagefold.matching.partition import part_of
from pagefold.schemas.config import Config
from pagefold.schemas.records import Price, Record, Value

_NUMERIC = ("price", "number", "year", "availability")
_OTHER_SPELLINGS = (Mark.PAIR, Mark.ACRONYM, Mark.PINYIN)


class View(NamedTuple):
    texts: list[str]  # in the order of the declared fields; "" for a missing value
    words: list[str]  # for the cheap similarity
    part: int  # a hash of the key attribute, or 0 if it has none


class Finder(Protocol):
    """An index that says which stored records a record is to be compared with."""

    def add(self, number: int, view: View) -> None: ...

    def remove(self, number: int, view: View) -> None: ...

    def near(self, view: View) -> Sequence[int]: ...

    def search(self, view: View) -> Sequence[int]: ...


def view_of(record: Record, config: Config) -> View:
    """Abbreviations are spelt out, units made equal and legal forms dropped, as for the default method."""
    texts: dict[str, str] = {}
    words: dict[str, None] = {}
    for name, spec in config.fields.items():
        text = _text(record.values.get(name))
        if spec.type in _NUMERIC or not text:
            texts[name] = fold(text)
            continue
        terms = terms_of(spec.type, text)
        spelt = [term.replace("|", "") for term, mark in terms if mark not in _OTHER_SPELLINGS]
        texts[name] = "".join(f"{word} " if word.isascii() else word for word in spelt).strip()
        if spec.type != "text" or len(config.fields) == 1:
            words |= dict.fromkeys(term for term, _ in terms)
    part = part_of(record, config.match.partition_by)
    return View(list(texts.values()), list(words) or " ".join(texts.values()).split(), part)


def _text(value: Value | None) -> str:
    if isinstance(value, tuple):
        return " ".join(sorted(map(_text, value)))
    return "" if value is None else f"{value.amount:.2f}" if isinstance(value, Price) else str(value)
