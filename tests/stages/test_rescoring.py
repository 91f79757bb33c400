import pytest

from pagefold.schemas.records import Price
from pagefold.stages.match import ConfigChangedError
from pagefold.stages.rescoring import preview, rescore
from pagefold.stages.restoring import restore
from tests.support.consumer import (
    BOOKS,
    FIELDS,
    MUSEUM,
    OPTICS,
    Consumer,
    config_of,
    decide,
    delete,
    key,
    put,
)

WITH_CITY = FIELDS | {"city": "category"}
BY_CITY = config_of(WITH_CITY, partition_by="city")


def change_config(consumer, config):
    consumer.config = config
    consumer.stage, outcome = rescore(config, consumer.store)
    consumer.publish(outcome)
    consumer.check_agrees_with_the_store()
    return outcome


@pytest.fixture
def two_cities(store):
    consumer = Consumer(store, config_of(WITH_CITY))
    consumer.apply(put("a", MUSEUM | {"city": "Eddleby"}), put("b", MUSEUM | {"city": "Eddleby East"}))
    consumer.apply(put("c", BOOKS))
    assert consumer.groups() == {"e1": "ab", "e2": "c"}
    return consumer


def test_a_changed_config_is_refused_with_what_changed(two_cities):
    with pytest.raises(ConfigChangedError, match=r'match\.partition_by was not set and is now "city"'):
        Consumer(two_cities.store, BY_CITY)


def test_reordered_fields_and_new_labels_are_no_change(two_cities):
    two_cities.config = config_of({"city": {"type": "category", "labels": ["Town"]}} | FIELDS)
    two_cities.restart()
    two_cities.apply(put("d", BOOKS))
    assert two_cities.groups()["e2"] == "cd"


def test_a_dry_run_shows_the_split_and_stores_nothing(two_cities):
    assert sorted(event.type for event in preview(BY_CITY, two_cities.store).events) == ["split", "updated"]
    two_cities.check_agrees_with_the_store()


def test_rescoring_keeps_ids_and_leaves_one_index(two_cities):
    change_config(two_cities, BY_CITY)
    two_cities.apply(put("d", BOOKS))
    assert two_cities.groups() == {"e1": "a", "e2": "cd", "e3": "b"}
    assert two_cities.store.tables("shard0.derived0") == []


def test_a_rescore_that_never_commits_leaves_the_old_state_whole(two_cities):
    rescore(BY_CITY, two_cities.store)
    two_cities.restart()
    two_cities.apply(delete("c"))
    change_config(two_cities, BY_CITY)
    assert sorted(two_cities.groups().values()) == ["a", "b"]


def test_decisions_outlast_a_config_change(two_cities):
    two_cities.apply(put("d", OPTICS), decide("c", "d", "same"))
    change_config(two_cities, BY_CITY)
    assert two_cities.groups()["e2"] == "cd"


def test_a_new_type_cleans_stored_values_again_and_a_dropped_field_can_come_back(store):
    consumer = Consumer(store, config_of(FIELDS | {"fee": "text"}))
    consumer.apply(put("a", MUSEUM | {"fee": "4,50 €"}))
    change_config(consumer, config_of(FIELDS))
    assert consumer.entities["e1"].fields == MUSEUM
    change_config(consumer, config_of(FIELDS | {"fee": "price"}))
    assert consumer.entities["e1"].fields["fee"] == Price(4.5, "EUR")


def test_a_window_set_later_covers_the_records_already_stored(store):
    consumer = Consumer(store)
    consumer.apply(put("a", MUSEUM, day=0), put("b", BOOKS, day=25))
    change_config(consumer, config_of(window="10d"))
    consumer.apply(put("c", OPTICS, day=30))
    assert sorted(consumer.groups().values()) == ["b", "c"]


def test_a_rebuilt_store_takes_over_the_published_ids_and_corrects_what_differs(store):
    consumer = Consumer(store)
    changes = [put("a", MUSEUM), put("b", BOOKS), put("c", MUSEUM), put("d", OPTICS), put("e", BOOKS)]
    for change in changes:
        consumer.apply(change)
    store.write({}, drop=store.tables("s"))
    consumer.restart()
    consumer.stage.apply([changes[1], changes[2], changes[0], put("f", {"name": "Moss Garage"})])
    consumer.stage.commit()
    outcome = consumer.publish(restore(consumer.stage, consumer.entities, consumer.memberships))
    assert sorted(event.type for event in outcome.events) == ["created", "deleted", "updated"]
    assert [consumer.memberships[key(name)] for name in "abc"] == ["e1", "e2", "e1"]
    assert consumer.memberships[key("f")] not in ("e1", "e2", "e3")
    assert key("e") not in consumer.memberships
