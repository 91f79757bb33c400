"""How a source writes phones, dates and numbers: from the config, else its domain, else its language."""

from typing import NamedTuple

from msgspec import Struct

from pagefold.schemas.config.input import DateOrder, DecimalMark, SourceSettings
from pagefold.schemas.records import Value


class Conventions(NamedTuple):
    """None is "not known"."""

    country: str | None = None
    currency: str | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    date_order_is_stated: bool = False  # by the config, and not only usual in the country


class Doubt(Struct, frozen=True):
    """What a reader returns for a text that it can't read for sure."""

    kept: Value | None
    cause: str  # continues the sentence that the text begins
    setting: str | None = None  # the line of config that would settle it

    def keeping(self, kept: Value | None) -> "Doubt":
        return Doubt(kept, self.cause, self.setting)


Reading = Value | Doubt | None


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Country domains that are sold to everyone, and so tell nothing.
_GENERIC_DOMAINS = words("ac ad ai as bz cc cd co dj eu fm gg im io la ly me ms nu sc sh so su tk to tv ws")
_COUNTRY_OF_DOMAIN = {"uk": "GB", "edu": "US", "gov": "US", "mil": "US", "xn--fiqs8s": "CN", "xn--p1ai": "RU"}
# Languages that are mostly written in one country.
_COUNTRY_OF_LANGUAGE = dict(
    pair.split(":")
    for pair in words(
        "zh:CN ja:JP ko:KR de:DE fr:FR it:IT nl:NL pl:PL ru:RU uk:UA tr:TR sv:SE da:DK nb:NO no:NO fi:FI "
        "cs:CZ sk:SK hu:HU ro:RO bg:BG el:GR he:IL th:TH vi:VN id:ID"
    )
)
_DAY_FIRST_LANGUAGES = words("es pt ar")
_MONTH_FIRST = words("US PH PR")
_YEAR_FIRST = words("CN JP KR TW HU LT MN")
_MIXED_DATE_ORDER = words("CA ZA KE")
_DECIMAL_COMMA = words(
    "AR AT BE BG BO BR BY CL CO CR CZ DE DK EC EE ES FI FR GR HR HU ID IS IT KZ LT LU LV NL NO PL PT PY RO "
    "RS RU SE SI SK TR UA UY VE VN"
)
_DECIMAL_POINT = words("AE AU CH CN GB HK IE IL IN JP KR KW MX MY NZ PH SA SG TH TW US")


def conventions_of(settings: SourceSettings, host: str, language_tag: str | None) -> Conventions:
    language, *subtags = (language_tag or "").lower().replace("_", "-").split("-")
    country = settings.country or _country_of_host(host) or _country_of_language(language, subtags)
    return Conventions(
        country,
        settings.currency,
        settings.date_order or _date_order(country, language),
        settings.decimal or _decimal_mark(country, language),
        settings.date_order is not None,
    )


def _country_of_host(host: str) -> str | None:
    name, _, ending = host.lower().rpartition(".")
    if not name or ending in _GENERIC_DOMAINS:
        return None
    return _COUNTRY_OF_DOMAIN.get(ending) or _as_country(ending)


def _country_of_language(language: str, subtags: list[str]) -> str | None:
    region = next(filter(None, map(_as_country, subtags)), None)
    return region or (None if "hant" in subtags else _COUNTRY_OF_LANGUAGE.get(language))


def _as_country(code: str) -> str | None:
    return code.upper() if len(code) == 2 and code.isalpha() else None


def _date_order(country: str | None, language: str) -> DateOrder | None:
    if country is None or country in _MIXED_DATE_ORDER:
        return "dmy" if language in _DAY_FIRST_LANGUAGES else None
    if country in _MONTH_FIRST:
        return "mdy"
    return "ymd" if country in _YEAR_FIRST else "dmy"


def _decimal_mark(country: str | None, language: str) -> DecimalMark | None:
    if country in _DECIMAL_COMMA:
        # A German shop's English pages may follow either habit.
        return None if language == "en" else ","
    return "." if country in _DECIMAL_POINT else None
