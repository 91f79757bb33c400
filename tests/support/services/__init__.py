"""Fixtures for real servers on loopback. `python -m tests.support.services` starts them by hand."""

import os
import uuid
from contextlib import contextmanager

import pytest

from tests.support.services.processes import UnavailableError


@contextmanager
def skipping_if_unavailable():
    try:
        yield
    except UnavailableError as missing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(missing))


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """The session's broker, at `kafka.address`. Tests keep apart by their `prefix`."""
    from tests.support.services.kafka_server import KafkaServer

    with skipping_if_unavailable(), KafkaServer(tmp_path_factory.mktemp("kafka")) as server:
        yield server


@pytest.fixture
def prefix():
    """A config `prefix` that no other test uses."""
    return f"test-{uuid.uuid4().hex[:8]}"


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    from tests.support.services.redis_server import RedisServer

    with skipping_if_unavailable(), RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def redis_url(redis_server):
    """The address of an empty Redis."""
    redis_server.client.flushall()
    return redis_server.url


@pytest.fixture(scope="session")
def postgres_server():
    from tests.support.services.postgres_server import PostgresServer

    with skipping_if_unavailable(), PostgresServer() as server:
        yield server
