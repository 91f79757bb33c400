import pytest

from tests.support.lists import CARD, NAMES, PRODUCT, PRODUCTS, PROSE, each, rows, site_page

CELL = '<td><a href="/p/{n}">{name}</a><br><span>{price}</span></td>'
LAYOUTS = {
    "cards": each(CARD),
    "terms and definitions": "<dl>" + each('<dt><a href="/p/{n}">{name}</a></dt><dd>{price}</dd>') + "</dl>",
    "flat siblings": each('<h3><a href="/p/{n}">{name}</a></h3><p>' + PROSE + "</p><b>{price}</b><hr>"),
    "bare text between breaks": each('<a href="/p/{n}">{name}</a> {price}<br>'),
    "an image before each heading": each('<img src="/{n}.jpg"><h3>{name}</h3><div>{price}</div>'),
    "two table rows a record": "<table>"
    + each('<tr><td><a href="/p/{n}">{name}</a></td></tr><tr><td><span>{price}</span></td></tr>')
    + "</table>",
    "a grid with a short last line": "".join(
        f'<div class="line">{each(CARD, NAMES[start : start + 4])}</div>' for start in (0, 4)
    ),
    "a last line of one": f"<div>{each(CARD, NAMES[:5])}</div><div>{each(CARD, NAMES[5:])}</div>",
    "a table as a grid": "<table>"
    + "".join(f"<tr>{each(CELL, NAMES[start : start + 3])}</tr>" for start in (0, 3))
    + "</table>",
    "sections": "".join(
        f"<section><h2>Room {start}</h2><div>{each(CARD, NAMES[start : start + 2])}</div></section>"
        for start in (0, 2, 4)
    ),
    "headings between rows": f"<h2>Today</h2>{each(CARD, NAMES[:3])}<h2>Earlier</h2>{each(CARD, NAMES[3:])}",
    "an advertisement between rows": f'{each(CARD, NAMES[:2])}<div class="ad"><p>{PROSE}</p></div>'
    + each(CARD, NAMES[2:]),
    "whole rows as links": each('<a href="/p/{n}"><div><h4>{name}</h4><div>{price}</div></div></a>'),
    "rows for crawlers": f"<noscript>{each(CARD)}</noscript>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_one_record_a_product(layout):
    assert rows(site_page(LAYOUTS[layout]), PRODUCT) == PRODUCTS


@pytest.mark.parametrize(
    "box", ["<aside>{}</aside>", '<div class="related-items">{}</div>', '<div style="display:none">{}</div>']
)
def test_a_longer_side_box_loses_to_the_main_list(box):
    others = each(CARD.replace("{name}", "Other {name}"))
    html = site_page(f"<div>{each(CARD, NAMES[:4])}</div>{box.format(others)}")
    assert rows(html, PRODUCT) == PRODUCTS[:4]


def test_a_wrapper_named_after_its_sidebar_still_holds_the_list():
    html = (
        f'<div class="with-sidebar">{each(CARD)}</div><div>{each("<p><a href=/t/{n}>Tag {n}</a></p>")}</div>'
    )
    assert rows(html, PRODUCT) == PRODUCTS


def test_a_long_list_of_filters_loses_to_a_few_products():
    filters = "".join(f'<li><a href="?b={n}">Maker {n}</a> <span>({n})</span></li>' for n in range(200))
    described = CARD.replace("</div>", "<p>A fine {name}, made to last.</p></div>")
    assert rows(site_page(f"<ul>{filters}</ul><div>{each(described)}</div>"), PRODUCT) == PRODUCTS


POST = (
    '<div class="post"><b class="by">{name}</b><time>2026-03-1{n}</time><i class="rank">Member</i>'
    '<div class="body">Post {n}. ' + PROSE + "</div>%s</div>"
)


def test_a_first_post_that_stands_apart_is_a_row_too():
    html = f"<article>{each(POST % '', NAMES[:1])}</article><div>{each(POST % '', NAMES[1:])}</div>"
    assert [row["date"] for row in rows(html, {"date": "date"})] == [f"2026-03-1{n}" for n in range(6)]


def test_replies_inside_their_posts_are_rows_of_their_own():
    def replies(names):
        return f'<div class="replies">{each(POST % "", names)}</div>'

    html = each(POST % replies(NAMES[1:3]), NAMES[:1]) + each(POST % "", NAMES[3:4])
    html += each(POST % replies(NAMES[5:]), NAMES[4:5])
    assert [row["date"] for row in rows(html, {"date": "date"})] == [f"2026-03-1{n}" for n in range(6)]
