from pagefold import Pipeline
from tests.support.console import FIELDS, doubtful_firms


def test_a_sparse_record_does_not_bridge_two_firms_that_one_source_tells_apart():
    with Pipeline({"fields": FIELDS}) as pipeline:
        pipeline.feed(doubtful_firms())
        assert {entity.member_count for entity in pipeline.entities()} == {1}
