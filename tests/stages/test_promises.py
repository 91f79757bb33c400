"""Random histories against a model: the newest change to each origin is all that counts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.consumer import BOOKS, MUSEUM, OPTICS, Consumer, config_of, decide, delete, page, put

VALUES = st.sampled_from(
    [
        MUSEUM,
        BOOKS,
        OPTICS,
        {"name": "Larch Mill Museum"},
        {"name": "Larch Mill Musuem Ltd", "address": "4 Weir Ln"},
        {"name": "Pike Books", "address": "4 Weir Lane, Eddleby"},
        {"address": "30 Ferry St, Osmouth"},
        {},
    ]
)
NAMES = st.sampled_from("abcdefg")
DAYS = st.integers(0, 6)
PAGES = [
    st.builds(
        page, st.just(f"https://x.example/{names}"), st.dictionaries(st.sampled_from(names), VALUES), DAYS
    )
    for names in ("pqr", "stu")
]
REPLACEMENTS = st.one_of(st.builds(put, NAMES, VALUES, DAYS), st.builds(delete, NAMES, DAYS), *PAGES)
DECISIONS = st.builds(decide, NAMES, NAMES, st.sampled_from(["same", "different", "unsure", "undo"]))


@st.composite
def histories(draw):
    """Batches in which changes come in any order and some come twice, each with whether a restart follows."""
    changes = draw(st.lists(REPLACEMENTS, min_size=5, max_size=25)) + draw(st.lists(DECISIONS, max_size=4))
    changes = draw(st.permutations(changes + draw(st.lists(st.sampled_from(changes), max_size=6))))
    batches = []
    while changes:
        size = draw(st.integers(1, 6))
        batches.append((changes[:size], draw(st.booleans())))
        changes = changes[size:]
    return batches


def play(store, config, history):
    store.write({}, drop=[table for table in store.tables() if table != "meta"])
    consumer = Consumer(store, config)
    for changes, restart in history:
        consumer.apply(*changes)
        if restart:
            consumer.restart()
    consumer.publish(consumer.stage.settle())
    consumer.check_agrees_with_the_store()
    return consumer


@pytest.mark.parametrize("method", ["adaptive", "sorted_neighbourhood", "scde"])
@settings(max_examples=40)
@given(history=histories())
def test_any_history_leaves_the_newest_records_each_in_one_entity(store, method, history):
    consumer = play(store, config_of(method=method), history)
    replacements = [change for changes, _ in history for change in changes if hasattr(change, "origin")]
    newest = {change.origin: change for change in sorted(replacements, key=lambda change: change.stamp)}
    stored = [record for entity in consumer.entities for record in consumer.catalog.members(entity)]
    wanted = [record for change in newest.values() for record in change.records]
    assert sorted(stored, key=lambda record: record.id) == sorted(wanted, key=lambda record: record.id)
    for decision in consumer.catalog.decisions():
        left, right = consumer.memberships.get(decision.left), consumer.memberships.get(decision.right)
        if left and right and decision.verdict != "unsure":
            assert (left == right) == (decision.verdict == "same")
    assert consumer.apply(*replacements).events == []


@pytest.mark.parametrize("state", ["embedded"], indirect=True)
@settings(max_examples=40)
@given(history=histories())
def test_under_a_window_consumers_stay_in_step_and_all_expires_in_the_end(store, history):
    consumer = play(store, config_of(window="2d", tombstone_expired=True), history)
    consumer.apply(put("z", OPTICS, day=50), put("z", OPTICS, day=51))
    assert list(consumer.groups().values()) == ["z"]
    assert (store.count("shard0.keys"), store.count("shard0.pages"), consumer.reviews) == (1, 0, {})
