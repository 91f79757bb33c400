import pytest

from pagefold.api import Pipeline
from pagefold.extraction.templates import statistics
from tests.support.command import write_json_lines
from tests.support.console import FIELDS, directory_page, fill, serving

SITE = "sites/minglu.example"


@pytest.fixture
def crawled(tmp_path):
    fill(path := tmp_path / "sites.db", map(directory_page, range(12)))
    return path


def slot_with(site, sample):
    return next(slot for slot in site["templates"][0]["slots"] if sample in slot["values"][0])


def test_a_site_is_listed_with_its_figures_and_template(crawled):
    with serving(crawled) as console:
        [summary] = console.get("sites")["sites"]
        assert console.get("sites", q="Minglu.example")["total"] == 1
        assert console.get("sites", q="other")["total"] == 0
        site = console.get(SITE)
        console.get("sites/other.example", status=404)
    assert (summary["pages"], summary["records_per_page"], summary["filled"]["phone"]) == (12, 1, 1)
    assert slot_with(site, "龙井路")["fields"] == ["address"]


def test_naming_a_slot_corrects_the_extraction(crawled):
    with serving(crawled) as console:
        slot = slot_with(console.get(SITE), "5555 02")
        assert (
            "Did you mean"
            in console.post(f"{SITE}/slots", {"key": slot["key"], "field": "phon"}, 400)["error"]
        )
        named = console.post(f"{SITE}/slots", {"key": slot["key"], "field": "phone"})
        assert slot_with(named, "5555 02")["named_by"] == "person"
        fill(crawled, [page := directory_page(3)])
        members = console.get(f"entities/{console.entity_of(page['url'])}")["members"]
    assert next(each for each in members if each["url"] == page["url"])["values"]["phone"].endswith("0203")


def test_with_the_config_at_hand_held_pages_are_corrected_at_once(crawled):
    with serving(crawled, config={"fields": FIELDS}) as console:
        naming = {"key": slot_with(console.get(SITE), "5555 02")["key"], "field": "phone"}
        assert console.post(f"{SITE}/slots", naming)["changed_entities"] > 0
        assert all("555502" in each["fields"]["phone"] for each in console.get("entities")["entities"])


def test_status_names_a_site_whose_layout_has_changed(pagefold, crawled, monkeypatch):
    monkeypatch.setattr(statistics, "_SAVE_SECONDS", 0)
    with Pipeline({"fields": FIELDS}, crawled) as pipeline:
        for number in range(20, 27):
            pipeline.feed([directory_page(number, redesigned=True)], settle=False)
    assert (
        "the latest pages of minglu.example fit no template" in pagefold("status", "--state", crawled).stdout
    )


def test_discovered_sources_are_listed(pagefold, crawled, tmp_path):
    form = (
        '<form action="/jobs/search"><label>Keywords <input name="q"></label>'
        '<select name="city"><option>Leeds<option>York</select><button>Search jobs</button></form>'
    )
    pages = write_json_lines(tmp_path / "forms.jsonl", [{"url": "https://jobs.example/", "html": form}])
    pagefold("discover", pages, "--state", crawled)
    with serving(crawled) as console:
        found = console.get("sources")
    assert (found["total"], found["sources"][0]["action"]) == (1, "https://jobs.example/jobs/search")
