"""pagefold turns a stream of raw web pages into clean, de-duplicated records."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pagefold.api import Changes, Entity, EntityEvent, Hit, PagefoldError, Pipeline, Price

__all__ = ["Changes", "Entity", "EntityEvent", "Hit", "PagefoldError", "Pipeline", "Price"]


def __getattr__(name: str) -> object:
    """Imports on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("pagefold.api"), name)
