import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagefold.extraction.rules import SiteRuleSet, evaluator
from pagefold.schemas.config.loading import ConfigError
from pagefold.schemas.errors import RefusedError
from pagefold.web.text import text_of
from tests.support.pages import URL, config_of, document_of

SITE = '[sites."shop.example"]\n'
ROWS = 'record = "//li"\nfields.name = ".//b"\nfields.price = ".//i"'


def extract(rules, html, url=URL, limits=""):
    return SiteRuleSet(config_of(f"{SITE}{rules}\n[limits]\n{limits}")).extract(document_of(html, url))


def stylesheet(body, namespaces=""):
    return (
        f'<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" {namespaces}>'
        f'<xsl:template match="/">{body}</xsl:template></xsl:stylesheet>'
    )


def xslt(body, namespaces=""):
    return f"xslt = '''{stylesheet(body, namespaces)}'''"


@pytest.mark.parametrize(
    ("rule", "wanted"),
    [
        ('"//h1"', "Oak Stool"),
        ('"//h1/text()"', "Oak"),
        ('"//a/@href"', "/oak"),
        ('"count(//li)"', "2"),
        ('"//li"', ["red", "blue"]),
        ("\"//p[re:test(., '^Now')]\"", "Now $49.00"),
        ('{ css = "p.price" }', "Now $49.00"),
        ('{ css = "a::attr(href)" }', "/oak"),
        ('{ css = "h1::text" }', "Oak"),
        (r"{ css = 'p', regex = '[\d.]+' }", "49.00"),
        (r"{ regex = 'Now \$(\d+)' }", "49"),
        (r"{ xpath = '//script', regex = 'sku = (\w+)' }", "A7"),
    ],
)
def test_a_rule_gives_the_text_of_what_it_selects(rule, wanted):
    html = """<h1>Oak <a href="/oak">Stool</a><script>sku = A7</script></h1>
        <p class="price">Now <b>$</b>49.00<ul><li>red<li>blue</ul>"""
    [record] = extract(f"fields.value = {rule}", html)
    assert (record.id, record.fields, record.found_by) == (URL, {"value": wanted}, {"value": "rule"})


@pytest.mark.parametrize(
    ("html", "xpath"),
    [
        ("<p>a</p></body></html><h1>Oak</h1>", "//h1"),
        ("<div>" * 1900 + "</div>" * 1900 + "<h1>Oak</h1>", "//h1"),
        ("<h1><p>Oak</p></h1>", "//h1/p"),
        ("<a><table><tr><td>Oak</table></a>", "//a/table/tbody/tr/td"),
        ("<div><wbr><b>Oak</b></div>", "//div/b"),
        ('<meta charset="gbk"><h1 title="青">Oak</h1>', "//h1[@title='青']"),
    ],
    ids=["stray end", "deep", "p in h1", "table in a", "void tag", "stale charset"],
)
def test_xpath_sees_the_tree_that_a_browser_builds(html, xpath):
    assert extract(f'fields.name = "{xpath}"', html)[0].fields == {"name": "Oak"}


TAGS = ["p", "b", "a", "h1", "ul", "li", "div", "table", "td", "form", "pre", "dl", "dd", "span hidden", "br"]
PIECES = [*(f"<{tag}>" for tag in TAGS), *(f"</{tag}>" for tag in TAGS), "x", " y", "<!--c-->", "&lt;p>"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_both_trees_show_the_same_text(html):
    tree = document_of(f"<body>{html}").tree
    assert evaluator.shown_text(evaluator.parse(tree.html)) == text_of(tree.body)


def test_rules_cover_subdomains_and_the_longest_host_wins():
    config = config_of(f'{SITE}fields.a = "//h1"\n[sites."M.shop.example"]\nfields.b = "//h1"')

    def names(host):
        records = SiteRuleSet(config).extract(document_of("<h1>Oak</h1>", f"https://{host}/1"))
        return records and list(records[0].fields)

    assert names("www.shop.example") == ["a"]
    assert names("m.shop.example") == ["b"]
    assert names("othershop.example") is None


def test_rules_that_select_nothing_give_no_record():
    assert extract('fields.name = "//h1"', "<p>Nothing") == []


def test_a_missing_value_stays_on_its_row():
    records = extract(ROWS, "<ul><li><div><b>Oak</b></li><li><div><b>Elm</b><i>$9</i></li></ul>")
    assert [record.fields for record in records] == [{"name": "Oak"}, {"name": "Elm", "price": "$9"}]


def test_a_row_is_the_listing_that_its_first_field_links_to():
    html = '<li><a href="/cart">Add</a><a href="/p/7?utm_source=x"><b>Oak</b></a>'
    assert extract(ROWS, html)[0].listing == "shop.example/p/7"
    assert extract(f'{ROWS}\nlink = ".//a[1]"', html)[0].listing == "shop.example/cart"


@pytest.mark.parametrize(
    "rules",
    [
        r"fields.name = { xpath = '//h1', regex = '(a|aa)+\1$' }",
        'fields.name = "//*[count(//*[count(//*[count(//*)])])]"',
        xslt('<xsl:for-each select="//*">' * 4 + "<xsl:if test='false()'/>" + "</xsl:for-each>" * 4),
    ],
    ids=["regex", "xpath", "xslt"],
)
def test_a_slow_rule_is_refused_and_the_next_page_goes_on(rules):
    with pytest.raises(RefusedError, match=r"shop.example take over 0.1 s .*rule_seconds"):
        extract(rules, f"<h1>{'a' * 80}!</h1>{'<p>' * 500}", limits="rule_seconds = 0.1")
    assert extract('fields.name = "//h1"', "<h1>Oak</h1>")[0].fields == {"name": "Oak"}


def test_too_many_rows_are_refused():
    with pytest.raises(RefusedError, match="records_per_page"):
        extract(ROWS, "<li><b>a</b>" * 3, limits="records_per_page = 2")


def test_a_stylesheet_beside_the_config_gives_the_pages_record(tmp_path):
    (tmp_path / "shop.xsl").write_text(
        stylesheet('<record><name><xsl:value-of select="//h1"/></name></record>')
    )
    config = config_of(f'{SITE}xslt = "shop.xsl"', folder=tmp_path)
    [record] = SiteRuleSet(config).extract(document_of("<p>a</html><h1>Oak"))
    assert (record.id, record.fields) == (URL, {"name": "Oak"})


@pytest.mark.parametrize(
    ("prefix", "namespace"), [("", ""), ("h:", 'xmlns:h="http://www.w3.org/1999/xhtml"')]
)
def test_a_stylesheet_gives_rows_with_or_without_the_xhtml_namespace(prefix, namespace):
    row = '<record link="{@href}"><field name="名称"><xsl:value-of select="."/></field></record>'
    rules = xslt(f'<records><xsl:for-each select="//{prefix}a">{row}</xsl:for-each></records>', namespace)
    records = extract(rules, '<a href="/7">Oak</a><a href="/8">Elm</a>')
    assert [(r.fields["名称"], r.listing) for r in records] == [
        ("Oak", "shop.example/7"),
        ("Elm", "shop.example/8"),
    ]


def test_a_stylesheet_can_neither_read_nor_write_a_file(tmp_path):
    private, written = tmp_path / "private.xml", tmp_path / "written.txt"
    private.write_text("<a>private</a>")
    with pytest.raises(RefusedError, match="denied"):
        extract(xslt(f"<r><name><xsl:value-of select=\"document('{private}')\"/></name></r>"), "<p>")
    exslt = 'xmlns:e="http://exslt.org/common" extension-element-prefixes="e"'
    with pytest.raises(RefusedError):
        extract(xslt(f'<e:document href="{written}" method="text">x</e:document>', exslt), "<p>")
    assert not written.exists()


def test_a_stylesheet_that_pulls_in_a_file_is_a_config_mistake(tmp_path):
    private = tmp_path / "private.xsl"
    private.write_text(stylesheet("private"))
    including = stylesheet("").replace("<xsl:template", f'<xsl:include href="{private}"/><xsl:template')
    with_entity = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{private}">]>{stylesheet("&e;")}'
    for source in (including, with_entity):
        with pytest.raises(ConfigError, match="xslt"):
            config_of(f"{SITE}xslt = '''{source}'''")


def test_all_mistakes_in_rules_are_listed_at_once():
    with pytest.raises(ConfigError) as raised:
        config_of(f"""{SITE}record = "//li["
            fields.a = {{ css = "p >" }}
            fields.b = {{ xpath = "//p", regex = "(" }}
            fields.c = "//p[ends-with(., 'x')]"
            fields.d = {{ xpath = "//p", css = "p" }}
            fields.e = {{}}
            [sites."other.example"]
            xslt = "missing.xsl"
            """)
    message = str(raised.value)
    assert "7 mistakes" in message
    for part in ("not valid XPath", "CSS selector", "valid regex", "ends-with()", "not both", "missing.xsl"):
        assert part in message


@pytest.mark.parametrize("heading", ["Access Denied", "访问过于频繁，请输入验证码"])
def test_the_heading_of_a_block_page_is_no_record(heading):
    assert extract('fields.name = "//h1"', f"<h1>{heading}</h1>") == []
