"""What the match stage asks of a matching method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from pagefold.schemas.entities import Explanation
from pagefold.schemas.records import Record

Pair = tuple[int, int]  # record numbers, the lower first
RecordReader = Callable[[Sequence[int]], list[Record | None]]  # cached; None for a withdrawn record


@dataclass
class Revision:
    """What one batch changed. A record keeps its number for life; numbers grow and are never reused."""

    added: dict[int, Record] = field(default_factory=dict)  # new records, and the new state of updated ones
    removed: dict[int, Record] = field(
        default_factory=dict
    )  # withdrawn ones, and the old state of updated ones
    verdicts: dict[Pair, bool | None] = field(default_factory=dict)  # same, different, or taken back
    settle: bool = False  # the input has ended or gone idle: a good time for work that was put off


@dataclass
class Regrouping:
    # Whole groups, among them every added record. If one record of an earlier group is here or was
    # withdrawn, all its live records are here. Groups that did not change may be included.
    groups: list[list[int]] = field(default_factory=list)
    # Pairs worth a person's time, with a priority from 0 to 1, or None once they no longer are.
    doubts: dict[Pair, float | None] = field(default_factory=dict)
    # The probabilities of the pairs that were scored, for statistics only.
    scores: Sequence[float] = ()


class Linker(Protocol):
    """Keeps its state in the `Workspace` it is given, which the stage commits after each `update`.

    All but `update` only read, and must be quick on a new linker: the console opens one for each request.
    """

    def update(self, revision: Revision) -> Regrouping: ...

    def explain(self, pairs: Sequence[Pair]) -> list[Explanation]:
        """Any two live records, whether or not they were ever compared."""
        ...

    def evidence(self, numbers: Sequence[int]) -> Mapping[Pair, float]:
        """The stored pairs that involve these records, with their probabilities."""
        ...

    def lookup(self, record: Record) -> list[tuple[int, Explanation]]:
        """The stored records that this one is most like, best first. Stores nothing."""
        ...

    def search(self, text: str, limit: int) -> list[int]:
        """The records that best fit a few typed words, best first."""
        ...
