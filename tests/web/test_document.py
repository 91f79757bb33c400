import cramjam
import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from pagefold.schemas.errors import RefusedError
from pagefold.web.text import text_of
from tests.support.pages import document_of


def shown(body, **options):
    return text_of(document_of(body, **options).tree.body)


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("\ufeff<h1>李喆文集".encode(), "text/html; charset=gbk"),
        ("<h1>李喆文集".encode("gbk"), "text/html; charset=gb2312"),
        ('<meta charset="gbk"><h1>李喆文集'.encode("gbk"), "text/html"),
        ("<h1>李喆文集".encode("utf-16"), "text/html"),
        ("<h1>李喆文集".encode(), "application/octet-stream"),
        ('\ufeff<meta charset="gbk"><h1>李喆文集', "text/html; charset=latin1"),
    ],
    ids=["mark beats header", "gb2312 is gbk", "meta", "utf-16", "mislabelled", "already text"],
)
def test_a_body_is_decoded_as_a_browser_would(body, content_type):
    assert shown(body, headers={"content-type": content_type}) == "李喆文集"


@pytest.mark.parametrize(
    ("packing", "header"),
    [(cramjam.gzip, ""), (cramjam.zstd, "zstd"), (cramjam.brotli, "br"), (cramjam.zlib, "deflate")],
)
def test_a_compressed_body_is_unpacked_up_to_the_limit(packing, header):
    body, headers = b"<h1>Oak</h1>" + b" " * 5000, {"content-encoding": header}
    assert shown(bytes(packing.compress(body)), headers=headers) == shown(body, headers=headers) == "Oak"
    with pytest.raises(RefusedError, match=r"unpacks to over 1,000 bytes \(limits.page_bytes"):
        shown(bytes(packing.compress(body)), headers=headers, page_bytes=1000)


def test_a_compressed_body_that_is_cut_short_is_refused():
    with pytest.raises(RefusedError, match="damaged"):
        shown(bytes(cramjam.gzip.compress(b"<h1>Oak</h1>"))[:-5])


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<b>$</b>49<span>.00</span>", "$49.00"),
        ("<div>Oak</div><div>Stool<br>Set</div>", "Oak Stool Set"),
        ("<table><tr><td>Oak<td>Stool</table>", "Oak Stool"),
        ("<p> Oak&nbsp;\n Stool<!-- old --><script>var a</script><style>p{}</style>", "Oak Stool"),
        ('Oak <i hidden>Elm</i><i style="DISPLAY: none">Ash</i>Stool', "Oak Stool"),
        ("<p>Oak</p></body></html><h1>Stool</h1>", "Oak Stool"),
        ('<p>Oak</p><iframe src="a"/><h1>Stool</h1>', "Oak Stool"),
        ("<div>" * 1900 + "Oak Stool", "Oak Stool"),
    ],
    ids=["inline", "blocks", "cells", "unshown", "hidden", "stray end", "saved as xml", "deep"],
)
def test_text_is_as_the_page_shows_it(html, text):
    assert shown(html) == text


def test_links_are_relative_to_the_base_element():
    assert document_of('<base href="/en/">').base_url == "https://shop.example/en/"


@pytest.mark.parametrize(
    ("html", "headers", "language"),
    [
        ('<html lang="de-AT">', {"content-language": "en"}, "de-AT"),
        ('<meta property="og:locale" content="zh_CN">', {}, "zh-CN"),
        ("<p>", {"content-language": "fr, en"}, "fr"),
        ('<html lang="{{ lang }}">', {}, None),
    ],
)
def test_the_language_is_the_one_declared(html, headers, language):
    assert document_of(html, headers=headers).language == language


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "text/html"),
        (b"%PDF-1.7\n1 0 obj", ""),
        (b'{"name": "Oak"}', "application/json"),
        (b"<svg></svg>", "image/svg+xml"),
    ],
)
def test_a_body_that_is_not_html_is_refused(body, content_type):
    with pytest.raises(RefusedError, match="not HTML"):
        document_of(body, headers={"content-type": content_type})


UNCLOSED = "".join(f"<b id={n}>" for n in range(1900))


@pytest.mark.parametrize(
    ("html", "limits", "named"),
    [
        ("青" * 400, {"page_bytes": 1000}, "page_bytes"),
        ("<div>" * 200_000, {}, "nesting"),
        ("<table>" + "<span>" * 3000, {"parse_seconds": 0.000001}, "parse_seconds|nesting"),
        ("<table>" + "<span>" * 3000, {}, "nesting"),
        ("<p>" * 2000, {"elements_per_page": 1000}, "elements_per_page"),
        ("<a " + " ".join(f"a{n}" for n in range(200_000)) + ">", {}, "attributes_per_element"),
        (f"<p>{UNCLOSED}</p>" + "<p>x" * 100_000, {"parse_seconds": 0.05}, "parse_seconds"),
        ("<span>" * 1900 + "</x>" * 2_000_000, {"parse_seconds": 0.05}, "parse_seconds"),
    ],
    ids=["size", "deep", "slow", "deep beside a table", "wide", "attributes", "reopened", "stray ends"],
)
def test_a_page_past_a_limit_is_refused_by_its_name(html, limits, named):
    with pytest.raises(RefusedError, match=named):
        document_of(html, **limits)


def test_nesting_up_to_the_limit_passes():
    assert shown("<div>" * 48 + "Oak", nesting=50) == "Oak"
    with pytest.raises(RefusedError, match="nesting"):
        document_of("<div>" * 49 + "Oak", nesting=50)


def test_long_scripts_and_drawings_are_not_taken_for_huge_tags():
    numbers = "1 " * 50_000
    assert shown(f'<script>if (a<b) f([{numbers}])</script><svg><path d="{numbers}"/></svg>Oak') == "Oak"


PIECES = [
    "<p>",
    "<b>",
    "</b>",
    "<table>",
    "<td>",
    "<a href='",
    "'>",
    "<!--",
    "-->",
    "&amp",
    "青",
    "\r\n",
    "\0",
]


@given(st.integers(4050, 4096), st.lists(st.sampled_from([*PIECES, "<script>", "</script>"]), max_size=25))
def test_parsing_in_chunks_builds_the_same_tree_as_parsing_at_once(padding, pieces):
    html = "<p>".ljust(padding) + "".join(pieces)
    whole = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    assert document_of(html).tree.html == whole.html


@given(st.binary(max_size=200) | st.text(st.characters(), max_size=200))
def test_any_body_is_parsed_or_refused(body):
    try:
        assert document_of(body).tree.root.tag == "html"
    except RefusedError as error:
        assert "not HTML" in str(error) or "damaged" in str(error)
