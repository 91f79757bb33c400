"""Availability as InStock, OutOfStock or PreOrder, from schema.org's names and shops' own words."""

import re

from pagefold.cleaning.conventions import Conventions, Doubt, Reading

_PRE_ORDER = (
    r"pre.?(?:order|sale)|coming soon|not yet (?:released|published)"
    r"|vorbestell|pr[ée].?command|preventa|pr[ée].venda|preordin|przedsprzeda"
    r"|предзаказ|ön sipariş|预售|預售|预订|預訂|预定|预约|預購|予約|예약"
)
_OUT_OF_STOCK = (
    r"out.?of.?stock|sold.?out|unavailable|discontinued|back.?order|no stock|notify me|\boos\b|in stock soon"
    r"|when (?:\w+ ){0,3}(?:available|in stock)|(?<![\d.,])0 (?:\w+ )?(?:in stock|available|left)"
    r"|ausverkauft|vergriffen|rupture|[ée]puis[ée]|indispon|agotad|sin (?:stock|existencias)|fuera de stock"
    r"|esaurit|esgotad|(?:sem|fora de) (?:estoque|stock)|uitverkocht|niedostępn|brak|wyprzedan|slut|udsolgt"
    r"|utsolgt|vyprodáno|tükendi|stokta yok|распродан|отсутству|закончил|недоступ|habis|hết hàng|غير متوفر"
    r"|缺[货貨]|[无無没沒断斷非][有现現]?[货貨]|不[销銷]售|售[罄完]|[卖賣][完光]|下[架柜]|停[产產售]|[无無][库庫]存|[库庫]存不足"
    r"|到[货貨]通知|[补補][货貨]中|在庫(?:なし|切れ|がありません)|品切れ|売り?切れ|完売|품절|재고 ?없"
)
_IN_STOCK = (
    r"in.?stock|available|limited.?availability"
    r"|(?:in.?store|online).?only|made.?to.?order|(?:low|limited) stock|\d+ left|\bships\b"
    r"|dispatched|add to (?:cart|bag|basket)|buy now|lager\b|lagernd"
    r"|lieferbar|lieferzeit|verfügbar|vorrätig|en stock"
    r"|dispon[ií]|en existencia|em (?:estoque|stock)|in magazzino|voorraad|leverbaar|dostępn|w magazynie"
    r"|skladem|varastossa|stokta|наличии|наявності|tersedia|còn hàng|متوفر"
    r"|有[货貨]|[现現][货貨]|在售|[库庫]存|[仅僅]剩|加入[购購]物[车車]|立即[购購][买買]|在庫|残り|재고"
)
_NEGATION = (
    r"(?:n['’]t|\b(?:not|no|none?|nichts?|kein|pas|plus|não|niet|nie|není"
    r"|ikke|inte|ej|ei|нет|не|немає|tidak))\b"
)
# In the order they are tried: "not in stock" holds "in stock", and "pre-order, not yet available" both.
_STATES = (
    ("PreOrder", _PRE_ORDER),
    ("OutOfStock", rf"{_OUT_OF_STOCK}|{_NEGATION} (?:\w+ ){{0,2}}(?:{_IN_STOCK})"),
    ("OutOfStock", r"(?:^|: ?)(?:no|n|false|nein|non|否|无|無)$"),
    ("InStock", r"(?:^|: ?)(?:yes|y|true|ja|oui|s[ií]|是|有)$"),
    ("InStock", _IN_STOCK),
)
_QUANTITY = re.compile(r"(?:stock|qty|quantity|[库庫]存)?[: ]*(\d+)\+? ?件?")


def read_availability(text: str, _: Conventions) -> Reading:
    plain = text.lower()
    if quantity := _QUANTITY.fullmatch(plain):
        return "InStock" if int(quantity[1]) else "OutOfStock"
    state = next((state for state, pattern in _STATES if re.search(pattern, plain)), None)
    return state or Doubt(None, "does not say whether it is in stock")
