import msgspec
from hypothesis import given
from hypothesis import strategies as st

from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.events import Stamp
from pagefold.schemas.records import Record, Replacement
from pagefold.streams.changes import decode_entries, route, shard_of
from pagefold.streams.cluster import Cluster
from pagefold.streams.shards.mirror import Checkpoint
from tests.streams.shards import NEVER_CONTACTED

_records = st.builds(
    Record, st.just("shop"), st.uuids().map(str), st.dictionaries(st.just("brand"), st.text())
)


@given(st.lists(st.lists(_records, max_size=4), max_size=5), st.integers(1, 4))
def test_each_shard_hears_of_every_change_and_gets_its_own_records_and_those_without_a_key(pages, shards):
    changes = [Replacement(f"\0{number}", Stamp(1, 2), records) for number, records in enumerate(pages)]
    match = {"partition_by": "brand", "shards": shards}
    messages = route(Cluster(parse_config({"match": match}), NEVER_CONTACTED), changes)
    for shard in range(shards):
        heard = [
            entry for each in messages if each.partition == shard for entry in decode_entries(each.value)
        ]
        own = [
            [record for record in page if shard_of(record, "brand", shards) in (shard, None)]
            for page in pages
        ]
        assert heard == [msgspec.structs.replace(each, records=own[n]) for n, each in enumerate(changes)]


def test_spellings_of_one_key_share_a_shard():
    spellings = ["Böhm & Co", "BOHM co.", "Ｂöhm Co", ("bohm co", "other")]
    assert len({shard_of(Record("", "", {"brand": each}), "brand", 256) for each in spellings}) == 1


def test_a_changes_topic_that_was_made_anew_is_not_taken_for_a_replay():
    checkpoint = Checkpoint(7, position=(900, 3), latest=5000)
    assert checkpoint.includes((900, 3), 5000)
    assert not checkpoint.includes((900, 4), 5000)
    assert not checkpoint.includes((0, 0), 6000)
