"""`[discovery]`: finding searchable databases behind forms."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from pagefold.schemas.config.section import OneOrMany, Section, beside_the_config

FeatureSet = Literal["signs", "structural"]
_ModelFile = Annotated[Path, AfterValidator(beside_the_config)]

# Where `pagefold train` writes, and where a model is looked for, unless the config names another file.
SUBJECTS_MODEL = Path("pagefold-subjects.json")
FORMS_MODEL = Path("pagefold-forms.json")


class Discovery(Section):
    subject: OneOrMany = ()  # the wanted ones; by default, all that were trained
    subject_share: float = Field(default=0.14, ge=0, le=1)  # of a page's words; below it, "none of these"
    subjects_model: _ModelFile | None = None
    forms_model: _ModelFile | None = None
    form_features: FeatureSet = "signs"
