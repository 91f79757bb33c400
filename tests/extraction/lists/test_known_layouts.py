"""Pages with few rows or none, on a site whose full list has been seen."""

import pytest

from pagefold.extraction.extractor import Extractor
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.events import Page, Stamp
from pagefold.store import open_store
from tests.support.lists import CARD, NAMES, PAGER, PRODUCT, PRODUCTS, PROSE, URL, each, site_page

LINK = '<a href="/p/{n}">{name}</a>'
LAYOUTS = {
    "cards": ('<div class="results">{}</div>', CARD),
    "a table": (
        "<table><thead><tr><th>Name</th><th>Price</th></tr></thead><tbody>{}</tbody></table>",
        f"<tr><td>{LINK}</td><td>{{price}}</td></tr>",
    ),
    "a table without a head": ("<table>{}</table>", f"<tr><td>{LINK}</td><td>{{price}}</td></tr>"),
    "terms and definitions": ("<dl>{}</dl>", f"<dt>{LINK}</dt><dd>{{price}}</dd>"),
    "labels and buttons": (
        "<ul>{}</ul>",
        f'<li><h3>{LINK}</h3><i>Price:</i><b>{{price}}</b><a class="buy" href="/cart">Buy it today</a></li>',
    ),
}
SURE = "labels and buttons"  # one such page needs no vote


def list_page(names, layout="cards"):
    box, row = LAYOUTS[layout]
    return site_page(f"<h1>Kitchen</h1>{box.format(each(row, names))}{PAGER if names == NAMES else ''}")


@pytest.fixture
def extract():
    """Each page's records, or None if it changes nothing. Each call is another worker."""
    with open_store(None) as store:

        def extract_pages(*pages):
            extractor = Extractor(parse_config({"fields": PRODUCT}), store)
            batch = [Page(url, html, Stamp(0, number)) for number, (url, html) in enumerate(pages)]
            found = {page.url: page.records for page in extractor.extract(batch).pages}
            return [found.get(url) for url, _ in pages]

        yield extract_pages


@pytest.mark.parametrize("count", [1, 2, 4])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_list_that_shrinks_keeps_the_rows_that_are_left(extract, layout, count):
    [full] = extract((URL, list_page(NAMES, layout)))
    assert [record.fields for record in full] == PRODUCTS
    assert extract((URL, list_page(NAMES[:count], layout))) == [full[:count]]


def test_last_pages_of_one_row_teach_no_template_in_the_batch_of_the_first(extract):
    last_pages = [(f"{URL}?last={n}", list_page([name], SURE)) for n, name in enumerate(NAMES)]
    *found, _ = extract(*last_pages, (URL, list_page(NAMES, SURE)))
    assert [[record.fields for record in records] for records in found] == [[each] for each in PRODUCTS]


def test_a_short_list_wins_over_a_richer_box_beside_it(extract):
    questions = each("<div><h4>Why the {name}?</h4><p>" + PROSE * 3 + "</p><i>Asked {n} times</i></div>")
    extract((URL, list_page(NAMES)))
    [found] = extract((URL, list_page(NAMES[:2]).replace("<footer>", f"<div>{questions}</div><footer>")))
    assert [record.fields for record in found] == PRODUCTS[:2]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_list_emptied_without_a_notice_withdraws_its_rows(extract, layout):
    extract((URL, list_page(NAMES, layout)))
    assert extract((URL, list_page([], layout))) == [[]]


@pytest.mark.parametrize(
    "html",
    [
        "<div id='app'></div>",
        site_page(""),
        site_page('<div class="results"><span class="spinner">Loading</span></div>'),
        site_page('<div class="alert">Try again in a minute</div><div class="results"></div>'),
    ],
)
def test_a_page_that_failed_withdraws_nothing(extract, html):
    extract((URL, list_page(NAMES)))
    assert extract((URL, html)) != [[]]


@pytest.mark.parametrize("url", ["https://shop.example/p/9", "https://shop.example/pine-table"])
def test_a_detail_page_with_one_card_below_it_stays_a_detail_page(extract, url):
    extract((URL, list_page(NAMES)))
    subject = '<h1>Pine Table</h1><span class="price">$320.00</span>'
    [found] = extract((url, list_page(NAMES[:1]).replace("<h1>Kitchen</h1>", subject)))
    assert [record.fields for record in found] == [{"name": "Pine Table", "price": "$320.00"}]


def test_the_page_that_a_row_leads_to_is_never_an_emptied_list(extract):
    extract((URL, list_page(NAMES)))
    assert extract(("https://shop.example/p/1", list_page([]))) != [[]]
