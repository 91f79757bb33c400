import pytest

from tests.support.pipeline import Pipeline


@pytest.fixture(scope="module")
def running(kafka, redis_server, tmp_path_factory, request):
    """A pipeline with one worker, for all the tests of a module. The module's `prepare` sets it up."""
    prefix = f"shared-{request.path.stem}"
    with Pipeline(kafka.address, redis_server.url, prefix, tmp_path_factory.mktemp("running")) as pipeline:
        request.module.prepare(pipeline)
        yield pipeline
