"""`[discovery]`: finding searchable databases behind forms."""

from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationInfo, field_validator

from pagefold.schemas.config.section import Section

FeatureSet = Literal["signs", "structural"]

# Where `pagefold train` writes, and where a model is looked for, unless the config names another file.
SUBJECTS_MODEL = Path("pagefold-subjects.json")
FORMS_MODEL = Path("pagefold-forms.json")


class Discovery(Section):
    subject: tuple[str, ...] = ()  # the wanted ones; by default, all that were trained
    subject_share: float = Field(default=0.14, ge=0, le=1)  # of a page's words; below it, "none of these"
    subjects_model: Path | None = None
    forms_model: Path | None = None
    form_features: FeatureSet = "signs"

    @field_validator("subject", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return (value,) if isinstance(value, str) else value

    @field_validator("subjects_model", "forms_model")
    @classmethod
    def _beside_the_config(cls, path: Path | None, info: ValidationInfo) -> Path | None:
        folder: Path = (info.context or {}).get("folder", Path())
        return path and folder / path
