"""What is stored about a site."""

from msgspec import Struct

from pagefold.extraction.naming.columns import Choice, Column, Cut
from pagefold.extraction.templates.locators import Locator
from pagefold.extraction.templates.schema import Schema
from pagefold.schemas.records import Texts

EMBEDDED, SINGLE = "embedded", "single"  # the steps that may fill what a template leaves empty
TRUSTED_SAMPLE = 10  # pages; what a smaller sample suggests is still a guess

ListNames = dict[str, dict[str, Cut]]  # field: column key: cut


class Slot(Struct, omit_defaults=True):
    """A place in a template that holds data. Its column has the values of the sample's pages."""

    locators: list[Locator]  # alternatives: the first that finds something gives the value
    column: Column
    pattern: str = ""  # takes the data out from between the template's words
    spares: list[Locator] = []  # tried last; no page of the sample needed them
    has_digits: bool | None = None  # if all the sample's values agree in that


class Template(Struct, omit_defaults=True):
    """One kind of detail page."""

    number: int  # never used again within the site
    urls: list[str]  # of the sample
    schema: Schema
    slots: list[Slot]
    probes: list[int]  # slots that every page of the kind should fill
    found_by_step: dict[str, dict[str, list[Texts | None]]] = {}  # step: field: what it found in the sample
    fields: list[str] = []  # those that the steps were asked for
    choices: list[Choice] = []
    has_declared_fields: bool = False  # else the choices name every slot
    misguessed: list[str] = []  # fields that the step for single pages gets wrong on this kind of page
    other_steps: list[str] = []  # those that find a field which no slot holds
    is_settled: bool = False  # False while its pages are held, to learn it again from more


class Site(Struct, omit_defaults=True):
    version: int = 0  # grows with every change
    templates: list[Template] = []  # newest first
    next_number: int = 1
    config_digest: int = 0  # of the fields and examples that the slots were named for
    list_regions: list[str] = []  # the keys of regions whose pages proved to be lists
    taught_columns: dict[str, Column] = {}  # by an example or a person; these outlast their template
    given_names: dict[str, str] = {}  # from people; column key: field, or "" for none
    examples_seen: dict[int, ListNames] = {}  # by a digest of the example; what it taught, if it is of a list

    def list_names(self) -> ListNames:
        names: ListNames = {}
        for taught in self.examples_seen.values():
            for field, cuts in taught.items():
                names.setdefault(field, {}).update(cuts)
        return names

    def earlier_columns(self, other_than: Template) -> dict[str, Column]:
        """Each field as the site has had it before this template."""
        earlier = {
            choice.field: template.slots[choice.sources[0].column].column
            for template in reversed(self.templates)
            if template.number < other_than.number
            for choice in template.choices
        }
        return earlier | self.taught_columns
