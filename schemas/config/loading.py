"""Reads a config, and reports all its mistakes at once."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from pagefold.schemas.config import Config
from pagefold.schemas.config.section import Section
from pagefold.schemas.errors import PagefoldError, not_allowed, suggest
from pagefold.schemas.files import read_toml_file

Location = tuple[int | str, ...]


class ConfigError(PagefoldError):
    pass


def load_config(path: Path) -> Config:
    return parse_config(read_toml_file(path), name=str(path), folder=path.parent)


def parse_config(table: Mapping[str, Any], *, name: str = "config", folder: Path = Path()) -> Config:
    """Validators find `folder`, which relative paths start from, in their context."""
    mistakes = list(_undeclared_fields(table))
    try:
        config = Config.model_validate(table, context={"folder": folder})
    except ValidationError as invalid:
        mistakes = [*map(_describe, invalid.errors()), *mistakes]
    if mistakes:
        count = "1 mistake" if len(mistakes) == 1 else f"{len(mistakes)} mistakes"
        raise ConfigError("\n  ".join([f"{name} has {count}:", *mistakes]))
    return config


def _describe(error: ErrorDetails) -> str:
    location = error["loc"]
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        allowed = _keys_at(location[:-1])
        message = f"unknown key.{suggest(str(location[-1]), allowed)} Allowed: {', '.join(allowed)}"
    elif error["type"] == "literal_error":
        message = not_allowed(error["input"], error["ctx"]["expected"].split("'")[1::2])
    elif error["type"] in ("model_type", "dict_type"):
        message = "must be a table"
    elif error["type"] == "missing":
        message = "missing"
    elif error["type"] == "tuple_type":
        message = "must be a list"
    return f"{'.'.join(map(str, location))}: {message}"


def _keys_at(location: Location) -> list[str]:
    section: type[Section] = Config
    holds_many = False
    for step in location:
        field = section.model_fields.get(str(step))
        if holds_many or field is None:
            holds_many = False  # this step is a user's own name, or an index
            continue
        section = next(_sections_in(field.annotation), section)
        holds_many = getattr(field.annotation, "__origin__", None) in (dict, tuple, list)
    return [field.alias or key for key, field in section.model_fields.items()]


def _sections_in(annotation: object) -> Iterator[type[Section]]:
    if get_args(annotation):
        for argument in get_args(annotation):
            yield from _sections_in(argument)
    elif isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation


# Keys whose value, or whose own keys or items, must be names from [fields]. "*" is any key or item.
_FIELD_REFERENCES = (
    "match.partition_by",
    "match.weights",
    "match.sort_by",
    "input.columns",
    "input.sources.*.columns",
    "sites.*.fields",
    "examples.*.fields",
)


def _undeclared_fields(table: Mapping[str, Any]) -> Iterator[str]:
    """Reads the raw table, so that these mistakes are listed along with all others."""
    declared = table.get("fields")
    if not isinstance(declared, dict) or not declared:
        return
    for pattern in _FIELD_REFERENCES:
        for key, value in _find(table, pattern.split("."), ()):
            for name in value if isinstance(value, dict | list) else [value]:
                if isinstance(name, str) and name not in declared:
                    yield f'{key}: "{name}" is not in [fields].{suggest(name, declared)}'


def _find(node: object, steps: list[str], at: Location) -> Iterator[tuple[str, object]]:
    if not steps:
        yield ".".join(map(str, at)), node
    elif isinstance(node, Mapping | list):
        for key, child in node.items() if isinstance(node, Mapping) else enumerate(node):
            if steps[0] in ("*", key):
                yield from _find(child, steps[1:], (*at, key))
