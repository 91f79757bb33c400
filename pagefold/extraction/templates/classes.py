"""EXALG+ steps 2 and 3: occurrence vectors, equivalence classes, and which of those are valid.

They work on instances: runs of roles, one from each place where a part of the template was filled in.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Sequence

Role = Hashable
Instance = Sequence[Role]
Vector = tuple[int, ...]
Span = tuple[int, int, int]  # an instance, and the start and end of one occurrence of a class in it


def occurrence_vectors(instances: Sequence[Instance]) -> dict[Role, Vector]:
    """How often each role occurs in each instance. Roles come in the order first seen."""
    counts: dict[Role, list[int]] = {}
    for number, instance in enumerate(instances):
        for role in instance:
            if role not in counts:
                counts[role] = [0] * len(instances)
            counts[role][number] += 1
    return {role: tuple(vector) for role, vector in counts.items()}


def equivalence_classes(vectors: dict[Role, Vector]) -> dict[Vector, list[Role]]:
    classes = defaultdict(list)
    for role, vector in vectors.items():
        classes[vector].append(role)
    return classes


def root_class(instances: Sequence[Instance], roles: list[Role]) -> list[Role]:
    """Of roles that occur once in every instance, those that keep their order. The rest are freed."""
    for instance in instances:
        if len(roles) < 2:
            break
        rank = {role: at for at, role in enumerate(roles)}
        roles = [roles[at] for at in _longest_rising([rank[role] for role in instance if role in rank])]
    return roles


def valid_spans(instances: Sequence[Instance], roles: list[Role]) -> list[Span] | None:
    """Each occurrence of a class, or None if it is invalid.

    A valid class is ordered: its roles always come in one sequence. It is also nested: any other
    role lies always inside its occurrences, or never.
    """
    members = set(roles)
    spans: list[Span] = []
    inside: set[Role] = set()
    outside: set[Role] = set()
    for number, instance in enumerate(instances):
        expected = start = 0
        for at, role in enumerate(instance):
            if role not in members:
                (inside if expected else outside).add(role)
            elif role != roles[expected]:
                return None
            else:
                start = start if expected else at
                expected = (expected + 1) % len(roles)
                if not expected:
                    spans.append((number, start, at + 1))
    return None if inside & outside else spans


def _longest_rising(numbers: list[int]) -> list[int]:
    ends: list[int] = []
    before: dict[int, int | None] = {}
    for number in numbers:
        length = bisect_left(ends, number)
        ends[length : length + 1] = [number]
        before[number] = ends[length - 1] if length else None
    rising = ends[-1:]
    while rising and (earlier := before[rising[-1]]) is not None:
        rising.append(earlier)
    return rising[::-1]
