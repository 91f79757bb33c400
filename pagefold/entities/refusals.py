"""The latest dead letters of runs without a broker, kept in the store."""

from collections.abc import Sequence

from msgspec.structs import replace

from pagefold.schemas.events import DeadLetter
from pagefold.store.workspace import NUMBER, TEXT, Table, Workspace, packed

MOST_KEPT = 1000
_MOST_CHARACTERS = 500_000


class Refusals:
    def __init__(self, workspace: Workspace) -> None:
        self._counter: Table[str, int] = workspace.table("refused", TEXT, packed(int))
        self._letters: Table[int, DeadLetter] = workspace.table(
            "letters", NUMBER, packed(DeadLetter), capacity=0
        )

    @property
    def count(self) -> int:
        return self._counter.get("count") or 0

    def add(self, letters: Sequence[DeadLetter]) -> None:
        for letter in letters:
            if len(letter.input) > _MOST_CHARACTERS:
                letter = replace(letter, input=letter.input[:_MOST_CHARACTERS], truncated=True)
            self._letters.put(self.count % MOST_KEPT, letter)
            self._counter.put("count", self.count + 1)

    def latest(self, limit: int) -> list[DeadLetter]:
        """Newest first."""
        newest = self.count - 1
        return self._letters.need(
            [(newest - age) % MOST_KEPT for age in range(min(limit, self.count, MOST_KEPT))]
        )
