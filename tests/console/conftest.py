import shutil

import pytest

from tests.support.console import CLEAR_FIRMS, doubtful_firms, fill, serving


@pytest.fixture(scope="session")
def _first_copy(tmp_path_factory):
    path = tmp_path_factory.mktemp("firms") / "firms.db"
    fill(path, [*CLEAR_FIRMS, *doubtful_firms()])
    return path


@pytest.fixture
def firms(_first_copy, tmp_path):
    """The path of an embedded store of clear and doubtful duplicates."""
    return shutil.copy(_first_copy, tmp_path / "firms.db")


@pytest.fixture
def console(firms):
    with serving(firms) as client:
        yield client
