import pytest

from pagefold import PagefoldError, Pipeline, Price
from tests.support.command import write_json_lines

CONFIG = {"fields": {"name": "title", "price": "price"}}
STOOL = {"source": "north", "id": "1", "name": "Oak Stool", "price": "$49"}


def test_a_bad_event_is_returned_and_the_rest_is_stored(state):
    with Pipeline(CONFIG, state) as pipeline:
        changes = pipeline.feed([{"url": "no address", "html": "<p>"}, STOOL])
    assert [letter.place for letter in changes.refused] == ["event 1"]
    with Pipeline(CONFIG, state) as pipeline:
        assert pipeline.entity(changes.events[0].entity).fields["price"] == Price(49, "USD")


def test_a_reader_stands_beside_a_writer_and_a_lookup_stores_nothing(state, tmp_path):
    with Pipeline(CONFIG, state) as writer, Pipeline(CONFIG, state) as reader:
        writer.feed_files(write_json_lines(tmp_path / "in.jsonl", [STOOL]))
        assert reader.lookup({"name": "oak stool"})[0].entity.id == "e1"
        assert [entity.member_count for entity in writer.entities()] == [1]


def test_a_lookup_names_a_field_that_is_not_declared():
    with Pipeline(CONFIG) as pipeline, pytest.raises(PagefoldError, match='Did you mean "name"'):
        pipeline.lookup({"nmae": "Oak Stool"})


def test_a_lookup_takes_a_record_as_it_would_be_fed():
    with Pipeline(CONFIG) as pipeline:
        pipeline.feed([STOOL])
        assert pipeline.lookup(STOOL | {"source": "south"})[0].entity.id == "e1"


def test_a_pipeline_goes_on_after_its_input_raised():
    def broken():
        yield STOOL
        raise OSError("the crawler stopped")

    with Pipeline(CONFIG, batch=1) as pipeline:
        with pytest.raises(OSError, match="crawler"):
            pipeline.feed(broken())
        pipeline.feed([STOOL | {"source": "south"}])
        assert [entity.member_count for entity in pipeline.entities()] == [2]
