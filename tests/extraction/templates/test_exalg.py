import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagefold.extraction.templates.classes import (
    equivalence_classes,
    occurrence_vectors,
    root_class,
    valid_spans,
)
from pagefold.extraction.templates.kinds import page_kinds
from pagefold.extraction.templates.learning import learn_template
from pagefold.extraction.templates.tokens import TokenPage
from pagefold.extraction.templates.words import part_patterns
from tests.support import shop
from tests.support.pages import document_of


def token_pages(bodies):
    return [TokenPage(document_of(body)) for body in bodies]


def learn(bodies):
    return learn_template(1, token_pages(bodies), {}, {})


def columns(bodies):
    return [slot.column.values for slot in learn(bodies).slots]


def outline(schema):
    return "text" if schema.kind == "text" else f"{schema.kind}({', '.join(map(outline, schema.parts))})"


def test_roles_with_equal_occurrence_vectors_form_a_class():
    classes = equivalence_classes(occurrence_vectors(["HabF", "HababF", "HxF"]))
    assert classes == {(1, 1, 1): ["H", "F"], (1, 2, 0): ["a", "b"], (0, 0, 1): ["x"]}


def test_a_role_that_changes_place_is_freed_from_the_root_class():
    assert root_class(["abcd", "adbc"], list("abcd")) == list("abc")


@pytest.mark.parametrize(
    ("instances", "spans"),
    [
        (["axb", "abaxb"], [(0, 0, 3), (1, 0, 2), (1, 2, 5)]),
        (["ab", "ba"], None),
        (["axb", "xab"], None),
    ],
    ids=["ordered and nested", "out of order", "straddled by another role"],
)
def test_a_class_is_valid_only_if_ordered_and_nested(instances, spans):
    assert valid_spans(instances, ["a", "b"]) == spans


def test_the_schema_tree_has_tuples_sets_optionals_and_disjunctions():
    def body(n):
        note = f"<p class='note'>note{n}</p>" * (n % 3 == 0)
        offer = f"<b class='sale'>sale{n}</b>" if n % 2 else f"<i class='plain'>plain{n}</i>"
        rows = "".join(f"<li><h4>who{n}x{i}</h4><p>what{n}x{i}</p></li>" for i in range(1 + n % 3))
        return f"<h1>name{n}</h1>{note}<hr><div id='offer'>{offer}</div><ul>{rows}</ul>"

    template = learn(map(body, range(12)))
    whole = template.schema.keeping(lambda at: [at] * (template.slots[at].locators[0].index in (0, None)))
    assert outline(whole).startswith("tuple(text, optional(text), disjunction(text, text), set(text")


def test_table_rows_that_come_and_go_keep_their_own_slots():
    def body(n):
        rows = [
            (label, f"{label}{n}x") for at, label in enumerate(("Size", "Depth", "Finish")) if (n + at) % 3
        ]
        return f"<table>{''.join(f'<tr><td>{a}</td><td>{b.lower()}</td></tr>' for a, b in rows)}</table>"

    assert [f"depth{n}x" if (n + 1) % 3 else None for n in range(9)] in columns(map(body, range(9)))


def test_an_empty_value_does_not_take_the_next_one():
    bodies = [f"<p><b>Size:</b> {f's{n}' * (n != 2)}<br><b>Finish:</b> f{n}</p>" for n in range(5)]
    assert ["s0", "s1", None, "s3", "s4"] in columns(bodies)


def test_a_colon_in_a_heading_is_no_label():
    names = ["Dune: Part One", "Dune: Part Two", "Heat", "Alien"]
    assert names in columns(f"<h1>{name}</h1>" for name in names)


def test_a_price_with_markup_inside_is_one_value():
    bodies = [f"<h1>n{n}</h1><div class='p'><sup>$</sup>{n + 10}<sup>.9{n}</sup></div>" for n in range(4)]
    assert ["$10.90", "$11.91", "$12.92", "$13.93"] in columns(bodies)


def test_a_fixed_link_text_gives_where_it_leads():
    bodies = [f"<h1>n{n}</h1><a class='out' href='https://firm{n}.example/'>Website</a>" for n in range(4)]
    assert [f"https://firm{n}.example/" for n in range(4)] in columns(bodies)


def test_all_the_links_after_a_label_are_its_value():
    bodies = [f"<p><b>Stars:</b> <a>a{n}</a>, <a>b{n}</a> and <a>c{n}</a></p>" for n in range(4)]
    assert [[f"a{n}", f"b{n}", f"c{n}"] for n in range(4)] in columns(bodies)


def test_words_that_every_value_has_belong_to_the_template():
    values = ["27 city / 36 hwy", "19 city / 25 hwy", "31 city / 40 hwy"]
    assert [re.search(pattern, "22 city / 30 hwy")[1].strip() for pattern in part_patterns(values)] == [
        "22",
        "30",
    ]


def test_pages_of_two_layouts_are_two_kinds():
    bodies = [*map(shop.labelled, range(5)), *map(shop.redesigned, range(5, 9))]
    assert page_kinds(token_pages(bodies)) == [[0, 1, 2, 3, 4], [5, 6, 7, 8]]


PIECES = st.sampled_from(
    "<div>|</div>|<p>|<b>|</b>|<br>|<table><tr><td>|<th>|<a href='http://['>|<ul><li>|<fb:like>|<h1>|<dt>|<dd>"
    "|<i class='a\"b c'>|<p id=x>|Size:|：|'\"\\|word|other|(Author)|$5|&nbsp;|-|<!--c-->|<title>".split("|")
)


@given(st.lists(st.lists(PIECES, max_size=25).map("".join), min_size=1, max_size=5), st.integers(1, 2))
def test_any_markup_can_be_learned_from(bodies, copies):
    pages = token_pages(bodies * copies)
    assert sorted(number for kind in page_kinds(pages) for number in kind) == list(range(len(pages)))
    template = learn_template(1, pages, {0: ["word"]}, {})
    assert all(len(slot.column.values) == len(pages) and any(slot.column.values) for slot in template.slots)
