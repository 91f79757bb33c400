"""Runs the examples of the README and docs/. A console block also shows part of each command's output."""

import json
import re
import shutil
import tomllib

import click
import msgspec
import pytest

from pagefold.cleaning.cleaner import Cleaner
from pagefold.cli.main import COMMANDS
from pagefold.cli.main import pagefold as commands
from pagefold.oversight.statements import Statement
from pagefold.schemas.config.loading import parse_config
from pagefold.schemas.entities import Entity
from pagefold.schemas.field_types import TYPES
from pagefold.schemas.sources import Source
from tests.examples.manual import PAGES, blocks_of, text_of, write_named_files
from tests.examples.terminal import Terminal
from tests.support.pipeline import ROOT

ON_KAFKA = "export PAGEFOLD_BROKER=127.0.0.1:9092 PAGEFOLD_STATE=redis://127.0.0.1:6379"
# What a page takes for granted before the block that holds these words.
PREPARATIONS = {
    "pagefold worker discover": [ON_KAFKA],
    "pagefold dead-letters": [ON_KAFKA],
    "pagefold export --broker": [ON_KAFKA, "pagefold worker &"],
    "pagefold init": ["rm pagefold.toml"],
    "cp examples/": [f"ln -s {ROOT}/examples"],
}
TESTED_ELSEWHERE = "scrapy runspider"
EXAMPLE_ROW = re.compile(r"^\| `(\w+)` \| `([^`]+)` \| `([^`]+)` \|$", re.MULTILINE)


@pytest.fixture(scope="module")
def named_files(tmp_path_factory):
    write_named_files(folder := tmp_path_factory.mktemp("manual"))
    return folder


def commands_of(block):
    """Each command, with the lines that it prints."""
    if block.language == "sh":
        return [[line] for line in block.text.splitlines()]
    return [session.splitlines() for session in re.split(r"^\$ ", block.text, flags=re.MULTILINE)[1:]]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page, "sh", "console", "python")])
def test_each_command_and_program_runs_and_prints_what_the_page_shows(page, request, named_files, tmp_path):
    request.getfixturevalue("pagefold")  # moves to the folder
    if not any(block.file for block in blocks_of(page)):
        shutil.copytree(named_files, tmp_path, dirs_exist_ok=True)
    with Terminal(request) as terminal:
        for block in blocks_of(page):
            if block.file:
                (tmp_path / block.file).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / block.file).write_text(block.text, encoding="utf-8")
            elif block.language == "python":
                exec(terminal.localized(block.text), {})
            elif block.language in ("sh", "console") and TESTED_ELSEWHERE not in block.text:
                before = [
                    [line] for words, lines in PREPARATIONS.items() if words in block.text for line in lines
                ]
                for line, *shown in before + commands_of(block):
                    output = re.sub(r"127\.0\.0\.1:\d+", "127.0.0.1:8080", terminal.type(line))
                    assert [each for each in shown if each not in output] == [], output


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page, "toml")])
def test_each_config_loads(page):
    for block in blocks_of(page, "toml"):
        table = tomllib.loads(block.text)
        assert list(parse_config(table, name=page).fields) == list(table.get("fields", {}))


@pytest.mark.parametrize(
    ("page", "shape"), [("entities.md", Entity), ("discovery.md", Source), ("review.md", Statement)]
)
def test_each_shown_message_has_the_keys_and_types_of_a_real_one(page, shape):
    [block] = blocks_of(page, "json")
    assert (
        msgspec.to_builtins(msgspec.json.decode(block.text, type=shape)).keys()
        == json.loads(block.text).keys()
    )


@pytest.mark.parametrize(("kind", "given", "clean"), EXAMPLE_ROW.findall(text_of("field-types.md")))
def test_each_example_value_is_cleaned_as_shown(kind, given, clean):
    cleaner = Cleaner(parse_config({"fields": {"value": kind}}))
    assert msgspec.to_builtins(cleaner.clean({"value": given}, source="shop")) == {"value": json.loads(clean)}


def test_each_field_type_and_command_is_described():
    manual = "".join(map(text_of, PAGES))
    assert [name for name in TYPES if f"`{name}`" not in text_of("field-types.md")] == []
    assert [name for name in COMMANDS if f"pagefold {name}" not in manual] == []


def test_each_option_that_a_sentence_gives_to_a_command_exists():
    for name, rest in re.findall(r"`pagefold ([a-z-]+)([^`]*)`", "".join(map(text_of, PAGES))):
        command = commands.get_command(None, name)
        parts = command.commands.values() if isinstance(command, click.Group) else [command]
        known = (
            {flag for part in parts for option in part.params for flag in option.opts} if command else set()
        )
        assert name.startswith("--") or (command and set(re.findall(r"--[\w-]+", rest)) <= known), name + rest


@pytest.mark.parametrize("page", PAGES)
def test_each_link_leads_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)", text_of(page)):
        target = PAGES[page].parent / name if name else PAGES[page]
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_each_file_and_folder_on_the_architecture_page_exists():
    names = re.findall(r"`([\w/]+(?:/|\.py|\.toml))`", text_of("architecture.md"))
    folders = [ROOT / name for name in ("pagefold", "agents", "schemas", "streams")]
    paths = [str(path) for folder in folders for path in (folder, *folder.rglob("*"))]
    assert [name for name in names if not any(path.endswith(f"/{name.rstrip('/')}") for path in paths)] == []
