"""Kernels give the same results as plain Python and compiled."""

import os
import subprocess
import sys
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from benchmarks.matching import generated
from pagefold.matching.adaptive import linker
from pagefold.matching.adaptive.comparing import comparison
from pagefold.matching.adaptive.comparing.spelling import ASCII, edit_distance
from pagefold.matching.adaptive.numeric import kernels
from pagefold.matching.adaptive.numeric.arrays import counting_order, indexed, ranks
from tests.matching.driver import Driver

WORDS = st.text("abc", min_size=1, max_size=40)


@given(WORDS, WORDS)
def test_the_edit_distance_is_the_usual_one(one, other):
    text, places = np.frombuffer((one + other).encode(), np.uint8), np.zeros(ASCII, np.int64)
    assert edit_distance(text, 0, len(one), len(one), len(other), places) == OSA.distance(one, other)
    assert not places.any()


@given(st.lists(st.integers(0, 9), max_size=60), st.sampled_from([1, 2**58]))
def test_values_are_indexed_ranked_and_ordered_as_in_python(digits, scale):
    values = np.array(digits, np.int64)
    found, places = indexed(values * scale)
    assert found.tolist() == sorted({digit * scale for digit in digits})
    assert found[places].tolist() == (values * scale).tolist()
    assert ranks(values * scale).tolist() == [digits[:at].count(digit) for at, digit in enumerate(digits)]
    assert counting_order(values, 10)[0].tolist() == sorted(range(len(digits)), key=digits.__getitem__)


def linked(fields, rows, **match):
    driver = Driver(fields, **match)
    numbers = driver.add(rows, batch=20)
    driver.change({numbers[0]: None, numbers[1]: rows[2]})
    return driver.groups(), dict(driver.linker.evidence(numbers[1:]))


@pytest.mark.parametrize("one_per_source", [False, True])
def test_plain_and_compiled_kernels_link_alike(monkeypatch, one_per_source):
    rows = list(generated.people(60))
    kernels.expect_much_work()
    groups, evidence = linked(generated.FIELDS, rows, one_per_source=one_per_source)
    assert 0 < len(groups) < len(rows) - 1

    for module in linker, comparison:
        monkeypatch.setattr(module, "expect_much_work", lambda: None)
    monkeypatch.setattr(kernels._compiler, "compiled", {})
    monkeypatch.setattr(kernels._compiler, "patience", float("inf"))
    with warnings.catch_warnings(action="error"):  # as numpy reports an overflow
        assert linked(generated.FIELDS, rows, one_per_source=one_per_source) == (
            groups,
            pytest.approx(evidence),
        )


AFTER_WARMING = """
from benchmarks.matching import generated
from pagefold.matching.adaptive.numeric.kernels import _compiler
from pagefold.matching.adaptive.warming import warm_up
from tests.matching.driver import Driver

def count():
    return sum(len(compiled.signatures) for compiled in _compiler.compiled.values())

warm_up()
before = count()
driver = Driver(generated.FIELDS | {"price": "price"}, one_per_source=True, partition_by="city")
driver.add(list(generated.people(300)), batch=7)
driver.change({1: None, 2: {"name": "Ann Lee"}}, verdicts={(3, 4): False, (5, 6): True}, settle=True)
driver.linker.explain([(3, 4), (7, 8)])
driver.linker.lookup(driver.records[9])
driver.linker.search("ann lee", 5)
print(count() - before)
"""


def test_nothing_is_left_to_compile_after_warming_up():
    assert subprocess.check_output([sys.executable, "-c", AFTER_WARMING], text=True) == "0\n"


def test_a_few_records_are_linked_without_numba():
    script = (
        "import sys; from tests.matching.driver import Driver\n"
        "driver = Driver({'name': 'title'}); driver.add([{'name': 'Oak Stool X200'}] * 3)\n"
        "print(driver.groups(), 'numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[[1, 2, 3]] False\n"


def test_a_damaged_cache_is_done_without(tmp_path):
    script = (
        "import numpy; from pagefold.matching.adaptive.numeric import arrays, kernels\n"
        "kernels.expect_much_work(); print(arrays.ranks(numpy.array([4, 4])))"
    )
    for _ in range(2):
        settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        assert subprocess.check_output([sys.executable, "-c", script], text=True, env=settings) == "[0 1]\n"
        assert [index.write_bytes(b"") for index in tmp_path.rglob("*.nbi")]
