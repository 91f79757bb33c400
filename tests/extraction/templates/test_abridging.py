"""A known page is parsed only in part, and gives what the whole of it would."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Raw

from pagefold.extraction.templates.boilerplate import gaps_in, shared_stretches, with_gaps
from pagefold.schemas.config.limits import Limits
from pagefold.web import document
from pagefold.web.bodies import Source
from pagefold.web.parsing import parse_html
from tests.support import shop
from tests.support.shop import Worker, pages, url_of, wanted

MENU = "<nav>" + "".join(f'<a href="/{n}">Aisle {n} 茶</a>\n' for n in range(1000)) + "</nav>"
SMALL_PRINT = "<p>small print</p>" * 2000
BODIES = {
    "text": str,
    "bytes": lambda html: f"<meta charset=gbk>{html}".encode("gbk"),
    "json": lambda html: Raw(json.dumps(html, ensure_ascii=False).encode()),
    "ascii json": lambda html: Raw(json.dumps(html).encode()),
}


def long_footed(number):
    lead = f"<!-- {'x' * 150 * (number % 80)} -->"
    return shop.labelled(number).replace("<body>", f"<body>{lead}") + SMALL_PRINT


def long_headed(number, before_menu=""):
    return shop.labelled(number).replace("<body>", f"<body>{before_menu}{MENU}")


@pytest.fixture
def worker(memory):
    worker = Worker(memory)
    worker.feed(pages(range(20)))
    return worker


@pytest.fixture
def parsed(monkeypatch):
    """The size of each text that was parsed."""
    sizes = []
    monkeypatch.setattr(
        document, "parse_html", lambda html, limits: sizes.append(len(html)) or parse_html(html, limits)
    )
    return sizes


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("layout", [long_footed, long_headed])
def test_less_than_half_of_a_long_known_page_is_parsed(worker, parsed, layout, body):
    numbers = range(20, 100)
    worker.feed([shop.page(url_of(n), BODIES[body](layout(n))) for n in numbers])
    assert [worker.fields(n) for n in numbers] == list(map(wanted, numbers))
    assert sum(parsed) < sum(len(layout(n)) for n in numbers) / 2


def test_a_field_far_past_its_usual_place_is_found(worker):
    worker.feed(pages(range(20, 40), long_footed))
    late = long_footed(40).replace("<table>", f"<!-- Colour --><div>{SMALL_PRINT}</div><table>")
    worker.feed([shop.page(url_of(40), late)])
    assert worker.fields(40) == wanted(40)


def test_a_field_that_all_pages_share_is_no_boilerplate(worker):
    def layout(number):
        name, price = wanted(number)["name"], wanted(number)["price"]
        return long_headed(0).replace(wanted(0)["name"], name).replace(wanted(0)["price"], price)

    worker.feed(pages(range(20, 60), layout))
    assert {worker.fields(n)["brand"] for n in range(20, 60)} == {wanted(0)["brand"]}


def test_a_page_whose_boilerplate_stands_elsewhere_is_parsed_whole(worker, parsed):
    worker.feed(pages(range(20, 40), long_headed))
    moved = long_headed(40, "<section>")
    worker.feed([shop.page(url_of(40), moved)])
    assert (parsed[-1], worker.fields(40)) == (len(moved.encode()), wanted(40))


PIECES = (
    "<div> </div> <b> </b> <table> <td> </table> <p> <li> <!-- --> <script> </script> <svg> </svg> x".split()
)
soup = st.lists(st.sampled_from([*PIECES, f"<i>{'y' * 1500}</i>", "<h1>Oak</h1>"]), max_size=25).map("".join)


@given(soup, soup)
@settings(derandomize=True, max_examples=300, deadline=None)
def test_gaps_leave_what_is_read_where_it_was(before, after):
    def headings(tree):
        return [(each.parent.tag, each.text()) for each in tree.css("h1")]

    sources = [Source(f"{before}<h1>{n}</h1>{after}".encode(), False) for n in range(2)]
    stretches = shared_stretches(sources, ["h1"], Limits())
    html, places = with_gaps(sources[1], stretches)
    tree = parse_html(html, Limits())
    assert gaps_in(tree, places) is not None
    assert headings(tree) == headings(parse_html(sources[1].data, Limits()))


def test_a_stretch_whose_last_text_goes_on_is_kept():
    def source(number, more=""):
        return Source(f"<p>{number}</p>{MENU}Brand{more}<h1>{number}</h1>".encode(), False)

    stretches = shared_stretches([source(1), source(2)], ["h1"], Limits())
    assert [len(with_gaps(source(3, more), stretches)[1]) for more in ("", " new")] == [1, 0]
