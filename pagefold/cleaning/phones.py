"""Phone numbers: E.164 where the country is known, and otherwise as they were written."""

import re

import phonenumbers

from pagefold.cleaning.conventions import Conventions, Doubt, Reading
from pagefold.cleaning.text import lost_digits
from pagefold.schemas.records import Scalar

_BETWEEN_NUMBERS = re.compile(r"[;,|、/]| or |或| (?=\+|\d{11}\b|\(?\d{3,4}\)?[-. ]\d{3}[-.]\d{4}|\D+:)")
_REMARKS = re.compile(r"^\D*\d?:|\([^\d()]+\)")  # "Phone 1:", "(office)"
_NUMBER = re.compile(r"\(?\+?\(?\d.*\w\)?")
_NOT_DIGITS = re.compile(r"\D+")
_SAVED_AS_FLOAT = re.compile(r"(\d+)\.0")
_CHINESE_EXTENSION = re.compile(r" ?(?:[转轉]?分[机機]|[转轉]) ?(?=\d)")
_FEWEST_DIGITS = 7  # of a number that can stand alone: "212/769-1144" is one number, not two
_COUNTRY_SETTING = 'country = "US" (or the right one)'


def read_phone(text: str, conventions: Conventions) -> Reading:
    if lost := lost_digits(text):
        return lost
    if whole := _SAVED_AS_FLOAT.fullmatch(text):
        text = whole[1]
    if len(text) < 2 * _FEWEST_DIGITS + 1:  # too short for two
        number, doubt = _read_one(text, conventions.country)
        return doubt.keeping(number) if doubt else number
    readings = [_read_one(number, conventions.country) for number in _split(text)]
    kept = tuple(number for number, _ in readings)
    doubt = next((doubt for _, doubt in readings if doubt), None)
    return doubt.keeping(kept) if doubt else kept


def _split(text: str) -> list[str]:
    numbers: list[str] = []
    start = 0
    for gap in _BETWEEN_NUMBERS.finditer(text):
        if min(_count_digits(text[start : gap.start()]), _count_digits(text[gap.end() :])) >= _FEWEST_DIGITS:
            numbers.append(text[start : gap.start()])
            start = gap.end()
    return [*numbers, text[start:]]


def _count_digits(text: str) -> int:
    return len(_NOT_DIGITS.sub("", text))


def _read_one(text: str, country: str | None) -> tuple[Scalar, Doubt | None]:
    found = _NUMBER.search(_REMARKS.sub("", text))
    if found is None:
        return text.strip(), Doubt(None, "is no phone number")
    number = found[0]
    international = number.lstrip("(").startswith(("+", "00"))
    if not (country or international):
        return number, Doubt(None, "has no country code", _COUNTRY_SETTING)
    if e164 := _as_e164(number, country):
        return e164, None
    if international:
        return number, Doubt(None, "is no phone number")
    return number, Doubt(None, f"is no whole phone number of {country}", _COUNTRY_SETTING)


def _as_e164(number: str, country: str | None) -> str | None:
    number = _CHINESE_EXTENSION.sub(" ext. ", number)
    try:
        parsed = phonenumbers.parse(number if country else re.sub(r"^\(?00", "+", number), country)
    except phonenumbers.NumberParseException:
        return None
    if not _is_whole(parsed, "+" in number):
        return None
    e164 = phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164)
    return f"{e164} ext. {parsed.extension}" if parsed.extension else e164


def _is_whole(number: phonenumbers.PhoneNumber, has_prefix: bool) -> bool:
    """Without a prefix, a number that lacks its area code can have a possible length: ask for more."""
    if has_prefix:
        return (
            phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
        )
    return phonenumbers.is_valid_number(number)
