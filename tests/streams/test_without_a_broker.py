import socket
from unittest.mock import AsyncMock

import msgspec
import pytest
from aiokafka import ConsumerRecord
from hypothesis import given
from hypothesis import strategies as st

from pagefold.schemas.config.loading import ConfigError, parse_config
from pagefold.schemas.events import Arrival, Stamp
from pagefold.schemas.records import Record, Replacement
from pagefold.store import open_store
from pagefold.streams.changes import decode_entries, route, shard_of
from pagefold.streams.cluster import Cluster
from pagefold.streams.entry import entry_headers, to_arrival
from pagefold.streams.runtime.batch import Batch
from pagefold.streams.runtime.quarantine import Quarantine
from pagefold.streams.shards.mirror import Checkpoint
from tests.streams.shards import NEVER_CONTACTED


@pytest.mark.parametrize("command", [["send", "-"], ["tail"], ["dead-letters"], ["rebuild", "--state", "x"]])
def test_commands_have_no_default_broker(pagefold, command, monkeypatch):
    monkeypatch.delenv("PAGEFOLD_BROKER", raising=False)
    assert "give --broker HOST:PORT" in pagefold(*command, exit_code=1).stderr


def test_an_address_with_a_password_in_it_is_refused_and_not_repeated(pagefold):
    message = pagefold("tail", "--broker", "ilka:secret@kafka.invalid:9092", exit_code=1).stderr
    assert "HOST:PORT" in message and "secret" not in message


def test_a_broker_that_does_not_listen_is_named(pagefold):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert (
            f"can't connect to Kafka at {address}"
            in pagefold("tail", "--broker", address, exit_code=1).stderr
        )


@pytest.mark.parametrize(
    "table",
    [{"security_protocol": "SASL_SSL"}, {"username": "ilka"}, {"ca_file": "ca.pem"}, {"password": "x"}],
)
def test_security_settings_that_would_be_ignored_are_mistakes(table):
    with pytest.raises(ConfigError):
        parse_config({"kafka": table})


def consumed(headers):
    return ConsumerRecord("crawl", 2, 41, 1_700_000_000_000, 0, None, b"{}", None, 0, 2, headers)


def test_an_event_keeps_the_time_and_place_of_its_entry():
    arrival = to_arrival(consumed(entry_headers(Arrival(b"", "shops.csv:7", 123, source="shops"))))
    assert (arrival.arrived, arrival.place, arrival.source) == (123, "crawl[2]@41 (shops.csv:7)", "shops")


@given(
    st.lists(st.tuples(st.sampled_from(["pagefold-arrived", "pagefold-place", "x"]), st.none() | st.binary()))
)
def test_any_headers_give_an_arrival_whose_stamp_can_be_stored(headers):
    assert 0 <= to_arrival(consumed(headers)).arrived < 2**63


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


async def test_settling_is_given_up_only_after_deaths_in_a_row():
    async def settle_after(deaths):
        for _ in range(deaths):
            abandoned.append(Quarantine(store, "stage", tuple).watching([]))
            abandoned[-1].__enter__()
        work = AsyncMock()
        await Quarantine(store, "stage", tuple).chore(Batch(0), work)
        return work.called

    abandoned = []
    with open_store(None) as store:
        assert [await settle_after(deaths) for deaths in (3, 3, 4)] == [True, True, False]
        abandoned.clear()


class Death(BaseException):
    pass


@given(st.lists(st.sampled_from(["fine"] * 5 + ["raises", "kills"]), min_size=1, max_size=12))
async def test_only_poison_is_refused_however_much_of_it_a_batch_holds(kinds):
    """Every restart reads the whole batch again, as when nothing could be committed."""
    done, refused = [], set()

    async def work(items):
        watch = quarantine.watching(items)
        if any(kinds[item] == "kills" for item in items):
            watch.__enter__()
            abandoned.append(watch)  # as in a dead process, nothing tidies up
            raise Death
        with watch:
            if any(kinds[item] == "raises" for item in items):
                raise ValueError
        done.extend(items)

    async def refuse(item, _reason):
        refused.add(item)

    abandoned = []
    with open_store(None) as store:
        for _ in range(3 + 2 * kinds.count("kills")):
            quarantine = Quarantine(store, "stage", lambda item: ("topic", 0, item, 0))
            done.clear()
            try:
                await quarantine.handle(Batch(0), range(len(kinds)), work, refuse)
                break
            except Death:
                continue
        abandoned.clear()
    assert done == [item for item, kind in enumerate(kinds) if kind == "fine"]
    assert refused == set(range(len(kinds))) - set(done)
