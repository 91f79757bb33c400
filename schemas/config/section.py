from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A table of the config. Unknown keys are mistakes."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, hide_input_in_errors=True)
