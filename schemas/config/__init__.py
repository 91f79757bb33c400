"""The config file, one module a table."""

from pydantic import Field

from pagefold.schemas.config.discovery import Discovery
from pagefold.schemas.config.fields import FieldSpec
from pagefold.schemas.config.input import Input
from pagefold.schemas.config.kafka import Kafka
from pagefold.schemas.config.limits import Limits
from pagefold.schemas.config.match import Match
from pagefold.schemas.config.section import Section
from pagefold.schemas.config.sites import Example, Host, SiteRules


class Config(Section):
    prefix: str = Field(default="pagefold", pattern=r"^[A-Za-z0-9._-]{1,100}$")  # of topics and Redis keys
    fields: dict[str, FieldSpec] = {}
    match: Match = Field(default_factory=Match)
    sites: dict[Host, SiteRules] = {}
    examples: tuple[Example, ...] = ()
    input: Input = Field(default_factory=Input)
    kafka: Kafka = Field(default_factory=Kafka)
    discovery: Discovery = Field(default_factory=Discovery)
    limits: Limits = Field(default_factory=Limits)
