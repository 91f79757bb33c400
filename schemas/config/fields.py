"""`[fields]`: the only thing a user must write."""

from typing import Literal

from pydantic import model_validator

from pagefold.schemas.config.section import Section

FieldType = Literal[
    "title",
    "organization",
    "person",
    "name",
    "text",
    "address",
    "phone",
    "email",
    "url",
    "identifier",
    "category",
    "price",
    "number",
    "year",
    "date",
    "availability",
]
MergeRule = Literal["most_agreed", "newest", "longest", "trusted", "all"]


class FieldSpec(Section):
    type: FieldType
    labels: tuple[str, ...] = ()  # what pages call this field
    merge: MergeRule | None = None  # None: the type's own rule

    @model_validator(mode="before")
    @classmethod
    def _expand_short_form(cls, given: object) -> object:
        return {"type": given} if isinstance(given, str) else given
