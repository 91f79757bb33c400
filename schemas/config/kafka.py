"""`[kafka]`: topics and how to reach the cluster."""

from pagefold.schemas.config.section import Section


class Kafka(Section):
    pass
