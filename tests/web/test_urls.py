import pytest

from pagefold.web.urls import canonical_url, site_of

PAGE = "https://shop.example/p?id=1&size=m"


@pytest.mark.parametrize(
    "url",
    [
        "http://SHOP.example:80/a/../p?size=m&id=1#reviews",
        "https://shop.example/p?utm_source=mail&id=1&size=m&gclid=abc",
        "https://shop.example/p;jsessionid=0A1B2C?id=1&size=m&PHPSESSID=0a1b2c",
    ],
)
def test_tracking_and_session_parameters_make_no_other_page(url):
    assert canonical_url(url) == canonical_url(PAGE)


@pytest.mark.parametrize("url", ["https://shop.example/p?id=2&size=m", f"{PAGE}&sid=7", f"{PAGE}#!/item/2"])
def test_other_parameters_and_routes_do(url):
    assert canonical_url(url) != canonical_url(PAGE)


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://www.shop.example.co.uk/p", "example.co.uk"),
        ("https://item.example.com.cn/", "example.com.cn"),
        ("https://www.example.公司.cn/", "example.xn--55qx5d.cn"),
        ("https://ilka.github.io/", "ilka.github.io"),
        ("http://127.0.0.1:8000/", "127.0.0.1"),
    ],
)
def test_a_site_is_the_registered_domain(url, site):
    assert site_of(url) == site
