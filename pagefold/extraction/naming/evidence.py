"""How much speaks for a column being a field."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from pagefold.extraction.labels import MENTION, RELATED, label_fit, label_key
from pagefold.extraction.naming.columns import WHOLE, Column, Cut, Reason
from pagefold.extraction.naming.known import plain
from pagefold.extraction.naming.profile import Profile
from pagefold.extraction.naming.quoting import match_quote
from pagefold.extraction.rows import texts_in
from pagefold.extraction.shapes import PLAIN_FIT
from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.records import Texts

# One value of these on every page is the site's own: its switchboard, say.
IDENTIFYING_TYPES = frozenset({"phone", "email", "address", "identifier", "url"})
_EQUAL_BY_CHANCE = frozenset({"price", "number", "date", "year", "availability"})
_NEVER_BY_LOOK = frozenset({"title", "number"})
_POSSIBLE_SHAPE = 0.1
_LEAST_USEFULNESS = 0.2  # without a label
_LEAST_CONSTANT_HEADLINE = 0.1
_USEFUL = 0.25
_HINT_TRUST = 0.75  # against a label that readers see
_WEIGHTS: dict[Reason, float] = {
    "example": 6.0,
    "overlap": 1.2,
    "markup": 1.2,
    "earlier layout": 1.2,
    "label": 1.0,
    "headline": 1.3,
    "type": 0.7,
    "position": 0.8,
}
_GUESS_WEIGHT = 0.35
_OTHER_LABEL_COST = 0.4
_LOOKED_UP = 30  # of a column's values, among the known ones
_ENOUGH_KNOWN = 6

CountKnown = Callable[[str, Sequence[str]], int]  # how many of the texts are known values of the field


class Quote(NamedTuple):
    """What an example says about one row, or about some row if `row` is None."""

    row: int | None
    fields: Mapping[str, str]


@dataclass
class Guide:
    """What is known from outside the columns."""

    given: Mapping[str, str] = field(default_factory=dict)  # column key: a person's name for it, or ""
    quotes: Sequence[Quote] = ()
    taught: Mapping[str, Mapping[str, Cut]] = field(default_factory=dict)  # by quotes from other pages
    count_known: CountKnown | None = None
    earlier: Mapping[str, Column] = field(default_factory=dict)  # each field, in the site's other layouts
    markup: Mapping[str, Sequence[Texts | None]] = field(default_factory=dict)  # embedded data, by row
    guesses: Mapping[str, Sequence[Texts | None]] = field(default_factory=dict)  # from each page alone


class Verdict(NamedTuple):
    score: float
    reason: Reason
    cut: Cut


def judge(profile: Profile, name: str, spec: FieldSpec, guide: Guide, is_main: bool) -> Verdict | None:
    """None if nothing says that the column is this field. `is_main` marks the record's own name."""
    column = profile.column
    quoted, quoted_cut = _quoted(column, name, spec, guide)
    shown = max((label_fit(label, name, spec) for label in column.labels), default=0.0)
    hinted = max((label_fit(hint, name, spec) for hint in column.hints), default=0.0) * _HINT_TRUST
    signs: dict[Reason, float] = {
        "example": quoted,
        "overlap": overlap(profile, name, spec, guide.count_known),
        "markup": agreement(column, guide.markup.get(name), spec),
        "earlier layout": likeness(profile, guide.earlier.get(name)),
        "label": max(shown, hinted) + min(shown, hinted) / 4,
        "headline": column.headline if is_main else 0.0,
    }
    guessed = agreement(column, guide.guesses.get(name), spec)
    is_other = profile.has_known_label and not shown
    if profile.is_constant:
        signs["label"] = _label_of_constant(column, shown, signs["label"])
    least_shape = 0.0 if quoted else _least_shape(profile, spec, signs, guessed, is_other)
    if least_shape is None:
        return None
    shape, cut = profile.shape(name, spec)
    if shape < least_shape:
        return None
    if quoted and (quoted_cut != WHOLE or not _keeps_quotes(cut, name, guide)):
        cut = quoted_cut
    reason = max(signs, key=lambda sign: _WEIGHTS[sign] * signs[sign])
    score = sum(_WEIGHTS[sign] * strength for sign, strength in signs.items() if sign != "example")
    score += _WEIGHTS["type"] * shape + _WEIGHTS["position"] * column.usefulness + _GUESS_WEIGHT * guessed
    score -= _OTHER_LABEL_COST * (is_other + (0.0 if is_main else column.headline**2))
    score = score * (0.3 + 0.7 * profile.coverage) + _WEIGHTS["example"] * quoted
    return Verdict(score, reason if signs[reason] >= MENTION else "type", cut)


def _label_of_constant(column: Column, shown: float, strength: float) -> float:
    """A fixed text is data if it is labelled where the data is, or if the page's headings repeat it."""
    if column.headline >= _LEAST_CONSTANT_HEADLINE:
        return strength / _HINT_TRUST
    return strength * min(1.0, column.usefulness / _USEFUL) if shown else 0.0


def _least_shape(
    profile: Profile, spec: FieldSpec, signs: dict[Reason, float], guessed: float, is_other: bool
) -> float | None:
    """How well the values must fit, given the other signs. None where no fit would do: finding it is slow."""
    usefulness = profile.column.usefulness
    if profile.is_constant and spec.type in IDENTIFYING_TYPES:
        is_labelled_place = spec.type == "address" and signs["label"] >= RELATED and usefulness > _USEFUL
        return _POSSIBLE_SHAPE if signs["markup"] or is_labelled_place else None
    if spec.type == "identifier" and profile.repeats and not profile.has_known_label:
        return None
    if spec.type in ("price", "title") and usefulness < _USEFUL and profile.repeats:
        return None  # those of other things on the page
    if max(signs.values()) >= MENTION:
        return _POSSIBLE_SHAPE
    if is_other or profile.is_constant or usefulness < _LEAST_USEFULNESS:
        return None
    if guessed:
        return _POSSIBLE_SHAPE
    return None if spec.type in _NEVER_BY_LOOK else PLAIN_FIT


def _quoted(column: Column, name: str, spec: FieldSpec, guide: Guide) -> tuple[float, Cut]:
    matches = [
        match_quote(
            column, range(len(column.values)) if row is None else range(row, row + 1), quote, spec.type
        )
        for row, fields in guide.quotes
        if (quote := fields.get(name))
    ]
    if not matches:
        cut = guide.taught.get(name, {}).get(column.key)
        return (1.0, cut) if cut else (0.0, WHOLE)
    return fmean([strength for strength, _ in matches]), max(matches, key=lambda match: match[0])[1]


def _keeps_quotes(cut: Cut, name: str, guide: Guide) -> bool:
    quotes = [quote.fields[name] for quote in guide.quotes if name in quote.fields]
    return bool(quotes) and all(list(map(plain, cut.apply([quote]))) == [plain(quote)] for quote in quotes)


def overlap(profile: Profile, name: str, spec: FieldSpec, count_known: CountKnown | None) -> float:
    """From 0 to 1: how many of the values other sources have in this field."""
    if count_known is None or spec.type in _EQUAL_BY_CHANCE:
        return 0.0
    telling = [text for text in profile.distinct[:_LOOKED_UP] if len(text) > (4 if text.isdigit() else 1)]
    hits = count_known(name, telling)
    return min(1.0, hits / _ENOUGH_KNOWN + hits / len(telling) / 2) if hits > 1 else 0.0


def agreement(column: Column, others: Sequence[Texts | None] | None, spec: FieldSpec) -> float:
    """The share of rows in which another step found the same value, if that is most of them."""
    if not others:
        return 0.0
    pairs = [(texts_in(a)[0], texts_in(b)[0]) for a, b in zip(column.values, others, strict=True) if a and b]
    if spec.type == "price":
        same = sum(_amount(ours) == _amount(theirs) for ours, theirs in pairs)
    else:
        same = sum(plain(ours) == plain(theirs) for ours, theirs in pairs)
    share = same / max(sum(map(bool, others)), len(others) / 2)
    return share if share > 0.5 else 0.0


def _amount(price: str) -> str:
    """Equal for "$49.90", "49.9" and 4990 cents."""
    return re.sub(r"\D", "", price).rstrip("0")


def likeness(profile: Profile, earlier: Column | None) -> float:
    """How much a column resembles one of an earlier layout, from 0 to 1."""
    if earlier is None:
        return 0.0
    column, old = profile.column, Profile(earlier)
    outline = (profile.outlines & old.outlines).total() / max(min(len(profile.texts), len(old.texts)), 1)
    if column.labels and earlier.labels:
        if label_key(column.labels[0]) == label_key(earlier.labels[0]):
            return 1.0
        outline /= 2
    shared = len(set(profile.distinct) & set(old.distinct)) / max(
        min(len(profile.distinct), len(old.distinct)), 1
    )
    is_telling = any("9" in each and each != "9" for each, _ in old.outlines.most_common(1))
    same_hint = bool(set(column.hints[:1]) & set(earlier.hints[:1]))
    signs = (shared > 0.25) * 0.5 + same_hint * 0.3 + min(column.headline, earlier.headline) * 0.5
    return min(1.0, outline * (signs + (0.45 if is_telling else 0.2)))
