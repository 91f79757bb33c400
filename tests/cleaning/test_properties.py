from typing import get_args

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagefold.cleaning.cleaner import Cleaner
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.errors import RefusedError
from pagefold.schemas.field_types import FieldType
from pagefold.schemas.records import Price

FIELDS = {kind: kind for kind in get_args(FieldType)} | {"latitude": "number"}
CLEANER = Cleaner(parse_config({"fields": FIELDS}))

PIECES = (
    "0 1 12 31 000 299 2024 5550143 ٣ ² １ . , - / ' : ; ( ) + % ° $ € ¥ kr 元 万 亿 千 "
    "块 十 三 点 年 月 日 k M e E+ "
    'May now was ext. x @ a.example & amp; #38; lt; n/a \u200b \u0301 \0 =" "'
)
texts = st.lists(st.sampled_from([*PIECES.split(" "), " "]), max_size=9).map("".join) | st.text()
values = st.recursive(
    texts | st.integers() | st.floats() | st.booleans() | st.none(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["amount", "currency", "name", "city"]), inner)
    ),
    max_leaves=4,
)


@settings(max_examples=400)
@given(texts | values, st.sampled_from([None, "https://shop.de/a/", "https://shop.cn/", "https://shop.us/"]))
def test_cleaning_again_changes_nothing(value, url):
    clean = CLEANER.clean(dict.fromkeys(FIELDS, value), source="shop", url=url)
    assert CLEANER.clean(clean, source="shop", url=url) == clean
    as_json = msgspec.json.decode(msgspec.json.encode(clean))
    assert CLEANER.clean(as_json, source="shop", url=url) == clean


@given(st.integers(0, 10**11), st.sampled_from([(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ",")]))
def test_a_price_with_cents_is_read_in_every_style(cents, marks):
    text = f"{cents // 100:,}".replace(",", marks[0]) + f"{marks[1]}{cents % 100:02} €"
    assert CLEANER.clean({"price": text}, source="shop") == {"price": Price(cents / 100, "EUR")}


@given(
    st.dates().filter(lambda day: day.year >= 1000),
    st.sampled_from(["%d %B %Y", "%b %d, %Y", "%Y年%m月%d日", "%d.%m.%Y", "%Y/%m/%d 10:30"]),
)
def test_a_day_is_read_in_every_style(day, style):
    assert CLEANER.clean({"date": day.strftime(style)}, source="shop") == {"date": day.isoformat()}


@pytest.mark.parametrize(
    ("value", "limit"),
    [("x" * 100_001, "value_characters"), (["x"] * 1001, "fields_per_record")],
    ids=["long", "many"],
)
def test_a_value_past_a_limit_is_refused(value, limit):
    with pytest.raises(RefusedError, match=f'"title" .*limits.{limit}'):
        CLEANER.clean({"title": value}, source="shop")
