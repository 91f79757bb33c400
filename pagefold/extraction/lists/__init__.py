"""List pages: finds a page's main list, and reads its rows as columns. See docs/list-pages.md."""

from pagefold.extraction.lists.finding import FoundList, find_list, list_records

__all__ = ["FoundList", "find_list", "list_records"]
