"""How much speaks for a column being a field."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from pagefold.extraction.labels import MENTION, RELATED, concept_of, is_known_label, label_fit, label_key
from pagefold.extraction.naming.columns import WHOLE, Column, Cut, Reason, first_texts
from pagefold.extraction.naming.known import plain
from pagefold.extraction.naming.quoting import match_quote
from pagefold.extraction.rows import texts_in
from pagefold.extraction.shapes import field_fit, typed_part
from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.records import Texts

_SAMPLED_VALUES = 6
_LONGEST_HOLDER = 200  # of a price or a date; a longer text only mentions one
_NUMERIC_TYPES = frozenset({"price", "phone", "year", "number"})
_PART_TYPES = _NUMERIC_TYPES | {"email", "date"}
# One value of these on every page is the site's own: its switchboard, say.
IDENTIFYING_TYPES = frozenset({"phone", "email", "address", "identifier", "url"})
ROWS_TO_BE_CONSTANT = 4
_PLAIN_SHAPE = 0.75  # a value that fits this well needs no label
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
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W\d]{2,}")
_PART_TRUST = 0.9
_GUESS_WEIGHT = 0.35
_OTHER_LABEL_COST = 0.4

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


class Profile:
    """A column, and what is worked out about it once for all fields."""

    def __init__(self, column: Column) -> None:
        self.column = column
        self.texts = first_texts(column.values)
        self.distinct = list(dict.fromkeys(self.texts))
        self.coverage = len(self.texts) / max(len(column.values), 1)
        self.is_constant = len(self.distinct) == 1 and len(self.texts) >= ROWS_TO_BE_CONSTANT
        self.has_known_label = any(map(is_known_label, column.labels[:1]))
        self.sample = list(map(texts_in, islice(filter(None, column.values), _SAMPLED_VALUES)))
        self.repeats = any(len(texts) > 1 for texts in self.sample)
        self.has_digits = any(
            _DIGIT.search(text, 0, _LONGEST_HOLDER) for each in self.sample for text in each
        )

    @cached_property
    def outlines(self) -> Counter[str]:
        """How many values have each outline: "$1,299.00" has "$9,9.9"."""
        return Counter(
            re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", re.sub(r"\d+", "9", text)) for text in self.texts
        )


def judge(profile: Profile, name: str, spec: FieldSpec, guide: Guide, is_main: bool) -> Verdict | None:
    """None if nothing says that the column is this field. `is_main` marks the record's own name."""
    column = profile.column
    shape, cut = _shape(profile, name, spec)
    quoted, quoted_cut = _quoted(column, name, spec, guide)
    if quoted and (quoted_cut != WHOLE or not _keeps_quotes(cut, name, guide)):
        cut = quoted_cut
    if not quoted and not shape:
        return None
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
    if not quoted and not _is_admitted(profile, spec, signs, shape, guessed, is_other):
        return None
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


def _is_admitted(
    profile: Profile,
    spec: FieldSpec,
    signs: dict[Reason, float],
    shape: float,
    guessed: float,
    is_other: bool,
) -> bool:
    if profile.is_constant and spec.type in IDENTIFYING_TYPES:
        is_labelled_place = (
            spec.type == "address" and signs["label"] >= RELATED and profile.column.usefulness > _USEFUL
        )
        return signs["markup"] > 0 or is_labelled_place
    if shape < _POSSIBLE_SHAPE or (
        spec.type == "identifier" and profile.repeats and not profile.has_known_label
    ):
        return False
    if spec.type in ("price", "title") and profile.repeats and profile.column.usefulness < _USEFUL:
        return False  # those of other things on the page
    if max(signs.values()) >= MENTION:
        return True
    if is_other or profile.is_constant or profile.column.usefulness < _LEAST_USEFULNESS:
        return False
    return guessed >= 0.5 or (shape >= _PLAIN_SHAPE and spec.type != "number")


def _shape(profile: Profile, name: str, spec: FieldSpec) -> tuple[float, Cut]:
    """How well the values fit the field, whole or in part."""
    if spec.type in _NUMERIC_TYPES and not profile.has_digits:
        return 0.0, WHOLE
    whole = fmean([field_fit(texts[0], name, spec) for texts in profile.sample])
    if spec.type == "text" and concept_of(name, spec) != "description":
        whole = whole if whole > 0.8 else min(whole, 0.5)  # prose is no sign of any one text field
    if spec.type not in _PART_TYPES or not (whole or profile.repeats):
        return whole, WHOLE
    holders = [
        next((text for text in texts if len(text) <= _LONGEST_HOLDER and typed_part(text, spec.type)), "")
        for texts in profile.sample
    ]
    in_part = fmean([field_fit(holder, name, spec) if holder else 0.0 for holder in holders])
    if whole and in_part < 0.75 * whole:
        return whole, WHOLE
    if profile.repeats:
        return _PART_TRUST * in_part, Cut(part=spec.type)
    if spec.type == "price":  # "From $10" and "$10 - $20" are prices as they stand
        is_cluttered = in_part > 0 and any(
            len(_WORD.findall(text)) > 3 and typed_part(text, "price") for text in profile.texts
        )
    else:
        is_cluttered = whole < 0.6 or (spec.type == "date" and whole < 0.8)
    return whole, Cut(part=spec.type) if is_cluttered else WHOLE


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
    """Short numbers, prices and dates are equal by chance too often to say anything."""
    if count_known is None or spec.type in ("price", "number", "date", "year", "availability"):
        return 0.0
    telling = [text for text in profile.distinct[:30] if len(text) > (4 if text.isdigit() else 1)]
    hits = count_known(name, telling)
    return min(1.0, hits / 6 + hits / len(telling) / 2) if hits > 1 else 0.0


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
