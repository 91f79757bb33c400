"""The benchmarks take too long to run here, but a rename in the source must not break them unseen."""

from importlib import import_module

import pytest

from tests.support.pipeline import ROOT

MODULES = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in ROOT.glob("benchmarks/**/*.py")]


@pytest.mark.parametrize("name", sorted(MODULES))
def test_a_benchmark_imports_and_says_what_it_does(name):
    assert import_module(name).__doc__
