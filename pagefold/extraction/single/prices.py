"""The price that a page asks for its subject, among old prices, savings, shipping and other products."""

import re
from collections import Counter
from collections.abc import Iterator

from pagefold.cleaning.conventions import Conventions, Doubt
from pagefold.cleaning.prices import read_price
from pagefold.cleaning.text import half_width
from pagefold.extraction.labels import is_known_label
from pagefold.extraction.patterns import AMOUNT, CURRENCY, SCALE, SCALED_END
from pagefold.extraction.shapes import typed_parts
from pagefold.extraction.single.layout import Context, Layout, Line
from pagefold.schemas.records import Price

_PRICE_MARK = re.compile(
    r"pri[cx]e?|preis|prijs|pris|prec[io]|prezzo|cena|fiyat|cost|amount|money|jiage", re.I
)
_CURRENT_MARK = re.compile(
    r"sale|special|final|current|now|new|our|offer|actual|main|selling|promo|deal", re.I
)
_OTHER_MARK = re.compile(
    r"(?<![a-z])(?:price)?(?:old|was|list[-_]?price)|price[-_]*list|strike|cross|through|compare|rrp|msrp"
    r"|retail|before|previous|original|market|uvp|former"
    r"|sav(?:e|ing)|shipping|delivery|instal|month|financ|unit-?price|per-?unit|tier|subtotal|filter",
    re.IGNORECASE,
)
_OTHER_BEFORE = re.compile(
    r"(?:\b(?:was|save|savings?|list|rrp|msrp|original|old|compare|value|shipping|delivery|over|above|under"
    r"|spend|orders?|subtotal|payments? of|as low as|deposit|uvp|statt|sparen|versand\w*|antes|ahorr\w+"
    r"|env[ií]o|frete|livraison|économi\w+|risparmi\w*|spedizione|verzend\w+|экономия|доставка|старая"
    r"|\d+ ?x)\b"
    r"|原[价價]|建[议議]售[价價]|市场价|划线价|参考价|吊牌价|节省|减|运费|满|送料|\+|^-)[^\d]{0,18}$",
    re.IGNORECASE,
)
_REGULAR = re.compile(r"(?:\b(?:reg|regular|retail|normal\w*)\b|定[价價])\D{0,10}$", re.IGNORECASE)
_OTHER_AFTER = re.compile(
    r"\W{0,2}(?:off\b|(?:/|per |a )\s?(?:mo|month|week|wk)|shipping|delivery|or more|discount|gift|coupon"
    r"|起送|包邮|优惠券|/ ?\d* ?(?:k?g|m?l|oz|lb|ft|count)\b|/ ?(?:平|㎡|sq))",
    re.IGNORECASE,
)
_PRICE_LABEL = re.compile(
    r"(?:price|\bnow|jetzt|ahora|\bonly|\bsale|preis|prix|precio|preço|prezzo|prijs|pris|cena|fiyat|цена|ціна"
    r"|[价價]格?(?: ?[\d.]+ ?折)?|価格|판매가)\W{0,4}$",
    re.IGNORECASE,
)
_BARE_AMOUNT = re.compile(rf"(?<![\w.,(-])(?:{AMOUNT})(?:[,.:]-|{SCALE}|{SCALED_END})?(?![\d%/)]| [%x折])")
_NONZERO = re.compile("[1-9１-９]")
_CURRENCY_ALONE = re.compile(CURRENCY)
_LONGEST_LINE = 300
_SHORT = 25  # characters around a price that are still a caption, not a sentence
_RIVALS = 12
_FAR_STEPS = 6
_MOST_REPEATS = 3

# What each sign adds to an amount's score. The best amount is the price, if it reaches _LEAST_SCORE.
_LEAST_SCORE = 1.0
_WEIGHTS = {
    "nearness": 3.0,
    "steps from the heading": -0.15,
    "named a price": 0.8,
    "labelled a price": 0.4,
    "marked current": 0.4,
    "repeats": 0.3,  # beside the button to buy, or in a bar that follows the visitor
    "struck out": -3.0,
    "called something else": -2.5,
    "marked as something else": -2.0,
    "called regular": -1.2,  # it is the price, unless there is a sale
    "marked regular": -0.3,
    "in a link": -1.5,
    "late in its line": -1.0,
    "in a long line": -0.3,
    "in a remark on another": -0.1,  # "£15.00 (£12.50 ex VAT)"
    "no currency": -0.9,
    "may be a count": -1.6,
}


def asking_price(layout: Layout, *, is_sold_out: bool = False) -> str | None:
    """A page that has sold out often shows only other products' prices, so it needs plainer signs."""
    lines = (line for line in layout.lines if len(line.text) <= _LONGEST_LINE)
    scored = sorted((each for line in lines for each in _scored(line, layout)), reverse=True)[:_RIVALS]
    if not scored or scored[0][0] < _LEAST_SCORE * (1 + is_sold_out):
        return None
    repeats = Counter(amount_of(price) for score, price in scored if score > 0)

    def merit(candidate: tuple[float, str]) -> tuple[float, float]:
        """Of two that stand alike, the higher is a former price."""
        amount = amount_of(candidate[1])
        return candidate[0] + _WEIGHTS["repeats"] * min(repeats[amount], _MOST_REPEATS), -amount

    return max(scored, key=merit)[1]


def amount_of(text: str) -> float:
    """0 for a text that holds none."""
    reading = read_price(half_width(text[:_LONGEST_LINE]), Conventions())
    price = reading.kept if isinstance(reading, Doubt) else reading
    return price.amount if isinstance(price, Price) else 0.0


def _scored(line: Line, layout: Layout) -> Iterator[tuple[float, str]]:
    if not _NONZERO.search(line.text):
        return
    with_currency = list(typed_parts(line.text, "price"))
    bare = [] if len(line.text) > _SHORT else list(_BARE_AMOUNT.finditer(line.text))[:1]
    previous_end = 0
    for match in with_currency or bare:
        before = line.text[previous_end : match.start()].strip() if match.start() else _caption(line, layout)
        is_remark, previous_end = bool(previous_end and before), match.end()
        if not (digit := _NONZERO.search(line.text, *match.span())):
            continue
        context = line.context_at(digit.start())
        symbol = before if not with_currency and _CURRENCY_ALONE.fullmatch(before) else ""
        has_currency = bool(with_currency or symbol)
        signs = (
            _wording(match, before, has_currency) | _setting(context) | {"nearness": layout.nearness(line)}
        )
        signs["in a remark on another"] = is_remark
        signs["named a price"] = signs["named a price"] or signs["labelled a price"]
        is_in_prose = signs["in a long line"] and signs["late in its line"]
        if signs["named a price"] or (has_currency and not is_in_prose):
            yield sum(_WEIGHTS[sign] * strength for sign, strength in signs.items()), symbol + match[0]


def _caption(line: Line, layout: Layout) -> str:
    """The line above, if it belongs to this one: "Shipping" does, and "Free shipping" does not."""
    above = layout.before(line)
    is_caption = above.endswith((":", "：")) or is_known_label(above) or _CURRENCY_ALONE.fullmatch(above)
    is_one_word = above.isalpha() and len(above) <= _SHORT
    return above if is_caption or is_one_word else ""


def _wording(amount: re.Match[str], before: str, has_currency: bool) -> dict[str, float]:
    line, is_labelled = amount.string, bool(_PRICE_LABEL.search(before))
    return {
        "labelled a price": is_labelled,
        "called something else": bool(_OTHER_BEFORE.search(before) or _OTHER_AFTER.match(line, amount.end())),
        "called regular": bool(_REGULAR.search(before)),
        "late in its line": amount.start() > _SHORT and not is_labelled,
        "in a long line": len(line) > 3 * _SHORT,
        "no currency": not has_currency,
        "may be a count": not has_currency and len(amount[0]) <= 2,
    }


def _setting(context: Context) -> dict[str, float]:
    own, nearest = " ".join(context.marks[:1]), " ".join(context.marks[:2])
    is_current = bool(_CURRENT_MARK.search(own))
    return {
        "named a price": bool(_PRICE_MARK.search(nearest)),
        "marked current": is_current,
        "marked as something else": bool(_OTHER_MARK.search(own if is_current else nearest)),
        "marked regular": "regular" in nearest,
        "struck out": context.struck,
        "in a link": bool(context.link),
        "steps from the heading": min(context.steps, _FAR_STEPS),
    }
