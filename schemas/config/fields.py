"""`[fields]`: the only thing a user must write."""

from collections.abc import Mapping
from functools import cached_property

from pydantic import ConfigDict, Field, field_validator, model_validator

from pagefold.schemas.config.section import OneOrMany, Section
from pagefold.schemas.errors import not_allowed
from pagefold.schemas.field_types import TYPES, FieldType, MergeRule, Traits


class FieldSpec(Section):
    model_config = ConfigDict(serialize_by_alias=True)

    declared_type: str = Field(alias="type")
    labels: OneOrMany = ()  # what pages call this field
    merge: MergeRule | None = None  # None: the type's own rule

    @cached_property
    def traits(self) -> Traits:
        return TYPES[self.declared_type]

    @cached_property
    def type(self) -> FieldType:
        """What its values are found and compared as."""
        return self.traits.basis

    @model_validator(mode="before")
    @classmethod
    def _expand_short_form(cls, given: object) -> object:
        return given if isinstance(given, Mapping | FieldSpec) else {"type": given}

    @field_validator("declared_type", mode="before")
    @classmethod
    def _check_type(cls, given: object) -> object:
        if not isinstance(given, str) or given not in TYPES:
            raise ValueError(not_allowed(given, TYPES))
        return given
