"""What one page shows, read without a template: its heading, labelled values and typed patterns."""

from pagefold.extraction.single.empty_lists import says_list_is_empty
from pagefold.extraction.single.error_pages import is_error_page
from pagefold.extraction.single.record import single_page_record

__all__ = ["is_error_page", "says_list_is_empty", "single_page_record"]
