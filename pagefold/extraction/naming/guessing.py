"""The type that a column of values most looks like."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from pagefold.extraction import patterns
from pagefold.extraction.shapes import LONGEST_VALUE, compiled, is_plainly, is_prose, word_count
from pagefold.schemas.field_types import FieldType

# Most telling first: a year is a number too.
_GUESSES: tuple[FieldType, ...] = (
    "email", "url", "price", "date", "phone", "year", "availability",
    "address", "number", "identifier", "organization",
)  # fmt: skip
_UNTYPED_SHARE = 0.4  # of a column's values may look otherwise than its type
_SIGN_REACH = 60  # into a text that is one value, for the sign of its type
_SERIAL_DIGITS = 8
_CATEGORY_WORDS = 4  # at most
_TITLE_WORDS = 3  # at least
_COMPANY_SHARE = 0.3  # of a column's names show that they are companies', where all are
_LONGEST_COMPANY = 30


def guess_type(texts: Iterable[str]) -> FieldType:
    sample = [text for text in texts if text]
    if not sample:
        return "text"
    if _mostly(sample, lambda text: text.startswith(("http://", "https://")) and " " not in text):
        return "url"
    if _mostly(sample, lambda text: len(text) > LONGEST_VALUE):
        return "text"
    is_varied = len(set(sample)) > len(sample) / 2
    if is_varied and _mostly(sample, lambda text: text.isdigit() and len(text) >= _SERIAL_DIGITS):
        return _plain_type(sample, ("phone",)) or "identifier"
    if kind := _plain_type(sample, _GUESSES):
        return kind
    if _mostly(sample, lambda text: len(text) > LONGEST_VALUE or is_prose(text)):
        return "text"
    if are_chinese_companies(sample):
        return "organization"
    if not is_varied and _mostly(sample, lambda text: word_count(text) <= _CATEGORY_WORDS):
        return "category"
    if _plain_type(sample, ("person",)):
        return "person"
    return "title" if _mostly(sample, lambda text: word_count(text) >= _TITLE_WORDS) else "name"


def are_chinese_companies(texts: Sequence[str]) -> bool:
    """Most go by a short name, so a few that end with a trade speak for the rest.

    The names of industries end so too, but they repeat, or come several to a text.
    """
    if texts[0].isascii() and texts[-1].isascii():
        return False
    names = {text for text in texts if len(text) <= _LONGEST_COMPANY and "/" not in text}
    if len(names) < max((1 - _UNTYPED_SHARE) * len(texts), 2):
        return False
    marked = sum(bool(compiled(patterns.TRADE).search(name)) or name.endswith("公司") for name in names)
    return marked >= max(_COMPANY_SHARE * len(texts), 2)


def _plain_type(sample: list[str], kinds: Iterable[FieldType]) -> FieldType | None:
    """The first of the types that most of the texts plainly have."""
    # At least one of these must fit, so one look at them rules most types out.
    first = sample[: int(_UNTYPED_SHARE * len(sample)) + 1]
    shortest = min(map(len, first))
    starts = "\n".join([text[:_SIGN_REACH] for text in first]).lower()
    for kind in kinds:
        if shortest > patterns.LONGEST_OF.get(kind, shortest):
            continue
        if kind in patterns.SIGN_OF and not compiled(patterns.SIGN_OF[kind]).search(starts):
            continue
        if _mostly(sample, partial(is_plainly, kind=kind)):
            return kind
    return None


def _mostly(sample: list[str], test: Callable[[str], bool]) -> bool:
    """Stops as soon as the answer is known."""
    spare = int(_UNTYPED_SHARE * len(sample))
    needed = len(sample) - spare
    for text in sample:
        if test(text):
            needed -= 1
        else:
            spare -= 1
        if not needed or spare < 0:
            break
    return not needed
