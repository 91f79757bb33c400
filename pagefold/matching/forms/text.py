"""One spelling for texts that differ only in case, width, accents or Chinese script."""

import re
import unicodedata
from html import unescape

from anyascii import anyascii

from pagefold.cleaning.chinese import HAN, simplified

_HAN_CHARACTER = re.compile(f"[{HAN}]")
_FOREIGN = re.compile(f"[^\\x00-\\x7f{HAN}]+")
_DECORATION = re.compile("[™®©℠]")
_COUNTED = re.compile(
    "(?<=第)[零一二三四五六七八九十百]{1,6}"
    "|(?<![零一二三四五六七八九十百])[一二三四五六七八九十][零一二三四五六七八九十百]{0,5}(?=[号楼层期卷册季幢栋室区路街巷弄代版]|单元|年级|分[店厂院])"
)


def fold(text: str) -> str:
    """Lower-case ASCII and simplified Chinese; other scripts are transliterated."""
    if "&" in text:
        text = unescape(text)
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", _DECORATION.sub("", text))
    if has_han(text):
        text = _COUNTED.sub(_arabic, simplified(text))
    return _FOREIGN.sub(_transliterated, text).lower()


def has_han(text: str) -> bool:
    return not text.isascii() and _HAN_CHARACTER.search(text) is not None


def segment(han: str) -> list[str]:
    """The words of a run of Chinese characters."""
    import rjieba

    return list(rjieba.cut(han))


def pinyin(han: str) -> str:
    return anyascii(han).lower()


def _transliterated(run: re.Match[str]) -> str:
    # Symbols would come out as their names, such as ":star:".
    return "".join(" " if unicodedata.category(c) == "So" else anyascii(c) for c in run[0])


def _arabic(numeral: re.Match[str]) -> str:
    from cn2an import cn2an

    try:
        return str(int(cn2an(numeral[0], "normal")))
    except ValueError:
        return numeral[0]
