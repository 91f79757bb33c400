"""What a label means, and how well it fits one of the user's fields.

A label is whatever names a value: the text beside it, a table header, a class, an itemprop or a JSON key.
"""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from pagefold.cleaning.chinese import HAN
from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.field_types import TYPES, FieldType

Fields = Mapping[str, FieldSpec]

# How well a label fits, from the field's own name down to a label that only holds a related word.
EXACT = 1.0
SYNONYM = 0.9
HEAD_WORD = 0.7  # "contact phone" is a phone
RELATED = 0.55
MENTION = 0.4  # "phone support" may not be one

_LONGEST_LABEL = 60
_MOST_WORDS = 6
_KANA = "\u3040-\u30ff"
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(rf"[{_KANA}{HAN}]|[^\W_{_KANA}{HAN}]+")
_NUMBER_SIGN = re.compile(r"#|\bn[°º]|(?<=\w )(?:no|num|nbr)\b")
_LABELLED = re.compile(r"\s*([^:：\n]{1,40}?)\s*(?:[:：]|(?<=#)(?!\s*[:：]))\s*(\S.*)", re.DOTALL)
_SENTENCE_MARK = re.compile(r"[,;!?，。；！？、“”\"]|^\W*\d+\W*$|\d\d$")


@dataclass(frozen=True)
class Concept:
    """One table of concepts.toml."""

    name: str
    types: tuple[FieldType, ...]
    labels: frozenset[str]
    near: frozenset[str]
    pattern: str | None
    properties: tuple[str, ...]


@cache
def concepts() -> dict[str, Concept]:
    def keys(words: str) -> frozenset[str]:
        return frozenset(map(label_key, words.split("|"))) - {""}

    tables = tomllib.loads(files(__package__).joinpath("concepts.toml").read_text(encoding="utf-8"))
    return {
        name: Concept(
            name,
            tuple(table["types"]),
            keys(table["labels"]),
            keys(table.get("near", "")),
            table.get("pattern"),
            tuple(table.get("properties", "").split()),
        )
        for name, table in tables.items()
    }


@cache
def _concepts_by_label() -> dict[str, list[Concept]]:
    index = defaultdict(list)
    for concept in concepts().values():
        for label in concept.labels:
            index[label].append(concept)
    for concept in concepts().values():
        index[label_key(concept.name)].insert(0, concept)
    return dict(index)


@lru_cache(maxsize=20_000)
def words_of(label: str) -> tuple[str, ...]:
    """In lower case. Each Chinese character counts as a word, and "#" or "No." reads as "number"."""
    spaced = _WORD_BREAK.sub(" ", label[: 2 * _LONGEST_LABEL]).replace("(s)", "").casefold()
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", _NUMBER_SIGN.sub(" number ", spaced))))


def label_key(label: str) -> str:
    """Equal for labels that differ only in case, spacing and punctuation."""
    return "".join(words_of(label))


def concept_of(name: str, spec: FieldSpec) -> str | None:
    """What a user's field holds, such as "brand" for `maker = "category"`."""
    return _concept_of(name, spec.declared_type, spec.labels)


@lru_cache(maxsize=5000)
def _concept_of(name: str, declared_type: str, labels: tuple[str, ...]) -> str | None:
    kind = TYPES[declared_type].basis
    endings = ["".join(words_of(name)[start:]) for start in range(len(words_of(name)))]
    for key in (*endings[:1], *map(label_key, labels), *endings[1:]):
        for concept in _concepts_by_label().get(key, ()):
            is_part_of_other = key != label_key(name) and concept.name == "name" and kind != "title"
            if kind in concept.types and not is_part_of_other:
                return concept.name
    return TYPES[declared_type].concept


def shares_concept(name: str, fields: Fields) -> bool:
    """Whether another field has the better claim to this one's concept, as `price` has beside `deposit`.

    Such a field is filled only from its own name and labels.
    """
    meaning = concept_of(name, fields[name])
    rivals = [other for other, spec in fields.items() if meaning and concept_of(other, spec) == meaning]
    return name != max(rivals, key=lambda other: (other == meaning, is_known_label(other)), default=name)


def label_fit(label: str, name: str, spec: FieldSpec) -> float:
    """From 0, no sign that the label names this field, to 1."""
    return _label_fit(label, name, spec.declared_type, spec.labels) if len(label) <= _LONGEST_LABEL else 0.0


@lru_cache(maxsize=100_000)
def _label_fit(label: str, name: str, declared_type: str, hints: tuple[str, ...]) -> float:
    key = label_key(label)
    fits = _fits_by_label(name, declared_type, hints)
    if key in fits:
        return fits[key]
    words = words_of(label)
    if key in _concepts_by_label() or len(words) > 2 * _MOST_WORDS:
        return 0.0  # "company name" is something else than a name
    # A name that no concept has, such as "imdb", is rare enough to count wherever a label holds it.
    mention = MENTION if _concept_of(name, declared_type, hints) else RELATED
    best = 0.0
    for start in range(len(words)):
        for stop in range(start + 1, len(words) + 1):
            part = "".join(words[start:stop])
            if len(part) > 1 + part.isascii() and fits.get(part, 0.0) >= SYNONYM:
                best = max(best, HEAD_WORD if stop == len(words) else mention)
    return best


@lru_cache(maxsize=5000)
def _fits_by_label(name: str, declared_type: str, hints: tuple[str, ...]) -> dict[str, float]:
    own = label_key(name)
    fits = {own + "s": SYNONYM, own.removesuffix("s"): SYNONYM, own: EXACT}
    if meaning := _concept_of(name, declared_type, hints):
        concept = concepts()[meaning]
        fits = dict.fromkeys(concept.near, RELATED) | dict.fromkeys(concept.labels, SYNONYM) | fits
        if meaning == "name" and TYPES[declared_type].basis == "organization":
            fits = dict.fromkeys(concepts()["company"].labels, SYNONYM) | fits
        if own in concept.near:
            fits[own] = HEAD_WORD  # a title called "model" is seldom what a page labels "Model"
    fits |= dict.fromkeys(map(label_key, hints), EXACT)
    fits.pop("", None)
    return fits


def is_known_label(text: str) -> bool:
    return len(text) <= _LONGEST_LABEL and label_key(text) in _concepts_by_label()


def name_for_label(label: str) -> str:
    """A field name for values under this label: its concept's, or else its own words. "" if it has none."""
    if known := _concepts_by_label().get(label_key(label)):
        return known[0].name
    return re.sub(r"(?<=[^\x00-\u2fff])_|_(?=[^\x00-\u2fff])", "", "_".join(words_of(label)))


def split_label(text: str) -> tuple[str, str] | None:
    """("Brand", "Acme") for "Brand: Acme". None for a time, a URL, a sentence or a text without a label."""
    match = _LABELLED.match(text)
    if not match or match[2].startswith("//"):
        return None
    label, value = match[1], match[2].strip()
    if is_known_label(label):
        return label, value
    if label[-1].isdigit() and value[0].isdigit():
        return None
    is_short = len(label.split()) <= _MOST_WORDS - 2 and len(words_of(label)) <= 2 * _MOST_WORDS - 2
    has_colon = not label.endswith("#") or text[match.end(1) :].lstrip().startswith((":", "："))
    return (
        (label, value)
        if is_short and has_colon and words_of(label) and not _SENTENCE_MARK.search(label)
        else None
    )
