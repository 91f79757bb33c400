"""A seeded stream of pages and records about made-up products, with updates, withdrawals and bad events."""

import json
import random

CONFIG = """
[fields]
name = "title"
brand = "category"
mpn = "identifier"
price = { type = "price", merge = "newest" }

[sites."ruled.example".fields]
name = "//h1"
brand = "//p[@class='brand']"
mpn = "//p[@class='mpn']"
price = "//p[@class='price']"
"""
_SOURCES = ("ruled.example", "marked.example", "feed-a", "feed-b")
_BRANDS = ("Alder", "Brisk", "Corvo", "Dunlin", "Ember", "Fjell", "Gannet", "Hollis")
_KINDS = ("kettle", "lamp", "drill", "blender", "speaker", "heater", "scanner", "tripod")
_WITHOUT_BRAND = 0.2  # the brand picks the shard
_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]


def event_of(source, number, product):
    """A page or a ready-made record, as the source gives them. No product means a withdrawal."""
    if source.startswith("feed"):
        return {"source": source, "id": f"{source}-{number}", **(product or {"deleted": True})}
    url = f"https://{source}/p/{number}"
    if not product:
        return {"url": url, "status": 404, "html": ""}
    shown = "".join(
        f'<p class="{name}">{product[name]}</p>' for name in ("brand", "mpn", "price") if name in product
    )
    offer = {"@type": "Offer", "price": product["price"][1:], "priceCurrency": "USD"}
    marked = {"@type": "Product", **product, "offers": offer} if source == "marked.example" else {}
    script = f'<script type="application/ld+json">{json.dumps(marked)}</script>' if marked else ""
    return {
        "url": url,
        "html": f"<html><head>{script}</head><body><h1>{product['name']}</h1>{shown}</body></html>",
    }


class Workload:
    def __init__(self, seed):
        self.events = []
        self.bad = 0
        self.prices = {}  # the latest of each record
        self._random = random.Random(seed)
        self._products = []
        self._listings = []  # source, number and product

    def take(self, count):
        events = [self._next() for _ in range(count)]
        self.events += events
        return events

    def _next(self):
        chance = self._random.random()
        if chance < 0.01:
            self.bad += 1
            return {"nonsense": self.bad}
        if chance < 0.7 or not self._listings:
            recent = self._products[-50:]
            product = self._random.choice(recent) if recent and chance < 0.4 else self.new_product()
            listing = [self._random.choice(_SOURCES), len(self._listings), product]
            self._listings.append(listing)
        else:
            listing = self._random.choice(self._listings[-300:])
            if chance > 0.92:
                return event_of(*listing[:2], None)
            if chance > 0.85:  # it now shows another product, and must leave its entity
                listing[2] = self._random.choice(self._products)
        source, number, product = listing
        price = self._random.randrange(90, 110)
        shown = product | {"price": f"${price}.00"}
        if self._random.random() < _WITHOUT_BRAND:
            del shown["brand"]
        event = event_of(source, number, shown)
        self.prices[event.get("url") or event["id"]] = price
        return event

    def new_product(self):
        choose = self._random.choice
        words = ("".join(self._random.choices(_SYLLABLES, k=3)).title() for _ in range(2))
        brand, mpn = choose(_BRANDS), f"{choose(_SYLLABLES).upper()}-{self._random.randrange(10**5, 10**6)}"
        self._products.append(
            {"name": f"{brand} {' '.join(words)} {choose(_KINDS)}", "brand": brand, "mpn": mpn}
        )
        return self._products[-1]
