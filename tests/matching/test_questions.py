"""Explanations, the review queue, learning from answers, look-ups and search."""

import math

import pytest

from benchmarks.matching import generated
from tests.matching.driver import Driver

FIELDS = {"name": "organization", "reg": "identifier", "address": "address"}
TORN = [
    {"name": "Heron Foods", "reg": "551208"},
    {"name": "Heron Foods", "reg": "873341"},
    {"name": "Heron Foods"},
]

REGISTER = {"name": "person", "born": "date"}
NAMESAKES = list(generated.people(1500, seed=4, sources=1, surnames=150))


@pytest.fixture(scope="module")
def town():
    driver = Driver(generated.FIELDS)
    driver.add(list(generated.people(800, seed=3)))
    driver.known = driver.add([{"name": "Edda Marsh", "born": "1980-05-17", "phone": "202-555-0143"}])[0]
    driver.settle()
    driver.reopen()
    return driver


def test_an_explanation_adds_up_to_the_probability_that_was_stored(town):
    stored = town.linker.evidence(list(town.records)[:80])
    assert len(stored) > 20
    for probability, explained in zip(stored.values(), town.linker.explain(list(stored)), strict=True):
        odds = explained.baseline + explained.context + sum(field.share for field in explained.fields)
        assert explained.probability == pytest.approx(1 / (1 + math.exp(-odds)))
        assert explained.probability == pytest.approx(probability, abs=1e-3)


def test_an_explanation_names_the_field_that_keeps_a_pair_apart():
    driver = Driver(FIELDS)
    first, second, bare = driver.add(TORN)
    conflict, held = driver.linker.explain([(first, second), (first, bare)])
    name, reg, address = conflict.fields
    assert name.share > 0 > reg.share and (reg.left, reg.right) == ("551208", "873341")
    assert (address.similarity, address.share) == (None, 0)
    assert held.probability > 0.5 and any("held apart" in reason for reason in held.reasons)


def test_a_rare_value_counts_for_more_than_a_common_one():
    driver = Driver({"name": "person", "city": "category"})
    numbers = driver.add([{"name": f"Ann {n}", "city": "Ayr" if n > 1 else "Troon"} for n in range(200)])
    rare, common = driver.linker.explain([tuple(numbers[:2]), tuple(numbers[2:4])])
    assert rare.fields[1].share > common.fields[1].share + 0.3


def test_a_record_torn_between_two_entities_is_queued_until_one_of_them_goes():
    driver = Driver(FIELDS)
    first, second, bare = driver.add(TORN, batch=1)
    assert driver.doubts.keys() == {(first, bare), (second, bare)}
    assert all(0 < priority <= 1 for priority in driver.doubts.values())
    driver.change({second: None})
    assert driver.together(first, bare) and (second, bare) not in driver.doubts


def test_an_answer_that_is_taken_back_returns_to_the_queue():
    driver = Driver(FIELDS)
    first, _, bare = driver.add(TORN)
    driver.change(verdicts={(first, bare): True})
    assert driver.together(first, bare)
    assert driver.change(verdicts={(first, bare): None}).doubts[first, bare] > 0


def test_under_review_no_doubtful_pair_is_merged_until_it_is_answered():
    rows = NAMESAKES
    merging, reviewing = Driver(REGISTER), Driver(REGISTER, resolution="review")
    merging.add(rows), reviewing.add(rows)
    assert any(merging.together(*pair) for pair in merging.doubts)
    assert reviewing.doubts and not any(reviewing.together(*pair) for pair in reviewing.doubts)
    pair = max(reviewing.doubts, key=reviewing.doubts.get)
    reviewing.change(verdicts={pair: True})
    assert reviewing.together(*pair)


@pytest.mark.parametrize("same", [True, False])
def test_answers_move_the_scores_of_pairs_that_nobody_was_asked_about(same):
    driver = Driver(REGISTER)
    driver.add(NAMESAKES)
    pairs = sorted(driver.doubts)
    asked, others = pairs[::2], pairs[1::2]
    before = sum(explained.probability for explained in driver.linker.explain(others))
    driver.change(verdicts=dict.fromkeys(asked, same))
    driver.reopen()
    after = sum(explained.probability for explained in driver.linker.explain(others))
    assert (after - before) * (1 if same else -1) > 0.1 * len(others)


def test_a_look_up_finds_the_likeliest_record_and_stores_nothing(town):
    found = town.linker.lookup(town.record({"name": "Marsh, Eda", "born": "17 May 1980"}))
    assert found[0][0] == town.known and found[0][1].probability > 0.5
    assert town.linker.lookup(town.record({})) == []
    assert town.settle().groups == []


@pytest.mark.parametrize("typed", ["edda marsh", "MARSH", "Marshe", "(202) 555-0143"])
def test_search_finds_a_record_by_a_few_typed_words(town, typed):
    assert town.known in town.linker.search(typed, 5)


@pytest.mark.parametrize("typed", ["", "  ", "***", "\ud800"])
def test_search_for_nothing_finds_nothing(town, typed):
    assert town.linker.search(typed, 5) == []


def test_search_finds_part_of_a_chinese_name():
    driver = Driver(FIELDS)
    wanted, _ = driver.add([{"name": "苏州澄明光电有限公司"}, {"name": "白鹭茶社"}])
    assert driver.linker.search("澄明", 5) == [wanted]
