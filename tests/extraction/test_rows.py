from hypothesis import given
from hypothesis import strategies as st

from pagefold.extraction.rows import row_records

PAGE = "https://shop.example/list"


def ids(rows, links=None):
    return [record.id for record in row_records(PAGE, rows, links or [None] * len(rows), "rule")]


ROW = st.tuples(
    st.fixed_dictionaries({"name": st.sampled_from(["Oak", "Elm"]), "price": st.sampled_from(["$5", "$9"])}),
    st.sampled_from([None, PAGE, *(f"https://shop.example/p?id={n}" for n in range(3))]),
)


@given(st.lists(ROW, min_size=1, max_size=8), st.data())
def test_ids_are_distinct_and_survive_reordering(rows, data):
    def by_id(rows):
        fields, links = zip(*rows, strict=True)
        return dict(zip(ids(fields, links), fields, strict=True))

    assert len(by_id(rows)) == len(rows)
    assert by_id(data.draw(st.permutations(rows))) == by_id(rows)


def test_a_row_without_a_link_keeps_its_id_when_its_price_changes():
    assert ids([{"name": "Oak Stool", "price": "$5"}]) == ids([{"name": "Oak Stool", "price": "$9"}])


def test_a_row_keeps_its_id_when_its_rank_in_the_link_changes():
    first, second = (ids([{"name": "Oak"}], [f"https://shop.example/p/7?pos={n}"]) for n in (1, 2))
    assert first == second


def test_a_link_that_rows_share_is_not_a_listing():
    links = ["https://shop.example/cart", "https://shop.example/cart", f"{PAGE}#top"]
    records = row_records(PAGE, [{"name": name} for name in ("Oak", "Elm", "Ash")], links, "rule")
    assert [record.listing for record in records] == [None, None, None]
