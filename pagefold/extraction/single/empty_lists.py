"""Pages that say their list is empty. Unlike a page that can't be read, they withdraw its earlier rows."""

import re

from pagefold.extraction.single.error_pages import is_error_page
from pagefold.web.document import Document
from pagefold.web.text import shown_texts, text_of

_THINGS = (
    r"(?:(?:matching|search|open|current|job) )?(?:results|matches|products|items|listings|records|entries"
    r"|jobs|positions|openings|vacancies|businesses|companies)"
)
_THINGS_IN_CHINESE = (
    "(?:搜索)?(?:[结結]果|商品|宝贝|[产產]品|[职職岗]位|商[家户]|企[业業]|公司|房源|[记記][录錄])"
)
# Each must be a whole sentence: "No items in your cart" says nothing of the list.
_NOTICE = re.compile(
    r"(?:(?:sorry|oops|很?抱歉|对不起)\W*)?"
    r"(?!(?:no|0) (?:items|products)\W*$)"  # an empty cart says this
    rf"(?:(?:there are (?:currently )?|(?:we )?found |showing |your search returned )?(?:no|0) {_THINGS}"
    r"(?: (?:were |are )?(?:found|available))?"
    r"(?: (?:for|match|matched|matching|in this category|at this time|at the moment|right now)\b.*)?"
    rf"|(?:[暂暫][时時]?[无無]|(?:[暂暫][时時]?)?[没沒]有(?:找到)?|未找到)(?:.{{0,30}}(?:相[关關]|符合[条條]件|匹配)的?)?"
    rf"{_THINGS_IN_CHINESE}|共(?:找到)? ?0 ?[条个件家]{_THINGS_IN_CHINESE})"
    r"(?:[.!。！，].*)?",
    re.IGNORECASE,
)
_LONGEST_NOTICE = 150


def says_list_is_empty(document: Document) -> bool:
    body = document.tree.body
    if body is None:
        return False
    notices = [text for text in shown_texts(body) if len(text) <= _LONGEST_NOTICE and _NOTICE.fullmatch(text)]
    # Many pages carry such a notice hidden, for a script to show.
    return bool(notices) and notices[0] in text_of(body) and not is_error_page(document)
