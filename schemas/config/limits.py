"""`[limits]`: past one of these, an event is refused."""

from pydantic import PositiveFloat, PositiveInt

from pagefold.schemas.config.section import Section


class Limits(Section):
    event_bytes: PositiveInt = 32 * 2**20  # one line or message, after decompression
    page_bytes: PositiveInt = 16 * 2**20
    nesting: PositiveInt = 2000  # elements inside elements
    elements_per_page: PositiveInt = 300_000
    attributes_per_element: PositiveInt = 5000
    parse_seconds: PositiveFloat = 1.0  # of CPU, for the HTML parser on one page
    records_per_page: PositiveInt = 10_000
    fields_per_record: PositiveInt = 1000
    value_characters: PositiveInt = 100_000
    rule_seconds: PositiveFloat = 1.0  # of CPU, for a site's rules on one page
