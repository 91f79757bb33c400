"""What discovery publishes."""

from typing import Literal

from msgspec import Struct


class Option(Struct, frozen=True, gc=False):
    value: str
    label: str


class Control(Struct, gc=False):
    """One parameter of a form. Radio buttons or check boxes that share a name are one, with options."""

    name: str
    type: str  # an input's type, or "select" or "textarea"
    label: str
    options: list[Option]


class Source(Struct):
    """A query interface: a form in front of a searchable database."""

    id: str  # the same for this form on every page of its site
    site: str
    url: str  # the page that it was first found on
    form: int  # its index there
    action: str  # the address that it sends to
    method: Literal["GET", "POST"]
    controls: list[Control]
    subject: str | None
    rule: str


class FormVerdict(Struct):
    """What `pagefold discover` says of one form."""

    url: str
    form: int
    searchable: bool
    subject: str | None
    is_source: bool
    rule: str
    signs_for: dict[str, int]  # the points of each
    signs_against: dict[str, int]
    reason: str  # why it is, or is not, a source
