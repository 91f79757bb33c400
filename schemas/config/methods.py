"""The keys of `[match]` that choose a matching method. The default method reads none of the others."""

from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from pagefold.schemas.config.section import Section

Method = Literal["adaptive", "pairwise", "sorted_neighbourhood", "scde"]

_EDIT_DISTANCE = {"weights", "dynamic_weights", "delta1", "delta2"}
_KEYS_OF: dict[Method, set[str]] = {
    "adaptive": set(),
    "pairwise": _EDIT_DISTANCE | {"loose", "tight"},
    "sorted_neighbourhood": _EDIT_DISTANCE | {"sort_by", "neighbourhood"},
    "scde": {"weights", "dynamic_weights", "loose", "tight", "threshold"},
}


class Methods(Section):
    method: Method = "adaptive"
    weights: dict[str, NonNegativeFloat] = {}  # a field that is not named has its type's weight
    dynamic_weights: bool = True
    delta1: NonNegativeFloat = 1.0  # up to 1: a share of the longer value; above: characters, for delta2 too
    delta2: PositiveFloat = 0.25
    sort_by: tuple[str, ...] = ()  # default: the declared fields, in order
    neighbourhood: int = Field(default=10, ge=2, le=200)
    loose: float = Field(default=0.25, gt=0, le=1)
    tight: float = Field(default=0.6, gt=0, le=1)
    threshold: float = Field(default=0.75, gt=0, lt=1)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        changed = {key for key, field in Methods.model_fields.items() if getattr(self, key) != field.default}
        if idle := sorted(changed - _KEYS_OF[self.method] - {"method"}):
            users = [f'"{method}"' for method, keys in _KEYS_OF.items() if idle[0] in keys]
            raise ValueError(
                f'method "{self.method}" does not use {", ".join(idle)}. Try {" or ".join(users)}'
            )
        if self.loose > self.tight:
            raise ValueError("loose must not be above tight")
        return self
