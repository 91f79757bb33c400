"""How well a text fits a field type, from its look alone."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial

from pagefold.extraction import patterns
from pagefold.extraction.labels import concept_of, concepts
from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.field_types import FieldType

_LONGEST_VALUE = 300  # longer texts are prose, whatever they contain
PLAIN_FIT = 0.75  # from which a text plainly has a type
_SIGN_REACH = 60  # into a text that is one value, for the sign of its type
_UNTYPED_SHARE = 0.4  # of a column's values may look otherwise than its type
# Most telling first: a year is a number too.
_GUESSES: tuple[FieldType, ...] = (
    "email", "url", "price", "date", "phone", "year", "availability",
    "address", "number", "identifier", "organization",
)  # fmt: skip


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def typed_part(text: str, kind: FieldType) -> str | None:
    """The first price, phone, date, year, number, email, URL or word on stock in a text."""
    start = _search_start(text, kind)
    match = None if start is None else _compiled(patterns.OF_TYPE[kind]).search(text, start)
    return match[0] if match else None


def typed_parts(text: str, kind: FieldType) -> Iterator[re.Match[str]]:
    start = _search_start(text, kind)
    return iter(()) if start is None else _compiled(patterns.OF_TYPE[kind]).finditer(text, start)


def _search_start(text: str, kind: FieldType) -> int | None:
    """The patterns are slow, so each starts just before a quick sign of its type, or not at all."""
    if kind not in patterns.SIGN_OF:
        return None
    sign = _compiled(patterns.SIGN_OF[kind]).search(text)
    return None if sign is None else max(sign.start() - patterns.LEAD_OF.get(kind, len(text)), 0)


def fits_any(text: str, kinds: Iterable[FieldType], least_fit: float) -> bool:
    """Whether the text is little more than a value of one of the types. A long one is not searched."""
    for kind in kinds:
        if len(text) <= patterns.LONGEST_OF.get(kind, len(text)) and shape_fit(text, kind) >= least_fit:
            return True
    return False


def shape_fit(text: str, kind: FieldType) -> float:
    """From 0, it can't be of this type, through 0.5, it could be, to 1, it plainly is."""
    if len(text) > _LONGEST_VALUE:
        return float(kind == "text" or (kind == "url" and text.startswith("http") and " " not in text))
    return _shape_fit(text, kind) if text else 0.0


@lru_cache(maxsize=50_000)
def _shape_fit(text: str, kind: FieldType) -> float:
    if kind in patterns.OF_TYPE:
        return _pattern_fit(text, kind)
    if kind in ("text", "identifier"):
        return _FITS[kind](text)
    if not any(map(str.isalpha, text)):
        return 0.1 if kind == "title" else 0.0
    if fits_any(text, ("price", "date", "email", "url", "availability"), 0.8):
        return 0.05
    return _FITS[kind](text) * (0.3 if text.endswith((":", "：")) else 1.0)


def _pattern_fit(text: str, kind: FieldType) -> float:
    if part := typed_part(text, kind):
        share = len(part) / max(len(text.strip("()（）[]|:：,. ")), len(part))
        if kind in ("number", "year"):
            return share if share > 0.2 else 0.0
        return 0.3 + 0.7 * share if share > 0.1 else 0.15
    if kind == "price" and _compiled(patterns.AMOUNT).fullmatch(text):
        return 0.6 if _compiled(r"[.,]\d\d$").search(text) else 0.3
    if kind == "phone" and _compiled(r"\+?[\d ()./-]{7,20}").fullmatch(text) and not typed_part(text, "date"):
        return 0.4
    if kind == "date" and _compiled(r"(?:19|20)\d\d(?:[-/.][01]?\d)?").fullmatch(text):
        return 0.4
    return 0.5 if kind == "url" and _compiled(r"/\S+").fullmatch(text) else 0.0


@lru_cache(maxsize=64)  # each fit asks several times
def _length(text: str) -> float:
    """In words, with two Chinese characters to a word."""
    chinese = 0 if text.isascii() else len(_compiled(r"[\u3040-\u9fff]").findall(text))
    return len(text.split()) + max(chinese / 2 - 1, 0)


def _is_prose(text: str) -> bool:
    return _length(text) > 8 and bool(_compiled(r"[a-z]{2}[.!?](?: [A-Z]|$)|[。！？]").search(text))


def _title_fit(text: str) -> float:
    if _is_prose(text) or _length(text) > 35:
        return 0.25
    return 0.7 if _length(text) >= 3 else 0.55 if _length(text) >= 2 else 0.4


def _organization_fit(text: str) -> float:
    if _length(text) > 12 or _is_prose(text):
        return 0.05
    if _compiled(patterns.LEGAL_FORM).search(text.lower()):
        return 0.95
    return 0.5 if _length(text) <= 6 and not text[0].islower() else 0.25


def _person_fit(text: str) -> float:
    if _length(text) > 8 or _compiled(patterns.LEGAL_FORM).search(text.lower()):
        return 0.05
    if _compiled(patterns.PERSON).fullmatch(text) or _compiled(patterns.CHINESE_PERSON).fullmatch(text):
        return 0.8
    return 0.35 if _length(text) <= 4 and not any(map(str.isdigit, text)) else 0.15


def _short_name_fit(text: str) -> float:
    fit = 0.6 if _length(text) <= 3 else 0.35 if _length(text) <= 6 else 0.1
    return fit * (0.6 if any(map(str.isdigit, text)) else 1.0)


def _address_fit(text: str) -> float:
    if _is_prose(text) or _length(text) > 25:
        return 0.1
    if _compiled(patterns.STREET).search(text.lower()):
        return 1.0
    if _compiled(patterns.PLACE).search(text):
        return 0.85
    return 0.4 if "," in text else 0.25


def _identifier_fit(text: str) -> float:
    if not 3 <= len(text) <= 40 or not _compiled(patterns.CODE).fullmatch(text):
        return 0.0
    if not any(map(str.isdigit, text)):
        return 0.3 if text.isupper() and " " not in text else 0.05
    if _shape_fit(text, "date") > 0.8 or _compiled(rf"{patterns.MEASURE}|\d+\.\d\d?").fullmatch(text):
        return 0.1
    if " " in text:
        return 0.2 if _compiled(r"[a-z]{3}").search(text) else 0.55
    return 0.45 if text.isdigit() and len(text) < 5 else 0.8 if text.isdigit() else 0.9


_FITS: dict[str, Callable[[str], float]] = {
    "title": _title_fit,
    "organization": _organization_fit,
    "person": _person_fit,
    "name": _short_name_fit,
    "category": _short_name_fit,
    "address": _address_fit,
    "identifier": _identifier_fit,
    "text": lambda text: 0.8 if _is_prose(text) else 0.5,
}


def field_fit(text: str, name: str, spec: FieldSpec) -> float:
    """As `shape_fit`, but it also knows how an ISBN, a rating or a weight looks."""
    fit = shape_fit(text, spec.type)
    meaning = concept_of(name, spec)
    pattern = concepts()[meaning].pattern if meaning else None
    if pattern is None:
        return fit
    is_match = len(text) <= _LONGEST_VALUE and _compiled(f"(?i){pattern}").fullmatch(text)
    return 1.0 if is_match else fit / 2


def guess_type(texts: Iterable[str]) -> FieldType:
    """The type that a column of values most looks like."""
    sample = [text for text in texts if text]
    if not sample:
        return "text"
    is_varied = len(set(sample)) > len(sample) / 2
    is_serial = is_varied and _mostly(sample, lambda text: text.isdigit() and len(text) > 7)
    if kind := _plain_type(sample, ("phone",) if is_serial else _GUESSES):
        return kind
    if is_serial:
        return "identifier"
    if _mostly(sample, lambda text: len(text) > _LONGEST_VALUE or _is_prose(text)):
        return "text"
    if not is_varied and _mostly(sample, lambda text: _length(text) <= 4):
        return "category"
    if _plain_type(sample, ("person",)):
        return "person"
    return "title" if _mostly(sample, lambda text: _length(text) >= 3) else "name"


def _plain_type(sample: list[str], kinds: Iterable[FieldType]) -> FieldType | None:
    """The first of the types that most of the texts plainly have."""
    # At least one of these must fit, so one look at them rules most types out.
    first = sample[: int(_UNTYPED_SHARE * len(sample)) + 1]
    shortest, starts = min(map(len, first)), "\n".join([text[:_SIGN_REACH] for text in first])
    for kind in kinds:
        is_possible = shortest <= patterns.LONGEST_OF.get(kind, shortest) and (
            kind not in patterns.SIGN_OF or _compiled(patterns.SIGN_OF[kind]).search(starts)
        )
        if is_possible and _mostly(sample, partial(_is_plainly, kind)):
            return kind
    return None


def _is_plainly(kind: FieldType, text: str) -> bool:
    """Without the search for other types that `shape_fit` makes: those are guessed first."""
    fit = _FITS[kind](text[:_LONGEST_VALUE]) if kind in _FITS else shape_fit(text, kind)
    return fit >= PLAIN_FIT


def _mostly(sample: list[str], test: Callable[[str], bool]) -> bool:
    misses = 0
    for text in sample:
        misses += not test(text)
        if misses > _UNTYPED_SHARE * len(sample):
            return False
    return True
