"""Dates as ISO 8601: a whole day, or only as much as the text gives (2010-06, 2010)."""

import re
from datetime import UTC, date, datetime, timedelta

from pagefold.cleaning.conventions import Conventions, Doubt, Reading

# English, German, French, Spanish, Italian, Portuguese, Dutch, Swedish, Polish, Turkish and Russian.
_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero ene gennaio gen janeiro januari stycznia ocak января "
    "январь янв",
    "february feb februar février févr fevrier febrero febbraio fevereiro fev februari lutego şubat "
    "февраля февраль фев",
    "march mar märz mär mrz maerz mars marzo março maart mrt marca mart марта март мар",
    "april apr avril avr abril abr aprile kwietnia nisan апреля апрель апр",
    "may mai mayo maggio mag maio mei maj maja mayıs мая май",
    "june jun juni juin junio giugno giu junho czerwca haziran июня июнь июн",
    "july jul juli juillet juil julio luglio lug julho lipca temmuz июля июль июл",
    "august aug août aout agosto ago augustus augusti sierpnia ağustos августа август авг",
    "september sep sept septembre septiembre settembre set setembro września eylül сентября сентябрь сен",
    "october oct oktober okt octobre octubre ottobre ott outubro out października ekim октября октябрь окт",
    "november nov novembre noviembre novembro listopada kasım ноября ноябрь ноя",
    "december dec dezember dez décembre déc diciembre dic dicembre dezembro grudnia aralık декабря "
    "декабрь дек",
)
_MONTH_OF = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = rf"(?<![^\W\d])(?P<month>{'|'.join(_MONTH_OF)})(?![^\W\d])\.?"
_DAY = r"(?<![\d:])(?P<day>\d\d?)(?:st|nd|rd|th|er|o)?(?![\d:])"
_YEAR = r"(?<!\d)(?P<year>\d{4})(?!\d)"
_GAP = r"[-/., ]*(?:(?:of|de|del) )?"
_CLOCK = r"(?:\d\d:\d\d:\d\d (?:[a-z]{3,4} )?)?"  # as in "Mon Jan 04 14:00:00 UTC 2027"

_ISO_DAY = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ]\d\d:.*)?", re.ASCII)
_WHOLE_DAYS = (
    "(?<!^-)" + _YEAR + r" ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
    r"^(?P<year>[12]\d{3})(?P<month>\d\d)(?P<day>\d\d)(?:t\d+z?)?$",
    _DAY + _GAP + _MONTH + _GAP + _YEAR,
    _MONTH + _GAP + _DAY + _GAP + _CLOCK + _YEAR,
    _YEAR + _GAP + _MONTH + _GAP + _DAY,
    _DAY + "[- ]" + _MONTH + r"[- ](?P<year>\d\d)$",
)
_PARTIAL = (
    "^" + _YEAR + r" ?[-/.年년] ?(?P<month>\d\d?) ?[月월]?$",
    r"^(?P<month>\d\d?)[-/.]" + _YEAR + "$",
    _MONTH + _GAP + _YEAR,
    r"^\(?" + _YEAR + r"[年년)]?$",
)
_NUMERIC = re.compile(r"(?<![\d./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_CHINESE_DATE_PART = re.compile("[〇○零一二三四五六七八九十]+(?=[年月日号])")
_CHINESE_DIGITS = str.maketrans("〇○零一二三四五六七八九", "000123456789")
_YEAR_BEFORE_ERA = {"民国": 1911, "民國": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}
_ERA_YEAR = re.compile(rf"({'|'.join(_YEAR_BEFORE_ERA)}) ?(\d{{1,3}}|元) ?(?=年)")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
_SPREADSHEET_DAYS = re.compile(r"([1-5]\d{4})(?:[.,]\d+)?")
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)
_LAST_DAY_OF_RANGE = re.compile(r"(?:(?<=^\d)|(?<=^\d\d)|(?<=[a-z] \d)|(?<=[a-z] \d\d))[-–]\d\d?(?=,? )")
_A_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_GROUPED_YEAR = re.compile(r"^([12])[,. '](\d{3})(?:[.,]0+)?$")  # a spreadsheet took it for a quantity
_FIRST_YEAR_OF_1900S = 69  # as POSIX reads two-digit years
_ORDER_SETTING = 'date_order = "dmy" (or "mdy")'


def read_date(text: str, conventions: Conventions) -> Reading:
    if iso := _ISO_DAY.fullmatch(text):
        try:
            date.fromisoformat(iso[1])
        except ValueError:
            return Doubt(text, "is no day of the calendar")
        return iso[1]
    if seconds := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(seconds[1]), UTC).date().isoformat()
    if days := _SPREADSHEET_DAYS.fullmatch(text):
        day = _SPREADSHEET_DAY_ZERO + timedelta(days=int(days[1]))
        return Doubt(day.isoformat(), "looks like a spreadsheet's count of days")
    if found := _NUMERIC.fullmatch(text):
        return _from_numbers(text, found, conventions)
    plain = _with_plain_numbers(text.lower())
    if found := _first_match(_WHOLE_DAYS, _LAST_DAY_OF_RANGE.sub("", plain)):
        return _from_parts(text, **found.groupdict())
    if found := _NUMERIC.search(plain):
        return _from_numbers(text, found, conventions)
    if found := _first_match(_PARTIAL, plain):
        return _from_parts(text, **found.groupdict())
    return Doubt(text, "is no whole date")


def read_year(text: str, _: Conventions) -> Reading:
    if _A_YEAR.fullmatch(text):
        return int(text)
    plain = _with_plain_numbers(_GROUPED_YEAR.sub(r"\1\2", text))
    years = set(_A_YEAR.findall(plain))
    return int(years.pop()) if len(years) == 1 else Doubt(text, "is not one year")


def _first_match(patterns: tuple[str, ...], text: str) -> re.Match[str] | None:
    # Compiled on first use, by `re`'s own cache: most runs meet only ISO dates.
    return next(filter(None, (re.search(pattern, text) for pattern in patterns)), None)


def _with_plain_numbers(text: str) -> str:
    """Rewrites Chinese numerals, and the years of Taiwan's and Japan's eras."""
    return text if text.isascii() else _ERA_YEAR.sub(_western_year, _CHINESE_DATE_PART.sub(_arabic, text))


def _western_year(era: re.Match[str]) -> str:
    return str(_YEAR_BEFORE_ERA[era[1]] + (1 if era[2] == "元" else int(era[2])))


def _arabic(numeral: re.Match[str]) -> str:
    tens, ten, ones = numeral[0].translate(_CHINESE_DIGITS).partition("十")
    return f"{tens or 1}{ones or 0}" if ten else tens


def _from_parts(text: str, year: str, month: str | None = None, day: str | None = None) -> str | Doubt:
    full_year = int(year)
    if len(year) == 2:
        full_year += 1900 if full_year >= _FIRST_YEAR_OF_1900S else 2000
    try:
        whole = date(full_year, _MONTH_OF.get(month or "") or int(month or 1), int(day or 1)).isoformat()
    except ValueError:
        return Doubt(text, "is no day of the calendar")
    if len(year) == 2:
        return Doubt(whole, "does not give its century")
    return whole if day else whole[: len("YYYY-MM" if month else "YYYY")]


def _from_numbers(text: str, found: re.Match[str], conventions: Conventions) -> str | Doubt:
    first, mark, second, last = found.groups()
    order = conventions.date_order
    if order == "ymd" and len(first) == len(last) == 2:
        return _from_parts(text, first, second, last)
    if mark == "." and not conventions.date_order_is_stated:
        order = "dmy"  # wherever dates are written with dots
    readings = {"dmy": _from_parts(text, last, second, first), "mdy": _from_parts(text, last, first, second)}
    if int(first) == int(second):
        return readings["dmy"]
    if max(int(first), int(second)) <= 12:
        return readings.get(order or "") or Doubt(text, "may have the day or the month first", _ORDER_SETTING)
    evident = "dmy" if int(first) > 12 else "mdy"
    day = readings[evident]
    if order in readings and order != evident and isinstance(day, str):
        return Doubt(day, f"is not in the order assumed for its source, {order}", _ORDER_SETTING)
    return day
