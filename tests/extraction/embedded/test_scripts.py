import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagefold.extraction.embedded.scripts import read_loose_json, script_values
from tests.support.pages import document_of

OAK = {"name": "Oak Stool"}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('{"name": "Oak Stool"};', [OAK]),
        ('// <![CDATA[\n{"name": "Oak Stool"}\n// ]]>', [OAK]),
        ('/*<![CDATA[*/{"name": "Oak Stool"}/*]]>*/', [OAK]),
        ('<!-- {"name": "Oak Stool"} -->', [OAK]),
        ('<!-- {"name": "Oak --> Elm"} -->', [{"name": "Oak --> Elm"}]),
        ('<!-- {"name": "24" Stool"} -->', [{"name": '24" Stool'}]),
        ('{"name": "Oak Stool"},{"name": "Elm"}', [OAK, {"name": "Elm"}]),
        ('{"name": "Oak Stool", // ours\n "url": "http://a",}', [OAK | {"url": "http://a"}]),
        ("{&quot;name&quot;: &quot;Oak Stool&quot;}", [OAK]),
        ('{"name": "Oak\nStool"}', [{"name": "Oak\nStool"}]),
        (r'{"name": "Ann\'s \d"}', [{"name": "Ann's d"}]),
        ('{"name": "The "Oak" Stool", "price": "5"}', [{"name": 'The "Oak" Stool', "price": "5"}]),
        ('{"name": "24" Stool", "url": "http://a"}', [{"name": '24" Stool', "url": "http://a"}]),
        ('{"name":"Oak 24" Stool"}', [{"name": 'Oak 24" Stool'}]),
        ('{"name":"Stool 24"","gtin8":"1"}', [{"name": 'Stool 24"', "gtin8": "1"}]),
        ('{"name": "Oak Stool" "sku": "7"}', [OAK | {"sku": "7"}]),
        ('{"price": 49.90}', [{"price": "49.90"}]),
        ('{"name": "Oak Stool", "price": 12', []),
        ("[" * 100_000 + "]", []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_json_is_read_as_sites_write_it(text, values):
    assert read_loose_json(text) == values


@pytest.mark.parametrize(
    "code",
    [
        'window.state = {"name": "Oak Stool"};',
        'start(1, {"name": "Oak Stool"}); a = {"b": c}',
        r"""a = JSON.parse('{\x22name\x22: "Oak Stool"}')""",
        r'a = JSON.parse("{\"name\": \"Oak Stool\"}")',
    ],
)
def test_json_is_found_inside_javascript(code):
    assert script_values(document_of(f"<script>{code}</script>")) == [OAK]


JSON = st.recursive(
    st.none() | st.integers() | st.text("ab/*,]}\\\"' 青", max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab", max_size=2), inner, max_size=3),
)


@given(JSON, st.sampled_from(["{};", "// <![CDATA[\n{}\n// ]]>", "/* a */ {}"]))
def test_wrapping_valid_json_changes_nothing_in_it(value, wrapper):
    assert read_loose_json(wrapper.format(json.dumps({"v": value}))) == [{"v": value}]


@given(st.text("{}[]\",:\\/*'a1 \n=(", max_size=40))
def test_any_script_gives_a_list_of_values(text):
    page = f'<script type="application/json">{text}</script><script>a = {text}</script>'
    assert isinstance(script_values(document_of(page)), list)
