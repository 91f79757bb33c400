import random

import pytest

from pagefold import Pipeline
from pagefold.store import open_store
from tests.support.consumer import BOOKS, MUSEUM, OPTICS, Consumer, config_of, key, page, put


@pytest.fixture
def consumer(store):
    return Consumer(store, config_of(window="10d"))


def live(consumer):
    return sorted(consumer.groups().values())


def test_an_entity_outside_the_window_expires_and_consumers_keep_their_copy(consumer):
    consumer.apply(put("a", MUSEUM, day=0))
    consumer.restart()
    outcome = consumer.apply(put("b", MUSEUM, day=11))
    assert [(event.type, event.entity) for event in outcome.events] == [("expired", "e1"), ("created", "e2")]
    assert (consumer.entities["e1"].fields, consumer.memberships[key("a")]) == (MUSEUM, "e1")


def test_tombstones_are_sent_if_the_user_asks(store):
    consumer = Consumer(store, config_of(window="10d", tombstone_expired=True))
    consumer.apply(put("a", MUSEUM, day=0))
    consumer.apply(put("b", BOOKS, day=11))
    assert (list(consumer.entities), list(consumer.memberships)) == (["e2"], [key("b")])


def test_one_batch_that_spans_windows_gives_what_single_events_would(consumer):
    consumer.apply(put("a", MUSEUM, day=0), put("b", MUSEUM, day=30))
    assert live(consumer) == ["b"]
    assert [member.id for member in consumer.entities["e1"].members] == ["a"]


def test_seeing_a_record_again_renews_it_silently(consumer):
    consumer.apply(put("a", MUSEUM, day=0))
    assert consumer.apply(put("a", MUSEUM, day=8)).events == []
    consumer.apply(put("b", BOOKS, day=15))
    assert live(consumer) == ["a", "b"]
    consumer.apply(put("c", OPTICS, day=19))
    assert live(consumer) == ["b", "c"]


def test_a_page_that_is_not_modified_renews_its_records():
    def visit(path, day, **page):
        return {"url": f"https://x.example/{path}", "fetched_at": f"2026-03-{day:02}"} | page

    config = {
        "fields": {"name": "title"},
        "match": {"window": "10d"},
        "sites": {"x.example": {"fields": {"name": "//h1"}}},
    }
    with Pipeline(config) as pipeline:
        pipeline.feed([visit("a", 1, html="<h1>Oak Stool</h1>"), visit("b", 1, html="<h1>Wool Rug</h1>")])
        pipeline.feed([visit("a", 9, html="", status=304), visit("unknown", 9, html="", status=304)])
        pipeline.feed([visit("c", 15, html="<h1>Paper Lamp</h1>")])
        assert [entity.fields["name"] for entity in pipeline.entities()] == ["Oak Stool", "Paper Lamp"]


def test_a_live_entity_sheds_its_old_members_when_it_next_changes(consumer):
    consumer.apply(put("a", MUSEUM, day=0), put("b", MUSEUM, day=8), put("x", BOOKS, day=12))
    assert live(consumer) == ["ab", "x"]
    consumer.apply(put("c", MUSEUM, day=13))
    assert live(consumer) == ["bc", "x"]
    consumer.check_agrees_with_the_store()


def test_a_page_can_still_withdraw_an_old_member(consumer):
    consumer.apply(page("https://x.example/", {"a": MUSEUM}, day=0), put("b", MUSEUM, day=8))
    consumer.apply(put("x", BOOKS, day=12))
    consumer.apply(page("https://x.example/", {}, day=13))
    assert live(consumer) == ["b", "x"]


def test_a_late_record_reaches_consumers_and_then_expires(consumer):
    consumer.apply(put("a", MUSEUM, day=100))
    outcome = consumer.apply(put("b", BOOKS, day=0))
    assert [event.type for event in outcome.events] == ["created", "expired"]
    assert (live(consumer), consumer.entities["e2"].fields) == (["a"], BOOKS)


def test_a_record_without_a_usable_time_does_not_expire_an_archive(consumer):
    consumer.apply(put("a", MUSEUM, day=0))
    consumer.apply(put("b", BOOKS, day=None), put("c", OPTICS, day=1))
    assert live(consumer) == ["a", "b", "c"]


def test_the_store_levels_off_over_ten_windows():
    def word():
        return "".join(dice.choices("aeioubdgklmnprst", k=7))

    dice, sizes = random.Random(1), []
    with open_store(None) as store:
        consumer = Consumer(store, config_of(window="2d"))
        for day in range(20):
            firms = [{"name": f"{word()} {word()}", "address": f"{n} {word()} Road"} for n in range(100)]
            consumer.apply(*(put(f"{day:02}-{n}", firms[n % 100], day) for n in range(130)))
            sizes.append(
                sum(len(key) + len(value) for name in store.tables() for key, value in store.scan(name))
            )
    assert max(sizes[14:]) < 1.15 * max(sizes[4:10])
