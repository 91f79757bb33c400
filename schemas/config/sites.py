"""`[sites]` and `[[examples]]`: optional help for extraction."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, ValidationInfo, model_validator

from pagefold.schemas import selectors
from pagefold.schemas.config.section import Section, beside_the_config


def _valid_host(host: str) -> str:
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*\.?|\[[\da-fA-F:]+\]", host):
        raise ValueError('must be a host alone, such as "shop.example". It covers its subdomains too')
    return host


def _valid_xpath(xpath: str) -> str:
    selectors.check_xpath(xpath)
    return xpath


def _valid_css(css: str) -> str:
    selectors.check_xpath(selectors.css_to_xpath(css))
    return css


def _valid_regex(pattern: str) -> str:
    selectors.compile_regex(pattern)
    return pattern


def _stylesheet_text(given: str, info: ValidationInfo) -> str:
    """The config holds the stylesheet itself, so that editing the file counts as a change of config."""
    if given.lstrip().startswith("<"):
        return selectors.checked_stylesheet(given.strip().encode())
    path = beside_the_config(given, info)
    try:
        return selectors.checked_stylesheet(path.read_bytes())
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from None


Host = Annotated[str, AfterValidator(_valid_host)]


class Selector(Section):
    xpath: Annotated[str, AfterValidator(_valid_xpath)] | None = None
    css: Annotated[str, AfterValidator(_valid_css)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _expand_short_form(cls, given: object) -> object:
        return {"xpath": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _check_choice(self) -> Self:
        if self.xpath and self.css:
            raise ValueError("give xpath or css, not both")
        if not any(dict(self).values()):
            raise ValueError(f"give one of: {', '.join(type(self).model_fields)}")
        return self

    def as_xpath(self) -> str:
        return selectors.css_to_xpath(self.css) if self.css else self.xpath or "."


class FieldRule(Selector):
    regex: Annotated[str, AfterValidator(_valid_regex)] | None = None


class SiteRules(Section):
    record: Selector | None = None  # None: one record a page
    link: Selector | None = None  # a row's detail page; None: the link around its first field
    fields: dict[str, FieldRule] = {}
    xslt: Annotated[str, AfterValidator(_stylesheet_text)] | None = None

    @model_validator(mode="after")
    def _check_choice(self) -> Self:
        if self.xslt and (self.fields or self.record or self.link):
            raise ValueError("give xslt alone, or else fields with an optional record and link")
        if not self.xslt and not self.fields:
            raise ValueError("give fields or xslt")
        if self.link and not self.record:
            raise ValueError("link is for the rows of a list, so it needs record")
        return self


class Example(Section):
    url: str
    fields: dict[str, str]
