"""EXALG+ step 5: from the root class down through its gaps, to the schema tree.

The published method runs over whole pages. Here it runs on one level of the DOM at a time, which gives
equal tokens on different paths different roles for free, and keeps a mistake inside its element.
"""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from pagefold.extraction.templates.classes import (
    Role,
    Span,
    Vector,
    equivalence_classes,
    occurrence_vectors,
    root_class,
    valid_spans,
)
from pagefold.extraction.templates.locators import TEXT
from pagefold.extraction.templates.roles import Item, sibling_roles, split_by_position
from pagefold.extraction.templates.schema import Schema
from pagefold.extraction.templates.tokens import Sample, Token
from pagefold.web.text import BLOCK_TAGS

Instances = Sequence[list[Item]]
_PROSE_TAGS = frozenset({"br", "p"})
_MOST_INSTANCES = 600  # of one role; a longer list shows nothing new
_MOST_CLASSES = 40  # checked in one gap; smaller ones are likely to be chance
_MOST_ROUNDS = 4  # of splitting one element's children by gaps


class _Part(NamedTuple):
    place: float
    vector: Vector
    schema: Schema


class Induction:
    """The schema of a sample. Each text in it numbers one of `slots`: the tokens that fill it."""

    def __init__(self, sample: Sample) -> None:
        self._least_support = sample.least_support
        self.slots: list[list[Token]] = []
        self.schema = self._fill([page.root for page in sample.pages])

    def _fill(self, tokens: list[Token]) -> Schema:
        """The schema of the tokens that have one role."""
        is_rare = len({token.page for token in tokens}) < self._least_support
        if not any(token.first for token in tokens) or (is_rare and not any(t.quoted for t in tokens)):
            return Schema("tuple")
        if tokens[0].tag == TEXT:
            return self._slot(tokens)
        families = [token.children for token in tokens[:_MOST_INSTANCES]]
        schema = self._align(sibling_roles(families, self._least_support))
        if _read_as_one(tokens):
            schema.parts.append(self._slot(tokens))
        return schema

    def _slot(self, tokens: list[Token]) -> Schema:
        self.slots.append(tokens)
        return Schema("text", slot=len(self.slots) - 1)

    def _align(self, instances: Instances, rounds: int = _MOST_ROUNDS) -> Schema:
        roles = _roles(instances)
        classes = equivalence_classes(occurrence_vectors(roles))
        root = root_class(roles, classes.get((1,) * len(instances), []))
        if root and rounds:
            return self._walk_gaps(instances, root, rounds - 1)
        if rounds and _split_fixed_counts(instances, classes):
            return self._align(instances, rounds - 1)
        return Schema("tuple", _with_disjunctions(self._nested_classes(instances, classes, rounds)))

    def _walk_gaps(self, instances: Instances, root: list[Role], rounds: int) -> Schema:
        """Aligning each gap by itself splits the roles that occur in several."""
        members = set(root)
        fixed: list[list[Token]] = [[] for _ in root]
        gaps: list[list[list[Item]]] = [[[] for _ in instances] for _ in range(len(root) + 1)]
        for number, instance in enumerate(instances):
            passed = 0
            for item in instance:
                if item[0] in members:
                    fixed[passed].append(item[1])
                    passed += 1
                else:
                    gaps[passed][number].append(item)
        parts = []
        for at, gap in enumerate(gaps):
            if any(gap):
                parts += self._align(gap, rounds).parts
            if at < len(root):
                parts.append(self._fill(fixed[at]))
        return Schema("tuple", parts)

    def _nested_classes(
        self, instances: Instances, classes: dict[Vector, list[Role]], rounds: int
    ) -> list[_Part]:
        """The sets and optionals in a gap, in their usual order."""
        roles = _roles(instances)
        places: defaultdict[Role, list[tuple[float, Token]]] = defaultdict(list)
        for instance in instances:
            for at, (role, token) in enumerate(instance):
                places[role].append((at / len(instance), token))
        parts = []
        taken: set[Role] = set()
        for rank, (vector, members) in enumerate(sorted(classes.items(), key=lambda pair: -len(pair[1]))):
            members = [role for role in members if role not in taken]
            spans = (
                valid_spans(roles, members) if rounds and len(members) > 1 and rank < _MOST_CLASSES else None
            )
            inner = _cut(instances, spans or [])
            covered = {role for instance in inner for role, _ in instance}
            if inner and not covered & taken:
                taken |= covered
                groups = [(members[0], self._align(inner, rounds))]
            else:  # an invalid class frees its tokens
                taken.update(members)
                groups = [(role, self._fill([token for _, token in places[role]])) for role in members]
            parts += [
                _Part(fmean([place for place, _ in places[role]]), vector, _counted(schema, vector))
                for role, schema in groups
            ]
        return sorted(parts, key=lambda part: part.place)


def _roles(instances: Instances) -> list[list[Role]]:
    return [[role for role, _ in instance] for instance in instances]


def _cut(instances: Instances, spans: list[Span]) -> Instances:
    return [instances[number][start:end] for number, start, end in spans]


def _split_fixed_counts(instances: Instances, classes: dict[Vector, list[Role]]) -> bool:
    """A role that occurs equally often wherever it occurs is so many parts of a tuple, and no set."""
    changed = False
    for vector, roles in classes.items():
        counts = set(vector) - {0}
        if len(counts) == 1 and (count := counts.pop()) > 1:
            for role in roles:
                changed |= split_by_position(instances, role, count)
    return changed


def _counted(schema: Schema, vector: Vector) -> Schema:
    if max(vector) > 1:
        return Schema("set", [schema])
    return schema if min(vector) else Schema("optional", [schema])


def _with_disjunctions(parts: list[_Part]) -> list[Schema]:
    """Neighbouring optionals of which every instance has exactly one are alternatives."""
    schemas: list[Schema] = []
    run: list[_Part] = []
    for part in parts:
        schemas.append(part.schema)
        run = [*run, part] if part.schema.kind == "optional" else []
        while (
            run and max(totals := [sum(counts) for counts in zip(*(p.vector for p in run), strict=True)]) > 1
        ):
            run.pop(0)
        if len(run) > 1 and min(totals) == 1:
            schemas[-len(run) :] = [Schema("disjunction", [p.schema.parts[0] for p in run])]
            run = []
    return schemas


def _read_as_one(tokens: list[Token]) -> bool:
    """Whether the elements' texts also make one value, as in "<b>$</b>49" or a description's paragraphs."""
    several = [token for token in tokens if token.size > 1 and len(token.children) > 1]
    if any(token.quoted and not any(child.quoted for child in token.children) for token in several):
        return True
    return bool(several) and 4 * sum(map(_is_running_text, several)) >= 3 * len(several)


def _is_running_text(token: Token) -> bool:
    waiting = list(token.children)
    while waiting:
        inner = waiting.pop()
        if (inner.is_label or inner.prefix) and inner is not token.first:
            return False
        if inner.size and inner.tag in BLOCK_TAGS and inner.tag not in _PROSE_TAGS:
            return False
        waiting += inner.children
    return True
