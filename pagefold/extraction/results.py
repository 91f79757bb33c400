"""What a batch of pages comes to."""

from dataclasses import dataclass, field

from pagefold.schemas.events import Page
from pagefold.schemas.records import ExtractedPage


@dataclass
class Extraction:
    pages: list[ExtractedPage] = field(default_factory=list)  # earlier ones too, when extracted again
    empty: list[Page] = field(default_factory=list)  # held no record, which withdraws nothing
    refused: list[tuple[Page, str]] = field(default_factory=list)  # with the reason
