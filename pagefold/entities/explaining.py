"""Why two records are, or are not, one entity: their own score, and the pairs that connect them."""

from collections.abc import Sequence

from msgspec import Struct

from pagefold.entities.catalog import Catalog, Link
from pagefold.schemas.entities import Explanation
from pagefold.schemas.errors import PagefoldError
from pagefold.schemas.records import RecordKey, key_of

MATCH = 0.5  # the probability from which a pair speaks for a match
_MOST_PAIRS = 10
_MOST_RECORDS = 200  # of a large entity, only so many are followed
_MOST_LINKS = 2000


class Account(Struct):
    same_entity: bool
    left_entity: str
    right_entity: str
    evidence: Explanation
    through: list[Link]  # the pairs that connect two members whose own score would not


def explain_pair(catalog: Catalog, left: Sequence[RecordKey], right: Sequence[RecordKey]) -> Account:
    """Where a side has several records, as a page or an entity does, their strongest pair is explained."""
    others = set(right)
    pairs = [
        (key_of(link.left), key_of(link.right)) for link in catalog.links(left[:_MOST_RECORDS], _MOST_LINKS)
    ]
    pairs = [pair for pair in pairs if pair[1] in others]
    pairs += [(first, second) for first in left[:2] for second in right[:2] if first != second]
    if not pairs:
        raise PagefoldError(f"{left[0]} is named twice: give two different records")
    return _account(catalog, *pairs[0])


def explain_record(catalog: Catalog, keys: Sequence[RecordKey]) -> list[Account]:
    """The strongest pairs of these records, and a few other members of their entity."""
    pairs = [(key_of(link.left), key_of(link.right)) for link in catalog.links(keys[:_MOST_RECORDS])]
    if placed := catalog.record(keys[0]):
        # Identical records and copies of one listing are joined without a stored pair.
        members = [key_of(each) for each in catalog.members(placed.entity, _MOST_PAIRS)]
        pairs = [(keys[0], member) for member in members if member != keys[0]][: _MOST_PAIRS // 2] + pairs
    unique = {frozenset(pair): pair for pair in pairs}
    return [_account(catalog, *pair) for pair in list(unique.values())[:_MOST_PAIRS]]


def _account(catalog: Catalog, left: RecordKey, right: RecordKey) -> Account:
    evidence = catalog.explain(left, right)
    first, second = (placed.entity if (placed := catalog.record(key)) else "" for key in (left, right))
    indirect = first == second and evidence.probability < MATCH
    return Account(
        first == second, first, second, evidence, _path(catalog, left, right, first) if indirect else []
    )


def _path(catalog: Catalog, start: RecordKey, end: RecordKey, entity: str) -> list[Link]:
    paths: dict[RecordKey, list[Link]] = {start: []}
    frontier = [start]
    while frontier and end not in paths and len(paths) < _MOST_RECORDS:
        links, frontier = catalog.links(frontier, _MOST_LINKS), []
        for link in links:
            if link.right_entity == entity and link.probability >= MATCH and key_of(link.right) not in paths:
                paths[key_of(link.right)] = [*paths[key_of(link.left)], link]
                frontier.append(key_of(link.right))
    return paths.get(end, [])
