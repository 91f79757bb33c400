import pytest
from msgspec.structs import replace

from pagefold.schemas.errors import PagefoldError
from pagefold.stages.match import MatchStage
from pagefold.store.base import ConflictError
from tests.support.consumer import BOOKS, MUSEUM, OPTICS, Consumer, config_of, decide, delete, key, page, put


@pytest.fixture
def consumer(store):
    consumer = Consumer(store)
    yield consumer
    consumer.check_agrees_with_the_store()


def kinds(outcome):
    return sorted((event.type, event.entity) for event in outcome.events)


def test_a_duplicate_joins_the_entity_that_is_there(consumer):
    consumer.apply(put("a", MUSEUM), put("b", BOOKS))
    museum = consumer.memberships[key("a")]
    assert kinds(consumer.apply(put("c", MUSEUM))) == [("updated", museum)]
    assert consumer.entities[museum].version == 2


def test_on_a_merge_the_oldest_id_survives(consumer):
    consumer.apply(put("a", BOOKS))
    consumer.apply(put("b", MUSEUM), put("c", MUSEUM))
    outcome = consumer.apply(put("a", MUSEUM))
    assert consumer.groups() == {"e1": "abc"}
    assert [(event.entity, event.merged_into) for event in outcome.events] == [("e2", "e1"), ("e1", None)]


def test_on_a_split_the_largest_part_keeps_the_id(consumer):
    consumer.apply(put("a", MUSEUM), put("b", MUSEUM), put("c", MUSEUM))
    outcome = consumer.apply(put("b", BOOKS), put("c", BOOKS))
    assert consumer.groups() == {"e1": "bc", "e2": "a"}
    assert [event.split_from for event in outcome.events if event.type == "split"] == ["e1"]


def test_of_two_equal_parts_the_unchanged_one_keeps_the_id(consumer):
    consumer.apply(put("a", MUSEUM), put("b", MUSEUM))
    consumer.apply(put("a", BOOKS))
    assert consumer.groups() == {"e1": "b", "e2": "a"}


def test_an_id_is_not_used_again_after_its_entity_is_deleted(consumer):
    consumer.apply(put("a", MUSEUM))
    assert kinds(consumer.apply(delete("a"))) == [("deleted", "e1")]
    consumer.restart()
    assert kinds(consumer.apply(put("a", MUSEUM))) == [("created", "e2")]


def test_input_that_changes_nothing_emits_nothing(consumer):
    first = put("a", MUSEUM)
    consumer.apply(first)
    assert consumer.apply(first, put("a", MUSEUM), delete("never-seen")).events == []


def test_a_replayed_add_does_not_bring_a_deleted_record_back(consumer):
    add = put("a", MUSEUM)
    consumer.apply(add, delete("a"))
    consumer.restart()
    assert (consumer.apply(add).accepted, consumer.groups()) == ([], {})


def test_a_newer_copy_of_a_page_replaces_its_records_and_an_older_one_does_not(consumer):
    consumer.apply(page("https://x.example/", {"a": MUSEUM, "b": BOOKS}, day=1))
    consumer.apply(page("https://x.example/", {"b": BOOKS, "c": OPTICS}, day=3))
    consumer.apply(page("https://x.example/", {}, day=2))
    assert sorted(consumer.groups().values()) == ["b", "c"]


def test_a_page_extracted_again_wins_over_its_first_extraction_in_either_order(consumer):
    first = page("https://x.example/", {"a": MUSEUM})
    again = replace(page("https://x.example/", {"a": BOOKS}), stamp=first.stamp, generation=1)
    consumer.apply(first)
    consumer.apply(again, first)
    assert consumer.entities["e1"].fields == BOOKS


def test_a_page_does_not_withdraw_a_record_that_moved_to_another(consumer):
    consumer.apply(page("https://x.example/1", {"a": MUSEUM}), page("https://x.example/2", {"a": MUSEUM}))
    consumer.apply(page("https://x.example/1", {}))
    assert [member.url for member in consumer.entities["e1"].members] == ["https://x.example/2"]


def test_a_writer_that_was_overtaken_cannot_commit(consumer):
    overtaken = MatchStage(consumer.config, consumer.store)
    consumer.apply(put("a", MUSEUM))
    overtaken.apply([put("b", BOOKS)])
    with pytest.raises(ConflictError):
        overtaken.commit()


def test_state_that_kafka_consumers_follow_takes_no_changes_from_elsewhere(store):
    MatchStage(config_of(), store, published=True).commit()
    with pytest.raises(PagefoldError, match="through the broker"):
        MatchStage(config_of(), store).apply([put("a", MUSEUM)])


def test_a_decision_takes_effect_at_once_and_undo_takes_it_back(consumer):
    consumer.apply(put("a", MUSEUM), put("b", BOOKS))
    consumer.apply(decide("a", "b", "same"))
    assert list(consumer.groups().values()) == ["ab"]
    consumer.apply(decide("b", "a", "undo"))
    assert (sorted(consumer.groups().values()), consumer.catalog.decisions()) == (["a", "b"], [])


def test_a_decision_waits_for_its_records_and_outlasts_them(consumer):
    consumer.apply(decide("a", "b", "different"))
    consumer.apply(put("a", MUSEUM), put("b", MUSEUM))
    consumer.apply(delete("b"))
    consumer.restart()
    consumer.apply(put("b", MUSEUM))
    assert sorted(consumer.groups().values()) == ["a", "b"]


@pytest.mark.parametrize(
    ("earlier", "contradiction"),
    [
        ([("a", "b", "same"), ("b", "c", "same")], ("a", "c", "different")),
        ([("a", "b", "same"), ("b", "c", "different")], ("c", "a", "same")),
        ([("b", "c", "different")], ("c", "b", "same")),
    ],
)
def test_a_contradiction_is_refused_naming_the_other_decision(consumer, earlier, contradiction):
    outcome = consumer.apply(*(decide(*each) for each in [*earlier, contradiction]))
    assert "for b:b and c:c, by ilka" in outcome.refused[0].reason
    assert len(consumer.catalog.decisions()) == len(earlier)
