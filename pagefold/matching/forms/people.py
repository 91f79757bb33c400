"""People's names."""

import re
from functools import cache
from itertools import repeat

from pagefold.cleaning.chinese import HAN
from pagefold.matching.forms import lexicon
from pagefold.matching.forms.terms import Mark, Term
from pagefold.matching.forms.text import has_han, pinyin
from pagefold.matching.forms.words import label_terms

_WORD = re.compile(f"[a-z0-9]+|[{HAN}]+")
_NO_NAMES = lexicon.HONORIFICS.union(lexicon.GENERATIONS)
_CHINESE_NAME = re.compile(f"([{HAN}]{{2,4}}?)(?:先生|女士)?")


def person_terms(text: str) -> list[Term]:
    """The given name comes first and the surname last, whatever order the text has."""
    if not text.isascii() and (chinese := _CHINESE_NAME.fullmatch(text.replace(" ", ""))):
        return _chinese_name(chinese[1])
    surname, _, rest = text.replace("'", "").partition(",")
    words = _WORD.findall(f"{rest} {surname}")
    terms: list[Term] = []
    if not _NO_NAMES.isdisjoint(words):
        terms = [lexicon.GENERATIONS[word] for word in words if word in lexicon.GENERATIONS]
        words = [word for word in words if word not in _NO_NAMES] or words
    if len(words) > 1:
        terms.append((words.pop(0), Mark.GIVEN))
    return [*terms, *zip(words, repeat(Mark.WORD))]


def name_terms(text: str) -> list[Term]:
    """For a short name, or one part of a name."""
    if has_han(text):
        return label_terms(text)
    return [(word, Mark.WORD) for word in _WORD.findall(text.replace("'", ""))]


def given_name_terms(text: str) -> list[Term]:
    words = _WORD.findall(text.replace("'", ""))
    return [(word, Mark.WORD if at else Mark.GIVEN) for at, word in enumerate(words)]


def _chinese_name(name: str) -> list[Term]:
    cut = 2 if len(name) > 2 and name.startswith(lexicon.DOUBLE_SURNAMES) else 1
    surname, given = name[:cut], name[cut:]
    reading = lexicon.SURNAME_READINGS.get(surname) or pinyin(surname)
    return [(given, Mark.GIVEN), (surname, Mark.WORD), (pinyin(given), Mark.PINYIN), (reading, Mark.PINYIN)]


@cache
def nickname_pairs() -> frozenset[tuple[str, str]]:
    """Each English given name with each of its nicknames, both ways round."""
    from nicknames import NickNamer

    pairs = {(name, nick) for name, nicks in NickNamer().nickname_lookup.items() for nick in nicks}
    return frozenset(pairs | {(nick, name) for name, nick in pairs})


@cache
def formal_names() -> frozenset[str]:
    return frozenset(name for name, _ in nickname_pairs())
