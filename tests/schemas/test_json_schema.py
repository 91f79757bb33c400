import json

import pytest
from jsonschema import Draft202012Validator

from pagefold.schemas.json_schema import FOLDER, topic_schemas
from tests.support.pipeline import FIELDS

SEARCH_FORM = """<html><title>Find a book</title><h1>Search the catalogue</h1>
<form action="/search" method="get"><label>Title <input name="title"></label>
<label>Author <input name="author"></label>
<select name="format"><option>Hardback<option>Paperback</select><button>Search</button></form>"""
STOOL = {"name": "Eddleby Oak Stool", "brand": "Eddleby", "mpn": "OS-4471", "price": "$49"}
EVENTS = [
    {"id": "1", "source": "a", **STOOL, "brand": ["Eddleby", "Eddleby Ltd"]},
    {"id": 2, "source": "b", **STOOL, "fetched_at": "2024-05-17T12:00:00Z"},
    *(
        {"id": f"lamp{at}", "source": f"shop{at}", "name": name}
        for at, name in enumerate(
            (
                "Wren Paper Lamp",
                "Wren Paper Lamp White",
                "Wren Lamp",
                "Paper Lamp Large",
                "Wren Paper Floor Lamp",
            )
        )
    ),
    {"id": "3", "source": "a", "deleted": True},
    {"url": "https://books.example/", "html": SEARCH_FORM, "status": 200, "headers": {"Server": "x"}},
]


def shipped(topic):
    return json.loads((FOLDER / f"{topic}.schema.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("topic", topic_schemas())
def test_the_shipped_schema_is_up_to_date(topic):
    Draft202012Validator.check_schema(shipped(topic))
    assert shipped(topic) == topic_schemas()[topic], "run `make schemas`"


def test_a_wrong_message_does_not_fit():
    assert not Draft202012Validator(shipped("entities")).is_valid({"id": "e1", "version": "1"})


def test_every_topics_real_messages_fit_its_schema(pipeline):
    pipeline.configure(FIELDS, kafka="flat = true")
    pipeline.start("extract", "match", "discover")
    pipeline.send(EVENTS)
    pipeline.produce(f"{pipeline.prefix}.records", [b'{"deleted": true}'])
    for topic in topic_schemas():
        messages = pipeline.wait_for(lambda topic=topic: pipeline.messages(topic), f"a message on {topic}")
        for _, value in messages:
            if value is not None:
                Draft202012Validator(shipped(topic)).validate(value)
