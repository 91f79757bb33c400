import signal

from tests.faults.harness import set_topic_config
from tests.support.command import json_lines
from tests.support.pipeline import FIELDS
from tests.support.products import DRILL, FAN, KETTLE, LAMP, record

RIGGED = "tests.faults.rigged_worker"


def test_events_that_raise_are_set_aside_and_can_be_replayed_once_that_is_fixed(pipeline):
    poisoned = [
        record("b", LAMP, name="extract-raises"),
        record("c", DRILL, name="match-raises"),
        record("d", FAN, name="extract-raises, and has since been replaced"),
    ]
    pipeline.send([record("a", KETTLE), *poisoned, record("d", FAN)])
    worker = pipeline.start(module=RIGGED)
    pipeline.wait_for_groups("a", "d")
    letters = json_lines(pipeline.command("dead-letters").stdout)
    assert [letter["reason"] for letter in letters] == ["pagefold failed on it: ValueError: poison"] * 3
    assert any("(" in letter["place"] and "sent.jsonl:2" in letter["place"] for letter in letters)
    assert worker.stop(signal.SIGTERM) == 0

    assert "sent again: 3" in pipeline.command("dead-letters", "replay").stderr
    pipeline.launch()
    pipeline.wait_for_groups("a", "b", "c", "d")
    assert FAN["name"] in [entity["fields"]["name"] for entity in pipeline.table().values()]
    assert pipeline.report().dead_letters == 0
    assert len(json_lines(pipeline.command("dead-letters", "--all").stdout)) == 3


def test_an_event_that_kills_the_process_does_so_only_a_few_times(pipeline):
    pipeline.configure(session_seconds=1)
    pipeline.send([record("a", KETTLE), record("b", LAMP, name="extract-crashes"), record("c", DRILL)])
    assert [pipeline.launch("extract", module=RIGGED).wait() for _ in range(4)] == [139] * 4
    pipeline.launch(module=RIGGED)
    pipeline.wait_for_groups("a", "c")
    [letter] = pipeline.dead_letters()
    assert "extract-crashes" in letter["input"] and "crashed or hung" in letter["reason"]


def test_a_worker_that_hangs_in_native_code_says_where_and_exits(pipeline):
    pipeline.configure(kafka="stall_seconds = 8")
    pipeline.send([record("a", KETTLE, name="extract-hangs")])
    worker = pipeline.launch("extract", module=RIGGED)
    assert worker.wait() == 1
    assert "extracting.py" in worker.log


def test_an_entity_too_large_for_its_topic_becomes_a_dead_letter(pipeline):
    pipeline.configure(FIELDS + 'about = "text"')
    pipeline.send([])
    pipeline.start()  # it learns of the new limit only from the broker's refusal
    set_topic_config(pipeline, "entities", "max.message.bytes", 3000)
    pipeline.send([record("a", KETTLE, about=" ".join(str(n**7) for n in range(900))), record("b", LAMP)])
    pipeline.wait_for_groups("b")
    [letter] = pipeline.dead_letters()
    assert letter["place"] == f"{pipeline.prefix}.entities e1" and "max.message.bytes" in letter["reason"]
    assert "can't replay" in pipeline.command("dead-letters", "replay").stderr
