"""Builds list pages, and reads them as the extractor does."""

from pagefold.extraction.lists import find_list, list_records
from pagefold.extraction.naming.choosing import name_columns
from pagefold.extraction.naming.columns import named_rows
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.events import Page, Stamp
from pagefold.web.document import parse_page

URL = "https://shop.example/list"
NAMES = ["Oak Stool", "Steel Kettle", "Paper Lamp", "Wool Rug", "Clay Teapot", "Linen Apron"]
PRICES = ["$49.00", "$25.50", "$12.00", "$180.00", "$31.00", "$19.95"]
PRODUCT = {"name": "title", "price": "price"}
PRODUCTS = [{"name": name, "price": price} for name, price in zip(NAMES, PRICES, strict=True)]
PAGER = '<div><b>1</b> <a href="?page=2">2</a> <a href="?page=3">3</a></div>'
PROSE = "It is made by hand from seasoned wood, and oiled twice before it leaves the workshop. "


def each(template, names=NAMES):
    """The template once for each product, with {n}, {name} and {price} filled in."""
    return "".join(
        template.format(n=NAMES.index(name), name=name, price=PRICES[NAMES.index(name)]) for name in names
    )


CARD = '<div class="card"><h3><a href="/p/{n}">{name}</a></h3><span class="price">{price}</span></div>'


def site_page(main):
    menu = "".join(f'<li><a href="/c/{n}">Department {n}</a></li>' for n in range(25))
    footer = "".join(f'<div class="box"><h4>Service {n}</h4><p>{PROSE}</p></div>' for n in range(3))
    return f"<html><body><ul>{menu}</ul><div>{main}</div><footer>{footer}</footer></body></html>"


def found_in(html, config=None):
    config = config or parse_config({})
    document = parse_page(Page(URL, html, Stamp(0, 0)), config.limits)
    return find_list(document, config), document


def is_list_page(html):
    found, _ = found_in(html)
    return found is not None and found.is_list_page


def records(html, fields=None):
    config = parse_config({"fields": fields or {}})
    found, document = found_in(html, config)
    return list_records(
        found, document, named_rows(found.columns, name_columns(found.columns, config.fields))
    )


def rows(html, fields=None):
    return [record.fields for record in records(html, fields)]


def columns(html):
    return [column.values for column in found_in(html)[0].columns]
