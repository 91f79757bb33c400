"""A made-up shop in several layouts, and an extractor driven as a worker would drive it."""

import random
from itertools import count

from pagefold.extraction.extractor import Extractor
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.events import Page, Stamp

SITE = "shop.example"
FIELDS = {"name": "title", "price": "price", "brand": "category", "colour": "category"}
_WOODS = "Oak Pine Birch Walnut Maple Cedar Teak Ash Elm Beech Alder".split()
_THINGS = "Stool Table Shelf Bench Lamp Desk Chair Crate Tray Easel Ladder Mirror Frame".split()
_BRANDS = "Norrby Halden Vikmo Tessel Orlo".split()
_COLOURS = "Red Green Blue Ochre Slate Ivory Plum".split()
_WORDS = "sturdy light folding waxed plain carved narrow wide oiled painted stacking tall".split()
_arrivals = count(1)


def product(number):
    chance = random.Random(number)
    return {
        "name": f"{_WOODS[number % 11]} {_THINGS[number % 13]} No. {number + 1}",
        "price": f"${chance.randrange(10, 400)}.{chance.randrange(10, 99)}",
        "brand": _BRANDS[number % 5],
        "colour": _COLOURS[number % 7],
        "code": f"K{chance.randrange(1000, 9999)}-{number}",
        "about": f"It is {', '.join(chance.sample(_WORDS, 5))} and made to last a long time.",
    }


def wanted(number, fields=FIELDS):
    return {name: product(number)[name] for name in fields}


def url_of(number, site=SITE):
    return f"https://{site}/p/{number}"


def framed(title, main):
    menu = "".join(f"<li><a href='/{name}'>{name}</a></li>" for name in ("Home", "Sale", "Help", "Basket"))
    return (
        f"<html><head><title>{title} | The Shop</title></head><body><ul class='menu'>{menu}</ul>{main}"
        "<div class='foot'>Call us: (212) 555-0100</div></body></html>"
    )


def card(number):
    item = product(number)
    return (
        f"<div class='card'><h3><a href='/p/{number}'>{item['name']}</a></h3>"
        f"<span class='price'>{item['price']}</span><p>{item['about']}</p></div>"
    )


def labelled(number, extra=""):
    item = product(number)
    others = "".join(card(number + step) for step in (100, 200, 300))
    return framed(
        item["name"],
        f"<div class='main'><h1>{item['name']}</h1><span class='cost'>{item['price']}</span><table>"
        f"<tr><th>Brand</th><td>{item['brand']}</td></tr><tr><th>Colour</th><td>{item['colour']}</td></tr>"
        f"<tr><th>Ref</th><td>{item['code']}</td></tr></table><p class='about'>{item['about']}</p>{extra}"
        f"</div><div class='related'><h2>You may also like</h2>{others}</div>",
    )


def bare(number, order=("brand", "colour", "code", "price")):
    """No label or class says what anything is."""
    item = product(number)
    cells = "".join(f"<p>{item[name]}</p>" for name in order)
    return framed(item["name"], f"<div id='a'><h1>{item['name']}</h1><div id='b'>{cells}</div></div>")


def redesigned(number):
    item = product(number)
    return framed(
        item["name"],
        f"<main><header><h2 class='x1'>{item['name']}</h2></header><ul class='x2'>"
        f"<li><i class='x3'>{item['colour']}</i></li><li><em class='x4'>{item['brand']}</em></li></ul>"
        f"<b class='x5'>{item['price']}</b><blockquote>{item['about']}</blockquote></main>",
    )


def listing(number, rows=12):
    cards = "".join(card(rows * number + row) for row in range(rows))
    pager = "<div class='pager'><a href='?p=1'>1</a> <a href='?p=2'>2</a> <a href='?p=2'>Next</a></div>"
    return framed(f"Aisle {number}", f"<h1>Aisle {number}</h1><div class='results'>{cards}</div>{pager}")


def page(url, html, status=200):
    arrival = next(_arrivals)
    return Page(url, html, Stamp(arrival, arrival), status)


def pages(numbers, layout=labelled, site=SITE):
    return [page(url_of(number, site), layout(number)) for number in numbers]


def example(number, *names, site=SITE):
    return {"url": url_of(number, site), "fields": wanted(number, names)}


class Worker:
    """`latest` keeps what the match stage would: each page's highest stamp and generation."""

    def __init__(self, store, fields=FIELDS, latest=None, **config):
        self.config = parse_config({"fields": fields, **config})
        self.extractor = Extractor(self.config, store)
        self.latest = {} if latest is None else latest
        self.published = []

    def feed(self, batch):
        return self._publish(self.extractor.extract(batch))

    def trickle(self, batch):
        for each in batch:
            self.feed([each])
            self.settle()

    def settle(self):
        return self._publish(self.extractor.settle())

    def fields(self, number, site=SITE):
        [record] = self.latest[url_of(number, site)].records
        return record.fields

    def _publish(self, extraction):
        assert not [reason for _, reason in extraction.refused if "extraction failed" in reason]
        for new in extraction.pages:
            old = self.latest.get(new.url)
            if old is None or (old.stamp, old.generation) <= (new.stamp, new.generation):
                self.latest[new.url] = new
        self.published += extraction.pages
        self.extractor.confirm()
        return extraction
