"""Numbers as each country writes them: 1,299.50, 1.299,50, 1 299,50, 1'299.50, 1,29,950 and 1.5万."""

import re
from decimal import Decimal
from math import isfinite
from typing import NamedTuple

from pagefold.cleaning.conventions import Conventions, Doubt, Reading
from pagefold.schemas.config.input import DecimalMark
from pagefold.schemas.records import Scalar

DIGITS = r"(?:\d{1,3}(?:[ '’]\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:[.,]\d+)*"
_FACTORS = {
    **dict.fromkeys(("k", "千", "thousand"), 10**3),
    **dict.fromkeys(("w", "万", "萬", "만"), 10**4),
    **dict.fromkeys(("lakh", "lakhs"), 10**5),
    **dict.fromkeys(("m", "百万", "million", "mio"), 10**6),
    **dict.fromkeys(("千万", "crore"), 10**7),
    **dict.fromkeys(("亿", "億", "억"), 10**8),
    **dict.fromkeys(("bn", "billion", "mrd"), 10**9),
    "万亿": 10**12,
}
# 千 before a unit is its "kilo": 5千克 is 5 kg. "10w+" is 10万, but "10w" may be watts.
SCALE = (
    r"(?: ?(?:万亿|[百千]万|[万萬亿億만억]|千(?![克米瓦卡焦]))"
    r"| ?(?i:thousand|lakhs?|million|mio|crore|bn|billion|mrd)\b\.?"
    r"|(?:[kK]|(?<=\.\d)w|[wW](?=\+(?!\d)))(?![^\W\u4e00-\u9fff]))"
)
_NUMBER = re.compile(rf"(?P<minus>(?<![\w-])[-−])?(?P<digits>{DIGITS})(?P<scale>{SCALE})?")
EXPONENT_FORM = r"[-+]?\d+(?:\.\d+)?[eE][-+]?\d\d?"
_MACHINE_NUMBER = re.compile(EXPONENT_FORM + r"|[-+]?\d+(?:\.\d\d?|\.\d{4,})?")
_GROUPED = re.compile(r"\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3}")
# The top of a rating's scale, and the power of a unit such as m².
_NO_QUANTITY = re.compile(r" ?(?:/|out of|of|von|sur|de) ?(?:5|10|100)(?:[.,]0)?\b|(?:(?<=m)|(?<=ft))[23]\b")
_ACCOUNTING_NEGATIVE = re.compile(r"\([\d.,]+\)|[\d.,]+-")
# "1万5" is 15,000, and "1亿2000万" is one number.
_CHINESE_NUMBER = re.compile(
    r"\d+(?:[万亿]\d+[千百万]?)+(?![\d.,])"
    r"|(?<![\d.])(?<!\d )[一二两三四五六七八九十零壹贰叁肆伍陆柒捌玖拾]"
    r"[〇零一二两三四五六七八九十百千万亿点壹贰叁肆伍陆柒捌玖拾佰仟]*(?=[元圆块个人件条次岁页]|$)"
)
_DEGREES = re.compile(
    r"(?P<before>[-−NSEW]|[北南]纬|[东西]经)? ?(?P<degrees>\d{1,3}(?:[.,]\d+)?) ?[°度]? ?"
    r"(?:(?P<minutes>\d\d?(?:[.,]\d+)?) ?['′分] ?)?(?:(?P<seconds>\d\d?(?:[.,]\d+)?) ?(?:\"|′′|''|秒) ?)?"
    r"(?P<after>[NSEW])?"
)
_LARGEST_EXACT_FLOAT = 2**53


class Amount(NamedTuple):
    value: Decimal
    doubt: str | None = None  # about its decimal mark

    def reading(self, value: Scalar | None) -> Reading:
        return Doubt(value, self.doubt, 'decimal = "," (or ".")') if self.doubt else value


def read_amount(digits: str, scale: str | None, decimal: DecimalMark | None) -> Amount | None:
    """Reads what DIGITS and SCALE matched, or gives None if its marks fit no country's habit."""
    plain = re.sub("[ '’]", "", digits)
    whole, fraction, doubt = plain, "", None
    last = max(plain.rfind("."), plain.rfind(","))
    if last >= 0 and plain.count(mark := plain[last]) == 1:
        before, after = plain[:last], plain[last + 1 :]
        may_group = len(after) == 3 and plain == digits and before.isdigit() and len(before) <= 3
        may_group = may_group and not before.startswith("0")
        if not may_group or mark == (decimal or "."):
            whole, fraction = before or "0", after
        if may_group and decimal is None:
            doubt = "may have a decimal or a thousands mark"
        elif fraction and (mark, decimal) == (",", "."):  # the reverse is common: programs write points
            doubt = "has a decimal comma, though a point is assumed for its source"
    if not whole.isdigit() and not _GROUPED.fullmatch(whole):
        return None
    value = Decimal(f"{re.sub('[.,]', '', whole)}.{fraction}")
    return Amount(value * _FACTORS[scale.strip(" .").lower()] if scale else value, doubt)


def plain_number(value: Decimal | float) -> int | float | None:
    """Whole numbers as integers, so that 5 and 5.0 are one value."""
    number = float(value)
    if not isfinite(number):
        return None
    return int(number) if number.is_integer() and abs(number) <= _LARGEST_EXACT_FLOAT else number


def with_arabic_digits(text: str) -> str:
    """Rewrites Chinese numerals: "三百五十元" becomes "350元"."""
    return text if text.isascii() else _CHINESE_NUMBER.sub(_arabic, text.replace("萬", "万"))


def _arabic(numeral: re.Match[str]) -> str:
    import cn2an

    try:
        return str(plain_number(cn2an.cn2an(numeral[0], "smart")))
    except (ValueError, LookupError, ArithmeticError):
        return numeral[0]


def read_number(text: str, conventions: Conventions) -> Reading:
    if _MACHINE_NUMBER.fullmatch(text):
        return plain_number(float(text))
    found = list(_NUMBER.finditer(_NO_QUANTITY.sub(" ", with_arabic_digits(text))))
    amount = read_amount(found[0]["digits"], found[0]["scale"], conventions.decimal) if found else None
    if amount is None or len(found) > 1:
        return Doubt(text, "is not one number")
    negative = found[0]["minus"] or _ACCOUNTING_NEGATIVE.fullmatch(text)
    return amount.reading(plain_number(-amount.value if negative else amount.value))


def read_coordinate(text: str, _: Conventions) -> Reading:
    """Degrees never reach a thousand, so any mark is the decimal mark."""
    if _MACHINE_NUMBER.fullmatch(text) and abs(degrees := float(text)) < 1000:
        return plain_number(degrees)
    found = _DEGREES.fullmatch(text.removeprefix("+"))
    if found is None:
        return Doubt(text, "is no angle in degrees")
    degrees, minutes, seconds = (
        float((found[part] or "0").replace(",", ".")) for part in ("degrees", "minutes", "seconds")
    )
    angle = round(degrees + minutes / 60 + seconds / 3600, 8)
    return plain_number(-angle if (found["before"] or found["after"] or "+")[0] in "-−SW南西" else angle)
