from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationInfo

OneOrMany = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: (given,) if isinstance(given, str) else given)
]


class Section(BaseModel):
    """A table of the config. Unknown keys are mistakes."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, hide_input_in_errors=True)


def beside_the_config(path: str | Path, info: ValidationInfo) -> Path:
    """A relative path starts from the config file's folder."""
    return Path((info.context or {}).get("folder", ""), path)
