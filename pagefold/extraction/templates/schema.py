"""The schema tree: what a template's pages hold, and how it nests."""

from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct

Kind = Literal["text", "tuple", "set", "optional", "disjunction"]


class Schema(Struct, array_like=True, omit_defaults=True):
    kind: Kind
    parts: list["Schema"] = []
    slot: int = 0  # for a text

    def leaves(self, sets: int = 0) -> Iterator[tuple["Schema", int]]:
        """Each text, and the number of sets that it lies in."""
        if self.kind == "text":
            yield self, sets
        for part in self.parts:
            yield from part.leaves(sets + (self.kind == "set"))

    def keeping(self, slots: Callable[[int], list[int]]) -> "Schema | None":
        """With each slot replaced by any number of others, and without what is then empty or needless."""
        if self.kind == "text":
            texts = [Schema("text", slot=slot) for slot in slots(self.slot)]
            return Schema("tuple", texts) if len(texts) > 1 else next(iter(texts), None)
        parts: list[Schema] = []
        for part in self.parts:
            if kept := part.keeping(slots):
                spread = kept.kind == "tuple" and self.kind != "disjunction"
                parts += kept.parts if spread else [kept]
        if len(parts) != 1:
            return Schema(self.kind, parts) if parts else None
        if self.kind == "tuple" or parts[0].kind == self.kind:
            return parts[0]
        return Schema("optional" if self.kind == "disjunction" else self.kind, parts)
