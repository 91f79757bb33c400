import re
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagefold.extraction.labels import SYNONYM, concepts, label_fit, name_for_label, split_label
from pagefold.extraction.naming.guessing import guess_type
from pagefold.extraction.shapes import field_fit, shape_fit, typed_part
from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.field_types import FieldType


@pytest.mark.parametrize(
    ("label", "name", "kind"),
    [
        ("Mfg Part#:", "mpn", "identifier"),
        ("Art.-Nr.", "sku", "identifier"),
        ("Item No.", "sku", "identifier"),
        ("salePrice", "price", "price"),
        ("品 牌：", "maker", "category"),
        ("联系电话", "office_phone", "phone"),
        ("Company name", "name", "organization"),
        ("Salary", "薪资", "text"),
        ("Author(s)", "author", "person"),
        ("Shelf life", "shelf_life", "text"),
    ],
)
def test_a_label_fits_the_field_that_it_means(label, name, kind):
    assert label_fit(label, name, FieldSpec(type=kind)) >= SYNONYM


@pytest.mark.parametrize(
    ("label", "name", "kind"),
    [("Fax", "phone", "phone"), ("Brand name", "name", "title"), ("运费", "price", "price")],
)
def test_a_label_of_another_concept_does_not_fit(label, name, kind):
    assert label_fit(label, name, FieldSpec(type=kind)) == 0


def test_a_users_own_label_beats_a_synonym_which_beats_a_related_word():
    spec = FieldSpec(type="price", labels=("Club rate",))
    fits = [label_fit(label, "price", spec) for label in ("club rate:", "售价", "List price", "Colour")]
    assert fits == sorted(set(fits), reverse=True)


@pytest.mark.parametrize(
    ("text", "pair"),
    [
        ("Brand: Acme", ("Brand", "Acme")),
        ("日期：2026-04-10 22:06", ("日期", "2026-04-10 22:06")),
        ("Item #123", ("Item #", "123")),
        ("ISBN-13: 9780000000002", ("ISBN-13", "9780000000002")),
        ("Opens at 12:30", None),
        ("https://shop.example", None),
        ("Ann Lee #20", None),
        ("Well, here is the thing: it works", None),
    ],
)
def test_only_a_label_is_split_from_its_value(text, pair):
    assert split_label(text) == pair


def test_labels_become_field_names():
    labels = ("Manufacturer:", "出版社", "Shelf Life", "保质期")
    assert list(map(name_for_label, labels)) == ["brand", "publisher", "shelf_life", "保质期"]


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("price", ["$9,970", "829,99 EUR", "1 299,00 zł", "¥1.5万", "259元"]),
        ("phone", ["(415) 555-0143", "415/555-0143", "+44 20 7946 0958", "0571-55550143"]),
        ("date", ["June 29, 2026", "11-23-2026", "2026年3月1日", "3 days ago", "2026-03-01 10:00"]),
        ("year", ["1994", "(2010)"]),
        ("number", ["9.7", "1,204"]),
        ("url", ["www.shop.example", "https://shop.example/p?a=1"]),
        ("email", ["ann@shop.example"]),
        ("identifier", ["4345B001", "TK-170S", "9780000000002"]),
        ("address", ["12 Mill Road, Leeds", "Austin, TX", "杭州市西湖区文三路90号"]),
        ("organization", ["Acme Tools Ltd", "杭州青禾科技有限公司"]),
        ("person", ["Ann Lee", "J. R. van Dam", "王小明"]),
        ("availability", ["In stock", "Sold out", "有货"]),
    ],
)
def test_a_value_looks_like_its_type(kind, texts):
    assert [guess_type([text]) for text in texts] == [kind] * len(texts)


def test_a_typed_value_is_found_inside_a_text():
    assert typed_part("Now only $1,299.50 each", "price") == "$1,299.50"
    assert typed_part("Posted on March 1, 2026 by Ann", "date") == "March 1, 2026"


def test_a_fields_name_can_say_more_than_its_type():
    spec = FieldSpec(type="identifier")
    assert field_fit("978-0000000002", "isbn_13", spec) > field_fit("TK-170S", "isbn_13", spec)


def test_every_concept_has_real_types_and_a_valid_pattern():
    for concept in concepts().values():
        assert set(concept.types) <= set(get_args(FieldType))
        assert concept.pattern is None or re.compile(concept.pattern)


@given(st.text(max_size=80), st.sampled_from(get_args(FieldType)))
def test_any_text_has_a_fit_between_zero_and_one(text, kind):
    spec = FieldSpec(type=kind)
    assert 0 <= shape_fit(text, kind) <= 1
    assert 0 <= label_fit(text, text[::-1], spec) <= 1
    assert all(split_label(text) or ())
