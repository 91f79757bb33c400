"""Runs a test once on each kind of store."""

import pytest

from pagefold.store import open_store


@pytest.fixture(params=["embedded", "redis"])
def state(request, tmp_path):
    """A value for --state that holds nothing yet."""
    return request.getfixturevalue("redis_url") if request.param == "redis" else str(tmp_path / "state.db")


@pytest.fixture
def store(state):
    with open_store(state) as opened:
        yield opened
