"""What a page says about its subject being in stock."""

import re

from pagefold.cleaning.availability import read_availability
from pagefold.cleaning.conventions import Conventions
from pagefold.extraction.labels import is_known_label
from pagefold.extraction.shapes import shape_fit
from pagefold.extraction.single.layout import Layout

_STOCK_MARK = re.compile(r"stock|availab|inventory|sold-?_?out|lager|dispon", re.IGNORECASE)
_BUY = re.compile(
    r"add to (?:\w+ )?(?:cart|bag|basket|trolley)|buy (?:it )?now|warenkorb|au panier|al carrito|a la cesta"
    r"|ao carrinho"
    r"|al carrello|winkelwagen|do koszyka|в корзину|sepete ekle|加入[购購]物[车車]|立即[购購][买買]|カートに",
    re.IGNORECASE,
)
# These speak of stock without saying how it stands now.
_CONDITIONAL = re.compile(
    r"\b(?:if|when|check|find|may|in.store|pickup|colou?rs?|sizes?|options?)\b|\?|到[货貨]通知", re.I
)
_LONGEST_NOTICE = 60
_LEAST_NEARNESS = 0.35


def stock_notice(layout: Layout) -> str | None:
    """The notice nearest the heading. A button to buy counts only where there is none."""
    scored = []
    for line in layout.lines:
        nearness = layout.nearness(line)
        if nearness < _LEAST_NEARNESS or len(line.text) > _LONGEST_NOTICE or layout.is_heading(line):
            continue
        if (
            _CONDITIONAL.search(line.text)
            or not stock_state(line.text)
            or (is_known_label(line.text) and line.text.endswith(":"))
        ):
            continue
        is_marked = any(map(_STOCK_MARK.search, line.context.marks[:2]))
        if _BUY.search(line.text):
            scored.append((nearness - 1, line.text))
        elif not line.context.link and (is_marked or _is_plain(line.text, nearness)):
            scored.append((nearness + 0.3 * is_marked, line.text))
    return max(scored)[1] if scored else None


def _is_plain(text: str, nearness: float) -> bool:
    """A bare "yes" or "3" reads as stock too, but only under a label."""
    is_caption = nearness > 2 * _LEAST_NEARNESS and len(text.split()) <= 4 and len(text.encode()) > 6
    return is_caption or shape_fit(text, "availability") > 0.5


def stock_state(text: str) -> str | None:
    """InStock, OutOfStock or PreOrder."""
    state = read_availability(text, Conventions())
    return state if isinstance(state, str) else None
