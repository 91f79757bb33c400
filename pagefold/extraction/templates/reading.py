"""EXALG+ step 6: reads a page's values with a template, and says how well the page fits it."""

from collections.abc import Sequence
from typing import NamedTuple

from pagefold.extraction.naming.columns import Cut, named_rows
from pagefold.extraction.rows import one_or_many
from pagefold.extraction.templates.locators import Locator, Lookup
from pagefold.extraction.templates.model import EMBEDDED, TRUSTED_SAMPLE, Slot, Template
from pagefold.schemas.records import Texts

LEAST_FIT = 0.6  # below this share of its probes, a page is of another kind
FULL_FIT = 0.8
_SURE_REASONS = ("person", "example")
_CROWD = 3

Found = dict[int, list[str] | None]  # by slot; None where the wrong sort of thing stands in its place


class Reading(NamedTuple):
    fields: dict[str, Texts]
    fit: float
    is_complete: bool  # it fits fully, and has every named field that the whole sample had
    is_crowded: bool  # what each sample page had once, it has many of: it may be a list of such pages


class _Compiled(NamedTuple):
    locators: Sequence[Locator]
    cut: Cut
    has_digits: bool | None
    is_positional: bool


class Reader:
    """Keeps only what reading needs, so that those of thousands of sites fit in memory."""

    def __init__(self, template: Template) -> None:
        self.is_settled = template.is_settled
        self.is_trusted = template.is_settled or len(template.urls) >= TRUSTED_SAMPLE
        self.other_steps = template.other_steps
        self.misguessed = template.misguessed
        self.has_embedded_data = bool(template.found_by_step.get(EMBEDDED))
        declared = template.choices if template.has_declared_fields else []
        self.field_count = len(declared)
        self.needs_only_its_slots = bool(declared) and template.is_settled and not template.other_steps
        self.trusted_fields = [
            choice.field
            for choice in declared
            if choice.reason in _SURE_REASONS or (choice.reason != "type" and self.is_trusted)
        ]
        self._choices = template.choices
        rows = named_rows([slot.column for slot in template.slots], declared)
        self._expected = [choice.field for choice in declared if all(choice.field in row for row in rows)]
        # The fields' own slots are read anyway, so they stand in for the less useful probes.
        firsts = {choice.sources[0].column: template.slots[choice.sources[0].column] for choice in declared}
        own = [at for at, slot in firsts.items() if all(slot.column.values) and not slot.locators[0].is_title]
        self._probes = list(dict.fromkeys([*own, *template.probes]))[: max(len(template.probes), len(own))]
        sources = {source.column for choice in template.choices for source in choice.sources}
        self._slots = {at: _compiled(template.slots[at]) for at in {*self._probes, *sources}}
        # Whether these are found changes the fit, but no value.
        self._mere_probes = [
            at for at in self._probes if at not in sources and not self._slots[at].is_positional
        ]
        probing = [template.slots[at].locators[0] for at in self._probes]
        self._shareable = [
            each for each in probing if not each.label and each.anchor[-1].attribute not in ("id", "")
        ][:2]

    @property
    def selectors(self) -> set[str]:
        """Between them they match every element that it may start from."""
        return {locator.last_selector for slot in self._slots.values() for locator in slot.locators}

    @property
    def names(self) -> set[str]:
        """The labels, ids and classes that lead to its fields."""
        firsts = (slot.locators[0] for at, slot in self._slots.items() if at not in self._mere_probes)
        return {locator.label or locator.anchor[-1].value for locator in firsts}

    def read(self, lookup: Lookup) -> Reading | None:
        """None for a page of another kind."""
        found = {at: _read(self._slots[at], lookup) for at in self._mere_probes}
        lookup.needs_the_rest = False
        found |= {at: _read(self._slots[at], lookup) for at in self._probes if at not in found}
        fit = sum(map(bool, found.values())) / max(len(found), 1)
        if fit < LEAST_FIT:
            return None
        fields = self._fields(found, lookup)
        if fit < 1 or None in found.values():
            fields = self._fields(self._without_shifted(found), lookup)
        is_complete = fit >= FULL_FIT and all(name in fields for name in self._expected)
        is_crowded = any(lookup.count_anchors(locator) >= _CROWD for locator in self._shareable)
        return Reading(fields, fit, is_complete, is_crowded)

    def _fields(self, found: Found, lookup: Lookup) -> dict[str, Texts]:
        fields: dict[str, Texts] = {}
        for choice in self._choices:
            for source in choice.sources:
                if source.column not in found:
                    found[source.column] = _read(self._slots[source.column], lookup)
                if texts := source.cut.apply(found[source.column] or []):
                    fields[choice.field] = one_or_many(texts)
                    break
        return fields

    def _without_shifted(self, found: Found) -> Found:
        """Where something has moved, the values that were found by counting may be their neighbours'."""
        anchors = {at: slot.locators[0].anchor for at, slot in self._slots.items() if slot.is_positional}
        lost = [at for at, texts in found.items() if texts is None or (not texts and at in self._probes)]
        disturbed = {anchors[at] for at in lost if at in anchors}
        return found | {at: None for at, anchor in anchors.items() if anchor in disturbed}


def read_slot(slot: Slot, lookup: Lookup) -> list[str]:
    return _read(_compiled(slot)._replace(has_digits=None), lookup) or []


def _compiled(slot: Slot) -> _Compiled:
    return _Compiled(
        [*slot.locators, *slot.spares], Cut(slot.pattern), slot.has_digits, slot.locators[0].is_positional
    )


def _read(slot: _Compiled, lookup: Lookup) -> list[str] | None:
    """None if what stands in the slot's place is not of its sort."""
    for locator in slot.locators:
        if texts := slot.cut.apply(lookup.read(locator)):
            return None if not locator.label and _is_out_of_place(texts[0], slot) else texts
    return []


def _is_out_of_place(text: str, slot: _Compiled) -> bool:
    if slot.has_digits:
        return not any(map(str.isdigit, text)) and (slot.is_positional or len(slot.locators[0].steps) > 0)
    return slot.has_digits is False and slot.is_positional and 2 * sum(map(str.isdigit, text)) >= len(text)


def best_reading(readers: Sequence[Reader], lookup: Lookup) -> tuple[Reader, Reading] | None:
    """Of the templates that a page fits, the one that gets most out of it."""

    def merit(fitting: tuple[Reader, Reading]) -> tuple[bool, int, float, bool]:
        reader, reading = fitting
        return (
            reading.is_complete,
            min(len(reading.fields), reader.field_count),
            reading.fit,
            reader.is_settled,
        )

    readings = ((reader, reading) for reader in readers if (reading := reader.read(lookup)))
    return max(readings, key=merit, default=None)
