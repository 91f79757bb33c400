"""`[discovery]`: finding searchable databases behind forms."""

from pagefold.schemas.config.section import Section


class Discovery(Section):
    pass
