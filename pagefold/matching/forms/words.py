"""Splits titles, organizations, addresses and prose into marked terms."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from pagefold.cleaning.chinese import HAN
from pagefold.matching.forms import lexicon
from pagefold.matching.forms.terms import Mark, Term, fenced
from pagefold.matching.forms.text import has_han, pinyin, segment

_LONG_NUMBER = 5  # digits from which a number is a code, not an amount
_LONGEST_ACRONYM = 8
_MEMORY_SIZES = frozenset(str(2**power) for power in range(3, 10))  # 128G is not a weight

_UNIT = "|".join(sorted(map(re.escape, lexicon.UNITS), key=len, reverse=True))
_PIECE = f"([{HAN}]+)|([a-z0-9]+(?:[-/.][a-z0-9]+)*)"
_TOKEN = re.compile(_PIECE)
_TOKEN_OR_QUANTITY = re.compile(rf"(\d{{1,9}}(?:\.\d{{1,9}})?)[ -]?({_UNIT})(?![a-z0-9]|[ -]\d\b)|{_PIECE}")
_APOSTROPHE = re.compile(r"(?<=[a-z])['`](?=[a-z])")
_ARTICLE = re.compile(
    r"a (?<![\w.-]a )(?<!vitamin a )(?<!type a )(?<!grade a )(?<!class a )"
    r"(?!ltd|limited|inc\b|llc)(?=[a-z]{3})"
)
_LETTER_FOR_WORD = re.compile(r"(?:size|[,-](?= [sml]$)) [sml]\b|(?:part|book|vol\.?|volume) [ivx]\b| i$")
_LONE_LETTER = re.compile(r" [smlivx]\b")
_LETTER_WORDS = {"s": "small", "m": "medium", "l": "large", "i": "1", "v": "5", "x": "10"}
_SIGN = re.compile(r"(?:(?<=[a-z0-9])\+\+?|(?<=\b[a-z])#)(?![a-z0-9])")  # C++, C#, S9+
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_NUMBER = re.compile(r"0*(\d+)(?:(\.\d*[1-9])0*|\.0+|st|nd|rd|th)?")
_PART = re.compile(r"\d+(?:\.\d+)+[a-z]*|[a-z0-9]+")
_NUMBERS_ONLY = re.compile(r"[\d.]{1,4}(?:[-/][\d.]{1,4})+(?:mm|st|nd|rd|th)?")  # a range or a fraction
_CORE = re.compile(r"\|\d{3,}\|")
_LETTERED_NUMBER = re.compile(r"\d\d?[a-z]")
_LABELLED_NUMBER = re.compile(r"(?:v|vol|no)\.?(\d[\d.]*)")
_KNOWN_CHINESE = re.compile(
    f"({'|'.join(word for word in lexicon.TITLE_WORDS if has_han(word) and len(word) > 2)})"
)
_TIMES = re.compile(r"(?<=\d) ?[x*] ?(?=[\d.]+(?: ?[x*] ?[\d.]+)? ?[cm]m\b)")  # in 120x170cm
_LEGAL_FORM = re.compile(lexicon.CHINESE_LEGAL_FORMS)
_LIGHT_IN_NAMES = re.compile(f"({lexicon.CHINESE_LIGHT_WORDS})")
_LIGHT_IN_ADDRESSES = re.compile(f"({lexicon.CHINESE_ADDRESS_WORDS})")
_CHINESE_HOUSE = re.compile(r"[路街道巷弄](\d+)")
_HOUSE = re.compile(r"(?<![\w#])(\d+)(?:[a-z]|-\d+)?,? +(?!floor|fl\b)[a-z0-9]")
_UNIT_NUMBER = re.compile(r"(?:\b(?:suite|ste|unit|apt|apartment|flat|room|floor)\b\.?|#) ?\w+")


def title_terms(text: str) -> list[Term]:
    terms: list[Term] = []
    for amount, unit, han, token in _TOKEN_OR_QUANTITY.findall(_TIMES.sub(" ", _tidied(text))):
        if amount:
            mark, base, size = lexicon.UNITS["gb" if unit == "g" and amount in _MEMORY_SIZES else unit]
            rounded = float(f"{float(amount) * size:.4g}")
            if mark is Mark.RATING and rounded >= 10:  # shops drop the decimals of these
                rounded //= 1
            terms.append((f"|{rounded:.12g}|{base}", mark))
        elif han:
            for word in _chinese_words(han):
                known = lexicon.TITLE_WORDS.get(word)
                terms += [known] if known else _characters(word)
        else:
            terms += _latin(token, lexicon.TITLE_WORDS)
    # Shops agree on a model's number more often than on the letters around it.
    cores = [
        core for word, mark in terms if mark is Mark.CODE for core in _CORE.findall(word) if core != word
    ]
    return terms + [(core, Mark.PAIR) for core in cores]


def organization_terms(text: str) -> list[Term]:
    text = _LEGAL_FORM.sub(" ", text.replace(lexicon.CHINESE_BRANCH, " branch "))
    terms = list(_short_text(text, lexicon.ORGANIZATION_WORDS, _LIGHT_IN_NAMES))
    core = [term for term in terms if term[0] not in lexicon.LEGAL_FORMS] or terms
    if has_han(text):
        readings = [pinyin(pair) for pair, mark in core if mark is Mark.PAIR][:5:2]
        return core + [(reading, Mark.PINYIN) for reading in readings]
    return core + _acronym(core) + _acronym(terms)


def label_terms(text: str) -> list[Term]:
    """For a category: a few words, of which none is light."""
    terms = list(_short_text(text, lexicon.ORGANIZATION_WORDS, _LIGHT_IN_NAMES)) or [
        (word, Mark.WORD) for word in _PART.findall(text)
    ]
    return [term for term in terms if term[0] not in lexicon.LEGAL_FORMS] or terms


def address_terms(text: str) -> list[Term]:
    terms = list(_short_text(text, lexicon.ADDRESS_WORDS, _LIGHT_IN_ADDRESSES))
    found = _CHINESE_HOUSE.search(text) if has_han(text) else _HOUSE.search(_UNIT_NUMBER.sub("", text))
    if not found:
        return terms
    house = fenced(found[1])
    return [(house, Mark.HOUSE), *(term for term in terms if term[0] != house)]


def _chinese_words(han: str) -> Iterator[str]:
    """The words that matter to a match are found first, since the segmenter would cut some of them up."""
    for at, run in enumerate(_KNOWN_CHINESE.split(han)):
        yield from [run] if at % 2 else segment(run)


def _tidied(text: str) -> str:
    """Each pattern is tried only where it could match, since that is most of the work on a long text."""
    if "'" in text or "`" in text:
        text = _APOSTROPHE.sub("", text)
    if "a " in text:
        text = _ARTICLE.sub("", text)
    if _LONE_LETTER.search(text):
        text = _LETTER_FOR_WORD.sub(_spelt_out, text)
    if "+" in text or "#" in text:
        text = _SIGN.sub(lambda sign: " sharp" if sign[0] == "#" else " plus", text)
    return _THOUSANDS.sub("", text) if "," in text else text


def _spelt_out(found: re.Match[str]) -> str:
    return found[0][:-1] + _LETTER_WORDS[found[0][-1]]


def _short_text(text: str, known: Mapping[str, Term], light: re.Pattern[str]) -> Iterator[Term]:
    """Chinese goes by characters and their pairs, since short names cut across words."""
    for han, token in _TOKEN.findall(_tidied(text)):
        if token:
            yield from _latin(token, known)
            continue
        for at, run in enumerate(light.split(han)):
            if run:
                yield from [(run, Mark.LIGHT)] if at % 2 else _characters(run)


def _characters(han: str) -> list[Term]:
    singles = [(character, Mark.WORD) for character in han if character not in lexicon.STOP_WORDS]
    return singles + [(first + second, Mark.PAIR) for first, second in pairwise(han)]


def _latin(token: str, known: Mapping[str, Term]) -> list[Term]:
    if token in known:
        return [known[token]]
    if token.isalpha():
        if len(token) == 1 and token != "w":  # it tells things apart as a number does: vitamin C, block B
            return [(token, Mark.NUMBER)]
        return [] if token in lexicon.STOP_WORDS else [(token, Mark.WORD)]
    labelled = _LABELLED_NUMBER.fullmatch(token)
    if number := _NUMBER.fullmatch(labelled[1] if labelled else token):
        is_code = len(number[1]) >= _LONG_NUMBER
        return [(f"|{number[1]}{number[2] or ''}|", Mark.CODE if is_code else Mark.NUMBER)]
    parts = _PART.findall(token)
    joined = "".join(parts)
    if joined.isalpha() and all(len(part) == 1 for part in parts):
        return [(joined, Mark.WORD)]
    has_word = any(part.isalpha() and len(part) > 3 for part in parts)
    if len(parts) > 1 and (has_word or joined.isalpha() or _NUMBERS_ONLY.fullmatch(token)):
        return [term for part in parts for term in _latin(part, known)]
    return [(fenced(joined), Mark.NUMBER if _LETTERED_NUMBER.fullmatch(joined) else Mark.CODE)]


def _acronym(terms: list[Term]) -> list[Term]:
    initials = "".join(word[0] for word, _ in terms)
    return [(initials, Mark.ACRONYM)] if 1 < len(initials) <= _LONGEST_ACRONYM and initials.isalpha() else []
