"""How well a text fits a field type, from its look alone."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache

from pagefold.extraction.labels import concept_of, concepts
from pagefold.schemas.config.fields import FieldSpec, FieldType

CURRENCY = (
    r"(?:\b(?:US|AU|CA|NZ|HK|NT|MX|SG|[ACRS]))?[$＄]|[€£¥￥₹₽₩₺₪₫₴฿₱₦₸元円원]|(?<![^\W\d])(?:USD|EUR|GBP|CNY|RMB|JPY"
    r"|CAD|AUD|NZD|CHF|SEK|NOK|DKK|PLN|CZK|HUF|RON|BGN|HRK|RUB|UAH|TRY|INR|BRL|MXN|ARS|CLP|COP|ZAR|AED|SAR|QAR|KWD|EGP"
    r"|ILS|HKD|TWD|SGD|MYR|THB|IDR|PHP|VND|KRW|PKR|BDT|NGN|KES|KSh|Rs\.?|Rp\.?|RM|TL|Ft|Kč|Fr\.|[Kk]r\.?|zł|[Ll]ei|kn|лв\.?"
    r"|тг\.?|сум|сом|ден|дин\.?|din\.?|Lt|S/\.?|Dhs?\.?|บาท|د\.إ|ر\.س|ש\"ח|KZT|BYN|RSD|ISK|PEN|UYU|руб\.?|р\.|грн\.?|đ|[Ee]uros?|تومان|ريال)(?![^\W\d])"
)
AMOUNT = r"\d{1,3}(?:[ ,.'’，]\d{2,3}){0,4}[ ,.'’，]\d{3}(?:[.,]\d{1,2})?(?!\d)|\d{1,12}(?:[.,．]\d{1,3})?"
_MONTH = (
    r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz]|ene|abr|ago|dic|f[ée]v|avr|jui|aoû|déc|mei|maa"
    r"|gen|mag|giu|lug|set|ott|out|янв|фев|мар|апр|ма[йя]|июн|июл|авг|сен|окт|ноя|дек)[^\W\d]{0,7}\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_TIME = r"(?:(?:T|,? (?:at |- )?)\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\.?)?(?:Z|[+-]\d\d:?\d\d)?)?"

_PATTERNS: dict[str, str] = {
    "price": rf"(?:{CURRENCY}) ?(?:{AMOUNT})(?:,-|万)?|(?<![\d.,])(?:{AMOUNT})(?:[,.]-| ?万)? ?(?:{CURRENCY})",
    "email": r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}",
    "url": r"(?i)(?:https?://|\bwww\.)[^\s<>\"，。]+|^(?:[a-z\d-]{1,63}\.){1,4}(?:com|org|net|edu|gov|io|[a-z]{2})(?:/\S*)?$",
    "phone": r"(?<![\w.,/-])(?:\+\d{1,3}[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d(?:[ .-]?\d){5,11}"
    r"|(?:1[ .-])?(?:[(（]\d{2,5}[)）] ?|\d{3}[ ./-])\d{3,4}[ .-]\d{4}|[(（]\d{2,5}[)）] ?\d{6,8}"
    r"|0\d{1,4}[ ./-]\d(?:[ .-]?\d){5,8}|1[3-9]\d{9}|[48]00-?\d{3}-?\d{4})(?![\d-])",
    "date": rf"(?i)(?<![\d.])(?:(?:19|20)\d\d([-/.])[01]?\d\1[0-3]?\d|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20)\d\d"
    rf"|[0-3]?\d/[0-3]?\d/\d\d|(?:\d{{4}} ?年 ?)?\d\d? ?月 ?\d\d? ?[日号]|\d{{4}} ?年 ?\d\d? ?月"
    rf"|\b{_MONTH} {_DAY},? \d{{4}}|{_DAY}[ -](?:de |of )?{_MONTH},?[ -](?:de )?\d{{4}}|\b{_MONTH},? (?:19|20)\d\d"
    rf"|(?:\d+|an?) (?:minute|hour|day|week|month|year)s? ago|\d+ ?(?:分钟|小时|天|周|个月|年)前"
    rf"|^(?:today|yesterday|今天|昨天|{_MONTH} {_DAY}|{_DAY} {_MONTH}|[01]\d-[0-3]\d)(?={_TIME}$)){_TIME}(?!\d)",
    "year": r"(?<![\d.,$-])(?:1[5-9]|20)\d\d(?![\d]|[.,]\d)",
    "number": rf"(?<![\w.,])[-+]?(?:\d+\.\d+(?![.,\d])|{AMOUNT})[%万亿kKM]?",
    "availability": r"(?i)\b(?:(?:in|out[ _]?of|low|no)[ _-]?stock|sold[ _]?out|pre-?order|back-?order(?:ed)?|discontinued"
    r"|(?:currently |not |un)?available|(?:usually )?ships (?:with)?in|auf lager|(?:nicht )?(?:lieferbar|verfügbar)|ausverkauft"
    r"|en stock|rupture de stock|épuisé|(?:no |non |in)?disponi?[bí]\w+|agotado|esgotado|esaurito|(?:niet )?op voorraad|(?:нет )?в наличии)\b"
    r"|[有无無缺现現][货貨]|售罄|售完|预售|預購|已下架|库存(?:充足|紧张|不足)|在庫(?:あり|なし|切れ)",
}
_LEGAL_FORM = (
    r"(?i)\b(?:inc|llc|llp|ltd|limited|corp|corporation|co|company|gmbh|ag|plc|s\.?a|b\.?v|pty|group|holdings|partners"
    r"|associates|university|college|institute|school|academy|hospital|bank|press|books|publishing|publishers?|studios?"
    r"|pictures|entertainment|systems|solutions|technologies|services|consulting|foundation|restaurant|caf[eé]|hotel)\b"
    r"|(?:公司|集团|集團|大学|学院|学校|医院|银行|出版社|研究[所院]|事务所|中心|协会|工作室|[厂店馆局])(?:$|[(（])"
)
_STREET = (
    r"(?i)\d.{0,40}\b(?:st|street|ave|avenue|rd|road|blvd|boulevard|dr|drive|ln|lane|way|hwy|highway|pkwy|pl|place|plaza"
    r"|sq|square|ct|court|suite|floor|broadway)\b|\bp\.? ?o\.? box|(?:stra(?:ß|ss)e|str\.|weg|platz|straat) ?\d"
    r"|\b(?:rue|calle|avenida|rua|via) .{0,40}\d|\d,? rue |[路街道巷弄].{0,12}\d+ ?[号號]|[省市].{1,12}[区區县縣镇]"
)
_PLACE = (
    r"^[A-Z][\w.' -]{1,30}, ?[A-Z]{2}\b|\b[A-Z]{2},? \d{5}\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b"
    r"|^[\u4e00-\u9fff·-]{1,12}[省市区區县縣镇路街]$"
    r"|^(?:北京|上海|天津|重庆|广州|深圳|杭州|南京|苏州|成都|武汉|西安|长沙|郑州|青岛|厦门|合肥|济南|沈阳|大连|宁波|东莞|佛山|香港|台北)(?:$|[ ·-])"
)
_NAME_PART = r"(?:[A-ZÀ-ÞА-Я][^\W\d_]*(?:['’.-][^\W\d_]*){0,3}|van|von|de[rnl]?|da|di|la|le|bin|al)"
_PERSON = rf"{_NAME_PART},?(?: {_NAME_PART},?){{1,3}}|[\u4e00-\u9fff]{{1,8}}(?:[·•・][\u4e00-\u9fffA-Z.]{{1,8}}){{1,3}}"
_CHINESE_PERSON = (
    r"[王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾"
    r"夏韦付方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严武戴莫孔向汤鲁張劉陳楊黃趙吳孫][\u4e00-\u9fff]{1,2}"
)
_CODE = r"#?[A-Za-z\d]+(?:[-_./ #+][A-Za-z\d]+){0,6}"
_MEASURE = (
    r"(?i)\d+(?:\.\d+)? ?(?:[kmc]?[gm]|lbs?|oz|in|ft|[kmgt]b|mp|[kmg]?hz|[wvx]|mins?|hours?|days?|years?)\.?"
)

_LONGEST_VALUE = 300  # longer texts are prose, whatever they contain
_TYPED_SHARE = 0.6  # of a column's values, for the column to count as that type
# Most telling first: a year is a number too.
_GUESSES: tuple[FieldType, ...] = (
    "email", "url", "price", "date", "phone", "year", "availability", "address", "number", "identifier", "organization",
)  # fmt: skip


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def typed_part(text: str, kind: FieldType) -> str | None:
    """The first price, phone, date, year, number, email, URL or word on stock in a text."""
    match = _compiled(_PATTERNS[kind]).search(text) if kind in _PATTERNS else None
    return match[0] if match else None


def typed_parts(text: str, kind: FieldType) -> Iterator[re.Match[str]]:
    return _compiled(_PATTERNS[kind]).finditer(text)


def shape_fit(text: str, kind: FieldType) -> float:
    """From 0, it can't be of this type, through 0.5, it could be, to 1, it plainly is."""
    if len(text) > _LONGEST_VALUE:
        return float(kind == "text" or (kind == "url" and text.startswith("http") and " " not in text))
    return _shape_fit(text, kind) if text else 0.0


@lru_cache(maxsize=50_000)
def _shape_fit(text: str, kind: FieldType) -> float:
    if kind in _PATTERNS:
        return _pattern_fit(text, kind)
    if kind in ("text", "identifier"):
        return _FITS[kind](text)
    if not any(map(str.isalpha, text)):
        return 0.1 if kind == "title" else 0.0
    if any(_shape_fit(text, other) > 0.8 for other in ("price", "date", "email", "url", "availability")):
        return 0.05
    return _FITS[kind](text) * (0.3 if text.endswith((":", "：")) else 1.0)


def _pattern_fit(text: str, kind: FieldType) -> float:
    if part := typed_part(text, kind):
        share = len(part) / max(len(text.strip("()（）[]|:：,. ")), len(part))
        if kind in ("number", "year"):
            return share if share > 0.2 else 0.0
        return 0.3 + 0.7 * share if share > 0.1 else 0.15
    if kind == "price" and _compiled(AMOUNT).fullmatch(text):
        return 0.6 if _compiled(r"[.,]\d\d$").search(text) else 0.3
    if kind == "phone" and _compiled(r"\+?[\d ()./-]{7,20}").fullmatch(text) and not typed_part(text, "date"):
        return 0.4
    if kind == "date" and _compiled(r"(?:19|20)\d\d(?:[-/.][01]?\d)?").fullmatch(text):
        return 0.4
    return 0.5 if kind == "url" and _compiled(r"/\S+").fullmatch(text) else 0.0


def _length(text: str) -> float:
    """In words, with two Chinese characters to a word."""
    return len(text.split()) + max(len(_compiled(r"[\u3040-\u9fff]").findall(text)) / 2 - 1, 0)


def _is_prose(text: str) -> bool:
    return _length(text) > 8 and bool(_compiled(r"[a-z]{2}[.!?](?: [A-Z]|$)|[。！？]").search(text))


def _title_fit(text: str) -> float:
    if _is_prose(text) or _length(text) > 35:
        return 0.25
    return 0.7 if _length(text) >= 3 else 0.55 if _length(text) >= 2 else 0.4


def _organization_fit(text: str) -> float:
    if _length(text) > 12 or _is_prose(text):
        return 0.05
    if _compiled(_LEGAL_FORM).search(text):
        return 0.95
    return 0.5 if _length(text) <= 6 and not text[0].islower() else 0.25


def _person_fit(text: str) -> float:
    if _length(text) > 8 or _compiled(_LEGAL_FORM).search(text):
        return 0.05
    if _compiled(_PERSON).fullmatch(text) or _compiled(_CHINESE_PERSON).fullmatch(text):
        return 0.8
    return 0.35 if _length(text) <= 4 and not any(map(str.isdigit, text)) else 0.15


def _short_name_fit(text: str) -> float:
    fit = 0.6 if _length(text) <= 3 else 0.35 if _length(text) <= 6 else 0.1
    return fit * (0.6 if any(map(str.isdigit, text)) else 1.0)


def _address_fit(text: str) -> float:
    if _is_prose(text) or _length(text) > 25:
        return 0.1
    if _compiled(_STREET).search(text):
        return 1.0
    if _compiled(_PLACE).search(text):
        return 0.85
    return 0.4 if "," in text else 0.25


def _identifier_fit(text: str) -> float:
    if not 3 <= len(text) <= 40 or not _compiled(_CODE).fullmatch(text):
        return 0.0
    if not any(map(str.isdigit, text)):
        return 0.3 if text.isupper() and " " not in text else 0.05
    if _shape_fit(text, "date") > 0.8 or _compiled(rf"{_MEASURE}|\d+\.\d\d?").fullmatch(text):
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

    def holds(test: Callable[[str], bool]) -> bool:
        return sum(map(test, sample)) >= _TYPED_SHARE * len(sample)

    def looks_like(kind: FieldType) -> bool:
        return holds(lambda text: shape_fit(text, kind) >= 0.75)

    is_varied = len(set(sample)) > len(sample) / 2
    if is_varied and holds(lambda text: text.isdigit() and len(text) > 7) and not looks_like("phone"):
        return "identifier"
    if kind := next(filter(looks_like, _GUESSES), None):
        return kind
    if holds(lambda text: len(text) > _LONGEST_VALUE or _is_prose(text)):
        return "text"
    if not is_varied and holds(lambda text: _length(text) <= 4):
        return "category"
    if looks_like("person"):
        return "person"
    return "title" if holds(lambda text: _length(text) >= 3) else "name"
