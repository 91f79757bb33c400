"""Groups as the transitive closure of matching pairs, except where a join is forbidden."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pagefold.matching.linker import Pair


@dataclass
class Group:
    members: list[int]
    shunned: set[int]  # records that a person has called different from a member
    sources: set[str]  # empty unless a source may appear only once
    parts: set[int]

    def absorb(self, other: "Group") -> None:
        self.members += other.members
        self.shunned |= other.shunned
        self.sources |= other.sources
        self.parts |= other.parts


def close(singles: Mapping[int, Group], ties: Iterable[Pair], matches: Iterable[Pair]) -> list[list[int]]:
    """Joins the ties, which only a person's "different" can stop, and then the matches, in their order."""
    group_of = dict(singles)
    for pairs, is_tie in (ties, True), (matches, False):
        for pair in pairs:
            small, large = sorted((group_of[number] for number in pair), key=lambda group: len(group.members))
            if small is large or not large.shunned.isdisjoint(small.members):
                continue
            differ = small.parts and large.parts and small.parts != large.parts
            if is_tie or (not differ and small.sources.isdisjoint(large.sources)):
                large.absorb(small)
                group_of |= dict.fromkeys(small.members, large)
    return [group.members for number, group in group_of.items() if group.members[0] == number]
