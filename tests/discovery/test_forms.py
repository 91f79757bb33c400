import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagefold.discovery.forms.classifier import load_form_classifier
from pagefold.discovery.forms.features import Evidence
from pagefold.discovery.forms.interface import controls_of, searches_the_web
from pagefold.discovery.forms.reading import read_forms
from pagefold.schemas.config.discovery import Discovery
from pagefold.schemas.config.limits import Limits
from pagefold.schemas.sources import Control, Option
from tests.discovery.sample_web import FORMS


def forms_of(html):
    return read_forms(html, Limits())


@pytest.mark.parametrize(
    ("html", "names"),
    [
        ("<form><input name=a><form><input name=b></form><input name=c></form>", ["ac", "b"]),
        ("<form><input name=a><form><input name=b></form><input name=c>", ["a", "b"]),
        ("<table><form><tr><td><input name=a></td></tr></form></table><input name=b>", ["a"]),
        ("<table><tr><form><input name=a> <input name=b></form></tr></table>", ["ab"]),
        ("<div><form><input name=a></div><input name=b></form><input name=c>", ["ab"]),
        ("<form><div><input name=a></form><input name=b></div>", ["a"]),
        ("</form><FORM\n><input name=a></FORM></html><form></form>", ["a", ""]),
        ("<form id=f></form><form><input name=a form=f><input name=b></form>", ["a", "b"]),
        ("<template><form><input name=a></form></template><noscript><form></form></noscript>", ["a", ""]),
        ("<!-- <form> --><script>'<form>'</script><p title='<form>'><textarea><form></textarea><form-x>", []),
    ],
)
def test_forms_are_counted_by_their_tags_and_keep_their_controls(html, names):
    forms = forms_of(html)
    assert ["".join(widget.name for widget in form.widgets) for form in forms] == names
    assert [form.index for form in forms] == list(range(len(names)))


def test_controls_have_their_labels_and_options_but_no_hidden_values():
    (form,) = forms_of(
        """<form><input type=hidden name=token value=secret><input name=q placeholder="Any word">
        <label for=c>City * <select id=c name=city><option value=1>北京<option>Leeds</select></label>
        类型：<input type=radio name=t value=a>全职 <label><input type=radio name=t value=b> 兼职</label>
        Salary: <input type=NUMBER name=pay><button>Go</button></form>"""
    )
    assert controls_of(form) == [
        Control("token", "hidden", "", []),
        Control("q", "text", "Any word", []),
        Control("city", "select", "City", [Option("1", "北京"), Option("Leeds", "Leeds")]),
        Control("t", "radio", "类型", [Option("a", "全职"), Option("b", "兼职")]),
        Control("pay", "number", "Salary", []),
        Control("", "submit", "Go", []),
    ]


@pytest.mark.parametrize("name", FORMS)
def test_the_shipped_tree_knows_english_and_chinese_forms(name):
    (form,) = forms_of(FORMS[name].html)
    searchable, rule = load_form_classifier(Discovery()).classify(Evidence(form))
    assert searchable == (FORMS[name].is_interface or name in ("google", "百度"))
    assert rule.startswith("IF ")
    assert rule.endswith("THEN searchable" if searchable else "THEN not searchable")


def test_the_published_tree_asks_only_about_its_17_features():
    (form,) = forms_of(FORMS["站内搜索"].html)
    evidence = Evidence(form)
    searchable, rule = load_form_classifier(Discovery(form_features="structural")).classify(evidence)
    assert searchable
    assert len(evidence.features("structural")) == 17
    assert rule.split()[1] in evidence.features("structural")


@pytest.mark.parametrize(
    ("action", "is_engine"),
    [
        ("https://www.google.co.uk/search", True),
        ("https://cn.bing.com/search", True),
        ("https://uk.search.yahoo.com/search", True),
        ("https://www.sogou.com/web", True),
        ("https://books.google.com/books", False),
        ("https://autos.yahoo.com/find", False),
        ("https://google.com.shop.example/search", False),
        ("https://also.com/search", False),
    ],
)
def test_a_web_engine_is_told_from_its_firms_databases(action, is_engine):
    assert searches_the_web(forms_of("<form><input name=q></form>")[0], action) == is_engine


def test_an_engine_hosted_on_the_sites_own_page_is_still_an_engine():
    (form,) = forms_of("<form><input type=hidden name=cx><input type=hidden name=cof><input name=q></form>")
    assert searches_the_web(form, "https://shop.example/results")


PIECES = [
    *("<form>", "</form>", "<form id=f action>", "<table>", "<tr>", "<td>", "</table>", "<div>", "</div>"),
    *(
        "<input>",
        "<input form=f type=radio value>",
        "<input id=i>",
        "<label for=i>",
        "<label for>",
        "<select>",
    ),
    *(
        "<option value>",
        "<button>",
        "<a>",
        "<svg>",
        "<!--c-->",
        "<template>",
        "搜索",
        "\ud800",
        "\0",
        "<frameset>",
    ),
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), min_size=10, max_size=10))
def test_tag_soup_gives_each_control_to_one_form_at_most(pages):
    for html in pages:
        forms = forms_of(html)
        assert len(forms) <= html.count("<form")
        controls = sum(map(html.count, ("<input", "<select", "<button")))
        assert sum(len(controls_of(form)) for form in forms) <= controls
        assert all(Evidence(form).features("signs")["points_for"] >= 0 for form in forms)
