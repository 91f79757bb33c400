import csv
import io
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagefold.export.files import csv_lines, xml_lines
from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.entities import Entity, Member

STOOL = {"id": "1", "source": "a", "name": '青禾 "Oak" <Stool>', "price": "49,50 €", "tags": ["oak", "seat"]}


def entity_named(name):
    return Entity("e1", 1, {"name": name}, [Member("a", name)], 1, {})


def test_json_lines_are_what_run_printed_and_need_no_config(store, pagefold, tmp_path):
    printed = store(STOOL).stdout
    (tmp_path / "pagefold.toml").unlink()
    assert pagefold("export", "--state", "state.db").stdout == printed


def test_csv_has_a_column_for_each_field(store, pagefold):
    store(STOOL | {"weight (kg)": -2.5})
    text = pagefold("export", "--state", "state.db", "--format", "csv", "--bom").stdout_bytes.decode()
    assert text.startswith("\ufeffentity_id,")
    [row] = csv.DictReader(io.StringIO(text[1:]))
    wanted = {"name": STOOL["name"], "price": "49.5", "price_currency": "EUR", "weight (kg)": "-2.5"}
    assert row.items() >= (wanted | {"released": "", "tags": "oak | seat", "members": "a:1"}).items()


def test_xml_has_an_element_for_each_value_and_member(store, pagefold):
    store(STOOL)
    [entity] = ElementTree.fromstring(
        pagefold("export", "--state", "state.db", "--format", "xml").stdout_bytes
    )
    assert [field.text for field in entity.iter("field")] == [STOOL["name"], "49.5", "oak", "seat"]
    assert entity.find("field[@name='price']").get("currency") == "EUR"
    assert entity.find("member").attrib == {"source": "a", "id": "1"}


@given(st.text('=+-@＝ \t\r\n;,"a', max_size=6), st.sampled_from(",;\t"))
def test_no_cell_becomes_a_formula_whatever_the_spreadsheets_delimiter(text, delimiter):
    lines = csv_lines([entity_named(text)], {"name": FieldSpec(type="text"), "=x": FieldSpec(type="text")})
    cells = [
        cell
        for row in csv.reader(io.StringIO("".join(lines), newline=""), delimiter=delimiter)
        for cell in row
    ]
    assert not any(re.match("[-=+@＝]", cell) for cell in cells)


@given(st.text())
def test_any_text_gives_well_formed_xml(text):
    [entity] = ElementTree.fromstring("".join(xml_lines([entity_named(text)], {})).encode())
    assert len(entity.find("member").get("id")) == len(text)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "--state or --broker"),
        (("--state", "s", "--format", "sql"), "--to"),
        (("--state", "s", "--format", "csv", "--follow"), "--follow is for a database"),
        (("--state", "s", "--format", "csv", "--to", "out.csv"), "add > FILE"),
    ],
)
def test_options_that_do_not_fit_are_explained(pagefold, arguments, message):
    assert message in pagefold("export", *arguments, exit_code=2).stderr
