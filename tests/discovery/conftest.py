from contextlib import ExitStack

import pytest

from tests.discovery.sample_web import write_examples
from tests.support.loopback import Server


@pytest.fixture
def serve():
    """`serve(routes)` starts a site. Each has its own loopback address, and so is a site of its own."""
    with ExitStack() as stack:
        addresses = (f"127.0.0.{number}" for number in range(1, 255))
        yield lambda routes: stack.enter_context(Server(next(addresses), routes))


@pytest.fixture
def trained(pagefold, tmp_path):
    """The working folder has a model of the sample subjects."""
    return pagefold("train", "subjects", write_examples(tmp_path / "examples"))
