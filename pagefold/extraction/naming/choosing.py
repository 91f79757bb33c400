"""Chooses the column for each of the user's fields or, without any, a name for each column."""

from collections.abc import Mapping, Sequence

from pagefold.extraction.labels import concept_of, concepts, is_known_label, name_for_label
from pagefold.extraction.naming.columns import WHOLE, Choice, Column, Reason, Source
from pagefold.extraction.naming.evidence import Guide, Verdict, judge, likeness
from pagefold.extraction.naming.guessing import guess_type
from pagefold.extraction.naming.profile import Profile
from pagefold.extraction.places import names_city
from pagefold.schemas.config.fields import FieldSpec

_PLAIN_TYPES = frozenset({"date", "price", "phone", "email", "url"})  # their look outweighs a class name
_TYPED_VALUES = 5
_MOST_SOURCES = 3
_CONFLICTS = 0.2  # the share of its values in which a stand-in may differ from the chosen columns
_LEAST_HEADLINE = 0.5
_LEAST_LIKENESS = 0.45
_ANY_TEXT = FieldSpec(type="text")

Ranking = list[tuple[Verdict, str, int]]  # with the field and the column, best first


def name_columns(
    columns: Sequence[Column], fields: Mapping[str, FieldSpec], guide: Guide | None = None
) -> list[Choice]:
    """In the order of `fields`. Without those, every column is named, and the most useful comes first."""
    guide = guide or Guide()
    profiles = {at: profile for at, column in enumerate(columns) if (profile := Profile(column)).sample}
    chosen: dict[str, Choice] = {}
    for at, column in enumerate(columns):
        if (name := guide.given.get(column.key)) is not None and (not fields or not name or name in fields):
            profiles.pop(at, None)
            if name:
                chosen.setdefault(name, Choice(name, [], "person")).sources.append(Source(at))
    if fields:
        _assign(_rank(profiles, fields, guide), profiles, chosen)
        return [chosen[name] for name in fields if name in chosen]
    quoted = dict.fromkeys(
        [*guide.taught, *(name for quote in guide.quotes for name in quote.fields)], _ANY_TEXT
    )
    ranking = _rank(profiles, quoted, guide)
    _assign([entry for entry in ranking if entry[0].reason == "example"], profiles, chosen)
    _name_the_rest(profiles, guide, chosen)
    return list(chosen.values())


def main_field(fields: Mapping[str, FieldSpec]) -> str | None:
    """The field that holds a record's own name."""
    names = [name for name, spec in fields.items() if spec.traits.is_name]
    called_so = [name for name in names if concept_of(name, fields[name]) == "name"]
    return next(iter(called_so or names), None)


def _rank(profiles: dict[int, Profile], fields: Mapping[str, FieldSpec], guide: Guide) -> Ranking:
    main = main_field(fields)
    ranking = [
        (verdict, name, at)
        for name, spec in fields.items()
        for at, profile in profiles.items()
        if (verdict := judge(profile, name, spec, guide, is_main=name == main))
    ]
    return sorted(ranking, key=lambda entry: -entry[0].score)


def _assign(ranking: Ranking, profiles: dict[int, Profile], chosen: dict[str, Choice]) -> None:
    """Best first. Two fields share a column only if they take different parts, or an example says so."""
    used: set[Source] = set()
    best: dict[str, Verdict] = {}
    for verdict, name, at in ranking:
        source = Source(at, verdict.cut)
        if source in used and verdict.reason != "example":
            continue
        if name not in chosen:
            chosen[name], best[name] = Choice(name, [source], verdict.reason), verdict
            used.add(source)
        elif name in best and _stands_in(profiles, chosen[name], at, verdict):
            chosen[name].sources.append(source)
            used.add(source)


def _stands_in(profiles: dict[int, Profile], choice: Choice, at: int, verdict: Verdict) -> bool:
    """Whether a column holds the field where the chosen ones are empty, as a sale price might."""
    if len(choice.sources) == _MOST_SOURCES or verdict.reason == "type":
        return False
    rows = zip(*(profiles[source.column].column.values for source in choice.sources), strict=True)
    had = [next(filter(None, row), None) for row in rows]
    pairs = [(old, new) for old, new in zip(had, profiles[at].column.values, strict=True) if new]
    conflicts = sum(bool(old) and old != new for old, new in pairs)
    return any(not old for old, _ in pairs) and conflicts <= _CONFLICTS * len(pairs)


def _name_the_rest(profiles: dict[int, Profile], guide: Guide, chosen: dict[str, Choice]) -> None:
    named = {source.column for choice in chosen.values() for source in choice.sources if source.cut == WHOLE}
    rest = sorted(profiles.keys() - named, key=lambda at: (-profiles[at].column.usefulness, at))
    names: dict[int, tuple[str, Reason]] = {}
    pairs = [(likeness(profiles[at], old), name, at) for name, old in guide.earlier.items() for at in rest]
    kept = set(chosen)
    for alike, name, at in sorted(pairs, key=lambda pair: -pair[0]):
        if alike >= _LEAST_LIKENESS and at not in names and name not in kept:
            names[at] = name, "earlier layout"
            kept.add(name)
    headline = max(rest, key=lambda at: profiles[at].column.headline, default=None)
    for at in rest:
        if at not in names:
            stem, reason = _own_name(profiles[at], is_headline=at == headline)
            numbered = (stem if count == 1 else f"{stem}_{count}" for count in range(1, len(kept) + 2))
            names[at] = next(name for name in numbered if name not in kept), reason
        name, reason = names[at]
        kept.add(name)
        chosen[name] = Choice(name, [Source(at)], reason)


def _own_name(profile: Profile, is_headline: bool) -> tuple[str, Reason]:
    column = profile.column
    if is_headline and column.headline >= _LEAST_HEADLINE:
        return "name", "headline"
    if name := next(filter(None, map(name_for_label, column.labels)), None):
        return name, "label"
    sample = [texts[0] for texts in profile.sample[:_TYPED_VALUES]]
    kind = guess_type(sample)
    for hint in filter(is_known_label, column.hints):
        types = concepts()[name_for_label(hint)].types
        if kind in types or (kind not in _PLAIN_TYPES and not _PLAIN_TYPES.issuperset(types)):
            return name_for_label(hint), "label"
    if kind == "address" and all(map(names_city, sample)):
        return "city", "type"
    return ("text" if kind in ("name", "title") else kind), "type"
