import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagefold.matching.forms import terms_of
from pagefold.matching.forms.terms import Mark
from pagefold.matching.forms.text import fold
from pagefold.matching.partition import partition_of

TYPES = "title text organization address category person name given identifier phone email url date".split()


def words(kind, text):
    return {word for word, mark in terms_of(kind, text) if mark < Mark.ACRONYM}


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("title", "X-200 (128 GB)", "x200 128gb"),
        ("title", "Flour 1.50 kg", "flour 1500g"),
        ("title", "Drive 1 TB", "drive 1,000GB"),
        ("title", "Mat 60x90cm", "mat 60 × 90 cm"),
        ("title", "Atlas Vol. II", "atlas volume 2"),
        ("title", "Shirt, size M, grey", "shirt size medium gray"),
        ("title", "Orla™ Kettle ★", "orla kettle"),
        ("organization", "Q.R.T. Co., Ltd.", "QRT"),
        ("organization", "廣東松溪有限責任公司", "广东松溪公司"),
        ("address", "12 West 4th Street, Apt 3", "12 W. Fourth St unit 3"),
        ("address", "长堤路二十八号", "长堤路２８号"),
        ("person", "O'Neil, Dr. Ann", "ann oneil"),
        ("identifier", "ISBN 0-8044-2957-X", "9780804429573"),
        ("identifier", "https://doi.org/10.1000/AB12", "doi:10.1000/ab12"),
        ("phone", "+12025550143 ext. 12", "(202) 555-0143"),
        ("email", "Ann+shop@Example.org", "mailto:ann@example.org"),
        ("url", "https://www.example.org/a/index.html", "example.org/a"),
    ],
)
def test_two_spellings_of_a_value_have_the_same_terms(kind, one, other):
    assert words(kind, one) == words(kind, other) != set()


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("identifier", "0000000000000"),
        ("identifier", "123456789"),
        ("phone", "000-000-0000"),
        ("title", "N.A."),
    ],
)
def test_filler_has_no_terms(kind, text):
    assert terms_of(kind, text) == []


def test_only_a_holding_check_digit_marks_an_identifier_as_checked():
    assert [mark for _, mark in terms_of("identifier", "4006381333931")] == [Mark.CHECKED]
    assert [mark for _, mark in terms_of("identifier", "4006381333932")] == [Mark.SERIAL]


def test_a_suite_is_not_taken_for_the_house_number():
    assert terms_of("address", "Suite 4, 1910 Mill Street")[0] == ("|1910|", Mark.HOUSE)


def test_key_attributes_are_equal_whatever_their_case_and_script():
    assert partition_of("Sony Corp.") == partition_of("ＳＯＮＹ corp") != partition_of("Sanyo")
    assert partition_of("華為") == partition_of(("华为", "荣耀"))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text() | st.text("0123456789.,-/ #x第十二号路公司aeiv'\"@&;"))
def test_any_text_splits_into_words_without_spaces(text):
    assert fold(text) == fold(text).lower()
    for kind in TYPES:
        assert all(word and " " not in word for word, _ in terms_of(kind, text))


def test_a_phone_with_hidden_digits_has_no_terms():
    assert terms_of("phone", "139****0123") == []


def test_a_name_that_is_spelt_like_a_placeholder_is_a_name():
    assert (terms_of("given", "Na"), terms_of("given", "N/A")) == ([("na", Mark.GIVEN)], [])
