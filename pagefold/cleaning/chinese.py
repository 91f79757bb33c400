"""Chinese script, for the stages that compare words."""

from collections.abc import Callable
from functools import cache

HAN = "\u3400-\u9fff"  # for a character class


def simplified(text: str) -> str:
    return _converter()(text)


@cache
def _converter() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert
