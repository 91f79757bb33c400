import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagefold.entities.ledger import RecordRow
from pagefold.entities.merging import Merger
from pagefold.schemas.entities import Provenance
from pagefold.schemas.records import Price, Record
from tests.support.consumer import config_of

MEMBERS = [
    RecordRow(
        Record("north", "1", {"name": "Oak Stool", "price": Price(49, "USD")}, found_by={"name": "rule"}), 1
    ),
    RecordRow(Record("south", "2", {"name": "OAK STOOL", "price": Price(49, "USD")}), 2),
    RecordRow(
        Record("east", "3", {"name": "Oak Stool, Tall", "about": "Oiled.", "price": Price(45, "USD")}), 3
    ),
    RecordRow(Record("west", "4", {"name": "Stool", "about": "Oiled oak, three legs."}), 4),
]
FIELDS = {"name": "title", "about": "text", "price": "price", "unused": "year"}


def merged(fields=FIELDS, members=MEMBERS, **match):
    return Merger(config_of(fields, **match)).entity("e1", 1, members)


def test_each_type_has_a_sensible_rule_and_each_value_names_its_member():
    entity = merged()
    assert entity.fields == {
        "name": "Oak Stool",
        "about": "Oiled oak, three legs.",
        "price": Price(45, "USD"),
    }
    assert entity.provenance["name"] == Provenance("north", "1", "most_agreed", 2, "rule")


@pytest.mark.parametrize(
    ("rule", "name"),
    [("newest", "Stool"), ("longest", "Oak Stool, Tall"), ("all", ("Oak Stool", "Oak Stool, Tall", "Stool"))],
)
def test_a_field_can_have_its_own_rule(rule, name):
    assert merged({"name": {"type": "title", "merge": rule}}).fields == {"name": name}


def test_trusted_sources_go_first_and_others_fill_their_gaps():
    fields = merged(trusted_sources=["south", "north"]).fields
    assert fields == {"name": "OAK STOOL", "about": "Oiled oak, three legs.", "price": Price(49, "USD")}


def test_keep_one_takes_the_fullest_member_whole():
    entity = merged(resolution="keep_one")
    assert (entity.fields, entity.member_count) == (MEMBERS[2].record.values, 4)


@given(st.permutations(MEMBERS))
def test_the_order_of_members_does_not_matter(members):
    assert merged(members=members).provenance == merged().provenance
