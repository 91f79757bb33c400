"""Calls the command line as a user would, in this process."""

import json

import pytest
from click.testing import CliRunner

from pagefold.cli.main import pagefold as commands


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def write_json_lines(path, events):
    path.write_text("".join(json.dumps(event) + "\n" for event in events), encoding="utf-8")
    return path


@pytest.fixture
def pagefold(tmp_path, monkeypatch):
    """`pagefold("run", path, config="…")` runs in an empty folder. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, config=None, stdin=None, exit_code=0):
        if config is not None:
            (tmp_path / "pagefold.toml").write_text(config, encoding="utf-8")
        result = CliRunner().invoke(commands, list(map(str, arguments)), input=stdin, catch_exceptions=False)
        assert result.exit_code == exit_code, result.stderr
        return result

    return call
