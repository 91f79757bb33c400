import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagefold.discovery.forms import c45
from pagefold.discovery.forms.c45 import Case, Leaf


def cases(*groups):
    return [Case(features, label) for count, features, label in groups for _ in range(count)]


def test_a_number_is_cut_where_the_classes_part():
    tree = c45.fit([Case({"size": size, "odd": size % 2}, size > 12) for size in range(40)], 2)
    assert tree == c45.Split("size", 12, Leaf(False, 13, 0), Leaf(True, 27, 0))


def test_gain_ratio_beats_plain_gain():
    # "even" gains 0.278 bits from halves; "pure" gains 0.236 from a fifth, a better ratio.
    data = cases(
        (20, {"even": 1, "pure": 1, "weak": 1}, True),
        (20, {"even": 1, "pure": 0, "weak": 1}, True),
        (10, {"even": 0, "pure": 0, "weak": 0}, True),
        (10, {"even": 1, "pure": 0, "weak": 0}, False),
        (10, {"even": 0, "pure": 0, "weak": 0}, False),
        (30, {"even": 0, "pure": 0, "weak": 1}, False),
    )
    assert c45.grow(data, 2).feature == "pure"


def test_a_split_that_fits_only_noise_is_pruned():
    data = cases((14, {"x": 0}, True), (6, {"x": 0}, False), (3, {"x": 1}, True), (4, {"x": 1}, False))
    grown = c45.grow(data, 2)
    assert isinstance(grown, c45.Split)
    assert c45.prune(grown, data) == Leaf(True, 27, 10)


def test_a_useless_root_is_replaced_by_its_larger_branch():
    data = cases(
        *[(count, {"x": x, "y": y}, bool(y)) for count, x in ((20, 0), (2, 1)) for y in (0, 1)],
    )
    by_y = c45.Split("y", 0, Leaf(False, 0, 0), Leaf(True, 0, 0))
    pruned = c45.prune(c45.Split("x", 0, by_y, Leaf(False, 0, 0)), data)
    assert pruned == c45.Split("y", 0, Leaf(False, 22, 0), Leaf(True, 22, 0))


@pytest.mark.parametrize(("counts", "bits"), [((1, 1), 1.0), ((9, 5), 0.940), ((4, 0), 0.0)])
def test_entropy_is_in_bits(counts, bits):
    assert c45.entropy(*counts) == pytest.approx(bits, abs=0.001)


@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(0, 3), st.booleans()), min_size=1, max_size=60))
def test_each_case_meets_one_rule_and_leaves_count_their_errors(rows):
    data = [Case({"a": a, "b": b}, label) for a, b, label in rows]
    tree = c45.fit(data, 2)
    rules = list(c45.rules_of(tree))
    for case in data:
        met = [
            r for r in rules if all((case.features[f] > limit) == above for f, limit, above in r.conditions)
        ]
        assert met == [c45.rule_for(tree, case.features)]
    wrong = sum(c45.rule_for(tree, case.features).leaf.label != case.label for case in data)
    assert wrong == sum(rule.leaf.errors for rule in rules)
