"""How to reach one pipeline's Kafka: the address, the credentials and the topic names."""

import asyncio
import logging
import re
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient

from pagefold.schemas.config import Config
from pagefold.schemas.config.kafka import Kafka
from pagefold.schemas.errors import PagefoldError
from pagefold.schemas.secrets import read_secret

PASSWORD_VARIABLE = "PAGEFOLD_KAFKA_PASSWORD"
SETTLED = "settled"  # stands beside a committed offset while its stage has nothing left to do
_ADDRESS = re.compile(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\]):(\d{1,5})")
_REQUEST_SECONDS = 30
_PATIENCE_SECONDS = 45  # aiokafka itself would try for ever
_DENIALS = (
    errors.ClusterAuthorizationFailedError,
    errors.GroupAuthorizationFailedError,
    errors.TopicAuthorizationFailedError,
    errors.TransactionalIdAuthorizationFailed,
)

# Failures reach users as our own messages, unless a worker has set up logging.
logging.getLogger("aiokafka").addHandler(logging.NullHandler())


class KafkaUnavailableError(PagefoldError):
    """Kafka is away, or turned a request down. Trying again may help."""


class Topics:
    def __init__(self, config: Config) -> None:
        prefix = config.prefix
        self.pages = f"{prefix}.pages"
        self.records = f"{prefix}.records"
        self.inputs = tuple(dict.fromkeys((self.pages, self.records, *config.kafka.input_topics)))

        self.changes = f"{prefix}.changes"  # from extract to match; a partition a shard
        self.mirror = f"{prefix}.mirror"  # what each shard has stored, to rebuild it from
        self.decisions = f"{prefix}.decisions"

        self.entities = f"{prefix}.entities"
        self.entities_flat = f"{prefix}.entities-flat"
        self.memberships = f"{prefix}.memberships"
        self.events = f"{prefix}.events"
        self.reviews = f"{prefix}.reviews"
        self.sources = f"{prefix}.sources"
        self.dead_letters = f"{prefix}.dead-letters"
        self.dead_letters_done = f"{prefix}.dead-letters-done"  # how far they were replayed or dismissed


class Cluster:
    """Holds no connection. `settings` are the arguments that every aiokafka client takes."""

    def __init__(self, config: Config, broker: str | None) -> None:
        if not broker:
            raise PagefoldError("no Kafka to talk to: give --broker HOST:PORT, or set PAGEFOLD_BROKER")
        addresses = [address.strip() for address in broker.split(",")]
        if not all((parts := _ADDRESS.fullmatch(each)) and int(parts[1]) < 2**16 for each in addresses):
            raise PagefoldError("the broker must be HOST:PORT, or several with commas between")
        self.config = config
        self.name = ",".join(addresses)
        self.topics = Topics(config)
        self.settings = {
            "bootstrap_servers": addresses,
            "client_id": config.prefix,
            "request_timeout_ms": _REQUEST_SECONDS * 1000,
            **_security_settings(config.kafka),
        }

    def group(self, stage: str) -> str:
        return f"{self.config.prefix}.{stage}"

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except _DENIALS as error:
            raise PagefoldError(f"Kafka at {self.name} denies access: {error}") from error
        except errors.KafkaConnectionError as error:
            kafka = self.config.kafka
            suspects = ["the address", f"that it speaks {kafka.security_protocol}"]
            suspects += ["the certificates"] * kafka.uses_tls + [
                "the user name and password"
            ] * kafka.uses_sasl
            raise KafkaUnavailableError(
                f"can't connect to Kafka at {self.name}. Check {', and '.join(suspects)}."
            ) from error
        except errors.KafkaError as error:
            raise KafkaUnavailableError(f"Kafka at {self.name}: {error}") from error

    @asynccontextmanager
    async def answering(self) -> AsyncIterator[None]:
        """Bounds the wait for what Kafka should do at once."""
        try:
            with self.explaining_errors():
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    yield
        except TimeoutError:
            raise KafkaUnavailableError(f"Kafka at {self.name} does not answer") from None

    @asynccontextmanager
    async def admin(self) -> AsyncIterator[AIOKafkaAdminClient]:
        admin = AIOKafkaAdminClient(**self.settings)
        try:
            async with self.answering():
                await admin.start()
                yield admin
        finally:
            await admin.close()


def _security_settings(kafka: Kafka) -> dict[str, Any]:
    settings: dict[str, Any] = {"security_protocol": kafka.security_protocol}
    if kafka.uses_tls:
        settings["ssl_context"] = _tls_context(kafka)
    if kafka.uses_sasl:
        password = read_secret(PASSWORD_VARIABLE)
        if not password:
            raise PagefoldError(
                f"Kafka needs a password: set {PASSWORD_VARIABLE} or {PASSWORD_VARIABLE}_FILE"
            )
        settings["sasl_mechanism"] = kafka.sasl_mechanism
        settings["sasl_plain_username"] = kafka.username
        settings["sasl_plain_password"] = password
    return settings


def _tls_context(kafka: Kafka) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=kafka.ca_file)
        if kafka.certificate_file:
            key_password = read_secret("PAGEFOLD_KAFKA_KEY_PASSWORD") or ""
            context.load_cert_chain(kafka.certificate_file, kafka.key_file, key_password)
    except OSError as error:
        files = ", ".join(
            str(path) for path in (kafka.ca_file, kafka.certificate_file, kafka.key_file) if path
        )
        raise PagefoldError(f"can't load the certificates for Kafka ({files}): {error.strerror}") from None
    return context
