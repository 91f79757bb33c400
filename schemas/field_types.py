"""The field types. A new one is a row of `TYPES`, and no stage changes."""

from typing import Literal, NamedTuple

# The types that extraction knows by their look, and matching by its measures.
FieldType = Literal[
    "title", "organization", "person", "name", "text", "address", "phone", "email",
    "url", "identifier", "category", "price", "number", "year", "date", "availability",
]  # fmt: skip
MergeRule = Literal["most_agreed", "newest", "longest", "trusted", "all"]
ColumnKind = Literal["text", "integer", "number", "money", "date"]


class Traits(NamedTuple):
    """What each stage does with the values of a type."""

    basis: FieldType  # they are found on a page, and compared, as values of this type
    reader: str | None = None  # the function that cleans a text, imported on first use; None only tidies it
    concept: str | None = None  # in extraction/concepts.toml: labels and look, if a field's name says nothing
    merge: MergeRule = "most_agreed"
    column: ColumnKind = "text"  # in an export
    is_name: bool = False  # it says what its record is called


TYPES: dict[str, Traits] = {
    "title": Traits("title", concept="name", is_name=True),
    "organization": Traits("organization", is_name=True),
    "person": Traits("person", is_name=True),
    "name": Traits("name", is_name=True),
    "text": Traits("text", merge="longest"),
    "address": Traits("address", concept="address"),
    "phone": Traits("phone", "pagefold.cleaning.phones:read_phone", concept="phone"),
    "email": Traits("email", "pagefold.cleaning.text:read_email", concept="email"),
    "url": Traits("url"),
    "identifier": Traits("identifier", "pagefold.cleaning.text:read_identifier"),
    "category": Traits("category"),
    "price": Traits(
        "price", "pagefold.cleaning.prices:read_price", concept="price", merge="newest", column="money"
    ),
    "number": Traits("number", "pagefold.cleaning.numbers:read_number", column="number"),
    "year": Traits("year", "pagefold.cleaning.dates:read_year", concept="year", column="integer"),
    "date": Traits("date", "pagefold.cleaning.dates:read_date", column="date"),
    "availability": Traits(
        "availability",
        "pagefold.cleaning.availability:read_availability",
        concept="availability",
        merge="newest",
    ),
}
