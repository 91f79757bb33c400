import json

import pytest

from tests.support.lists import (
    CARD,
    NAMES,
    PAGER,
    PRICES,
    PRODUCT,
    PRODUCTS,
    PROSE,
    each,
    is_list_page,
    records,
    site_page,
)

SUBJECT = f'<h1>Pine Table</h1><span class="price">$320.00</span><p>{PROSE * 4}</p>'
REVIEW = (
    '<div class="review"><a href="/u/{n}">Reader {n}</a><time>2026-03-1{n}</time><p>' + PROSE + "</p></div>"
)
SPECIFICATION = "".join(
    f"<tr><th>{label}</th><td>{value}</td></tr>"
    for label, value in {"Brand": "Acme", "Colour": "Red", "Weight": "9 kg", "Finish": "Oiled"}.items()
)
PRODUCT_DATA = '<script type="application/ld+json">{"@type": "Product", "name": "Pine Table"}</script>'
ITEMS = [
    {"id": n, "title": name, "offer": {"price": PRICES[n]}, "shopUrl": f"/s/{n}", "url": f"/p/{n}"}
    for n, name in enumerate(NAMES)
]


def with_state(state, body=""):
    return f"<body>{body}<script>window.STATE = {json.dumps(state)};</script></body>"


LISTS = {
    "a category": site_page(f"<h1>Kitchen</h1><div>{each(CARD)}</div>{PAGER}"),
    "a category without a pager": site_page(f"<h1>Kitchen</h1><div>{each(CARD)}</div>"),
    "two results": f"<h1>Results</h1><div>{each(CARD, NAMES[:2])}</div>",
    "a plain table": "<table>" + each("<tr><td>{name}</td><td>{price}</td></tr>", NAMES[:3]) + "</table>",
    "a directory without links": site_page(
        "<h1>Members</h1><p>All our members, by name.</p><div>"
        + each(
            '<div><h3>{name} Ltd</h3><p class="street">1{n} Mill Road, Leeds</p><p>0113 555 010{n}</p></div>'
        )
        + "</div>"
    ),
    "headlines": site_page(
        "<h1>News</h1><ul>"
        + each('<li><a href="/n/{n}">The {name} wins a prize for its maker in Leeds</a></li>')
        + f"</ul>{PAGER}"
    ),
    "results in a script": with_state({"search": {"total": 6, "results": ITEMS}}),
    "products in a script": with_state({"props": {"products": ITEMS}}),
}
OTHERS = {
    "recommendations": site_page(f"{SUBJECT}<h2>You may also like</h2><div>{each(CARD)}</div>"),
    "recommendations under no heading": site_page(f"{SUBJECT}<div>{each(CARD)}</div>"),
    "recommendations on a bare page": f"<h1>Pine Table</h1><b>$320.00</b><div>{each(CARD)}</div>",
    "reviews": site_page(f"{SUBJECT}<h2>Reviews</h2><div>{each(REVIEW)}</div>"),
    "a declared product": f"{PRODUCT_DATA}<h1>Pine Table</h1><div>{each(CARD, NAMES[:3])}</div>",
    "a specification": f"<h1>Pine Table</h1><table>{SPECIFICATION}</table>",
    "labelled lines": "<h1>Acme</h1><p><b>Phone:</b> 555 0100</p><p><b>Town:</b> Leeds</p>",
    "an article": site_page(f"<h1>On wood</h1>{f'<p>{PROSE * 2}</p>' * 8}"),
    "an article in sections": site_page(
        "<h1>On wood</h1>" + each("<h2>{name}</h2>" + f"<p>{PROSE * 2}</p>" * 2)
    ),
    "only menus": site_page("<h1>Nothing matches your search</h1>"),
    "boxes of links": each(
        "<ul><li><b>Area {n}</b></li>"
        + "".join(f'<li><a href="/{{n}}/{m}">Town {m}</a></li>' for m in range(9))
        + "</ul>"
    )
    + PAGER,
    "an empty page": "",
    "recommendations in a script": with_state({"relatedProducts": ITEMS}),
    "the offers of one product in a script": with_state({"item": {"sku": "T1", "items": ITEMS}}),
}


@pytest.mark.parametrize("page", LISTS)
def test_a_page_about_its_list_is_a_list_page(page):
    assert is_list_page(LISTS[page])


@pytest.mark.parametrize("page", OTHERS)
def test_a_page_that_only_has_repeated_parts_is_none(page):
    assert not is_list_page(OTHERS[page])


def test_rows_in_a_script_are_named_by_their_keys_and_keep_their_own_links():
    found = records(LISTS["results in a script"], PRODUCT)
    assert [record.fields for record in found] == PRODUCTS
    assert [record.listing for record in found] == [f"shop.example/p/{n}" for n in range(6)]


def test_the_rows_that_a_page_shows_win_over_its_script():
    html = with_state({"total": 6, "results": ITEMS}, f"<div>{each(CARD, NAMES[:4])}</div>{PAGER}")
    assert len(records(html, PRODUCT)) == 4
