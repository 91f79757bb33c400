import pytest

from tests.support import shop
from tests.support.command import json_lines, write_json_lines

CONFIG = "[fields]\n" + "".join(f'{name} = "{kind}"\n' for name, kind in shop.FIELDS.items())


def crawl(path, numbers, layout=shop.labelled):
    return write_json_lines(path, [{"url": shop.url_of(n), "html": layout(n)} for n in numbers])


def printed(result):
    return [line["fields"] for line in json_lines(result.stdout)]


@pytest.mark.parametrize(("count", "batch"), [(10, 1), (25, 1), (25, 1000)])
def test_each_page_is_printed_once_with_its_final_record(pagefold, tmp_path, count, batch):
    result = pagefold("extract", crawl(tmp_path / "in.jsonl", range(count)), "--batch", batch, config=CONFIG)
    assert json_lines(result.stdout) == [
        {"url": shop.url_of(n), "source": shop.SITE, "id": shop.url_of(n), "fields": shop.wanted(n)}
        for n in range(count)
    ]


def test_without_fields_the_slots_come_most_useful_first(pagefold, tmp_path):
    fields = printed(pagefold("extract", crawl(tmp_path / "in.jsonl", range(10))))[2]
    assert next(iter(fields.items())) == ("name", shop.wanted(2)["name"])
    assert set(shop.product(2).values()) <= set(map(str, list(fields.values())[:7]))


def test_empty_and_refused_pages_are_counted_and_strict_fails(pagefold, tmp_path):
    events = [{"url": shop.url_of(1), "html": "<p></p>"}, {"url": shop.url_of(2), "html": "%PDF-1.4"}]
    result = pagefold("extract", write_json_lines(tmp_path / "in.jsonl", events), "--strict", exit_code=1)
    assert not result.stdout
    assert "in.jsonl:2" in result.stderr
    assert "pages without a record: 1" in result.stderr


def test_a_later_run_learns_from_earlier_pages_but_prints_only_its_own(pagefold, tmp_path):
    pagefold("extract", crawl(tmp_path / "a.jsonl", range(9)), "--state", "state", config=CONFIG)
    result = pagefold("extract", crawl(tmp_path / "b.jsonl", [9]), "--state", "state")
    assert printed(result) == [shop.wanted(9)]


def test_pages_that_were_only_extracted_never_become_entities(pagefold, tmp_path):
    pagefold("extract", crawl(tmp_path / "a.jsonl", range(5)), "--state", "state", config=CONFIG)
    entities = json_lines(
        pagefold("run", crawl(tmp_path / "b.jsonl", range(5, 30)), "--state", "state").stdout
    )
    assert sum(len(entity["members"]) for entity in entities) == 25


def test_templates_shows_the_schema_tree_with_names_values_and_fit(pagefold, tmp_path):
    pagefold("extract", crawl(tmp_path / "in.jsonl", range(25)), "--state", "state", config=CONFIG)
    shown = pagefold("templates", "https://www.shop.example/x", "--state", "state").stdout
    assert "shop.example: 25 pages, 1.0 records a page, 100% fit a template" in shown
    assert "\n  tuple\n" in shown
    assert 'brand (by label) "Brand" 100%: ' in shown
    assert "Template" not in pagefold("templates", "--state", "state").stdout


def inline(number):
    item = shop.product(number)
    facts = f"<p>Brand: {item['brand']}<br><b>Colour</b>: {item['colour']} |</p>"
    facts += f"<p>Joe's price: {item['price']}</p>"
    return shop.framed(item["name"], f"<h1>{item['name']}</h1>{facts}")


@pytest.mark.parametrize("layout", [shop.labelled, inline])
def test_pinned_rules_read_the_same_values_from_one_page_alone(pagefold, tmp_path, layout):
    sample = crawl(tmp_path / "a.jsonl", range(10), layout)
    rules = pagefold("templates", "--from", sample, "--rules", config=CONFIG).stdout
    assert rules.count("\nfields.") == len(shop.FIELDS)
    result = pagefold("extract", crawl(tmp_path / "b.jsonl", [50], layout), config=CONFIG + rules)
    assert printed(result) == [shop.wanted(50)]


def test_a_slot_is_named_from_the_command_line(pagefold, tmp_path):
    pagefold("extract", crawl(tmp_path / "a.jsonl", range(25), shop.bare), "--state", "state", config=CONFIG)
    [report] = json_lines(pagefold("templates", shop.SITE, "--state", "state", "--json").stdout)
    [template] = report["templates"]
    at = next(
        at
        for at, slot in enumerate(template["slots"])
        if "Norrby" in slot["values"] or "Orlo" in slot["values"]
    )
    pagefold("templates", shop.SITE, "--state", "state", "--name", f"{template['number']}.{at + 1}=brand")
    result = pagefold("extract", crawl(tmp_path / "b.jsonl", [50], shop.bare), "--state", "state")
    assert printed(result)[0]["brand"] == shop.wanted(50)["brand"]


def test_templates_explains_an_unknown_site_and_a_missing_state(pagefold, tmp_path):
    pagefold("extract", crawl(tmp_path / "in.jsonl", [1]), "--state", "state")
    assert (
        'Did you mean "shop.example"?'
        in pagefold("templates", "shp.example", "--state", "state", exit_code=1).stderr
    )
    assert "--from INPUT" in pagefold("templates", exit_code=2).stderr
