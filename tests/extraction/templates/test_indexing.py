from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from pagefold.extraction.templates.indexing import IndexedLookup
from pagefold.extraction.templates.locators import Locator, Lookup, Step

PIECES = [
    "<div>",
    "<div id=a>",
    '<div class="a b">',
    "<b class='b\ta'>",
    "<b>",
    "</div>",
    "</b>",
    "Brand: ",
    "x",
    "y",
]
STEPS = [Step("div"), Step("div", "id", "a"), Step("div", "class", "b"), Step("b", "class", "a"), Step("b")]


@given(
    st.lists(st.sampled_from(PIECES), max_size=20).map("".join),
    st.lists(st.sampled_from(STEPS), min_size=1, max_size=2).map(tuple),
    st.sampled_from(["", "Brand:"]),
)
@settings(derandomize=True, max_examples=300, deadline=None)
def test_an_indexed_lookup_reads_what_a_plain_one_does(html, anchor, label):
    tree, locator = LexborHTMLParser(html), Locator(anchor, label)
    plain, indexed = Lookup(tree), IndexedLookup(tree)
    assert (indexed.read(locator), indexed.read_all(locator)) == (
        plain.read(locator),
        plain.read_all(locator),
    )
