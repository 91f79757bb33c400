"""The price that a page asks for its subject, among old prices, savings, shipping and other products."""

import re
from collections import Counter
from collections.abc import Iterator

from pagefold.cleaning.conventions import Conventions, Doubt
from pagefold.cleaning.prices import read_price
from pagefold.cleaning.text import half_width
from pagefold.extraction.patterns import AMOUNT, CURRENCY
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
    r"(?:\b(?:was|save|savings?|list|rrp|msrp|retail|reg|regular|original|old|compare|value|shipping"
    r"|delivery|over|above"
    r"|under|spend|orders?|subtotal|payments? of|as low as|deposit|uvp|statt|sparen|versand\w*|antes"
    r"|ahorr\w+|env[ií]o"
    r"|frete|livraison|économi\w+|risparmi\w*|spedizione|verzend\w+|экономия|доставка|старая|\d+ ?x)\b"
    r"|原价|原價|建[议議]售[价價]|市场价|定价|划线价|参考价|吊牌价|节省|立减|运费|满|送料|\+|^-)[^\d]{0,18}$",
    re.IGNORECASE,
)
_OTHER_AFTER = re.compile(
    r"\W{0,2}(?:off\b|(?:/|per |a )\s?(?:mo|month|week|wk)|shipping|delivery|or more|discount|gift|coupon"
    r"|起送|包邮|优惠券|/ ?\d* ?(?:k?g|m?l|oz|count)\b)",
    re.IGNORECASE,
)
_PRICE_LABEL = re.compile(
    r"(?:price|now|jetzt|ahora|only|sale|preis|prix|precio|preço|prezzo|prijs|pris|cena|fiyat|цена|ціна"
    r"|[价價]格?(?: ?[\d.]+ ?折)?|価格|판매가)\W{0,4}$",
    re.IGNORECASE,
)
_BARE_AMOUNT = re.compile(rf"(?<![\w.,(-])(?:{AMOUNT})(?:[,.:]-)?(?![\d%/)]| [%x折])")
_CURRENCY_ALONE = re.compile(CURRENCY)
_LONGEST_LINE = 300
_SHORT = 25  # characters around a price that are still a caption, not a sentence
_LEAST_SCORE = 1.0
_RIVALS = 12
_FAR_STEPS = 6


def asking_price(layout: Layout, *, is_sold_out: bool = False) -> str | None:
    """A page that has sold out often shows only other products' prices, so it needs plainer signs."""
    lines = (line for line in layout.main_lines if len(line.text) <= _LONGEST_LINE)
    scored = sorted((each for line in lines for each in _scored(line, layout)), reverse=True)[:_RIVALS]
    if not scored or scored[0][0] < _LEAST_SCORE + is_sold_out:
        return None
    # The asking price is often repeated, beside the button to buy or in a bar that follows the visitor.
    repeats = Counter(amount_of(price) for score, price in scored if score > 0)
    return max(scored, key=lambda each: each[0] + 0.3 * min(repeats[amount_of(each[1])], 3))[1]


def amount_of(text: str) -> float:
    """0 for a text that holds none."""
    reading = read_price(half_width(text[:_LONGEST_LINE]), Conventions())
    price = reading.kept if isinstance(reading, Doubt) else reading
    return price.amount if isinstance(price, Price) else 0.0


def _scored(line: Line, layout: Layout) -> Iterator[tuple[float, str]]:
    if not re.search("[1-9]", line.text):
        return
    with_currency = list(typed_parts(line.text, "price"))
    bare = [] if len(line.text) > _SHORT else list(_BARE_AMOUNT.finditer(line.text))[:1]
    previous_end = 0
    for match in with_currency or bare:
        before = line.text[previous_end : match.start()].strip()
        previous_end = match.end()
        if not (digit := re.search("[1-9]", match[0])):
            continue
        if not match.start() and not re.search(r"\d", layout.before(line)):
            before = layout.before(line) if len(layout.before(line)) <= _SHORT else ""
        context = line.context_at(match.start() + digit.start())
        is_labelled = bool(_PRICE_LABEL.search(before))
        is_named = is_labelled or any(map(_PRICE_MARK.search, context.marks[:2]))
        sign = before if _CURRENCY_ALONE.fullmatch(before) else ""
        is_in_prose = len(line.text) > 3 * _SHORT and match.start() > _SHORT
        if not is_named and (is_in_prose or not (with_currency or sign)):
            continue
        score = (
            3 * layout.nearness(line)
            + 0.8 * is_named
            + 0.4 * is_labelled
            - (0.0 if with_currency or sign else _doubt(match[0]))
        )
        score -= 2.5 * bool(_OTHER_BEFORE.search(before) or _OTHER_AFTER.match(line.text, match.end()))
        score -= 1.0 * (match.start() > _SHORT and not is_labelled) + 0.3 * (len(line.text) > 3 * _SHORT)
        yield score + _setting_score(context), sign + match[0]


def _doubt(bare_amount: str) -> float:
    """Without a currency, a small whole number is more often a quantity or a count of reviews."""
    return 2.5 if len(bare_amount) <= 2 else 0.9


def _setting_score(context: Context) -> float:
    """What the markup around an amount says of it."""
    nearest = " ".join(context.marks[:2])
    is_current = bool(_CURRENT_MARK.search(" ".join(context.marks[:1])))
    is_other = bool(_OTHER_MARK.search(" ".join(context.marks[:1]) if is_current else nearest))
    score = 0.4 * is_current - 2.0 * is_other - 0.3 * ("regular" in nearest)
    return score - 3.0 * context.struck - 1.5 * bool(context.link) - 0.15 * min(context.steps, _FAR_STEPS)
