import pytest
from confluent_kafka import Producer

from pagefold.schemas.errors import PagefoldError
from pagefold.streams.publishing import Message, Publisher
from pagefold.streams.reading import Reader
from pagefold.streams.topics import ensure_topics
from tests.streams.transactions import abort_a_transaction
from tests.support.command import json_lines
from tests.support.pipeline import FIELDS


def create(pipeline, name, partitions=1, **settings):
    pipeline.create_topic(f"{pipeline.prefix}.{name}", partitions, settings)


async def test_missing_topics_are_created_and_tables_are_compacted(pipeline):
    layout = await ensure_topics(pipeline.cluster)
    compacted = {name.split(".")[1] for name, facts in layout.items() if facts.cleanup_policy == "compact"}
    assert compacted == {
        "entities",
        "memberships",
        "reviews",
        "sources",
        "decisions",
        "mirror",
        "dead-letters-done",
    }
    assert layout[f"{pipeline.prefix}.pages"].most_bytes > pipeline.cluster.config.limits.event_bytes


async def test_every_harmful_setting_of_existing_topics_is_named(pipeline):
    create(pipeline, "entities")
    create(pipeline, "changes", partitions=3)
    create(pipeline, "events", **{"cleanup.policy": "compact"})
    with pytest.raises(
        PagefoldError, match=r"(?s)changes was made for 3 shards.*entities would.*events would"
    ):
        await ensure_topics(pipeline.cluster)


async def test_a_mistyped_input_topic_is_not_created(pipeline):
    create(pipeline, "crawled")
    pipeline.configure(kafka=f'input_topics = ["{pipeline.prefix}.crawld"]')
    with pytest.raises(PagefoldError, match=f'Did you mean "{pipeline.prefix}.crawled"'):
        await ensure_topics(pipeline.cluster)


async def test_keys_go_to_the_partition_that_javas_client_would_choose(pipeline):
    pipeline.configure(kafka="output_partitions = 5")
    topic, keys = f"{pipeline.prefix}.events", [b"e%d" % number for number in range(50)]
    async with Publisher(pipeline.cluster) as publisher:
        await publisher.publish([Message(topic, key, b"1") for key in keys])
    producer = Producer({"bootstrap.servers": pipeline.broker, "partitioner": "murmur2"})
    for key in keys:
        producer.produce(topic, b"2", key)
    producer.flush(60)
    async with Reader.open(pipeline.cluster, topic) as reader:
        places = [(record.key, record.partition) async for record in reader.until(await reader.ends())]
    assert len(places) == 100 and len(set(places)) == 50


async def test_a_fenced_writer_publishes_nothing_and_the_last_committed_record_is_found(pipeline):
    topic = f"{pipeline.prefix}.mirror"
    async with Publisher(pipeline.cluster, pipeline.prefix) as old:
        await old.publish([Message(topic, b"key", b"1")])
    await abort_a_transaction(pipeline, topic)
    async with Reader.open(pipeline.cluster, topic) as reader:
        assert (await reader.last()).value == b"1"


def test_send_refuses_what_cannot_go_and_sends_the_rest(pipeline, pagefold):
    create(pipeline, "records", **{"max.message.bytes": "2000"})
    large = " ".join(str(number**7) for number in range(900))
    lines = f'{{"id": 1, "name": "{large}"}}\nnot json\n{{"id": 2, "name": "{"very " * 900}small"}}\n'
    broker = ("--broker", pipeline.broker)
    result = pagefold("send", "-", "--strict", *broker, stdin=lines, exit_code=1)
    assert "Raise its max.message.bytes" in result.stderr and "refused: 2" in result.stderr
    assert [event["id"] for _, event in pipeline.messages("records")] == [2]

    assert [each["input"][:8] for each in json_lines(pagefold("dead-letters", *broker).stdout)] == [
        '{"id": 1',
        "not json",
    ]
    assert "dismissed: 2" in pagefold("dead-letters", "dismiss", *broker).stderr
    assert pagefold("dead-letters", *broker).stdout == ""


def test_a_mark_left_from_a_deleted_dead_letter_topic_hides_no_letter(pipeline, pagefold):
    pipeline.send([{"nonsense": 1}])
    producer = Producer({"bootstrap.servers": pipeline.broker})
    producer.produce(f"{pipeline.prefix}.dead-letters-done", b"500", b"0")
    producer.flush(60)
    assert "dead letters: 1" in pagefold("dead-letters", "--broker", pipeline.broker).stderr


def test_reading_a_pipeline_that_never_ran_says_so(pagefold, kafka):
    result = pagefold("tail", "--broker", kafka.address, config=f'prefix = "mistyped"\n{FIELDS}', exit_code=1)
    assert "has no topic mistyped.entities" in result.stderr
