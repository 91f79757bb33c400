"""`[input]`: how the user's events and files are laid out, and how their values are written."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from pagefold.schemas.config.section import OneOrMany, Section


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f'"{name}" is no text encoding. Examples: utf-8, utf-16, gb18030, cp1252') from None
    return name


def _code_of(letters: int, example: str) -> AfterValidator:
    def check(code: str) -> str:
        if not (len(code) == letters and code.isascii() and code.isalpha()):
            raise ValueError(f'must be a code of {letters} letters, such as "{example}"')
        return "GB" if code.upper() == "UK" else code.upper()

    return AfterValidator(check)


# A key, or a path such as "offers.0.price". Of several, the first that has a value counts.
Paths = OneOrMany
BodyEncoding = Literal["text", "base64", "either"]
DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]
Preset = Literal["scrapy-cluster", "scrapy-kafka", "nutch"]


class PageShape(Section):
    """Where a page event holds its parts. The standard names keep working beside these."""

    url: Paths = ()
    body: Paths = ()
    body_encoding: BodyEncoding | None = None
    charset: Paths = ()
    status: Paths = ()
    headers: Paths = ()


class SourceSettings(Section):
    """What can be said of all input, or of one source."""

    id: Paths = ()
    fetched_at: Paths = ()
    deleted: Paths = ()
    columns: dict[str, Paths] = {}  # field: where a record holds it
    country: Annotated[str, _code_of(2, "US")] | None = None
    currency: Annotated[str, _code_of(3, "EUR")] | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    encoding: Annotated[str, AfterValidator(_known_encoding)] = "utf-8"  # of CSV files
    delimiter: Annotated[str, Field(pattern=r'^[^"\r\n]$')] | None = None


class Input(SourceSettings):
    preset: Preset | None = None
    source: Paths = ()
    page: PageShape = Field(default_factory=PageShape)
    sources: dict[str, SourceSettings] = {}

    def of_source(self, source: str) -> SourceSettings:
        """The source's own settings, laid over the general ones."""
        own = self.sources.get(source)
        if own is None:
            return self
        stated = {name: getattr(own, name) for name in own.model_fields_set}
        return self.model_copy(update=stated | {"columns": self.columns | own.columns})
