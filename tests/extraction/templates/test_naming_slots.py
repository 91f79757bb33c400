import pytest

from pagefold.extraction.templates.reports import name_slot, site_templates
from pagefold.schemas.errors import PagefoldError
from pagefold.schemas.events import ReadyRecord, Stamp
from tests.support import shop
from tests.support.shop import SITE, Worker, example, pages, wanted

OTHER = "other.example"
CODED = {"name": "title", "code": "text", "brand": "category"}


def swapped(number):
    return shop.bare(number, ("price", "code", "colour", "brand"))


def slot_holding(store, text):
    return next(
        slot for slot in site_templates(store, SITE)[0].slots if text in slot.values or text == slot.label
    )


@pytest.mark.parametrize("first", [SITE, OTHER])
def test_one_site_with_an_example_teaches_a_second_without(memory, first):
    worker = Worker(memory, CODED, examples=[example(0, "code", "brand")])
    batches = {SITE: pages(range(10), shop.bare), OTHER: pages(range(5, 15), swapped, OTHER)}
    worker.feed(batches.pop(first))
    worker.feed(*batches.values())
    worker.settle()
    assert [worker.fields(n, OTHER) for n in range(5, 15)] == [wanted(n, CODED) for n in range(5, 15)]


def test_without_the_first_site_the_second_stays_unnamed(memory):
    worker = Worker(memory, CODED)
    worker.feed(pages(range(10), swapped, OTHER))
    assert list(worker.fields(3, OTHER)) == ["name"]


def test_ready_made_records_teach_the_names_through_the_store(store):
    teacher = Worker(store, CODED)
    teacher.extractor.observe([ReadyRecord("feed", str(n), wanted(n, CODED), Stamp(0, 0)) for n in range(6)])
    teacher.settle()
    worker = Worker(store, CODED)
    worker.feed(pages(range(10), shop.bare))
    assert worker.fields(9) == wanted(9, CODED)


def test_an_example_that_comes_after_the_template_has_settled_still_names_it(memory):
    worker = Worker(memory, examples=[example(70, "brand", "colour")])
    worker.feed(pages(range(30), shop.bare))
    worker.feed(pages(range(30, 60), shop.bare))
    assert site_templates(memory, SITE)[0].is_settled
    worker.feed(pages([70, 71], shop.bare))
    assert worker.fields(71) == wanted(71)


def test_an_example_and_one_more_page_are_enough(memory):
    worker = Worker(memory, examples=[example(0, *shop.FIELDS)])
    worker.trickle(pages(range(2), shop.bare))
    assert worker.fields(1) == wanted(1)


def test_an_example_on_one_list_page_names_the_columns_of_the_others(memory):
    quote = {"url": f"https://{SITE}/c/0", "fields": {"blurb": shop.product(2)["about"]}}
    worker = Worker(memory, {"name": "title", "blurb": "name"}, examples=[quote])
    for number in (1, 0):
        worker.feed([shop.page(f"https://{SITE}/c/{number}", shop.listing(number))])
    assert worker.latest[f"https://{SITE}/c/1"].records[0].fields["blurb"] == shop.product(12)["about"]


def test_a_changed_config_names_the_stored_template_again(memory):
    Worker(memory).feed(pages(range(25)))
    worker = Worker(memory, {"name": "title", "ref": "identifier"})
    [page] = worker.feed(pages([30])).pages
    assert page.final
    assert worker.fields(30)["ref"] == shop.product(30)["code"]


def test_a_persons_name_corrects_held_and_later_pages_and_can_be_taken_back(store):
    worker = Worker(store)
    worker.feed(pages(range(10)))
    key = slot_holding(store, "Ref").key
    name_slot(worker.config, store, SITE, key, "brand")
    worker.feed(pages([10]))
    assert [worker.fields(n)["brand"] for n in (2, 10)] == [shop.product(n)["code"] for n in (2, 10)]
    name_slot(worker.config, store, SITE, key, None)
    worker.feed(pages([11]))
    assert [worker.fields(n) for n in (2, 11)] == [wanted(2), wanted(11)]


def test_a_persons_name_outlasts_learning_again(memory):
    worker = Worker(memory)
    worker.feed(pages(range(10), shop.bare))
    name_slot(worker.config, memory, SITE, slot_holding(memory, "Norrby").key, "brand")
    worker.feed(pages(range(10, 30), shop.bare))
    assert worker.fields(29)["brand"] == wanted(29)["brand"]


def test_a_slot_that_a_person_turns_down_gives_no_value(memory):
    worker = Worker(memory)
    worker.feed(pages(range(25)))
    name_slot(worker.config, memory, SITE, slot_holding(memory, "Brand").key, "")
    worker.feed(pages([30]))
    assert "brand" not in worker.fields(30)


def test_naming_an_unknown_field_or_slot_is_an_error(memory):
    worker = Worker(memory)
    worker.feed(pages(range(10)))
    with pytest.raises(PagefoldError, match='Did you mean "brand"'):
        name_slot(worker.config, memory, SITE, slot_holding(memory, "Brand").key, "brnad")
    with pytest.raises(PagefoldError, match="no such slot"):
        name_slot(worker.config, memory, SITE, "//nowhere", "brand")


def test_the_sites_own_phone_number_is_no_records(memory):
    worker = Worker(memory, {"name": "title", "phone": "phone"})
    worker.feed(pages(range(10)))
    assert "phone" not in worker.fields(1)


def test_a_rule_for_one_field_leaves_the_others_to_the_template(memory):
    worker = Worker(memory, sites={SITE: {"fields": {"colour": "//p[@class='about']"}}})
    worker.feed(pages(range(10)))
    assert worker.fields(4) == wanted(4) | {"colour": shop.product(4)["about"]}


def test_embedded_data_fills_what_the_page_does_not_show(memory):
    def layout(n):
        script = f'{{"@type": "Product", "name": "{wanted(n)["name"]}", "sku": "S-{n}77"}}'
        return shop.bare(n, ("brand", "price")) + f"<script type='application/ld+json'>{script}</script>"

    worker = Worker(memory, {"name": "title", "sku": "identifier"})
    worker.feed(pages(range(25), layout))
    assert worker.latest[shop.url_of(7)].records[0].found_by == {"name": "template", "sku": "json-ld"}


def test_chinese_labels_name_slots_however_they_are_spaced(memory):
    def layout(n):
        return (
            f"<title>紫砂壶{n}号_茶具网</title><h1>紫砂壶{n}号</h1><p>售价：<b>￥{n + 90}.00</b></p><ul>"
            f"<li>品\u3000\u3000牌：青禾{'甲乙丙'[n % 3]}</li>"
            f"<li><span>联系电话</span>0571-5555 01{n + 10}</li></ul>"
        )

    worker = Worker(memory, {"name": "title", "brand": "category", "phone": "phone", "price": "price"})
    worker.feed(pages(range(10), layout))
    assert worker.fields(4) == {
        "name": "紫砂壶4号",
        "brand": "青禾乙",
        "phone": "0571-5555 0114",
        "price": "￥94.00",
    }
    assert set(worker.latest[shop.url_of(4)].records[0].found_by.values()) == {"template"}


def test_an_example_taken_out_of_the_config_names_nothing_any_more(memory):
    fields, url = {"name": "title", "blurb": "name"}, f"https://{SITE}/c/0"
    quote = {"url": url, "fields": {"blurb": shop.product(2)["about"]}}
    Worker(memory, fields, examples=[quote]).feed([shop.page(url, shop.listing(0))])
    [page] = Worker(memory, fields).feed([shop.page(url, shop.listing(0))]).pages
    assert "blurb" not in page.records[0].fields
