"""`[sites]` and `[[examples]]`: optional help for extraction."""

from pydantic import model_validator

from pagefold.schemas.config.section import Section


class FieldRule(Section):
    xpath: str | None = None
    css: str | None = None
    regex: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _expand_short_form(cls, given: object) -> object:
        return {"xpath": given} if isinstance(given, str) else given


class SiteRules(Section):
    record: str | None = None
    fields: dict[str, FieldRule] = {}


class Example(Section):
    url: str
    fields: dict[str, str]
