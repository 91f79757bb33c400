"""Measures entities against a user's own labels, pair by pair."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from msgspec import Struct

from pagefold.schemas.entities import Entity, Member
from pagefold.schemas.errors import PagefoldError
from pagefold.schemas.records import key_of

_EXAMPLES_PER_PART = 3


class Labelled(NamedTuple):
    """A row of the truth names its record by id or URL, and by source if the file has that column."""

    source: str | None
    id: str


class Mistake(Struct):
    name: str  # the entity that mixes labels, or the label that is spread over entities
    pairs: int
    parts: dict[str, list[Member]]  # a few members of each label, or of each entity


class Evaluation(Struct):
    precision: float
    recall: float
    f1: float
    labelled: int
    not_found: int  # labelled records that no entity holds; their pairs count as missed
    wrong_merges: list[Mistake]
    missed_merges: list[Mistake]


def count_pairs(sizes: Iterable[int]) -> int:
    return sum(size * (size - 1) // 2 for size in sizes)


def pair_scores(
    found: Mapping[Hashable, Hashable], true: Mapping[Hashable, Hashable]
) -> tuple[float, float, float]:
    """Precision, recall and F1 of one grouping against another. Each maps an item to its group."""
    right = count_pairs(Counter((group, true[item]) for item, group in found.items()).values())
    claimed, wanted = (count_pairs(Counter(groups.values()).values()) for groups in (found, true))
    f1 = 2 * right / (claimed + wanted) if claimed + wanted else 1.0
    return right / claimed if claimed else 1.0, right / wanted if wanted else 1.0, f1


def evaluate(
    entities: Iterable[Entity], truth: Mapping[Labelled, str], most_mistakes: int = 10
) -> Evaluation:
    """Records without a label are left out, so a labelled sample is enough."""
    placed = _place(entities, truth)
    if not placed:
        raise PagefoldError("no id in the truth is the id or the URL of a record")
    scores = pair_scores({name: entity for name, (entity, _) in placed.items()}, dict(truth.items()))
    rows = [(entity, truth[name], member) for name, (entity, member) in placed.items()]
    wrong = _worst(rows, most_mistakes)
    missed = _worst([(label, entity, member) for entity, label, member in rows], most_mistakes)
    return Evaluation(*scores, len(truth), len(truth) - len(placed), wrong, missed)


def _place(entities: Iterable[Entity], truth: Mapping[Labelled, str]) -> dict[Labelled, tuple[str, Member]]:
    placed: dict[Labelled, tuple[str, Member]] = {}
    for entity in entities:
        for member in entity.members:
            names = (
                Labelled(source, text)
                for text in (member.id, member.url)
                if text
                for source in (member.source, None)
            )
            name = next((name for name in names if name in truth), None)
            if name in placed:
                other = placed[name][1]
                raise PagefoldError(
                    f'"{name.id}" in the truth fits both {key_of(other)} and {key_of(member)}. '
                    'Use record ids, and add a "source" column.'
                )
            if name:
                placed[name] = entity.id, member
    return placed


def _worst(rows: Iterable[tuple[str, str, Member]], limit: int) -> list[Mistake]:
    wholes: dict[str, dict[str, list[Member]]] = {}
    for whole, part, member in rows:
        wholes.setdefault(whole, {}).setdefault(part, []).append(member)
    mistakes = []
    for whole, parts in wholes.items():
        sizes = [len(members) for members in parts.values()]
        if across := count_pairs([sum(sizes)]) - count_pairs(sizes):
            mistakes.append(
                Mistake(whole, across, {part: some[:_EXAMPLES_PER_PART] for part, some in parts.items()})
            )
    return sorted(mistakes, key=lambda mistake: -mistake.pairs)[:limit]
