"""Listings, key attributes, the one-per-source hint and people's verdicts."""

from benchmarks.matching import generated
from tests.matching.driver import Driver

FIELDS = {"name": "organization", "address": "address", "region": "category", "reg": "identifier"}
MUSEUM = {"name": "Larch Mill Museum", "address": "4 Weir Lane, Eddleby"}
GARAGE = {"name": "Moss Garage", "address": "71 Ferry Street, Osmouth"}


def test_records_of_one_listing_are_one_group_whatever_they_say():
    driver = Driver(FIELDS, one_per_source=True)
    listed = {"source": "shop", "listing": "https://shop.example/1"}
    row, page, other = driver.add([MUSEUM | listed, GARAGE | listed, {"name": "Pike Books"}], batch=1)
    driver.settle()
    assert driver.groups() == [[row, page], [other]]


def test_a_listing_is_no_rival_to_itself():
    driver = Driver(FIELDS, one_per_source=True)
    listed = MUSEUM | {"source": "shop", "listing": "https://shop.example/1"}
    assert driver.together(*driver.add([listed, listed, MUSEUM], batch=1))


def test_a_long_listing_stays_whole_when_its_middle_is_withdrawn():
    driver = Driver(FIELDS)
    numbers = driver.add([{"name": f"Row {n}", "listing": "https://shop.example/1"} for n in range(40)])
    driver.change(dict.fromkeys(numbers[5:20]))
    assert driver.groups() == [numbers[:5] + numbers[20:]]


def test_a_record_that_moves_to_another_listing_leaves_the_first():
    driver = Driver(FIELDS)
    first, second = driver.add([MUSEUM | {"listing": "a"}, GARAGE | {"listing": "a"}])
    driver.change({second: GARAGE | {"listing": "b"}})
    assert not driver.together(first, second)


def test_under_the_hint_one_source_keeps_its_twins_apart_and_without_it_merges_them():
    twins = [MUSEUM | {"source": "guide"}] * 2
    hinted, plain = Driver(FIELDS, one_per_source=True), Driver(FIELDS)
    assert not hinted.together(*hinted.add(twins))
    assert plain.together(*plain.add(twins))


def test_under_the_hint_a_common_partner_does_not_join_two_records_of_one_source():
    driver = Driver(FIELDS, one_per_source=True)
    first, second, _ = driver.add([MUSEUM | {"source": "guide"}] * 2 + [MUSEUM], batch=1)
    assert not driver.together(first, second)


def test_different_key_attributes_never_share_a_group():
    driver = Driver(FIELDS, partition_by="region")
    north, south, north_too = driver.add([MUSEUM | {"region": region} for region in ("Fife", "Kent", "FIFE")])
    assert driver.groups() == [[north, north_too], [south]]


def test_a_record_without_the_key_joins_one_part_but_does_not_bridge_two():
    driver = Driver(FIELDS, partition_by="region")
    north, bare = driver.add([MUSEUM | {"region": "Fife"}, MUSEUM], batch=1)
    assert driver.together(north, bare)
    driver.add([MUSEUM | {"region": "Kent"}])
    assert len(driver.groups()) == 3


def test_a_match_is_found_among_many_look_alikes_in_other_parts():
    driver = Driver(FIELDS, partition_by="region")
    first, *_ = driver.add([MUSEUM | {"region": f"r{n}", "reg": "551208"} for n in range(60)])
    (late,) = driver.add([MUSEUM | {"region": "r0", "reg": "551208", "name": "The Larch Mill Museum Ltd"}])
    assert driver.together(first, late)


def test_verdicts_outlast_updates_restarts_and_growth_until_they_are_taken_back():
    driver = Driver(FIELDS)
    museum, twin, garage = driver.add([MUSEUM, MUSEUM, GARAGE])
    driver.change(verdicts={(museum, twin): False, (twin, garage): True})
    driver.change({twin: MUSEUM | {"reg": "551208"}})
    driver.reopen()
    driver.add(
        [{"name": row["name"], "address": row.get("address")} for row in generated.people(60)], batch=7
    )
    driver.settle()
    assert driver.together(twin, garage) and not driver.together(museum, twin)
    driver.change(verdicts={(museum, twin): None, (twin, garage): None})
    assert driver.together(museum, twin) and not driver.together(twin, garage)


def test_two_records_called_different_are_not_joined_through_a_third():
    driver = Driver(FIELDS)
    first, second, *_ = driver.add([MUSEUM] * 4)
    driver.change(verdicts={(first, second): False})
    assert not driver.together(first, second)
    assert len(driver.groups()) == 2


def test_a_record_taken_out_of_many_copies_leaves_the_rest_together():
    driver = Driver(FIELDS)
    numbers = driver.add([MUSEUM] * 30)
    for taken in numbers[5], numbers[-1]:
        driver.change(verdicts={(min(taken, n), max(taken, n)): False for n in numbers if n != taken})
    assert sorted(map(len, driver.groups())) == [1, 1, 28]


def test_a_verdict_ends_with_its_record():
    driver = Driver(FIELDS)
    museum, link, garage = driver.add([MUSEUM, {"name": "Pike Books"}, GARAGE])
    driver.change(verdicts={(museum, link): True, (link, garage): True})
    assert driver.together(museum, garage)
    driver.change({link: None})
    assert driver.groups() == [[museum], [garage]]
