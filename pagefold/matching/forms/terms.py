"""The parts that a value is compared by."""

import re
from enum import IntEnum


class Mark(IntEnum):
    """What kind of thing a term says. Two values that each have their own term of a kind disagree on it."""

    WORD = 0
    GIVEN = 1  # a person's first name
    CODE = 2  # a model number
    SERIAL = 3  # a whole identifier, phone number or e-mail address
    DATE = 4
    LIGHT = 5  # a word that many names have, and short forms leave out
    NUMBER = 6
    HOUSE = 7
    CHECKED = 8  # an identifier whose check digit holds, and so has no typing error
    COLOUR = 9
    DIRECTION = 10
    SIZE = 11
    AUDIENCE = 12
    GENERATION = 13
    EDITION = 14
    ACCESSORY = 15
    BYTES = 16
    LENGTH = 17
    INCHES = 18
    MASS = 19
    VOLUME = 20
    COUNT = 21
    RATING = 22  # watts, hertz, megapixels and the like
    COMMON = 23  # a word that many records turn out to have
    PAIR = 24  # a stretch of other terms: two Chinese characters, or the number inside a code
    ACRONYM = 25  # how another record might write this whole value
    PINYIN = 26  # how another record might write half of it


Term = tuple[str, Mark]

_DIGITS = re.compile(r"(\d+(?:\.\d+)?)")


def fenced(text: str) -> str:
    """With a bar at each end of each number, so that x200 is not found inside x2000."""
    return "|".join(_DIGITS.split(text))
