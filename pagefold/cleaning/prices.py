"""The amount and currency in a text such as "Now only 1.299,50 €" or "¥1.5万"."""

import re
from math import inf

from pagefold.cleaning.conventions import Conventions, Doubt, Reading, words
from pagefold.cleaning.numbers import (
    DIGITS,
    EXPONENT_FORM,
    SCALE,
    plain_number,
    read_amount,
    with_arabic_digits,
)
from pagefold.schemas.config.input import DecimalMark
from pagefold.schemas.records import Price

# ISO 4217 codes, each with the signs and words that mean it.
_SIGNS = {
    "USD": "US$ U$S 美元 美金", "EUR": "€ euro euros 欧元", "GBP": "£ 英镑", "JPY": "円 JP¥ yen 日元",
    "CNY": "RMB CN¥ yuan 人民币", "HKD": "HK$ 港元 港币", "TWD": "NT$ 新台币 新台幣", "KRW": "₩ 원",
    "CAD": "C$ CA$ CDN$", "AUD": "A$ AU$", "NZD": "NZ$", "SGD": "S$", "MXN": "MX$", "BRL": "R$",
    "INR": "₹ Rs", "RUB": "₽ руб р", "UAH": "₴ грн", "PLN": "zł", "CZK": "Kč", "HUF": "Ft", "RON": "lei",
    "BGN": "лв", "TRY": "₺ TL", "ILS": "₪", "THB": "฿ บาท", "VND": "₫ đ", "IDR": "Rp", "MYR": "RM",
    "PHP": "₱", "NGN": "₦", "KZT": "₸", "CHF": "Fr SFr",
}  # fmt: skip
_OTHER_CODES = words("AED ARS BDT BHD CLP COP DKK EGP ISK JOD KES KWD NOK OMR PKR QAR RSD SAR SEK TND ZAR")
_CURRENCY_OF = {sign.lower(): code for code, signs in _SIGNS.items() for sign in (code, *signs.split())} | {
    code.lower(): code for code in _OTHER_CODES
}
_YUAN = {"": "CNY", "TW": "TWD", "HK": "HKD"}
# Signs that several currencies share, by country. "" is any other country.
_SHARED_SIGNS = {
    "$": {"": "USD", "CA": "CAD", "AU": "AUD", "NZ": "NZD", "SG": "SGD", "HK": "HKD", "TW": "TWD"}
    | {"MX": "MXN", "AR": "ARS", "CL": "CLP", "CO": "COP"},
    "¥": {"": "CNY", "JP": "JPY"},
    "kr": {"SE": "SEK", "NO": "NOK", "DK": "DKK", "IS": "ISK"},
    **dict.fromkeys(("元", "圆", "块"), _YUAN),
}
_THREE_DECIMALS = words("BHD JOD KWD OMR TND")
_WRITTEN_WITH_POINT = words("USD GBP CNY JPY")

_LETTER = "a-zа-яà-ž"
_SIGN = "|".join(map(re.escape, sorted([*_CURRENCY_OF, *_SHARED_SIGNS], key=len, reverse=True)))
_CURRENCY = rf"(?i:(?<![{_LETTER}])(?:{_SIGN})(?![{_LETTER}])|[$€£¥])"
# In "2 for 1 $5" the sign belongs to the 5. In "19€99" and "3块5" the digits after it are the fraction.
_AMOUNT = re.compile(
    rf"(?:(?P<before>{_CURRENCY})(?:(?<=[^\W\d])\.|:)? ?)?"
    rf"(?P<minus>(?<![\w ])-)?(?P<digits>{DIGITS})(?P<dash>[.,][-–]+)?"
    rf"(?P<scale>{SCALE}|(?:[Mw]|(?<=\d)m(?! \w))\b)?"
    rf"(?:[€块](?P<cents>\d\d?)(?![\d.,])| ?(?P<after>{_CURRENCY})(?!\d)|(?P<percent> ?[%折]))?"
)
# Forms that every country reads alike.
_PLAIN = re.compile(rf"([$€£¥]?)(\d{{1,15}}(?:\.\d\d?)?|\d{{1,3}}(?:,\d{{3}}){{1,4}}\.\d\d|{EXPONENT_FORM})")
_CURRENT = re.compile(
    r"\b(?:now|sale|our price|jetzt|nur|ahora|maintenant)\b|现价|售价|促销价|到手价|券后", re.I
)
# Words before and after an amount that is a former price, a saving, an instalment or the shipping.
_BEFORE_OTHER = re.compile(
    r"(?:\b(?:was|save|list price|reg|regular price|original price|rrp|msrp|uvp|statt|antes|payments of"
    r"|orders over)|(?:^|[(+] ?)(?:shipping|delivery)|原价|市场价|定价|[满减省]|运费|定金)\W*$",
    re.I,
)
_AFTER_OTHER = re.compile(r" ?(?:off|coupon|discount)\b|优惠券", re.I)
# A word before a bare number makes it a count or a size, and no low end: "Pack of 6 - £4.50".
_BEFORE_COUNT = re.compile(r"\b(?!(?:from|price|salary|von|ab|de)\b)[a-z]+ $", re.I)
_THREE_DIGITS_AFTER_MARK = re.compile(r"[.,]\d{3}$")
_SPLIT_CENTS = re.compile(r"(\D{0,4}\d+(?:[ ,.]\d{3})*)(?: ?([.,]) ?| )(\d\d(?: ?[^\d\s]{1,3})?)")
_CENTS = re.compile(r"[.,]\d\d$")
_YUAN_AND_JIAO = re.compile(r"(\d)[元块](\d)[角毛](?:(\d)分)?")
_CODE_AND_DOLLAR = re.compile(rf"\b({'|'.join(_SHARED_SIGNS['$'].values())}) ?\$ ?")
_ONLY_CENTS = re.compile(r"(\d\d?) ?([p¢])")
_RANGE = re.compile(r" ?(?:[-–—~至到]|to|bis) ?")
_FREE = words("free gratis gratuit kostenlos grátis бесплатно 免费 免費 無料")


def read_price(text: str, conventions: Conventions) -> Reading:
    if plain := _PLAIN.fullmatch(text):
        return Price(float(plain[2].replace(",", "")), currency_of(plain[1], conventions))
    if text.lower().rstrip("!") in _FREE:
        return Price(0.0, conventions.currency)
    text = _with_plain_cents(with_arabic_digits(_CODE_AND_DOLLAR.sub(r"\1 ", text)))
    amounts = [found for found in _AMOUNT.finditer(text) if not found["percent"]]
    if not amounts:
        return Doubt(None, "holds no amount")
    found, sign, scale = _asking_price(text, amounts)
    currency = currency_of(sign, conventions)
    digits = f"{found['digits']},{found['cents']}" if found["cents"] else found["digits"]
    written: DecimalMark | None = "," if (found["dash"] or "").startswith(",") else None  # "1.299,-"
    decimal = written or conventions.decimal or _decimal_mark(digits, currency or sign, scale)
    amount = read_amount(digits, scale, decimal)
    if amount is None or plain_number(amount.value) is None:
        return Doubt(None, "holds no amount")
    price = Price(float(-amount.value if found["minus"] else amount.value), currency)
    if len(amounts) > 1 and not (sign or _RANGE.fullmatch(text, amounts[0].end(), amounts[1].start())):
        return Doubt(price, "holds several numbers and no currency")
    return amount.reading(price)


def _with_plain_cents(text: str) -> str:
    """Rewrites "$49 99", whose cents were set in an element of their own, and "99¢", "50p" or "12元5角"."""
    if split := _SPLIT_CENTS.fullmatch(text):
        return split[1] + (split[2] or ("," if "." in split[1] else ".")) + split[3]
    if small := _ONLY_CENTS.fullmatch(text):
        return f"{'£' if small[2] == 'p' else '$'}0.{small[1]:0>2}"
    return _YUAN_AND_JIAO.sub(r"\1.\2\3元", text)


def currency_of(sign: str, conventions: Conventions) -> str | None:
    """The ISO code that a sign, a word or a code stands for."""
    sign = sign.lower()
    if (by_country := _SHARED_SIGNS.get(sign)) is None:
        is_code = len(sign) == 3 and sign.isascii() and sign.isalpha()
        return _CURRENCY_OF.get(sign) or (sign.upper() if is_code else conventions.currency)
    if conventions.currency in by_country.values():
        return conventions.currency
    return by_country.get(conventions.country or "") or by_country.get("")


def _sign(amount: re.Match[str]) -> str:
    if amount["cents"]:
        return amount.string[amount.start("cents") - 1]
    # In "$25 CAD" the code says more than the sign.
    return max(amount["before"] or "", amount["after"] or "", key=len)


def _asking_price(text: str, amounts: list[re.Match[str]]) -> tuple[re.Match[str], str, str | None]:
    """The amount that is the price, with its currency sign and its scale."""
    if len(amounts) == 1:
        return amounts[0], _sign(amounts[0]), amounts[0]["scale"]
    priced = (
        [found for found in amounts if _sign(found)]
        or [found for found in amounts if _CENTS.search(found["digits"])]
        or amounts
    )
    current = _CURRENT.search(text)
    chosen = min(
        priced,
        key=lambda found: (
            bool(_BEFORE_OTHER.search(text, 0, found.start()) or _AFTER_OTHER.match(text, found.end())),
            current is not None and found.start() < current.start(),
        ),
    )
    # A range gives its low end, which may leave its sign and scale to the high end: "1.5-2万元".
    place = amounts.index(chosen)
    for low, high in zip(amounts[max(place - 1, 0) : place + 1], amounts[max(place, 1) :], strict=False):
        is_count = _sign(high) and not _sign(low) and _BEFORE_COUNT.search(text, 0, low.start())
        if _RANGE.fullmatch(text, low.end(), high.start()) and not is_count:
            shares_scale = len(re.split("[.,]", low["digits"])[0]) <= len(high["digits"])
            scale = low["scale"] or (high["scale"] if shares_scale and "," not in low["digits"] else None)
            return low, _sign(low) or _sign(high), scale
    is_pair = len(priced) == 2 and _sign(priced[0]) == _sign(priced[1]) != ""
    if is_pair and not text[priced[0].end() : priced[1].start()].strip():
        chosen = min(priced, key=_size)  # the higher one is struck out
    return chosen, _sign(chosen), chosen["scale"]


def _size(found: re.Match[str]) -> float:
    amount = read_amount(found["digits"], found["scale"], None)
    return float(amount.value) if amount else inf


def _decimal_mark(digits: str, currency: str | None, scale: str | None) -> DecimalMark | None:
    """What the currency, or a sign such as "kr", tells about 1,299 or 1.299: few have three decimals."""
    if not _THREE_DIGITS_AFTER_MARK.search(digits):
        return None
    if currency in _THREE_DECIMALS or (scale and "." in digits) or (currency and "," in digits):
        return "."
    return "," if currency and currency not in _WRITTEN_WITH_POINT else None
