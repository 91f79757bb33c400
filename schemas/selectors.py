"""Compiles the languages of site rules. A mistake is a ValueError whose message is for the user.

The libraries load on first use, because most configs have no rules.
"""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex
    from lxml import etree

_NAMESPACES = {"re": "http://exslt.org/regular-expressions", "set": "http://exslt.org/sets"}
_XSL = "{http://www.w3.org/1999/XSL/Transform}"
_STRING_LITERAL = re.compile(r"\"[^\"]*\"|'[^']*'")
_CALL = re.compile(r"([A-Za-z_][\w.-]*(?::[\w.-]+)?)\s*\(")
_KNOWN_CALL = re.compile(
    "and|or|div|mod|node|text|comment|processing-instruction|last|position|count|id|local-name|namespace-uri"
    "|name|string|concat|starts-with|contains|substring(-before|-after)?|string-length|normalize-space"
    "|translate|boolean|not|true|false|lang|number|sum|floor|ceiling|round|re:(test|match|replace)|set:.+"
)


def compile_xpath(xpath: str) -> "etree.XPath":
    from lxml import etree

    return etree.XPath(xpath, namespaces=_NAMESPACES)


def check_xpath(xpath: str) -> None:
    from lxml import etree

    # libxml2 looks a function up only when a page gets as far as calling it.
    for name in _CALL.findall(_STRING_LITERAL.sub("''", xpath)):
        if not _KNOWN_CALL.fullmatch(name):
            raise ValueError(f"{xpath!r} calls {name}(), which XPath 1.0 does not have")
    try:
        compile_xpath(xpath)(etree.Element("html"))
    except (etree.XPathError, ValueError, TypeError, re.error) as error:
        hint = '. For CSS, write { css = "…" }' if re.match(r"\w*[.#][A-Za-z]", xpath) else ""
        raise ValueError(f"{xpath!r} is not valid XPath: {error}{hint}") from None


def css_to_xpath(css: str) -> str:
    """Takes Scrapy's `::text` and `::attr(name)` too."""
    import cssselect

    def translate(selector: cssselect.Selector) -> str:
        path = cssselect.HTMLTranslator().selector_to_xpath(selector)
        match selector.pseudo_element:
            case None:
                return path
            case "text":
                return f"{path}/text()"
            case cssselect.FunctionalPseudoElement(name="attr", arguments=[attribute]):
                return f"{path}/@{attribute.value}"
        raise cssselect.SelectorError("the only pseudo-elements are ::text and ::attr(name)")

    try:
        return " | ".join(map(translate, cssselect.parse(css)))
    except cssselect.SelectorError as error:
        raise ValueError(f"{css!r} is not a valid CSS selector: {error}") from None


def compile_regex(pattern: str) -> "regex.Pattern[str]":
    import regex

    try:
        return regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"{pattern!r} is not a valid regex: {error}") from None


def compile_stylesheet(source: str) -> "etree.XSLT":
    from lxml import etree

    return etree.XSLT(etree.fromstring(source), access_control=etree.XSLTAccessControl.DENY_ALL)


def checked_stylesheet(source: bytes) -> str:
    """The stylesheet's text, free of all that would read another file while it is compiled."""
    from lxml import etree

    try:
        root = etree.fromstring(source, etree.XMLParser(resolve_entities="internal", no_network=True))
        if next(root.iter(f"{_XSL}import", f"{_XSL}include"), None) is not None:
            raise ValueError("a stylesheet can't read other files: replace xsl:import and xsl:include")
        text = etree.tostring(root, encoding="unicode")
        compile_stylesheet(text)
    except etree.LxmlError as error:
        raise ValueError(f"not valid XSLT 1.0: {error}") from None
    return text
