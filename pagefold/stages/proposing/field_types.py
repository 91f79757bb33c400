"""A field's type, from its name, its values and the fields beside it."""

from collections.abc import Callable, Collection, Sequence

from pagefold.extraction.labels import concepts, name_for_label, words_of
from pagefold.extraction.naming.guessing import guess_type
from pagefold.extraction.shapes import has_digit, shape_fit
from pagefold.matching.forms.people import formal_names
from pagefold.schemas.field_types import FieldType

_OF_PEOPLE = frozenset({"first_name", "last_name", "birth_date", "birth_place", "gender"})
_OF_ORGANIZATIONS = frozenset({"address", "street", "phone", "website", "cuisine", "industry", "latitude"})
_OF_WORKS = frozenset(
    {"price", "brand", "sku", "mpn", "gtin", "isbn", "author", "director", "salary", "year"}
)
_FIGURES: tuple[FieldType, ...] = ("price", "number", "year", "date")
_SHARE = 0.25  # of names that must look like a person's, or an organization's


def concept_for(name: str) -> str | None:
    """What a field of this name holds. "contact_phone" holds a phone, but "brand_name" no record's name."""
    words = words_of(name)
    whole, last = name_for_label(name), name_for_label(words[-1]) if words and name.isascii() else ""
    if whole in concepts():
        return whole
    return last if last in concepts() and last != "name" else None


def type_for(name: str, texts: Sequence[str], beside: Collection[str | None]) -> FieldType:
    """`beside` has the concepts of the other fields."""
    seen, concept = guess_type(texts), concept_for(name)
    if concept == "name":
        return _type_of_name(name, texts, beside)
    if concept is None:
        is_no_person = seen == "person" and _share(texts, _is_person) < _SHARE
        return "text" if is_no_person or (seen == "title" and "name" in beside) else seen
    usual, *others = concepts()[concept].types
    has_figures = _share(texts, has_digit) > 0.5
    if usual in _FIGURES and not has_figures:
        return "text"
    if usual == "person" and _share(texts, lambda text: "," in text) > 0.5:
        return "text"  # several people
    if usual == "address" and "category" in others and not has_figures:
        return "category"  # a town or a district
    if usual == "identifier" and len(set(texts)) < len(texts) / 2:
        return "category"
    return seen if seen in others and seen in _FIGURES and usual not in ("price", "identifier") else usual


def _type_of_name(name: str, texts: Sequence[str], beside: Collection[str | None]) -> FieldType:
    if "title" in words_of(name):
        return "title"
    if _OF_PEOPLE.intersection(beside):
        return "person"
    if _OF_WORKS.intersection(beside):
        return "title"
    if _share(texts, lambda text: shape_fit(text, "organization") > 0.9) > _SHARE:
        return "organization"
    if _share(texts, _is_person) > _SHARE:
        return "person"
    return "organization" if _OF_ORGANIZATIONS.intersection(beside) else "title"


def _is_person(text: str) -> bool:
    """Two capitalised words may as well be a product or a shop, so the first must be a given name."""
    if not text.isascii() and " " not in text:
        return shape_fit(text, "person") > 0.5
    words = text.lower().split()
    return 2 <= len(words) <= 3 and words[0] in formal_names()


def _share(texts: Sequence[str], test: Callable[[str], bool]) -> float:
    return sum(map(test, texts)) / len(texts)
