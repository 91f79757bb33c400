import pytest

from pagefold.store import open_store


@pytest.fixture
def memory():
    with open_store(None) as store:
        yield store
