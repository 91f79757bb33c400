"""The JSON in a page's scripts, as sites really write it. Decimals stay text, so "49.90" keeps its zero."""

import html
import json
import re
from contextlib import suppress
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborNode

from pagefold.web.document import Document, per_document

_decoder = json.JSONDecoder(strict=False, parse_float=str, parse_constant=lambda _: None)

_OPENING = re.compile(r"[{\[]")
# Each first branch passes over a string, so that only what lies between strings is changed.
_STRING = r'("(?:[^"\\]++|\\.)*+"?)'
_WRAPPING = re.compile(rf"{_STRING}|<!\[CDATA\[|\]\]>|<!--|-->", re.DOTALL)
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[}}\],])", re.DOTALL)
_BAD_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[\da-fA-F]{4})|\\')
_INCH_MARK = re.compile(r'(?<=\d)"(?!\s*+[,:}\]]|\s++")')
# json-repair is slow, and more than linear on some input.
_LONGEST_REPAIRED = 30_000
_MOST_REPAIRS = 10  # scripts of one page

_LITERAL = re.compile(r"""[=(:,]\s*+(?:(\{\s*+"|\[\s*+\{\s*+")|JSON\.parse\(\s*+(["']))""")
_QUOTED = {quote: re.compile(rf"((?:[^{quote}\\]++|\\.)*+){quote}", re.DOTALL) for quote in "\"'"}
_JAVASCRIPT_ESCAPE = re.compile(r"""\\x([\da-fA-F]{2})|\\(')|(\\.)|(")""", re.DOTALL)
_MOST_FAILURES = 20  # in one script: each costs a pass over it


class Script:
    """An inline script, read only if asked for."""

    def __init__(self, node: LexborNode, *, repair: bool) -> None:
        self._node = node
        self._repair = repair
        self.type = node.attrs.sget("type").lower()

    @cached_property
    def text(self) -> str:
        return self._node.text()

    @cached_property
    def values(self) -> list[Any]:
        return (
            read_loose_json(self.text, repair=self._repair) if "json" in self.type else _literals(self.text)
        )


@per_document
def json_ld_scripts(document: Document) -> list[Script]:
    nodes = document.tree.css('script[type*="ld+json" i]')
    return [Script(node, repair=place < _MOST_REPAIRS) for place, node in enumerate(nodes)]


@per_document
def other_scripts(document: Document) -> list[Script]:
    nodes = document.tree.css('script:not([src], [type*="ld+json" i])')
    return [Script(node, repair=False) for node in nodes]


def json_ld(document: Document) -> list[Any]:
    return [value for script in json_ld_scripts(document) for value in script.values]


def script_values(document: Document, min_size: int = 0) -> list[Any]:
    """The JSON values in all scripts of at least `min_size` characters, JSON-LD among them."""
    scripts = (*json_ld_scripts(document), *other_scripts(document))
    return [value for script in scripts if len(script.text) >= min_size for value in script.values]


def read_loose_json(text: str, *, repair: bool = True) -> list[Any]:
    """Every object or array in the text. One that was cut off is left out: its last value may be wrong."""
    with suppress(ValueError, RecursionError):
        return [_decoder.decode(text.strip())]
    text = _WRAPPING.sub(r"\1", text)
    if text.count("&quot;") > text.count('"'):
        text = html.unescape(text)
    text = _BAD_ESCAPE.sub(r"\1", text)
    tidied = _TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text))
    values: list[Any] = []
    position = 0
    while opening := _OPENING.search(tidied, position):
        try:
            value, position = _decoder.raw_decode(tidied, opening.start())
        except (ValueError, RecursionError):
            # A stray quote puts strings and comments out of step, so repair starts from the original.
            rest = tidied[opening.start() :] if values else text
            return values + (_repaired(rest) if repair else [])
        values.append(value)
    return values


def _repaired(text: str) -> list[Any]:
    from json_repair import repair_json

    if len(text) > _LONGEST_REPAIRED or not text.rstrip("; \t\r\n/*->").endswith(("}", "]")):
        return []
    text = _INCH_MARK.sub(r'\\"', text)
    try:
        return [_decoder.decode(repair_json(text, skip_json_loads=True, ensure_ascii=False))]
    except (ValueError, RecursionError):
        return []


def _literals(code: str) -> list[Any]:
    """The JSON that JavaScript assigns, passes or parses."""
    values, position, failures = [], 0, 0
    while failures < _MOST_FAILURES and (start := _LITERAL.search(code, position)):
        try:
            if start[1]:
                value, position = _decoder.raw_decode(code, start.start(1))
            else:
                value, position = _parsed_string(code, start.end(), start[2])
            values.append(value)
        except (ValueError, RecursionError):
            position, failures = start.end(), failures + 1
    return values


def _parsed_string(code: str, start: int, quote: str) -> tuple[Any, int]:
    def as_json(escape: re.Match[str]) -> str:
        return f"\\u00{escape[1]}" if escape[1] else escape[2] or escape[3] or '\\"'

    literal = _QUOTED[quote].match(code, start)
    if not literal:
        raise ValueError("the string does not end")
    text = _decoder.decode(f'"{_JAVASCRIPT_ESCAPE.sub(as_json, literal[1])}"')
    return _decoder.decode(text), literal.end()
