import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

ROWS = [{"id": "1", "name": "Stool, oak", "price": "4,50"}, {"id": "2", "name": "茶壶", "price": ""}]
COMMAS = 'id,name,price\n1,"Stool, oak","4,50"\n2,茶壶,\n'
SEMICOLONS = "id;name;price\n1;Stool, oak;4,50\n2;茶壶;\n"


def rows(arrivals):
    return [arrival.problem or arrival.payload for arrival in arrivals]


@pytest.mark.parametrize(
    "text",
    [
        COMMAS,
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        SEMICOLONS.replace(";", "|"),
        "\ufeff" + COMMAS.replace("\n", "\r\n"),
        COMMAS.replace("\n", "\r"),
        "sep=;\n" + SEMICOLONS,
        "Stock, prices, and more, for May\n\nName;Our shop;\n" + SEMICOLONS,
        COMMAS.replace("\n", "\n\n,,\n"),
        SEMICOLONS.replace("\n", ";;\n"),
        COMMAS.replace('1,"', '1, "').replace("id,name", " id , name "),
        COMMAS + "id,name,price\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    assert rows(read({"a.csv": text})) == ROWS


def test_a_header_without_known_names_is_the_first_full_row(read):
    assert rows(read({"a.csv": "Report\nfirm;town\nAcme;Ashby\nOak, Ash, Elm;Eddleby\n"})) == [
        {"firm": "Acme", "town": "Ashby"},
        {"firm": "Oak, Ash, Elm", "town": "Eddleby"},
    ]


def test_one_column_may_hold_any_delimiter(read):
    assert rows(read({"a.csv": "name\nOak; Ash\nHolt, Nera\n"})) == [
        {"name": "Oak; Ash"},
        {"name": "Holt, Nera"},
    ]


def test_columns_of_one_name_give_a_list(read):
    assert rows(read({"a.csv": "id,name,name\n1,Oak,Ash\n"})) == [{"id": "1", "name": ["Oak", "Ash"]}]


def test_a_broken_row_is_reported_and_swallows_no_other(read):
    arrivals = read({"a.csv": 'id,name\n1,"two\nlines"\n2,"open\n3,Oak,Ash\n4,"Oak" stool\n5,12" tray\n'})
    assert [arrival.place for arrival in arrivals] == [f"a.csv:{line}" for line in (2, 4, 5, 6, 7)]
    whole, open_quote, wide, loose, inches = rows(arrivals)
    assert "not closed" in open_quote
    assert "3 cells under 2 columns" in wide
    assert [whole["name"], loose["name"], inches["name"]] == ["two\nlines", "Oak stool", '12" tray']


def test_a_total_and_a_note_below_the_table_are_not_records(read):
    firm, oak, note, total = rows(read({"a.csv": "id,name,price\n,Total,4\n2,Oak,5\nIn euros\n,Total,9\n"}))
    assert [firm["name"], oak["name"]] == ["Total", "Oak"]
    assert "a note" in note
    assert "is a total" in total


def test_a_quote_left_open_in_every_row_does_not_square_the_work(read):
    assert len(read({"a.csv": "id,name\n" + 'x","y\n' * 20_001})) == 20_001


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_another_encoding_is_refused_until_the_config_names_it(read, encoding):
    files = {"shop.csv": COMMAS.encode(encoding)}
    assert "set encoding =" in rows(read(files))[-1]
    assert rows(read(files, input={"sources": {"shop": {"encoding": encoding}}})) == ROWS


cells = st.text('ab,;\t"\n茶', max_size=6)


@given(st.lists(st.tuples(cells, cells), max_size=5), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_is_read_back(read, written, delimiter):
    wanted = [{"id": str(at), "name": name, "price": price} for at, (name, price) in enumerate(written)]
    text = io.StringIO()
    writer = csv.DictWriter(text, ["id", "name", "price"], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(wanted)
    assert rows(read({"a.csv": text.getvalue()})) == wanted


@pytest.mark.parametrize("units", [",kg,$", ",(grams),[EUR]", ",千克,元", ",-,-"])
def test_a_row_of_units_above_numbers_is_reported(read, units):
    first, second = rows(read({"a.csv": f"name,weight,price\n{units}\nOak,4.5,49\n"}))
    assert "units" in first
    assert second == {"name": "Oak", "weight": "4.5", "price": "49"}


@pytest.mark.parametrize(
    "text", ["Oak,,\nAsh,4,49", "USD,$,\nEUR,€,", "Oak,kg,$\nAsh,4,49", ",kg,$", "IBM,,\n3M,,"]
)
def test_a_first_row_of_short_words_is_a_record(read, text):
    assert not any(arrival.problem for arrival in read({"a.csv": f"name,weight,price\n{text}\n"}))
