import json
import random

from hypothesis import given, settings
from hypothesis import strategies as st

from pagefold.extraction.lists.known import has_emptied_list, list_by_layout
from pagefold.extraction.lists.layouts import layout_of
from pagefold.extraction.lists.outline import read_outline
from pagefold.extraction.lists.tree_matching import TreeMatcher
from tests.support.lists import CARD, NAMES, columns, each, found_in

seeded = settings(max_examples=100, derandomize=True, deadline=None)


def similarity(left, right):
    _, document = found_in(f"<section>{left}</section><section>{right}</section>")
    return TreeMatcher().similarity(*(side.children[0] for side in read_outline(document.tree.body).children))


def test_tree_matching_counts_the_best_ordered_alignment():
    assert similarity("<div><b>1</b><i>2</i><u>3</u></div>", "<div><b>1</b><u>3</u></div>") == 2 * 3 / 7
    assert similarity("<div><b>1</b><i>2</i></div>", "<div><i>2</i><b>1</b></div>") == 2 * 2 / 6
    assert similarity("<div><b>1</b></div>", "<p><b>1</b></p>") == 0


@seeded
@given(st.integers(0, 2**32))
def test_values_poured_into_rows_come_back_in_their_columns(seed):
    chance = random.Random(seed)
    count = chance.randint(4, 15)
    fields = [
        (chance.choice(["span", "div", "b"]), f"field-{letter}", chance.choice(["{}", "<div>{}</div>"]))
        for letter in "abcde"[: chance.randint(2, 5)]
    ]
    wanted = [[f"{name} value {row}" for row in range(count)] for _, name, _ in fields]
    for row in chance.sample(range(count), count // 2):
        chance.choice(wanted)[row] = None
    html = "".join(
        f'<li class="row"><h3><a href="/{row}">Item number {row}</a></h3>'
        + "".join(
            wrapper.format(f'<{tag} class="{name}">{values[row]}</{tag}>')
            for (tag, name, wrapper), values in zip(fields, wanted, strict=True)
            if values[row]
        )
        + "</li>"
        for row in range(count)
    )
    found = columns(f"<ul>{html}</ul>")
    assert [values for values in wanted if values not in found] == []


PIECES = [
    *(f"<{tag}>" for tag in "div p li ul table tr td th dl dt dd h1 h3 b span br hr thead label".split()),
    *(f"</{tag}>" for tag in "div p li ul table tr td a h3 b span".split()),
    *('<a href="/1">', '<a href="http://[">', '<img src="x" alt="y">', '<td rowspan="9" colspan="0">', "<a>"),
    *("Price:", "$5", "Oak Stool", "(3)", "…", "\xa0", "价格：", "²", '<div class="a">', "<div hidden>"),
]
fragments = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
json_values = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "Oak Stool", "Wool Rug", "/p/1", "<b>", "http://["]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["", "name", "url"]), inner),
)


def assert_is_table(html):
    found, _ = found_in(html)
    if found:
        assert 0 <= found.confidence <= 1
        assert {len(column.values) for column in found.columns} <= {len(found.links)}


@seeded
@given(fragments, st.lists(fragments, min_size=2, max_size=6), fragments)
def test_any_markup_gives_a_table_or_nothing(start, middles, end):
    assert_is_table("".join(start + middle + end for middle in middles))


@seeded
@given(fragments, fragments, fragments, st.integers(0, 2))
def test_any_list_can_be_looked_for_again_by_its_layout(start, row, end, rows_left):
    def page(rows):
        return start + "".join(f"{row}<a href='/p/{n}'>{NAMES[n]}</a>" for n in range(rows)) + end

    found, document = found_in(page(len(NAMES)))
    if found and found.placed and (layout := layout_of(found.placed, found.key, found.links, document.url)):
        alone, short = found_in(page(rows_left))
        if known := list_by_layout([layout], short, alone):
            assert all(len(column.values) >= len(known.links) for column in known.columns)
        assert not has_emptied_list([layout], document, None)


@seeded
@given(st.lists(json_values, min_size=2, max_size=5))
def test_any_script_gives_a_table_or_nothing(values):
    items = [
        {"name": name, "more": value, "note": "x" * 100} for name, value in zip(NAMES, values, strict=False)
    ]
    assert_is_table(f"<script>x = {json.dumps({'results': items, 'rest': values})}</script>")


def test_a_list_deep_in_unclosed_elements_and_rows_of_great_depth_do_no_harm():
    assert NAMES in columns("<div>" * 150 + each(CARD))
    assert NAMES in columns(each(CARD.replace("{price}", "<i>" * 1500 + "{price}" + "</i>" * 1500)))
