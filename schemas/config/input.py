"""`[input]`: how the user's events and files are laid out."""

from pagefold.schemas.config.section import Section


class Input(Section):
    pass
