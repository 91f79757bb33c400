import pytest

from pagefold.store import open_store
from tests.streams.shards import FIELDS, Shards
from tests.support.consumer import page, put
from tests.support.products import KETTLE, LAMP

PRICED = FIELDS | {"price": {"type": "number", "merge": "newest"}}


def on_a_page(name, values, day):
    return page(f"https://{name}.example/", {name: values, f"{name}-lamp": LAMP | {"price": day}}, day)


@pytest.mark.parametrize("change", [put, on_a_page])
def test_a_record_that_was_seen_again_unchanged_is_no_newer_after_a_rebuild(change):
    with open_store(None) as store, open_store(None) as fresh:
        shards = Shards(store, 1, PRICED)
        for day, (name, price) in enumerate([("old", 10), ("new", 20), ("old", 10)]):
            shards.finish(change(name, KETTLE | {"price": price}, day))
        for catalog in shards.catalog, shards.rebuilt(fresh):
            prices = {each.fields["name"]: each.fields["price"] for each in catalog.entities()}
            assert prices[KETTLE["name"]] == 20


def test_what_has_left_the_window_is_not_rebuilt_unless_it_came_back_in_the_same_batch():
    with open_store(None) as store, open_store(None) as fresh:
        shards = Shards(store, 1, window="5d", tombstone_expired=True)
        shards.finish(put("gone", KETTLE, day=0), put("back", LAMP, day=0))
        shards.finish(put("other", KETTLE, day=9), put("back", LAMP, day=10))
        members = [member.id for each in shards.rebuilt(fresh).entities() for member in each.members]
        assert sorted(members) == ["back", "other"]
