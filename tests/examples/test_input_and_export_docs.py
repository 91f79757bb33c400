"""Runs the examples of three pages. A block after "`name`:" is a file; a console block is run."""

import json
import re
import shlex

import msgspec
import pytest

from pagefold.cleaning.cleaner import Cleaner
from pagefold.schemas.config.loading import parse_config
from tests.support.pipeline import ROOT

BLOCK = re.compile(r"^(?:`(\S+)`:\n```\w+|```console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXAMPLE_ROW = re.compile(r"^\| `(\w+)` \| `([^`]+)` \| `([^`]+)` \|$", re.MULTILINE)


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["inputs.md", "field-types.md", "export.md"])
def test_each_command_prints_what_the_page_shows(pagefold, tmp_path, name):
    blocks = BLOCK.findall(page(name))
    assert any(not file for file, _ in blocks)
    for file, text in blocks:
        if file:
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_text(text, encoding="utf-8")
            continue
        for session in text.split("$ pagefold ")[1:]:
            arguments, *shown = session.splitlines()
            result = pagefold(*shlex.split(arguments))
            output = result.stdout + result.stderr
            assert [line for line in shown if line not in output] == [], output


@pytest.mark.parametrize(("kind", "given", "clean"), EXAMPLE_ROW.findall(page("field-types.md")))
def test_each_example_value_is_cleaned_as_shown(kind, given, clean):
    cleaner = Cleaner(parse_config({"fields": {"value": kind}}))
    assert msgspec.to_builtins(cleaner.clean({"value": given}, source="shop")) == {"value": json.loads(clean)}
