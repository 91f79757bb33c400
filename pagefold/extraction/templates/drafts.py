"""Slots in the making: finds the parts inside them, and joins those that say the same."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from pagefold.extraction.labels import is_known_label, label_key
from pagefold.extraction.naming.columns import Column, Cut
from pagefold.extraction.shapes import shape_fit
from pagefold.extraction.templates.compiling import PageTexts
from pagefold.extraction.templates.describing import TELLING_FIT, Describer
from pagefold.extraction.templates.locators import Locator
from pagefold.extraction.templates.tokens import Token
from pagefold.extraction.templates.words import part_patterns
from pagefold.schemas.field_types import FieldType

_MOST_LINES = 12  # a set of at most this many texts may be lines that each mean something else
_LINES_TAKEN = 4
_LINE_TYPES: tuple[FieldType, ...] = ("phone", "price", "date", "address", "email", "url")
# The share of its usefulness that a slot passes to each kind of part, or keeps as a mere echo of another.
_WORD_PART, _TYPED_LINE, _OTHER_LINE, _ECHO = 0.45, 0.95, 0.5, 0.55
_ECHO_HEADLINE = 0.4
_MOST_REPEATS = 2
_REPEAT_GAIN = 0.08


@dataclass(eq=False)
class Draft:
    origin: int  # its number in the induced schema
    tokens: list[Token]
    texts: PageTexts
    column: Column
    is_wanted: bool = False  # an example quotes it, or it bears a field's name
    reads_link: bool = False
    locators: list[Locator] = field(default_factory=list)
    pattern: str = ""
    repeats: int = 0

    @property
    def pages(self) -> int:
        return sum(map(bool, self.texts))

    @property
    def firsts(self) -> list[str]:
        return [each[0] for each in self.texts if each]


def with_parts(drafts: list[Draft], describer: Describer) -> list[Draft]:
    parts = {draft: list(_parts(draft, describer)) for draft in drafts}
    everything = [*drafts, *(part for each in parts.values() for part in each)]
    holders: dict[tuple[int, str], list[Draft]] = {}
    for draft in everything:
        for page, texts in enumerate(draft.texts):
            if len(texts) == 1:
                holders.setdefault((page, texts[0]), []).append(draft)
    for draft, inside in parts.items():
        if len(inside) == 1 and inside[0].pattern and _is_found_elsewhere(inside[0], holders):
            # "Reviews of Oak Stool" says nothing that "Oak Stool" does not.
            draft.column.usefulness *= _ECHO
            inside[0].column.usefulness = draft.column.usefulness
            draft.column.headline *= _ECHO_HEADLINE
    return everything


def merged(drafts: list[Draft]) -> list[Draft]:
    """Joins slots with the same values, and the alternatives of one label. The most useful comes first."""
    kept: list[Draft] = []
    by_values: dict[object, Draft] = {}
    for draft in sorted(drafts, key=lambda draft: (bool(draft.pattern), -draft.column.usefulness)):
        values = tuple(tuple(dict.fromkeys(each)) for each in draft.texts)
        is_varied = len(set(values) - {()}) > 1
        known_labels = tuple(filter(is_known_label, draft.column.labels))
        same = by_values.setdefault(values if is_varied else (values, known_labels), draft)
        if same is not draft:
            _absorb(same, draft)
        elif other := next((other for other in kept if _is_alternative(other, draft)), None):
            other.locators += draft.locators
            other.texts = [ours or theirs for ours, theirs in zip(other.texts, draft.texts, strict=True)]
            other.column.usefulness = min(1.0, other.column.usefulness + draft.column.usefulness / 2)
            other.is_wanted |= draft.is_wanted
        else:
            kept.append(draft)
    _demote_second_readings(kept)
    return sorted(kept, key=lambda draft: -draft.column.usefulness)


def _demote_second_readings(drafts: list[Draft]) -> None:
    """Of the slots that read one labelled value, whole, joined or in parts, one is enough near the top."""
    seen = set()
    for draft in drafts:
        if labels := draft.column.labels[:1]:
            if labels in seen and not _is_typed(draft.firsts):
                draft.column.usefulness *= _ECHO
            seen.add(labels)


def _parts(draft: Draft, describer: Describer) -> Iterator[Draft]:
    """The gaps between a slot's template words, or the lines of a short set."""

    def part(locator: Locator, texts: PageTexts, pattern: str, worth: float) -> Draft:
        column = replace(draft.column, headline=describer.headline(draft.tokens, texts))
        column.usefulness *= worth * sum(map(bool, texts)) / draft.pages
        return Draft(
            draft.origin, draft.tokens, texts, column, draft.is_wanted, locators=[locator], pattern=pattern
        )

    locator = draft.locators[0]
    if locator.index is not None and not locator.link:
        for pattern in part_patterns(draft.firsts):
            if any(texts := [Cut(pattern).apply(each) for each in draft.texts]):
                yield part(locator, texts, pattern, _WORD_PART)
    elif 1 < max(map(len, draft.texts)) <= _MOST_LINES and not all(token.linked for token in draft.tokens):
        for index in (*range(_LINES_TAKEN), -1):
            texts = [each[index:][:1] for each in draft.texts]
            if 2 * sum(map(bool, texts)) > len(texts):
                yield part(
                    replace(locator, index=index),
                    texts,
                    "",
                    _TYPED_LINE if _are_alike(texts) else _OTHER_LINE,
                )


def _are_alike(texts: PageTexts) -> bool:
    """Whether the values share a word or a type, as those of one field would."""
    values = [each[0] for each in texts if each]
    share_a_word = len(set(values)) > 1 and bool(set.intersection(*(set(value.split()) for value in values)))
    return share_a_word or _is_typed(values)


def _is_typed(values: list[str]) -> bool:
    return any(all(shape_fit(value, kind) > TELLING_FIT for value in values) for kind in _LINE_TYPES)


def _is_found_elsewhere(part: Draft, holders: dict[tuple[int, str], list[Draft]]) -> bool:
    found = sum(
        any(other.origin != part.origin for other in holders[page, texts[0]])
        for page, texts in enumerate(part.texts)
        if texts and not texts[0][-1].isdigit()
    )
    return 4 * found >= 3 * part.pages


def _absorb(draft: Draft, twin: Draft) -> None:
    column = draft.column
    column.labels = tuple(dict.fromkeys((*column.labels, *filter(is_known_label, twin.column.labels))))
    column.hints = tuple(dict.fromkeys((*column.hints, *twin.column.hints)))
    column.headline = max(column.headline, twin.column.headline)
    draft.is_wanted |= twin.is_wanted
    is_repeat = twin.origin != draft.origin and twin.locators != draft.locators and not draft.pattern
    # A page repeats what matters.
    if is_repeat and draft.repeats < _MOST_REPEATS and len(set(draft.firsts)) > 1:
        draft.repeats += 1
        column.usefulness += (1 - column.usefulness) * _REPEAT_GAIN


def _is_alternative(kept: Draft, draft: Draft) -> bool:
    """As with "Director:" on some pages, and "Directors:" on the others."""
    if not all(
        each.locators[0].label and each.locators[0].hop < 2 and not each.pattern for each in (kept, draft)
    ):
        return False
    if len({label_key(each.locators[0].label).removesuffix("s") for each in (kept, draft)}) > 1:
        return False
    pairs = list(zip(kept.texts, draft.texts, strict=True))
    return all(not a or not b or a[0] == b[0] for a, b in pairs) and any(b and not a for a, b in pairs)
