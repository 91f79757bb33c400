"""What each field type is measured by, and what is assumed of it until the stream shows otherwise."""

from typing import Literal, NamedTuple

from pagefold.matching.forms.terms import Mark

# How a measure is read off a pair of values. Each runs from 0 to 1.
#   contained   the share of the better covered value that the other also has
#   overlap     the same for the worse covered value
#   clash       falls when each value has its own term of one and the same mark
#   swap        falls when each value has its own term, of any of the marks
#   extra       falls when either value has its own term
Rule = Literal["contained", "overlap", "clash", "swap", "extra"]


class Measure(NamedTuple):
    name: str
    rule: Rule
    # Of the pairs that are one entity, the share that reads at most 0, 1/3, 2/3 and just under 1.
    usual: tuple[float, float, float, float]
    marks: tuple[Mark, ...] = ()
    weight: float = 1.0
    pliancy_at_home: float = 1.0  # how far the stream may change its weight, where records share places
    only_if_close: bool = False  # it applies to values that are much the same otherwise


class Kind(NamedTuple):
    topic: str  # fields on one topic say much the same, so their evidence does not add up in full
    strength: float  # how much of a shared term's rarity counts as evidence
    chance: float  # that two unrelated records share a term, while there are too few to count
    measures: tuple[Measure, ...]


_QUANTITIES = (Mark.BYTES, Mark.LENGTH, Mark.INCHES, Mark.MASS, Mark.VOLUME, Mark.COUNT, Mark.RATING)
_VARIANTS = (Mark.COLOUR, Mark.DIRECTION, Mark.SIZE, Mark.AUDIENCE, Mark.GENERATION)
_TELLING = (Mark.WORD, Mark.GIVEN, Mark.CODE, Mark.NUMBER, Mark.EDITION, *_VARIANTS)
_ADDITIONS = (Mark.NUMBER, Mark.EDITION, Mark.ACCESSORY, Mark.GENERATION)

_NUMBER = Measure("number", "clash", (0.01, 0.05, 0.06, 0.06), (Mark.NUMBER,), 0.8)
# The members of a household share all else, and a stream can't tell that from first names being unreliable.
_FIRST_NAME = Measure("first name", "clash", (0.01, 0.01, 0.5, 0.5), (Mark.GIVEN, Mark.GENERATION), 1.2, 0.1)
_CHECKED = Measure("valid code", "clash", (0.01, 0.01, 0.01, 0.01), (Mark.CHECKED,), 2.0)
_VARIANT = Measure("variant", "clash", (0.005, 0.02, 0.02, 0.02), _VARIANTS, 1.5)


def _value(*usual: float, weight: float = 1.0) -> tuple[Measure, ...]:
    return (Measure("value", "contained", (usual[0], usual[1], usual[2], usual[3]), weight=weight),)


KINDS = {
    "title": Kind(
        "what",
        1.0,
        0.0,
        (
            Measure("contained", "contained", (0.001, 0.005, 0.08, 0.4), weight=0.6),
            Measure("overlap", "overlap", (0.002, 0.1, 0.35, 0.6), weight=0.7),
            Measure("word", "swap", (0.03, 0.15, 0.7, 0.7), _TELLING, 0.7),
            Measure("model", "clash", (0.01, 0.05, 0.15, 0.15), (Mark.CODE,), 0.7),
            _NUMBER,
            Measure("quantity", "clash", (0.01, 0.04, 0.04, 0.04), _QUANTITIES, 1.0),
            _VARIANT,
            Measure("edition", "extra", (0.03, 0.03, 0.03, 0.03), (Mark.EDITION, Mark.ACCESSORY), 0.5),
            Measure(
                "sole difference",
                "swap",
                (0.1, 0.1, 1, 1),
                (*_TELLING, *_QUANTITIES),
                0.5,
                only_if_close=True,
            ),
            Measure("sole addition", "extra", (0.15, 1, 1, 1), _ADDITIONS, 0.5, only_if_close=True),
        ),
    ),
    "organization": Kind(
        "what",
        1.0,
        0.0,
        (
            Measure("contained", "contained", (0.005, 0.015, 0.06, 0.2)),
            Measure("overlap", "overlap", (0.005, 0.08, 0.3, 0.5), weight=0.7),
            Measure("word", "swap", (0.02, 0.05, 0.6, 0.6), _TELLING, 0.7),
            _NUMBER._replace(marks=(Mark.NUMBER, Mark.CODE)),
            Measure("branch", "extra", (0.005, 0.005, 0.005, 0.005), (Mark.EDITION,)),
            _VARIANT,
        ),
    ),
    "person": Kind(
        "who",
        1.2,
        0.003,
        (
            Measure("contained", "contained", (0.002, 0.005, 0.04, 0.3)),
            Measure("overlap", "overlap", (0.002, 0.02, 0.15, 0.45), weight=0.5),
            _FIRST_NAME,
        ),
    ),
    "name": Kind("", 1.0, 0.01, _value(0.01, 0.015, 0.05, 0.25)),
    "given": Kind("", 1.0, 0.01, (*_value(0.02, 0.03, 0.1, 0.3, weight=0.5), _FIRST_NAME)),
    "text": Kind("what", 0.5, 0.01, _value(0.1, 0.3, 0.55, 0.75)),
    "address": Kind(
        "where",
        0.7,
        0.005,
        (
            Measure("contained", "contained", (0.01, 0.03, 0.1, 0.3)),
            Measure("word", "swap", (0.8, 0.8, 1, 1), (Mark.WORD,), only_if_close=True),
            Measure("house", "clash", (0.02, 0.02, 0.03, 0.03), (Mark.HOUSE,)),
            Measure("unit", "clash", (0.1, 0.15, 0.15, 0.15), (Mark.NUMBER, Mark.CODE, Mark.DIRECTION)),
        ),
    ),
    "phone": Kind("where", 0.9, 0.0, _value(0.1, 0.1, 0.12, 0.15)),
    "email": Kind("", 1.3, 0.0, _value(0.1, 0.1, 0.13, 0.15)),
    "url": Kind("", 1.0, 0.0, _value(0.2, 0.2, 0.22, 0.25)),
    "identifier": Kind("", 2.0, 0.0, (*_value(0.005, 0.01, 0.04, 0.06, weight=1.5), _CHECKED)),
    "category": Kind("", 0.8, 0.1, _value(0.1, 0.12, 0.2, 0.25)),
    "brand": Kind("", 0.8, 0.1, _value(0.1, 0.12, 0.2, 0.25)),
    "birthday": Kind("", 1.2, 0.003, _value(0.02, 0.03, 0.08, 0.12)),
    "date": Kind("", 0.6, 0.03, _value(0.05, 0.08, 0.15, 0.2)),
    "year": Kind("", 0.8, 0.1, _value(0.02, 0.03, 0.08, 0.08)),
    "number": Kind("", 0.5, 0.1, _value(0.1, 0.15, 0.2, 0.3)),
    "price": Kind("", 0.5, 0.1, _value(0.01, 0.05, 0.25, 0.6)),
    "position": Kind("where", 0.8, 0.0, _value(0.005, 0.05, 0.3, 0.7)),
}
NAME_TYPES = ("person", "name", "given")
NUMERIC = ("year", "number", "price", "position")
