import json

from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.entities import Entity
from pagefold.schemas.flat import FlatForm
from pagefold.schemas.records import Price


def message(types, fields):
    form = FlatForm(parse_config({"fields": types}).fields)
    return json.loads(form.message(Entity("e7", 3, fields, [], 2, {})))


def test_a_flat_message_has_plain_columns_and_their_schema():
    types = {"phone": "phone", "price": "price", "on": "date", "built": "year"}
    flat = message(
        types, {"phone": ("1", "2"), "price": Price(4.5, "EUR"), "on": "1970-01-11", "built": "1950s?"}
    )
    declared = {
        field["field"]: (field["type"], flat["payload"][field["field"]]) for field in flat["schema"]["fields"]
    }
    assert declared == {
        "entity_id": ("string", "e7"),
        "entity_version": ("int64", 3),
        "member_count": ("int64", 2),
        "phone": ("string", "1 | 2"),
        "price": ("double", 4.5),
        "price_currency": ("string", "EUR"),
        "on": ("int32", 10),
        "on_text": ("string", None),
        "built": ("int64", None),
        "built_text": ("string", "1950s?"),
    }


def test_a_field_named_like_another_column_keeps_its_value():
    payload = message({"Entity_ID": "identifier"}, {"Entity_ID": "x1"})["payload"]
    assert (payload["entity_id"], payload["Entity_ID_"]) == ("e7", "x1")
