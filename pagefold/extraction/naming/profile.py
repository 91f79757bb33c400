"""What is worked out about a column once, for all fields, and how its values fit each."""

import re
from collections import Counter
from functools import cached_property
from itertools import islice
from statistics import fmean

from pagefold.extraction.labels import concept_of, is_known_label
from pagefold.extraction.naming.columns import WHOLE, Column, Cut, first_texts
from pagefold.extraction.naming.guessing import are_chinese_companies
from pagefold.extraction.rows import texts_in
from pagefold.extraction.shapes import NUMERIC_TYPES, PLAIN_FIT, field_fit, has_digit, typed_part
from pagefold.schemas.config.fields import FieldSpec

ROWS_TO_BE_CONSTANT = 4
_SAMPLED_VALUES = 6
_SAMPLED_NAMES = 20
_LONGEST_HOLDER = 200  # of a price or a date; a longer text only mentions one
_PART_TYPES = NUMERIC_TYPES | {"email", "date"}
_PART_TRUST = 0.9
_WORDS_BESIDE_PRICE = 3  # "From $10" and "$10 - $20" are prices as they stand
_WORD = re.compile(r"[^\W\d]{2,}")


class Profile:
    def __init__(self, column: Column) -> None:
        self.column = column
        self.sample = list(map(texts_in, islice(filter(None, column.values), _SAMPLED_VALUES)))

    @cached_property
    def texts(self) -> list[str]:
        return first_texts(self.column.values)

    @cached_property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(self.texts))

    @property
    def coverage(self) -> float:
        return len(self.texts) / max(len(self.column.values), 1)

    @property
    def is_constant(self) -> bool:
        return len(self.distinct) == 1 and len(self.texts) >= ROWS_TO_BE_CONSTANT

    @property
    def has_known_label(self) -> bool:
        return any(map(is_known_label, self.column.labels[:1]))

    @property
    def repeats(self) -> bool:
        return max(map(len, self.sample)) > 1

    @cached_property
    def outlines(self) -> Counter[str]:
        """How many values have each outline: "$1,299.00" has "$9,9.9"."""
        return Counter(
            re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", re.sub(r"\d+", "9", text)) for text in self.texts
        )

    def shape(self, name: str, spec: FieldSpec) -> tuple[float, Cut]:
        """How well the values fit the field, whole or in part."""
        if spec.type in NUMERIC_TYPES and not self._has_digits():
            return 0.0, WHOLE
        whole = fmean([field_fit(texts[0], name, spec) for texts in self.sample])
        if spec.type == "text" and concept_of(name, spec) != "description":
            whole = whole if whole > 0.8 else min(whole, 0.5)  # prose is no sign of any one text field
        if spec.type == "organization" and are_chinese_companies(self.texts[:_SAMPLED_NAMES]):
            whole = max(whole, PLAIN_FIT)
        if spec.type in _PART_TYPES and (whole or self.repeats):
            return self._shape_in_part(name, spec, whole)
        return whole, WHOLE

    def _has_digits(self) -> bool:
        return any(has_digit(text[:_LONGEST_HOLDER]) for texts in self.sample for text in texts)

    def _shape_in_part(self, name: str, spec: FieldSpec, whole: float) -> tuple[float, Cut]:
        holders = [
            next((text for text in texts if len(text) <= _LONGEST_HOLDER and typed_part(text, spec.type)), "")
            for texts in self.sample
        ]
        in_part = fmean([field_fit(holder, name, spec) if holder else 0.0 for holder in holders])
        if whole and in_part < 0.75 * whole:
            return whole, WHOLE
        if self.repeats:
            return _PART_TRUST * in_part, Cut(part=spec.type)
        if spec.type == "price":
            is_cluttered = in_part > 0 and any(
                len(_WORD.findall(text)) > _WORDS_BESIDE_PRICE and typed_part(text, "price")
                for text in self.texts
            )
        else:
            is_cluttered = whole < 0.6 or (spec.type == "date" and whole < 0.8)
        return whole, Cut(part=spec.type) if is_cluttered else WHOLE
