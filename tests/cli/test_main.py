import subprocess
import sys

import pytest

from pagefold.cli.main import COMMANDS
from tests.support.pipeline import ROOT


def test_a_misspelt_command_gets_a_suggestion(pagefold):
    assert 'Did you mean "export"?' in pagefold("exprot", exit_code=2).stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(pagefold, name):
    assert f"Usage: pagefold {name}" in pagefold(name, "--help").stdout


def test_help_imports_no_command_and_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "pagefold", "--help"]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "click" in imported
    assert imported.isdisjoint({"pydantic", "numpy", "msgspec", "pagefold.cli.options"})
