"""The content words of a text or a page, in English and Chinese."""

import re
from collections import Counter
from functools import lru_cache

from pagefold.cleaning.chinese import HAN, simplified
from pagefold.discovery.subjects.stop_words import STOP_WORDS
from pagefold.web.document import Document
from pagefold.web.text import text_of

_HAN_RUN = re.compile(f"[{HAN}]{{2,}}")
_SPACED_WORD = re.compile(rf"[^\W\d_{HAN}]{{3,}}")
# Jieba's tags for nouns, verbs, abbreviations and set phrases.
_CONTENT_TAGS = ("n", "v", "j", "l")
_MOST_CHARACTERS = 50_000  # a page has shown its subject by then
_HEADLINE_WEIGHT = 3


def page_terms(document: Document, anchor_text: str = "") -> Counter[str]:
    """Of the page's text, which has its outgoing links' in it, and of the title and the incoming link."""
    body = document.tree.body
    terms = Counter(terms_of(text_of(body) if body else ""))
    terms.update(terms_of(f"{document.title} {anchor_text}") * _HEADLINE_WEIGHT)
    return terms


def terms_of(text: str) -> list[str]:
    text = text[:_MOST_CHARACTERS]
    terms = [term for word in _SPACED_WORD.findall(text.lower()) if (term := _term(word))]
    if runs := _HAN_RUN.findall(text):
        terms += _chinese_terms(" ".join(runs))
    return terms


@lru_cache(maxsize=50_000)
def _term(word: str) -> str | None:
    if word.endswith("ies") and len(word) > len("ties"):
        singular = word[:-3] + "y"
    else:
        singular = word if word.endswith(("ss", "us", "is")) else word.removesuffix("s")
    return None if word in STOP_WORDS or singular in STOP_WORDS else singular


def _chinese_terms(text: str) -> list[str]:
    import rjieba

    return [
        word
        for word, tag in rjieba.tag(simplified(text))
        if len(word) > 1 and tag.startswith(_CONTENT_TAGS) and word not in STOP_WORDS
    ]
