"""Records without a key, keys that change, and people's decisions, whichever shard is ahead."""

import random
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagefold.schemas.errors import PagefoldError, RefusedError
from pagefold.stages.rescoring import rescore
from pagefold.store import open_store
from tests.streams.shards import FIELDS, Shards, brands_by_shard, without_brand
from tests.support import products
from tests.support.consumer import decide, delete, key, page, put

BRANDS = brands_by_shard(3)
ORDERS = list(permutations(range(3)))
KETTLE, LAMP, DRILL = map(without_brand, (products.KETTLE, products.LAMP, products.DRILL))


def on(shard, product):
    return product | {"brand": BRANDS[shard]}


@pytest.fixture
def shards():
    with open_store(None) as store:
        yield Shards(store, 3)


@pytest.mark.parametrize("order", ORDERS)
def test_a_record_without_a_key_joins_its_match_on_any_shard_whichever_came_first(shards, order):
    shards.send(put("early", KETTLE), put("a", on(1, KETTLE)), put("b", on(2, LAMP)), put("late", LAMP))
    shards.send(put("x", DRILL), put("y", DRILL))
    for shard in order * 3:
        shards.step(shard, most=2)
    assert shards.finish() == ["a early", "b late", "x y"]


def test_it_follows_its_match_to_another_shard_and_outlives_it(shards):
    shards.finish(put("bare", KETTLE), put("a", on(1, KETTLE)))
    assert shards.finish(put("a", on(2, KETTLE))) == ["a bare"]
    assert shards.finish(delete("a")) == ["bare"]
    assert not any(list(stage.sharing.claims()) for stage in shards.stages)


def test_it_joins_the_better_of_two_matches_and_does_not_bridge_them(shards):
    vague = {"name": KETTLE["name"]}
    assert shards.finish(put("bare", KETTLE), put("vague", on(0, vague))) == ["bare vague"]
    assert shards.finish(put("exact", on(2, KETTLE))) == ["bare exact", "vague"]


def test_a_row_without_a_key_stays_with_the_page_that_it_links_to(shards):
    row, detail = (
        page("https://x.example/", {"row": LAMP}),
        page("https://x.example/1", {"own": on(2, KETTLE)}),
    )
    row.records[0].listing = detail.records[0].listing = "x.example/1"
    assert shards.finish(row, detail, put("other", on(1, LAMP))) == ["other", "own row"]


def test_readers_see_a_shared_record_once_and_can_compare_it_with_any_other(shards):
    shards.finish(
        page("https://x.example/", {"bare": KETTLE}), put("a", on(1, KETTLE)), put("b", on(2, LAMP))
    )
    catalog = shards.catalog
    assert catalog.resolve("bare") == catalog.resolve("https://x.example/") == [key("bare")]
    assert [each.entity for each in catalog.memberships([key("bare")])] == [catalog.need(key("a")).entity]
    assert catalog.need(key("bare")).entity == catalog.need(key("a")).entity
    assert catalog.explain(key("bare"), key("b")).probability < 0.5


def test_a_same_moves_a_record_without_a_key_and_an_undo_moves_it_back(shards):
    shards.finish(put("bare", KETTLE), put("a", on(1, KETTLE)), put("b", on(2, LAMP)))
    shards.catalog.check([decide("bare", "b", "same")])
    assert shards.finish(decide("bare", "b", "same")) == ["a", "b bare"]
    assert shards.finish(decide("bare", "b", "undo")) == ["a bare", "b"]
    assert shards.finish(decide("bare", "a", "different")) == ["a", "b", "bare"]
    assert not shards.dead_letters()


def test_a_same_that_would_join_two_shards_is_refused_beforehand(shards):
    shards.finish(
        put("bare", DRILL), put("a", on(1, KETTLE)), put("b", on(2, LAMP)), decide("bare", "a", "same")
    )
    for name in "a", "bare":
        with pytest.raises(RefusedError, match=r"a:a and b:b can't be one entity.*different shards"):
            shards.catalog.check([decide(name, "b", "same")])
    shards.catalog.check([decide("a", "b", "different")])


@pytest.mark.parametrize("order", ORDERS)
def test_a_same_that_cannot_take_effect_is_reported_and_applies_once_it_can(shards, order):
    changes = [put("a", on(1, KETTLE)), put("b", on(2, LAMP)), decide("a", "b", "same")]
    for index in order:
        groups = shards.finish(changes[index])
    [reason] = {letter["reason"] for letter in shards.dead_letters()}
    assert groups == ["a", "b"] and "different shards" in reason
    assert shards.finish(put("b", on(1, LAMP))) == ["a b"]


def test_a_change_of_key_that_breaks_a_same_is_reported(shards):
    shards.finish(put("a", on(1, KETTLE)), put("b", on(1, LAMP)), decide("a", "b", "same"))
    assert not shards.dead_letters()
    assert shards.finish(put("b", on(2, LAMP))) == ["a", "b"]
    assert shards.dead_letters()[0]["place"] == "a decision by ilka"


def test_a_shared_record_leaves_every_shard_with_the_window():
    with open_store(None) as store:
        shards = Shards(store, 3, window="10d", tombstone_expired=True)
        shards.finish(put("bare", KETTLE, day=0), put("a", on(1, KETTLE), day=0), put("x", LAMP, day=0))
        assert shards.finish(put("b", on(2, DRILL), day=11)) == ["b"]
        assert [len(list(stage.ledger.records.scan())) for stage in shards.stages] == [0, 0, 1]
        assert not any(list(stage.sharing.claims()) for stage in shards.stages)


def test_a_changed_config_keeps_shared_records_in_one_entity_and_may_not_retype_the_key(shards):
    def changed(**fields):
        return Shards(open_store(None), 3, FIELDS | fields).cluster.config

    shards.finish(put("bare", KETTLE), put("a", on(1, KETTLE)), put("x", LAMP))
    with pytest.raises(PagefoldError, match="between shards"):
        rescore(changed(brand="number"), shards.store, published=True)
    for shard in range(3):
        shards.stages[shard], outcome = rescore(changed(mpn="text"), shards.store, shard, published=True)
        shards.publish(shard, outcome)
    assert shards.finish() == ["a bare", "x"]


_names = st.sampled_from("abcde")
_products = st.builds(
    lambda shard, product: product if shard is None else on(shard, product),
    st.sampled_from([None, None, 0, 1, 2]),
    st.sampled_from([KETTLE, LAMP]),
)
_changes = st.one_of(
    st.builds(put, _names, _products),
    st.builds(put, _names, _products),
    st.builds(delete, _names),
    st.builds(decide, _names, _names, st.sampled_from(["same", "different", "undo"])),
)


@given(st.lists(_changes, min_size=4, max_size=14), st.integers())
def test_any_changes_at_any_pace_leave_each_record_in_one_entity_and_no_same_ignored(changes, seed):
    pace = random.Random(seed)
    with open_store(None) as store:
        shards = Shards(store, 3)
        for change in changes:
            shards.send(change)
            shards.step(pace.randrange(3), most=pace.randint(1, 5))
        groups = [group.split() for group in shards.finish()]
        decisions = shards.catalog.decisions()
    latest = {each.origin: each.records for each in changes if hasattr(each, "origin")}
    group_of = {name: group for group in groups for name in group}
    assert sorted(group_of) == sorted(record.id for records in latest.values() for record in records)
    reported = "".join(letter["reason"] for letter in shards.dead_letters())
    for each in decisions:
        if each.left.id in group_of and each.right.id in group_of:
            together = group_of[each.left.id] == group_of[each.right.id]
            assert together == (each.verdict == "same") or f"{each.left} and {each.right} can't" in reported
