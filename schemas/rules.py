"""What passes to and from the process that applies site rules."""

from typing import NamedTuple

Row = tuple[dict[str, list[str]], str | None]  # each field's texts, and the row's link as written


class Rules(NamedTuple):
    """One site's rules, with CSS already turned into XPath."""

    host: str
    record: str | None
    link: str | None
    fields: tuple[tuple[str, str, str | None], ...]  # name, XPath, regex
    xslt: str | None


class Job(NamedTuple):
    rules: Rules
    html: str
    seconds: float
    most_rows: int


class Selection(NamedTuple):
    rows: list[Row]
    is_list: bool  # False: the one row, if any, is the page's own record
