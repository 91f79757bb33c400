"""The default matching method."""

from pagefold.matching.adaptive.linker import AdaptiveLinker

__all__ = ["AdaptiveLinker"]
