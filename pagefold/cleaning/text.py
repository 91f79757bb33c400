"""Tidy text, and the field types that stay text."""

import html
import re
import unicodedata
from html.entities import html5

from pagefold.cleaning.conventions import Conventions, Doubt, Reading, words
from pagefold.web.urls import absolute_url

# Only with its semicolon, so that "R&D" and "?a=1&copy=2" stay. Feeds often escape twice or more.
_ENTITY = re.compile(r"&(?:amp;|#0*38;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,32};)")
_MOST_ESCAPINGS = 8
# Controls and invisible marks. The zero-width joiners stay: they spell Persian words and emoji.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m|"  # a terminal's colour codes
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufeff\ufffe\uffff]"
)

# Nobody and nothing is called one of these, spelled just so.
_PLACEHOLDERS = words(
    r"- -- --- – — —— . ... … / ? ?? ??? [] {} N/A n/a N.A. n.a. #N/A #VALUE! #REF! #DIV/0! \N <NA> NULL "
    "null (null) NaN NaT undefined 0000-00-00 暂无 暫無 暂无数据 暂无信息 暂缺 未填写 未提供 不详 不詳"
) | {""}
# These can be a surname or a film's title, but no other kind of value.
_PLACEHOLDER_WORDS = words("none null nil nan n/a unknown unspecified tba tbd k.a. 无 無 未知 待定") | {
    "not specified",
    "not applicable",
    "not provided",
    "no data",
}
_LONGEST_PLACEHOLDER = max(map(len, _PLACEHOLDERS | _PLACEHOLDER_WORDS))

_EMAIL = re.compile(r"[\w.!#$%&'*+=^`{}~-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)
_DISGUISED_AT = re.compile(r" ?[\[(]at[\])] ?", re.IGNORECASE)
_DISGUISED_DOT = re.compile(r" ?[\[(]dot[\])] ?", re.IGNORECASE)
_FILE_ENDING = r"(?:s?html?|php|aspx?|jsp|jpe?g|png|gif|webp|svg|pdf)"
_NEEDS_NO_BASE = re.compile(
    rf"[a-z][a-z0-9+.-]*:|(?:[\w-]+\.)+(?!{_FILE_ENDING}\b)[a-z]{{2,}}(?:[/?#]|$)", re.I
)
# In a category or an availability these are values.
_NO_IDENTIFIER = words("pending missing unavailable 待补充 申请中") | {"not available", "does not apply"}
_SPREADSHEET_TEXT = re.compile(r'="([^"]+)"')
_ROUNDED_BY_SPREADSHEET = re.compile(r"\d[.,]\d+E\+\d+")


def plain_text(text: str) -> str:
    """With entities read, invisible characters dropped and single spaces. Case and punctuation stay."""
    # Of all white space, only the plain space is printable.
    if "&" in text or "  " in text or not text.isprintable():
        text = " ".join(_without_markup(text).split())
    return text.strip() if text.isascii() else unicodedata.normalize("NFC", text.strip())


def _without_markup(text: str) -> str:
    for _ in range(_MOST_ESCAPINGS):
        if not text.replace("\n", "").isprintable():  # much quicker than the search that it spares
            text = _INVISIBLE.sub("", text)
        before, text = text, _ENTITY.sub(_read_entity, text)
        if text == before:
            break
    return text


def _read_entity(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(f"&{name}") if name.startswith("#") else html5.get(name, f"&{name}")


def half_width(text: str) -> str:
    """Full-width digits, letters and punctuation as their plain forms."""
    return text if text.isascii() else plain_text(unicodedata.normalize("NFKC", text))


def read_name(given: str) -> str | None:
    text = plain_text(given)
    return None if text in _PLACEHOLDERS else text


def read_text(given: str) -> str | None:
    """Of any type but a name."""
    text = plain_text(given)
    is_placeholder = len(text) <= _LONGEST_PLACEHOLDER and (
        text in _PLACEHOLDERS or text.lower() in _PLACEHOLDER_WORDS
    )
    return None if is_placeholder else text


def read_identifier(text: str, _: Conventions) -> Reading:
    if quoted := _SPREADSHEET_TEXT.fullmatch(text):
        return quoted[1].strip()
    if text.lower() in _NO_IDENTIFIER:
        return None
    return lost_digits(text) or text


def lost_digits(text: str) -> Doubt | None:
    """Many codes and phones round to one text such as 9.78E+12, so keeping it would join their records."""
    if _ROUNDED_BY_SPREADSHEET.fullmatch(text):
        return Doubt(None, "has lost its digits in a spreadsheet: save that column as text")
    return None


def read_email(text: str, _: Conventions) -> Reading:
    plain = _DISGUISED_DOT.sub(".", _DISGUISED_AT.sub("@", text))
    if plain.lower().startswith("mailto:"):
        plain = plain.partition("?")[0]
    # An address with other letters than ASCII is kept whole, not cut down to its ASCII part.
    if not plain.isascii() and re.search(r"[À-ӿ][\w.+-]*@|@[\w.-]*[À-ӿ]", plain):
        return text
    return tuple(found.lower() for found in _EMAIL.findall(plain)) or Doubt(text, "is no email address")


def resolve_link(link: str, page_url: str) -> str:
    """A link within a site becomes absolute. Any other stays as it came."""
    if _NEEDS_NO_BASE.match(link) or (" " in link and "/" not in link):
        return link
    return absolute_url(page_url, link) or link
