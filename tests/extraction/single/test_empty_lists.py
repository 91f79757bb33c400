import pytest

from pagefold.extraction.single import says_list_is_empty
from tests.support.pages import document_of


@pytest.mark.parametrize(
    "notice",
    [
        "No products found.",
        "0 results",
        "Sorry, no jobs match your search. Try other words.",
        "There are currently no open positions",
        "No products were found matching your selection.",
        "暂无相关职位",
        "抱歉，没有找到与“茶壶”相关的商品",
    ],
)
def test_a_notice_says_that_the_list_is_empty(notice):
    assert says_list_is_empty(document_of(f"<h1>Stools</h1><p>{notice}</p>"))


@pytest.mark.parametrize(
    "html",
    [
        "<div id='app'></div>",
        "<p>No items in your cart</p>",
        "<a href='/cart'>0 items</a><p>No products</p>",
        "<p>No reviews found</p>",
        "<p>10 results</p>",
        "<p hidden>No results</p>",
        "<title>Access denied</title><p>No results</p>",
    ],
)
def test_other_pages_without_rows_do_not(html):
    assert not says_list_is_empty(document_of(html))
