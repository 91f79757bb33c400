"""A 404 and the copies of its URL that have tracking parameters."""

from itertools import permutations

import pytest
from msgspec.structs import replace

from pagefold.api import Pipeline
from tests.support.consumer import BOOKS, MUSEUM, Consumer, config_of, page, put

URL = "https://shop.example/p?id=1"
MAILED, ADVERTISED = f"{URL}&utm_source=mail", "https://shop.example/p?gclid=7&id=1"


@pytest.mark.parametrize("missing", [URL, MAILED])
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_older_copies_go_and_newer_ones_stay_in_any_order(store, missing, order):
    changes = [
        [page(URL, {"a": MUSEUM}, day=1), page(ADVERTISED, {"b": MUSEUM}, day=1)],
        [replace(page(missing, {}, day=2), is_gone=True)],
        [page(f"{URL}&fbclid=9", {"c": MUSEUM}, day=3), page(f"{URL}0", {"d": BOOKS}, day=1)],
    ]
    consumer = Consumer(store)
    for at in order:
        consumer.apply(*changes[at])
    assert sorted(consumer.groups().values()) == ["c", "d"]


def test_a_copy_that_leaves_the_window_leaves_no_trace(store):
    consumer = Consumer(store, config_of(window="10d"))
    consumer.apply(page(MAILED, {"a": MUSEUM}, day=0))
    for day in (11, 22):
        consumer.apply(put("b", BOOKS, day=day))
    assert not list(consumer.stage.ledger.copies.scan())


def test_a_status_of_404_withdraws_the_copies():
    with Pipeline({"fields": {"name": "title"}}) as pipeline:
        pipeline.feed([{"url": url, "html": "<h1>Oak Stool</h1>"} for url in (MAILED, ADVERTISED)])
        assert len(list(pipeline.entities())) == 1
        pipeline.feed([{"url": URL, "status": 404}])
        assert not list(pipeline.entities())
