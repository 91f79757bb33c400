import json
from datetime import datetime
from functools import partial

import pytest

from pagefold.store import open_store
from tests.support.command import json_lines, write_json_lines
from tests.support.console import CLEAR_FIRMS, fill, firm, key


@pytest.fixture
def review(pagefold, firms):
    return partial(pagefold, "review", "--state", firms)


@pytest.fixture
def together(pagefold, firms):
    def ask(left, right, state=firms):
        return json.loads(pagefold("explain", left, right, "--state", state, "--json").stdout)["same_entity"]

    return ask


def queue(review):
    rows = json_lines(review("list", "--json", "--limit", 500).stdout)
    sides = [(row["evidence"]["left"], row["evidence"]["right"]) for row in rows]
    return [tuple(f"{side['source']}:{side['id']}" for side in pair) for pair in sides]


def stored(review):
    return json_lines(review("export").stdout)


def statement(left, right, verdict):
    return {"left": key(left), "right": key(right), "verdict": verdict}


def test_in_a_pipe_it_lists_pairs_most_useful_first(review):
    priorities = [row["priority"] for row in json_lines(review("--json").stdout)]
    assert len(priorities) > 1
    assert priorities == sorted(priorities, reverse=True)
    listed = review("--limit", 1)
    assert listed.stdout.startswith("  |  ".join(queue(review)[0]))
    assert "shown: 1" in listed.stderr


def test_same_merges_and_undo_parts_again_on_either_store(pagefold, state, together):
    fill(state, CLEAR_FIRMS)
    assert "a:2, a:3" in pagefold("review", "same", "a:3", "a:2", "--state", state).stdout
    assert together("a:2", "a:3", state)
    pagefold("review", "undo", "a:2", "a:3", "--state", state)
    assert not together("a:2", "a:3", state)


def test_different_splits_and_is_stored_with_who_and_when(review, together):
    review("different", "a:2", "b:2", "--who", "王梅")
    assert not together("a:2", "b:2")
    [decision] = stored(review)
    assert (decision["verdict"], decision["who"]) == ("different", "王梅")
    assert datetime.fromisoformat(decision["when"]).tzinfo


@pytest.mark.parametrize("verdict", ["same", "different", "unsure"])
def test_an_answered_pair_leaves_the_queue_until_it_is_undone(review, verdict):
    pair = queue(review)[0]
    review(verdict, *pair)
    assert pair not in queue(review)
    review("undo", *pair)
    assert pair in queue(review)


def test_a_contradiction_is_refused_naming_the_other_decision(review):
    review("same", "a:1", "a:3", "--who", "mei")
    assert "by mei" in review("different", "a:3", "a:1", exit_code=1).stderr
    assert [each["verdict"] for each in stored(review)] == ["same"]


def test_a_record_taken_out_stands_alone_until_that_is_undone(review, together):
    review("take-out", "a:1")
    assert (together("a:1", "b:1"), together("a:1", "c:1"), together("b:1", "c:1")) == (False, False, True)
    review("undo", "a:1")
    assert together("a:1", "b:1")
    assert not stored(review)


def test_a_decision_on_a_withdrawn_record_can_be_undone(review, firms):
    review("same", "a:2", "a:3")
    fill(firms, [key("a:3") | {"deleted": True}])
    review("undo", "a:3", "a:2")
    assert not stored(review)


def test_two_entities_can_be_named_by_their_ids(review, together):
    review("same", "e1", "a:3")
    assert together("c:1", "a:3")


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        (["same", "a:1"], 2, "pagefold review same A B"),
        (["same", "a:1", "a:1"], 1, "same record"),
        (["same", "a:1", "z:404"], 1, "not a stored record"),
        (["same", "a:1", "a:3", "--who", ""], 2, "printable"),
        (["undo", "a:1", "b:1"], 1, "nothing was decided about a:1 and b:1"),
        (["take-out", "a:3"], 1, "only member"),
        (["take-out", "e1"], 1, "Name one: a:1, b:1, c:1"),
        (["import", "absent.jsonl"], 1, "absent.jsonl: No such file"),
    ],
)
def test_a_mistake_gets_a_message_and_stores_nothing(review, arguments, exit_code, message):
    assert message in review(*arguments, exit_code=exit_code).stderr
    assert not stored(review)


def test_a_store_that_is_being_written_is_left_alone(review, firms):
    with open_store(str(firms)) as store, store.sole_writer():
        assert "another pagefold process" in review("same", "a:1", "a:3", exit_code=1).stderr


def test_exported_decisions_hold_in_another_store_even_for_records_that_come_later(
    pagefold, review, together, tmp_path
):
    review("same", "a:1", "a:3", "--who", "mei")
    review("different", "a:2", "b:2")
    exported, other = review("export").stdout, tmp_path / "other.db"
    fill(other, CLEAR_FIRMS[:4])
    assert "new decisions: 2" in pagefold("review", "import", "-", "--state", other, stdin=exported).stderr
    fill(other, CLEAR_FIRMS[4:])
    assert (together("a:1", "a:3", other), together("a:2", "b:2", other)) == (True, False)
    assert pagefold("review", "export", "--state", other).stdout == exported
    assert "new decisions: 0" in pagefold("review", "import", "-", "--state", other, stdin=exported).stderr


def test_an_import_refuses_bad_lines_by_number_and_takes_the_rest(review, tmp_path):
    lines = [
        statement("a:1", "a:3", "same"),
        statement("a:3", "a:1", "different"),
        statement("a:1", "a:2", "perhaps"),
        statement("a:3", "a:1", "unsure"),
        statement("a:2", "b:2", "different") | {"when": "2026-05-01T08:00:00+08:00"},
    ]
    result = review("import", write_json_lines(tmp_path / "d.jsonl", lines), "--strict", exit_code=1)
    assert 'd.jsonl:2: "different" for a:1 and a:3 contradicts' in result.stderr
    assert "d.jsonl:3: not a decision" in result.stderr
    assert [each["verdict"] for each in stored(review)] == ["different", "same"]
    assert stored(review)[0]["when"] == "2026-05-01T00:00:00.000Z"


def test_asking_takes_keys_and_undo_asks_the_pair_again(review):
    first = queue(review)[0]
    asked = review("ask", stdin="?szdnq").stdout
    assert asked.count("  |  ".join(first) + "\n") == 2
    [decision] = stored(review)
    assert decision["verdict"] == "different"
    assert [decision["left"], decision["right"]] == list(map(key, sorted(first)))


def test_asking_ends_when_every_pair_was_seen(review):
    assert "No other doubtful pair" in review("ask", stdin="n" * 500).stdout


def test_crawled_text_cannot_steer_the_terminal(review, firms):
    fill(firms, [firm("x:\x1b[2J", "Quartz Optics")])
    assert "\\x1b[2J" in review("same", "x:\x1b[2J", "a:3").stdout
