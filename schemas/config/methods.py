"""The keys of `[match]` that choose a matching method."""

from typing import Literal

from pagefold.schemas.config.section import Section


class Methods(Section):
    method: Literal["adaptive"] = "adaptive"
