"""`[kafka]`: topics, and how to reach the cluster."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveInt, ValidationInfo, model_validator

from pagefold.schemas.config.section import Section


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / path


File = Annotated[Path, AfterValidator(_beside_config)]
TopicName = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,249}$")]


class Kafka(Section):
    input_topics: tuple[TopicName, ...] = ()  # the user's own, read besides pagefold's two
    flat: bool = False  # also publish each entity as one row, for a JDBC sink

    # For topics that don't exist yet.
    partitions: PositiveInt = 8  # of the pages topic: the most workers that can extract at once
    output_partitions: PositiveInt = 1
    replicas: PositiveInt | None = None  # None: three, or as many as there are brokers

    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    username: str | None = None  # the password is never in the config
    ca_file: File | None = None  # None: the system's authorities
    certificate_file: File | None = None
    key_file: File | None = None  # None: the key is in certificate_file

    session_seconds: int = Field(default=10, ge=1, le=30)  # of silence, before others take over
    stall_seconds: int = Field(default=300, ge=5)  # in one batch, before a worker gives up and exits

    @property
    def uses_sasl(self) -> bool:
        return self.security_protocol.startswith("SASL")

    @property
    def uses_tls(self) -> bool:
        return self.security_protocol.endswith("SSL")

    @model_validator(mode="after")
    def _check_security(self) -> Self:
        if self.uses_sasl and not self.username:
            raise ValueError(f"{self.security_protocol} needs a username")
        if self.username and not self.uses_sasl:
            raise ValueError('a username needs security_protocol = "SASL_SSL" or "SASL_PLAINTEXT"')
        if (self.ca_file or self.certificate_file) and not self.uses_tls:
            raise ValueError('certificates need security_protocol = "SSL" or "SASL_SSL"')
        if self.key_file and not self.certificate_file:
            raise ValueError("key_file needs certificate_file")
        return self
