"""How well a text fits a field type, from its look alone."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from pagefold.extraction import patterns
from pagefold.extraction.labels import concept_of, concepts
from pagefold.extraction.places import names_city
from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.field_types import FieldType

LONGEST_VALUE = 300  # longer texts are prose, whatever they contain
PLAIN_FIT = 0.75  # from which a text plainly has a type
NUMERIC_TYPES = frozenset({"price", "phone", "year", "number"})
_DIGIT = re.compile(r"\d")
_CITY_FIT = 0.85
_CITY_CONCEPTS = ("city", "location")
_NO_NAMES: tuple[FieldType, ...] = ("price", "date", "email", "url", "availability")


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """On first use: all of them together would slow down every start."""
    return re.compile(pattern)


def has_digit(text: str) -> bool:
    return _DIGIT.search(text) is not None


def typed_part(text: str, kind: FieldType) -> str | None:
    """The first price, phone, date, year, number, email, URL or word on stock in a text."""
    start = _search_start(text, kind)
    match = None if start is None else compiled(patterns.OF_TYPE[kind]).search(text, start)
    return match[0] if match else None


def typed_parts(text: str, kind: FieldType) -> Iterator[re.Match[str]]:
    start = _search_start(text, kind)
    return iter(()) if start is None else compiled(patterns.OF_TYPE[kind]).finditer(text, start)


def _search_start(text: str, kind: FieldType) -> int | None:
    """The patterns are slow, so each starts just before a quick sign of its type, or not at all."""
    if kind not in patterns.SIGN_OF:
        return None
    sign = compiled(patterns.SIGN_OF[kind]).search(text if kind in patterns.LEAD_OF else text.lower())
    return None if sign is None else max(sign.start() - patterns.LEAD_OF.get(kind, len(text)), 0)


def shape_fit(text: str, kind: FieldType) -> float:
    """From 0, it can't be of this type, through 0.5, it could be, to 1, it plainly is."""
    if len(text) > LONGEST_VALUE:
        return float(kind == "text" or (kind == "url" and text.startswith("http") and " " not in text))
    if not text or (kind in NUMERIC_TYPES and not has_digit(text)):
        return 0.0
    return _shape_fit(text, kind)


@lru_cache(maxsize=50_000)
def _shape_fit(text: str, kind: FieldType) -> float:
    if kind in patterns.OF_TYPE:
        return _pattern_fit(text, kind)
    if kind in ("text", "identifier"):
        return _FITS[kind](text)
    if not any(map(str.isalpha, text)):
        return 0.1 if kind == "title" else 0.0
    for other in _NO_NAMES:
        if len(text) <= patterns.LONGEST_OF.get(other, len(text)) and shape_fit(text, other) >= 0.8:
            return 0.05
    return _FITS[kind](text) * (0.3 if text.endswith((":", "：")) else 1.0)


def _pattern_fit(text: str, kind: FieldType) -> float:
    if part := typed_part(text, kind):
        share = len(part) / max(len(text.strip("()（）[]|:：,. ")), len(part))
        if kind in ("number", "year"):
            return share if share > 0.2 else 0.0
        return 0.3 + 0.7 * share if share > 0.1 else 0.15
    if kind == "price" and compiled(patterns.AMOUNT).fullmatch(text):
        return 0.6 if compiled(r"[.,]\d\d$").search(text) else 0.3
    if kind == "phone" and compiled(r"\+?[\d ()./-]{7,20}").fullmatch(text) and not typed_part(text, "date"):
        return 0.4
    if kind == "date" and compiled(r"(?:19|20)\d\d(?:[-/.][01]?\d)?").fullmatch(text):
        return 0.4
    return 0.5 if kind == "url" and compiled(r"/\S+").fullmatch(text) else 0.0


@lru_cache(maxsize=64)  # each fit asks several times
def word_count(text: str) -> float:
    """In words, with two Chinese characters to a word."""
    chinese = 0 if text.isascii() else len(compiled(r"[\u3040-\u9fff]").findall(text))
    return len(text.split()) + max(chinese / 2 - 1, 0)


def is_prose(text: str) -> bool:
    return word_count(text) > 8 and bool(compiled(r"[a-z]{2}[.!?](?: [A-Z]|$)|[。！？]").search(text))


def _title_fit(text: str) -> float:
    if is_prose(text) or word_count(text) > 35:
        return 0.25
    return 0.7 if word_count(text) >= 3 else 0.55 if word_count(text) >= 2 else 0.4


def _organization_fit(text: str) -> float:
    if word_count(text) > 12 or is_prose(text):
        return 0.05
    if compiled(patterns.LEGAL_FORM).search(text.lower()):
        return 0.95
    return 0.5 if word_count(text) <= 6 and not text[0].islower() else 0.25


def _person_fit(text: str) -> float:
    if word_count(text) > 8 or compiled(patterns.LEGAL_FORM).search(text.lower()):
        return 0.05
    if compiled(patterns.PERSON).fullmatch(text) or compiled(patterns.CHINESE_PERSON).fullmatch(text):
        return 0.8
    return 0.35 if word_count(text) <= 4 and not has_digit(text) else 0.15


def _short_name_fit(text: str) -> float:
    fit = 0.6 if word_count(text) <= 3 else 0.35 if word_count(text) <= 6 else 0.1
    return fit * (0.6 if has_digit(text) else 1.0)


def _address_fit(text: str) -> float:
    if is_prose(text) or word_count(text) > 25:
        return 0.1
    if compiled(patterns.SIGN_OF_ADDRESS).search(text):
        if compiled(patterns.STREET).search(text.lower()):
            return 1.0
        if compiled(patterns.PLACE).search(text):
            return _CITY_FIT
    if names_city(text):
        return _CITY_FIT
    return 0.4 if "," in text else 0.25


def _identifier_fit(text: str) -> float:
    if not 3 <= len(text) <= patterns.LONGEST_OF["identifier"] or not compiled(patterns.CODE).fullmatch(text):
        return 0.0
    if not has_digit(text):
        return 0.3 if text.isupper() and " " not in text else 0.05
    if _shape_fit(text, "date") > 0.8 or compiled(rf"{patterns.MEASURE}|\d+\.\d\d?").fullmatch(text):
        return 0.1
    if " " in text:
        return 0.2 if compiled(r"[a-z]{3}").search(text) else 0.55
    return 0.45 if text.isdigit() and len(text) < 5 else 0.8 if text.isdigit() else 0.9


_FITS: dict[str, Callable[[str], float]] = {
    "title": _title_fit,
    "organization": _organization_fit,
    "person": _person_fit,
    "name": _short_name_fit,
    "category": _short_name_fit,
    "address": _address_fit,
    "identifier": _identifier_fit,
    "text": lambda text: 0.8 if is_prose(text) else 0.5,
}


def is_plainly(text: str, kind: FieldType) -> bool:
    """Unlike `shape_fit`, this does not ask whether a name is rather a price or a date."""
    return (_FITS[kind](text[:LONGEST_VALUE]) if kind in _FITS else shape_fit(text, kind)) >= PLAIN_FIT


def field_fit(text: str, name: str, spec: FieldSpec) -> float:
    """As `shape_fit`, but it also knows how an ISBN, a rating or a city looks."""
    fit = shape_fit(text, spec.type)
    meaning = concept_of(name, spec)
    if meaning in _CITY_CONCEPTS and names_city(text):
        return max(fit, _CITY_FIT)
    pattern = concepts()[meaning].pattern if meaning else None
    if pattern is None:
        return fit
    is_match = len(text) <= LONGEST_VALUE and compiled(f"(?i){pattern}").fullmatch(text)
    return 1.0 if is_match else fit / 2
