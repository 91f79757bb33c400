import csv
from io import StringIO
from pkgutil import resolve_name
from typing import get_args

import pytest

from pagefold import Pipeline
from pagefold.export.files import csv_lines
from pagefold.extraction.labels import concepts
from pagefold.schemas.field_types import TYPES, FieldType, Traits


def read_isbn(text, _conventions):
    return text.replace("-", "")


def book_page(url, title, isbn):
    facts = f"<dl><dt>Order code</dt><dd>BK-{len(url)}X</dd><dt>ISBN</dt><dd>{isbn}</dd></dl>"
    return {"url": url, "html": f"<title>{title}</title><h1>{title}</h1>{facts}"}


@pytest.mark.parametrize("method", ["adaptive", "pairwise"])
def test_one_new_row_makes_a_type_that_is_found_cleaned_compared_merged_and_exported(monkeypatch, method):
    row = Traits("identifier", f"{__name__}:read_isbn", concept="isbn", merge="all")
    monkeypatch.setitem(TYPES, "isbn", row)
    with Pipeline({"fields": {"name": "title", "book": "isbn"}, "match": {"method": method}}) as pipeline:
        pipeline.feed(
            [
                book_page("https://one.example/p/1", "Tides of the North Sea", "978-0-306-40615-7"),
                book_page("https://two.example/p/22", "Tides of the North Sea", "9780306406157"),
                book_page("https://three.example/p/3", "Tides of the North Sea", "978-1-86197-271-2"),
            ]
        )
        entities = list(pipeline.entities())
        rows = csv.DictReader(StringIO("".join(csv_lines(entities, pipeline.config.fields))))

    assert {(row["book"], row["member_count"]) for row in rows} == {
        ("9780306406157", "2"),
        ("9781861972712", "1"),
    }
    assert {entity.provenance["book"].rule for entity in entities} == {"all"}


@pytest.mark.parametrize("name", TYPES)
def test_a_row_names_a_reader_and_a_concept_that_exist(name):
    traits = TYPES[name]
    assert traits.reader is None or callable(resolve_name(traits.reader))
    assert traits.concept is None or traits.basis in concepts()[traits.concept].types


def test_every_basis_is_a_type_of_its_own():
    assert all(TYPES[basis].basis == basis for basis in get_args(FieldType))
