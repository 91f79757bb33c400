"""Holding pages, learning from them, and sharing both between workers."""

import time

import pytest

from pagefold.extraction import site_batch, visit
from pagefold.extraction.extractor import HELD
from pagefold.extraction.templates import holding, updating
from pagefold.extraction.templates.holding import Holding
from pagefold.extraction.templates.reports import name_slot, site_summary, site_templates
from pagefold.store.base import StoreUnavailableError
from tests.support import shop
from tests.support.shop import SITE, Worker, example, pages, url_of, wanted

TAUGHT = {"examples": [example(0, "brand", "colour")]}


def held(store, site=SITE):
    return Holding(store, HELD).indexes([site])[0]


def test_ten_pages_are_enough_and_give_their_own_record_only(memory):
    worker = Worker(memory)
    worker.feed(pages(range(10)))
    assert [worker.fields(n) for n in range(10)] == [wanted(n) for n in range(10)]
    assert set(worker.latest[url_of(3)].records[0].found_by.values()) == {"template"}


def test_pages_that_came_before_their_template_are_extracted_again(memory):
    worker = Worker(memory, **TAUGHT)
    [first] = worker.feed(pages([5], shop.bare)).pages
    assert not first.final
    assert "brand" not in first.records[0].fields
    worker.feed(pages(range(5), shop.bare))
    again = worker.latest[url_of(5)]
    assert (again.stamp, worker.fields(5)) == (first.stamp, wanted(5))
    assert again.generation > first.generation


def test_a_full_sample_settles_the_template_and_releases_its_pages(store):
    worker = Worker(store)
    for start in range(0, 20, 5):
        worker.feed(pages(range(start, start + 5)))
    assert all(page.final for page in worker.latest.values())
    assert not held(store)
    assert not store.count("extract.held.pages")


def test_a_slow_trickle_does_not_freeze_the_first_template(memory):
    def layout(number):
        return shop.labelled(number, extra=f"<p>Material: wood{number}</p>" * (number > 6))

    worker = Worker(memory, shop.FIELDS | {"material": "category"})
    worker.trickle(pages(range(22), layout))
    assert [worker.fields(n).get("material") for n in (6, 7, 21)] == [None, "wood7", "wood21"]
    [template] = site_templates(memory, SITE)
    assert template.is_settled


def test_settling_with_nothing_new_touches_no_store(memory, monkeypatch):
    worker = Worker(memory)
    worker.feed(pages(range(4)))
    worker.settle()
    for method in ("read", "scan", "write", "count"):
        monkeypatch.setattr(memory, method, None)
    assert not worker.settle().pages


def test_held_pages_survive_a_crash_before_their_new_records_were_sent(store):
    first = Worker(store, **TAUGHT)
    first.feed(pages(range(1, 6), shop.bare))
    first.extractor.extract(pages([0, *range(6, 25)], shop.bare))  # learns, and dies unconfirmed
    second = Worker(store, latest=first.latest, **TAUGHT)
    second.settle()
    assert [second.fields(n) for n in range(1, 6)] == [wanted(n) for n in range(1, 6)]
    assert not held(store)


def test_a_batch_that_is_tried_again_returns_the_held_pages_again(memory):
    worker = Worker(memory)
    worker.feed(pages(range(3)))
    batch = pages(range(3, 25))
    worker.extractor.extract(batch)
    assert len(worker.feed(batch).pages) == 25


def test_workers_pool_their_pages_and_share_the_template(store):
    latest = {}
    workers = [Worker(store, latest=latest) for _ in range(3)]
    for number in range(24):
        workers[number % 3].feed(pages([number]))
    assert [workers[0].fields(n) for n in range(24)] == [wanted(n) for n in range(24)]
    assert all(page.final for page in latest.values())
    assert len(site_templates(store, SITE)) == 1


def test_a_worker_that_loses_the_race_uses_the_winners_template(store, monkeypatch):
    winner, loser = Worker(store), Worker(store)
    learn = updating.learn_template

    def overtaken(*arguments):
        monkeypatch.setattr(updating, "learn_template", learn)
        winner.feed(pages(range(20)))
        return learn(*arguments)

    monkeypatch.setattr(updating, "learn_template", overtaken)
    loser.feed(pages(range(20, 40)))
    [template] = site_templates(store, SITE)
    assert url_of(0) in template.sample_urls
    assert loser.fields(30) == wanted(30)


def test_a_site_whose_pages_are_all_unlike_holds_only_so_many(memory, monkeypatch):
    monkeypatch.setattr(holding, "MOST_PAGES", 8)
    monkeypatch.setattr(site_batch.schedule, "MOST_PAGES", 8)
    worker = Worker(memory)
    for number in range(20):
        worker.feed(pages([number], lambda n: f"<x-{n}><h1>Stool {n}</h1><p>Price: ${n}.50</p></x-{n}>"))
    assert list(held(memory)) == [url_of(n) for n in range(12, 20)]
    assert memory.count("extract.held.pages") == 8
    assert worker.latest[url_of(0)].final


def test_past_the_most_sites_pages_are_final_at_once_until_a_site_is_abandoned(memory, monkeypatch):
    monkeypatch.setattr(holding, "MOST_SITES", 2)
    worker = Worker(memory)
    finals = [worker.feed(pages([1], site=f"s{n}.example")).pages[0].final for n in range(3)]
    assert finals == [False, False, True]
    monkeypatch.setattr(holding, "_ABANDONED_SECONDS", -1)
    Worker(memory).feed(pages([1], site="late.example"))
    assert Holding(memory, HELD).sites() == ["late.example"]


def test_copies_of_one_page_teach_no_template(memory):
    worker = Worker(memory)
    worker.feed([shop.page(f"{url_of(1)}?copy={n}", shop.labelled(1)) for n in range(25)])
    worker.settle()
    assert not site_templates(memory, SITE)


def test_cookies_are_not_stored_with_a_held_page(memory):
    [page] = pages([1])
    page.headers = {"set-cookie": "session=secret", "content-language": "de"}
    Worker(memory).feed([page])
    assert Holding(memory, HELD).load(SITE, [page.url])[0].headers == {"content-language": "de"}


@pytest.mark.parametrize("status", [404, 410])
def test_a_page_that_is_gone_is_withdrawn_and_held_no_longer(memory, status):
    worker = Worker(memory)
    worker.feed(pages([1]))
    [gone] = worker.feed([shop.page(url_of(1), "", status)]).pages
    assert gone.records == []
    assert not held(memory)


@pytest.mark.parametrize("status", [304, 403, 429, 503])
def test_another_error_status_changes_nothing(memory, status):
    extraction = Worker(memory).feed([shop.page(url_of(1), shop.labelled(1), status)])
    assert (extraction.pages, len(extraction.empty)) == ([], 1)


def test_a_page_with_nothing_in_it_gives_no_record_and_is_counted(memory):
    worker = Worker(memory)
    extraction = worker.feed([shop.page(url_of(1), "<html><body></body></html>")])
    worker.settle()
    assert (extraction.pages, len(extraction.empty)) == ([], 1)
    assert site_summary(memory, SITE).empty_pages == 1


@pytest.mark.parametrize(("match", "left"), [({}, 4), ({"window": "1d"}, 3), ({"window": "90d"}, 4)])
def test_under_a_window_an_idle_site_is_forgotten_unless_it_was_taught(memory, monkeypatch, match, left):
    sites = "idle.example", "named.example", "busy.example", SITE
    worker = Worker(memory, **TAUGHT)
    worker.feed([page for site in sites for page in pages(range(20), site=site)])
    worker.settle()
    name_slot(worker.config, memory, sites[1], site_templates(memory, sites[1])[0].slots[0].key, "name")
    later = time.time() + 40 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    worker = Worker(memory, match=match, **TAUGHT)
    worker.trickle(pages([30], site="busy.example"))
    assert tuple(site for site in sites if site_templates(memory, site)) == sites[-left:]
    assert tuple(site for site in sites if site_summary(memory, site)) == sites[-left:]


def test_a_held_page_is_read_by_itself_only_once(memory, monkeypatch):
    read, single = [], visit.single_page_record
    monkeypatch.setattr(
        visit, "single_page_record", lambda page, fields: read.append(page.url) or single(page, fields)
    )
    worker = Worker(memory)
    worker.trickle(pages(range(5)))
    assert sorted(read) == list(map(url_of, range(5)))
    assert worker.fields(0) == wanted(0)


def test_an_unexpected_error_refuses_that_page_only(memory, monkeypatch):
    parse = visit.parse_page
    monkeypatch.setattr(
        visit, "parse_page", lambda page, *rest: 1 / 0 if page.url == url_of(2) else parse(page, *rest)
    )
    extraction = Worker(memory).extractor.extract(pages(range(4)))
    assert [(page.url, "ZeroDivisionError" in why) for page, why in extraction.refused] == [(url_of(2), True)]
    assert len(extraction.pages) == 3


def test_an_error_in_learning_leaves_the_pages_to_the_other_steps(memory, monkeypatch, caplog):
    monkeypatch.setattr(updating, "learn_template", None)
    worker = Worker(memory)
    worker.feed(pages(range(10)))
    assert worker.fields(4)["name"] == wanted(4)["name"]
    assert "could not learn a template for shop.example" in caplog.text


def test_a_failing_store_ends_the_batch_and_refuses_no_page(memory, monkeypatch):
    def away(*_, **__):
        raise StoreUnavailableError("away")

    monkeypatch.setattr(memory, "write", away)
    with pytest.raises(StoreUnavailableError):
        Worker(memory).feed(pages(range(10)))
