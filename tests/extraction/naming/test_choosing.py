import pytest

from pagefold.extraction.naming.choosing import name_columns
from pagefold.extraction.naming.columns import Column, named_rows
from pagefold.extraction.naming.evidence import Guide, Quote
from tests.support.pages import declared


def first_row(columns, guide=None, row=0, **types):
    return named_rows(columns, name_columns(columns, declared(**types), guide))[row]


def test_labels_in_english_and_chinese_name_their_columns():
    columns = [Column("a", ["Acme", "Orlo"], ("品牌",)), Column("b", ["Red", "Blue"], ("Color",))]
    assert first_row(columns, colour="category", brand="category") == {"colour": "Red", "brand": "Acme"}


def test_a_telling_type_needs_no_label():
    columns = [Column("a", ["ann@a.example", "bo@b.example"]), Column("b", ["$5.00", "$7.50"])]
    assert first_row(columns, cost="price", contact="email") == {"cost": "$5.00", "contact": "ann@a.example"}


def test_a_field_that_nothing_speaks_for_stays_empty():
    assert first_row([Column("a", ["Acme", "Orlo"])], cuisine="category") == {}


def test_a_value_under_another_label_is_not_taken_for_its_look():
    assert first_row([Column("a", ["(212) 555-0101", "(212) 555-0102"], ("Fax",))], phone="phone") == {}


def test_the_headline_is_the_records_own_name():
    columns = [
        Column("a", ["Mill Ltd", "Kiln Ltd"], ("Employer",)),
        Column("b", ["Cook", "Baker"], headline=0.9),
    ]
    assert first_row(columns, company="organization", title="title") == {
        "company": "Mill Ltd",
        "title": "Cook",
    }


def test_a_date_is_cut_out_of_a_longer_text():
    columns = [Column("a", ["Posted by Ann on May 3, 2020", "Posted by Bo on June 4, 2021"])]
    columns[0].hints = ("date",)
    assert first_row(columns, date="date") == {"date": "May 3, 2020"}


def test_a_second_column_stands_in_where_the_first_is_empty():
    columns = [
        Column("a", ["$5.00", "$6.00", None], ("Price",)),
        Column("b", [None, None, "$4.00"], ("Sale price",)),
    ]
    assert first_row(columns, row=2, price="price") == {"price": "$4.00"}


@pytest.mark.parametrize(
    ("texts", "quote", "second"),
    [
        (["Vintage (2009)", "Little Brown; 1st edition (2010)"], "Vintage", "Little Brown"),
        (["Sold by Acme | new", "Sold by Orlo Works | used"], "Acme", "Orlo Works"),
        (["Canon PowerShot A5", "Nikon Coolpix"], "Canon", "Nikon"),
        (["作者/鲁迅", "作者/老舍"], "鲁迅", "老舍"),
    ],
)
def test_an_example_that_quotes_part_of_a_text_teaches_the_cut(texts, quote, second):
    guide = Guide(quotes=[Quote(0, {"maker": quote})])
    assert first_row([Column("a", texts)], guide, row=1, maker="name") == {"maker": second}


def test_an_example_outweighs_a_label():
    columns = [Column("a", ["$9.00", "$8.00"], ("Price",)), Column("b", ["$7.00", "$6.00"])]
    assert first_row(columns, Guide(quotes=[Quote(1, {"price": "$6.00"})]), price="price") == {
        "price": "$7.00"
    }


def test_without_fields_every_column_is_named_and_the_most_useful_comes_first():
    columns = [
        Column("a", ["$5.00", "$6.00"], usefulness=0.3),
        Column("b", ["$7.00", "$8.00"], usefulness=0.2),
        Column("c", ["May 3, 2020", "May 4, 2020"], hints=("author",), usefulness=0.1),
        Column("d", ["Oak Stool", "Pine Desk"], headline=0.9, usefulness=0.9),
        Column("e", ["3", "4"], ("Leg count",), usefulness=0.5),
    ]
    assert list(first_row(columns)) == ["name", "leg_count", "price", "price_2", "date"]
