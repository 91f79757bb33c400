"""Longer streams: quality, order, churn, and the bounds on work and state."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.matching import generated
from benchmarks.matching.sets import f1
from pagefold.matching.adaptive import upkeep
from pagefold.matching.adaptive.tables.postings import NUMBER_MASK
from pagefold.schemas.errors import PagefoldError
from tests.matching.driver import Driver

PEOPLE = list(generated.people(1200, seed=11))
FIRMS = {"name": "organization", "phone": "phone"}


@pytest.fixture
def grown_up(monkeypatch):
    """Past 50 records, the linker behaves as it does on a large corpus."""
    monkeypatch.setattr(upkeep, "YOUNG", 50)
    monkeypatch.setattr(upkeep, "LARGEST_LOAD", 50)


def labels(driver, rows, batch=1000):
    """The group of each row, by the row's id."""
    numbers = driver.add(rows, batch)
    driver.settle()
    return [
        label
        for _, label in sorted(
            (row["id"], min(driver.group_of[n])) for row, n in zip(rows, numbers, strict=True)
        )
    ]


def truth(rows):
    return [entity for _, entity in sorted((row["id"], row["entity"]) for row in rows)]


def stored_bytes(driver):
    return sum(
        len(key) + len(value)
        for table in driver.store.tables("linker")
        for key, value in driver.store.scan(table)
    )


def test_people_are_found_without_labels():
    assert f1(labels(Driver(generated.FIELDS), PEOPLE), truth(PEOPLE)) > 0.9


def test_people_are_found_as_well_when_only_close_calls_are_revisited(grown_up):
    assert f1(labels(Driver(generated.FIELDS), PEOPLE, batch=50), truth(PEOPLE)) > 0.9


def test_order_and_batch_size_barely_matter():
    by_source = sorted(PEOPLE, key=lambda row: row["source"])
    assert (
        f1(labels(Driver(generated.FIELDS), PEOPLE), labels(Driver(generated.FIELDS), by_source, 37)) >= 0.98
    )


def test_a_restart_between_batches_changes_nothing():
    steady, restarted = Driver(generated.FIELDS), Driver(generated.FIELDS)
    for start in range(0, 400, 40):
        steady.add(PEOPLE[start : start + 40])
        restarted.add(PEOPLE[start : start + 40])
        restarted.reopen()
    assert restarted.groups() == steady.groups()
    assert restarted.doubts == steady.doubts


def test_a_source_that_repeats_itself_overrules_the_hint():
    firms = [{"name": row["name"], "phone": f"202-555-{n:04}"} for n, row in enumerate(PEOPLE[:900:6])]
    driver = Driver(FIRMS, one_per_source=True)
    numbers = driver.add(
        [firm | {"source": source} for firm in firms for source in ("tidy", "messy", "messy")]
    )
    driver.settle()
    assert sum(driver.together(*numbers[at : at + 3]) for at in range(0, len(numbers), 3)) > 0.95 * len(firms)


def test_an_identifier_that_true_pairs_often_disagree_on_loses_its_veto():
    fields = generated.FIELDS | {"card": "identifier"}
    chance = random.Random(1)
    rows = [row | {"card": str(chance.randrange(10**7, 10**8))} for row in PEOPLE]
    first = {"name": "Edda Marsh", "born": "1980-05-17", "city": "Ayr", "card": "55120846"}
    early, late = Driver(fields), Driver(fields)
    late.add(rows)
    pairs = [tuple(driver.add([first, first | {"card": "87334129"}])) for driver in (early, late)]
    shares = [
        driver.linker.explain([pair])[0].fields[-1].share
        for driver, pair in zip((early, late), pairs, strict=True)
    ]
    assert shares[0] < 2 * shares[1] < 0


def test_a_merge_is_undone_when_its_phone_turns_out_to_be_a_switchboard(grown_up):
    driver = Driver(FIRMS)
    driver.add([{"name": row["name"], "phone": row.get("phone")} for row in PEOPLE[:600]])
    pair = driver.add([{"phone": "202-555-0143"}] * 2)
    assert driver.together(*pair)
    driver.add([{"name": row["name"], "phone": "202-555-0143"} for row in PEOPLE[600:680]], batch=10)
    assert not driver.together(*pair)


def test_copies_are_one_group_at_a_fixed_cost_each_and_outlive_their_originals(grown_up):
    driver = Driver(generated.FIELDS)
    numbers = driver.add([PEOPLE[0]] * 1500, batch=300)
    assert driver.groups() == [numbers]
    assert len(driver.linker.evidence(numbers)) < 1.1 * len(numbers)
    driver.change(dict.fromkeys(numbers[:300]))
    (late,) = driver.add([PEOPLE[0]])
    assert driver.groups() == [[*numbers[300:], late]]


def test_a_large_group_holds_together_while_its_oldest_members_expire(grown_up):
    chance, driver = random.Random(2), Driver(generated.FIELDS)
    driver.add(PEOPLE[:500])
    person = {"name": "Tobias Rennick", "born": "1962-02-09", "phone": "202-555-0143", "source": "list0"}
    numbers = driver.add(
        [person | {"address": "18 " + generated.mistyped("Millbrook Street", chance)} for _ in range(40)], 5
    )
    driver.change(dict.fromkeys(numbers[10:30]))
    assert driver.together(*numbers[:10], *numbers[30:])


def test_a_large_entity_written_in_several_ways_is_one_group():
    chance = random.Random(3)
    title = "Learning sparse indexes for moving objects"
    styles = ["Marsh and Renn", "Edda Marsh, Tobias Renn", "Marsh E., Renn T., editors"]
    rows = [
        {"title": title, "by": f"{style} p{chance.randrange(10**6)}", "source": "pile"}
        for style in styles
        for _ in range(25)
    ]
    driver = Driver({"title": "title", "by": "text"})
    driver.add([{"title": row["name"], "by": row.get("address"), "source": "pile"} for row in PEOPLE])
    numbers = driver.add(rows)
    driver.settle()
    assert driver.together(*numbers)


def test_one_phone_on_everyone_joins_nobody_and_keeps_few_pairs():
    rows = [{"name": row["name"], "phone": "202-555-0143"} for row in generated.people(1000, 5, duplicates=0)]
    driver = Driver({"name": "person", "phone": "phone"})
    numbers = driver.add(rows, batch=250)
    assert len(driver.groups()) > 0.97 * len(rows)
    assert len(driver.linker.evidence(numbers)) < 10 * len(rows)


def test_state_levels_off_in_a_window_and_is_freed_at_the_end(grown_up):
    driver, window, sizes = Driver(generated.FIELDS), [], []
    for step in range(24):
        window.append(driver.add(list(generated.people(100, seed=step % 6))))
        if len(window) > 4:
            driver.change(dict.fromkeys(window.pop(0)))
        sizes.append(stored_bytes(driver))
    assert max(sizes[18:]) < 1.1 * max(sizes[6:12])
    driver.change(dict.fromkeys(driver.records))
    assert stored_bytes(driver) < 0.02 * sizes[-1]
    assert not driver.doubts


_ROWS = st.builds(
    lambda *values: dict(zip(("name", "phone", "region", "source", "listing"), values, strict=True)),
    st.sampled_from(["Heron Foods", "Heron Foods Ltd", "Heron", "Quill Bank", "***"]),
    st.sampled_from([None, "202-555-0111", "202-555-0764"]),
    st.sampled_from([None, "Fife", "Kent"]),
    st.sampled_from("ab"),
    st.sampled_from([None, None, "x"]),
)
_NUMBERS = st.integers(1, 12)
_STEPS = st.tuples(
    st.dictionaries(_NUMBERS, st.none() | _ROWS, max_size=5), st.sets(_NUMBERS, min_size=2, max_size=2)
)


@pytest.mark.parametrize("young", [0, 1000])
@settings(max_examples=40, derandomize=True, deadline=None)
@given(steps=st.lists(_STEPS, max_size=10), hinted=st.booleans())
def test_any_history_keeps_groups_whole_and_within_the_constraints(young, steps, hinted):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(upkeep, "YOUNG", young)
        driver = Driver(FIRMS | {"region": "category"}, partition_by="region", one_per_source=hinted)
        apart = set()
        for rows, judged in steps:
            driver.change(rows)
            apart = {pair for pair in apart if set(pair) <= driver.records.keys()}
            if judged <= driver.records.keys():
                apart.add(tuple(sorted(judged)))
                driver.change(verdicts={tuple(sorted(judged)): False})
            assert driver.group_of.keys() == driver.records.keys()
            assert not any(driver.together(*pair) for pair in apart)
            assert all(set(pair) <= driver.records.keys() for pair in driver.doubts)
            for group in driver.groups():
                assert len({driver.records[n].values.get("region") for n in group} - {None}) <= 1


@pytest.mark.parametrize(
    ("fields", "row"),
    [
        ({"stock": "availability"}, {"stock": "in stock"}),
        ({"year": "year", "size": "number"}, {"year": "long ago", "size": "big"}),
        ({"latitude": "number", "longitude": "number"}, {"latitude": 0, "longitude": 0}),
        ({"latitude": "number", "longitude": "number"}, {"latitude": 55.4}),
        ({"name": "title"}, {"other": "undeclared"}),
    ],
)
def test_records_with_nothing_to_compare_stay_apart_and_can_be_explained(fields, row):
    driver = Driver(fields)
    numbers = driver.add([row] * 20, batch=7)
    driver.change({numbers[-1]: None}, settle=True)
    assert len(driver.groups()) == 19
    assert driver.linker.explain([tuple(numbers[:2])])[0].probability < 0.5


def test_very_wide_and_very_long_records_match():
    fields = {f"field{n}": "category" for n in range(100)} | {"name": "title", "about": "text"}
    row = {name: f"value {name}" for name in fields} | {
        "name": ["Oak Stool", "Stool"],
        "about": "word " * 15_000,
    }
    driver = Driver(fields)
    assert driver.together(*driver.add([row, row]))


def test_the_last_record_number_links_and_the_next_is_refused():
    driver, row = Driver({"name": "title"}), {"name": "Orla KT310 Kettle"}
    driver.change({NUMBER_MASK - 1: row, NUMBER_MASK: row})
    assert driver.together(NUMBER_MASK - 1, NUMBER_MASK)
    with pytest.raises(PagefoldError, match="pagefold rebuild"):
        driver.change({NUMBER_MASK + 1: row})


def test_more_fields_than_a_term_can_name_are_refused():
    with pytest.raises(PagefoldError, match="At most 2,048"):
        Driver({f"field{number}": "name" for number in range(2049)})
