"""Turns clean values into the terms that they are compared by."""

from collections.abc import Callable

from pagefold.matching.forms import codes, people, words
from pagefold.matching.forms.lexicon import NAMES_LIKE_PLACEHOLDERS, PLACEHOLDERS
from pagefold.matching.forms.terms import Term
from pagefold.matching.forms.text import fold

_MOST_CHARACTERS = 600  # of one value: the start of a long text says what it is about

_LONGEST_PLACEHOLDER = 20
_PART_NAMES = ("name", "given")

_SPLITTERS: dict[str, Callable[[str], list[Term]]] = {
    "title": words.title_terms,
    "text": words.title_terms,
    "organization": words.organization_terms,
    "address": words.address_terms,
    "category": words.label_terms,
    "brand": words.label_terms,
    "person": people.person_terms,
    "name": people.name_terms,
    "given": people.given_name_terms,
    "identifier": codes.identifier_terms,
    "phone": codes.phone_terms,
    "email": codes.email_terms,
    "url": codes.url_terms,
    "date": codes.date_terms,
    "birthday": codes.date_terms,
}


def terms_of(field_type: str, text: str) -> list[Term]:
    """In the text's order. A placeholder has none."""
    folded = fold(text[:_MOST_CHARACTERS])
    is_placeholder = len(folded) < _LONGEST_PLACEHOLDER and codes.alphanumeric(folded) in PLACEHOLDERS
    if is_placeholder and not (field_type in _PART_NAMES and folded in NAMES_LIKE_PLACEHOLDERS):
        return []
    return _SPLITTERS[field_type](folded)
