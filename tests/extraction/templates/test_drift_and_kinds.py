import pytest

from pagefold.extraction.templates.reports import site_summary, site_templates
from tests.support import shop
from tests.support.shop import SITE, Worker, example, pages, url_of, wanted


def assert_nothing_wrong_was_published(worker):
    for page in worker.published:
        [record] = page.records
        assert record.fields.items() <= wanted(int(page.url.rpartition("/")[2])).items()


@pytest.mark.parametrize("size", [1, 50])
def test_a_redesign_in_mid_stream_is_learned_and_keeps_the_field_names(memory, size):
    worker = Worker(memory)
    worker.feed(pages(range(25)))
    later = pages(range(25, 50), shop.redesigned)
    for start in range(0, len(later), size):
        worker.feed(later[start : start + size])
    assert [worker.fields(n) for n in range(50)] == [wanted(n) for n in range(50)]
    assert_nothing_wrong_was_published(worker)


def test_names_from_an_example_outlast_the_layout_that_it_was_on(memory):
    worker = Worker(memory, examples=[example(0, "brand", "colour")])
    worker.feed(pages(range(10), shop.bare))
    worker.feed(pages(range(10), shop.redesigned))
    assert [worker.fields(n) for n in range(10)] == [wanted(n) for n in range(10)]


def test_without_declared_fields_a_redesign_keeps_the_names_too(memory):
    worker = Worker(memory, fields={})
    worker.feed(pages(range(25)))
    worker.feed(pages(range(25, 50), shop.redesigned))
    assert {name: worker.fields(40).get(name) for name in ("name", "brand", "color")} == {
        "name": wanted(40)["name"],
        "brand": wanted(40)["brand"],
        "color": wanted(40)["colour"],
    }


@pytest.mark.parametrize(
    "order",
    [
        ("about", "brand", "colour", "code", "price"),
        ("colour", "code", "price"),
        ("price", "brand", "colour", "code"),
    ],
    ids=["one more", "one fewer", "rotated"],
)
def test_values_that_have_shifted_are_never_published(memory, order):
    worker = Worker(memory, examples=[example(0, "brand", "colour")])
    worker.feed(pages(range(25), shop.bare))
    worker.trickle(pages(range(25, 37), lambda number: shop.bare(number, order)))
    assert_nothing_wrong_was_published(worker)
    assert worker.fields(25)["colour"] == wanted(25)["colour"]


def test_one_field_that_moves_is_found_again(memory):
    worker = Worker(memory)
    worker.feed(pages(range(25)))
    worker.trickle(pages(range(25, 35), lambda n: shop.labelled(n).replace("class='cost'", "class='now'")))
    assert [worker.fields(n) for n in range(25, 35)] == [wanted(n) for n in range(25, 35)]


def test_a_page_without_a_price_does_not_take_a_recommendations(memory):
    worker = Worker(memory)
    worker.feed(pages(range(25)))
    worker.trickle(pages([30], lambda n: shop.labelled(n).replace(wanted(n)["price"], "")))
    assert worker.fields(30) == wanted(30, ("name", "brand", "colour"))


@pytest.mark.parametrize(
    "html",
    [
        "<title>Access denied</title><h1>Access denied</h1><p>Please verify you are a human. Ray {n}</p>",
        "<title>Hold tight, friend</title><h1>Hold tight, friend</h1><p>You are number {n}041.</p>",
    ],
    ids=["known wording", "unknown wording"],
)
@pytest.mark.parametrize("count", [10, 25])
def test_block_pages_neither_withdraw_nor_replace_records(memory, html, count):
    worker = Worker(memory)
    worker.feed(pages(range(count)))
    worker.trickle(pages(range(count), lambda number: html.format(n=number)))
    assert [worker.fields(n) for n in range(count)] == [wanted(n) for n in range(count)]


def test_a_site_is_reported_as_drifting_until_its_new_layout_is_learned(memory):
    worker = Worker(memory)
    worker.feed(pages(range(25)))
    worker.feed(pages(range(25, 33), shop.redesigned))
    worker.extractor._statistics.save()
    assert site_summary(memory, SITE).is_drifting
    worker.settle()
    assert not site_summary(memory, SITE).is_drifting


def test_lists_and_detail_pages_of_one_site_are_told_apart_and_linked(memory):
    worker = Worker(memory, {"name": "title", "price": "price"})
    worker.feed([*pages(range(12)), *(shop.page(f"https://{SITE}/c/{n}", shop.listing(n)) for n in range(5))])
    worker.settle()
    rows = worker.latest[f"https://{SITE}/c/0"].records
    assert [row.fields for row in rows] == [wanted(n, ("name", "price")) for n in range(12)]
    assert [row.listing for row in rows] == [worker.latest[url_of(n)].records[0].listing for n in range(12)]
    assert len(site_templates(memory, SITE)) == 1


def test_a_list_whose_rows_have_the_detail_pages_markup_stays_a_list(memory):
    def thin(number):
        item = shop.product(number)
        return shop.framed(item["name"], f"<h1>{item['name']}</h1><span class='price'>{item['price']}</span>")

    worker = Worker(memory, {"name": "title", "price": "price"})
    worker.feed(pages(range(25), thin))
    [listing] = worker.feed([shop.page(f"https://{SITE}/c/1", shop.listing(1))]).pages
    assert len(listing.records) == 12


def test_a_site_of_doubtful_lists_only_gets_final_rows_and_no_template(memory):
    lists = [shop.page(f"https://{SITE}/c/{n}", shop.listing(n, rows=2)) for n in range(4)]
    worker = Worker(memory)
    assert not any(page.final for page in worker.extractor.extract(lists).pages)
    settled = worker.extractor.settle().pages
    assert [(page.final, len(page.records)) for page in settled] == [(True, 2)] * 4
    assert not site_templates(memory, SITE)


def test_pages_that_are_mostly_reviews_are_still_about_one_thing(memory):
    def restaurant(n):
        reviews = "".join(
            f"<div class='entry'><h3><a href='/r/{n}-{i}'>Visit {n}-{i}</a></h3><b>guest{n}{i}</b>"
            f"<span>May {i + 1}, 2020</span><p>{shop.product(40 * n + i)['about']}</p></div>"
            for i in range(6 + n % 3)
        )
        facts = f"<p class='where'>{n + 10} Mill Street</p><p class='call'>(505) 266-01{n + 10}</p>"
        return shop.framed(f"Diner {n}", f"<h1>Diner {n}</h1>{facts}<div>{reviews}</div>")

    worker = Worker(memory, fields={})
    worker.feed(pages(range(10), restaurant))
    assert worker.fields(3)["phone"] == "(505) 266-0113"


def test_two_kinds_of_detail_page_each_get_a_template(memory):
    worker = Worker(memory)
    worker.feed([*pages(range(0, 24, 2)), *pages(range(1, 20, 2), shop.redesigned)])
    assert len(site_templates(memory, SITE)) == 2
    assert [worker.fields(n) for n in range(20)] == [wanted(n) for n in range(20)]


@pytest.mark.parametrize("fields", [{}, shop.FIELDS], ids=["no fields", "declared fields"])
def test_recommendations_give_no_value_even_where_the_page_has_none_of_its_own(memory, fields):
    def layout(n):
        return shop.labelled(n).replace(wanted(n)["price"], "", 1).replace("class='related'", "")

    worker = Worker(memory, fields)
    worker.feed(pages(range(10), layout))
    assert wanted(104)["name"] not in str(worker.fields(4))
    assert "$" not in str(worker.fields(4))


def test_detail_pages_that_follow_a_sites_lists_are_not_taken_for_lists(memory):
    worker = Worker(memory)
    worker.trickle([shop.page(f"https://{SITE}/c/{n}", shop.listing(n, rows=5)) for n in range(4)])
    worker.trickle(pages(range(10)))
    assert [len(page.records) for page in worker.latest.values()] == [5] * 4 + [1] * 10


def test_a_page_of_prose_in_the_sites_frame_gives_no_record(memory):
    def plain(number):
        item = shop.product(number)
        table = f"<table><tr><th>Brand<td>{item['brand']}</table>" if number % 5 else ""
        return shop.framed(item["name"], f"<main><h1>{item['name']}</h1><p>{item['price']}</p>{table}</main>")

    worker = Worker(memory, {"name": "title", "price": "price", "brand": "category"})
    worker.feed(pages(range(25), plain))
    about = shop.framed("About us", "<main><h1>About us</h1><p>We sell things.</p></main>")
    assert worker.feed([shop.page(f"https://{SITE}/about", about)]).pages == []
