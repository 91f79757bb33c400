"""Identifiers, phone numbers, e-mail and web addresses, and dates."""

import re
from itertools import cycle

from pagefold.cleaning.chinese import HAN
from pagefold.matching.forms.terms import Mark, Term, fenced

_NOT_ALPHANUMERIC = re.compile(f"[^a-z0-9{HAN}]")
_NOT_DIGIT = re.compile(r"\D")
_LABEL = re.compile(r"^(?:isbn(?:-?1[03])?|ean|upc|gtin|doi)\b[: ]*|^https?://(?:dx\.)?doi\.org/")
_FILLER = re.compile(r"(.)\1{3,}|0+|x+|0?123456(?:7(?:8(?:90?)?)?)?")
_ISBN_10 = re.compile(r"\d{9}[\dx]")
_GTIN_LENGTHS = (8, 12, 13, 14)
_PHONE_BREAK = re.compile(r"[;,、]|\bor\b|(?<=\d{7})[ /]+(?=[\d(+][\d ()-]{6})")
_EXTENSION = re.compile(r"(?:x|ext|转|#).*")
_MASK = re.compile(r"\*\*|xxx")  # in place of digits that a site hides
_LOCAL_DIGITS = 7  # what is left of a phone number however much of its prefix is dropped
_NATIONAL_DIGITS = 10
_SHORTEST_PHONE = 5
_SHORTEST_SERIAL = 5  # digits; shorter numbers often collide between sources
_URL_TRIMMINGS = re.compile(r"^(?:[a-z]+://)?(?:www\.)?|/?(?:index\.\w+)?(?:#.*)?$")


def alphanumeric(text: str) -> str:
    return text if text.isalnum() else _NOT_ALPHANUMERIC.sub("", text)


def identifier_terms(text: str) -> list[Term]:
    """ISBN-10, ISBN-13, UPC and EAN come out as one trade item number."""
    code = alphanumeric(_LABEL.sub("", text))
    if not code or _FILLER.fullmatch(code):
        return []
    if _ISBN_10.fullmatch(code) and _isbn_10_holds(code):
        code = f"978{code[:9]}"
        code += _gtin_check_digit(code)
    is_gtin = code.isdigit() and len(code) in _GTIN_LENGTHS and _gtin_check_digit(code[:-1]) == code[-1]
    # One in ten 8-digit serial numbers would pass for an EAN-8.
    mark = Mark.CHECKED if is_gtin and len(code) > _GTIN_LENGTHS[0] else Mark.SERIAL
    if not code.isdigit():
        return [(fenced(code), mark)]
    number = code.lstrip("0")
    return [(fenced(number), mark if len(number) >= _SHORTEST_SERIAL else Mark.NUMBER)]


def phone_terms(text: str) -> list[Term]:
    """The local part, and the area code where there is one."""
    terms: list[Term] = []
    for number in _PHONE_BREAK.split(text):
        digits = _NOT_DIGIT.sub("", _EXTENSION.sub("", number))
        local = digits[-_LOCAL_DIGITS:]
        if len(local) >= _SHORTEST_PHONE and not (_FILLER.fullmatch(local) or _MASK.search(number)):
            terms.append((f"tel{local}", Mark.SERIAL))
            if len(digits) >= _NATIONAL_DIGITS:
                terms.append((f"area{digits[-_NATIONAL_DIGITS:-_LOCAL_DIGITS]}", Mark.LIGHT))
    return terms


def email_terms(text: str) -> list[Term]:
    mailbox, at, host = text.removeprefix("mailto:").replace(" ", "").partition("@")
    return [(f"{mailbox.partition('+')[0] or mailbox}{at}{host}", Mark.SERIAL)] if mailbox else []


def url_terms(text: str) -> list[Term]:
    address = _URL_TRIMMINGS.sub("", text.replace(" ", ""))
    return [(address, Mark.SERIAL)] if address else []


def date_terms(text: str) -> list[Term]:
    day = alphanumeric(text.partition("t")[0] if text[:4].isdigit() else text)
    return [(f"@{day}", Mark.DATE)] if day.strip("0") else []


def _isbn_10_holds(code: str) -> bool:
    return sum((10 - at) * (10 if digit == "x" else int(digit)) for at, digit in enumerate(code)) % 11 == 0


def _gtin_check_digit(digits: str) -> str:
    return str(-sum(int(digit) * weight for digit, weight in zip(digits[::-1], cycle((3, 1)))) % 10)
