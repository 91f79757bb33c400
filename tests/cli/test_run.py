import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pagefold.cli.main import COMMANDS
from tests.support.command import json_lines, write_json_lines
from tests.support.consumer import BOOKS, MUSEUM

CONFIG = '[fields]\nname = "organization"\naddress = "address"\n'
RECORDS = [
    {"id": "a", "source": "north"} | MUSEUM,
    {"id": "b", "source": "north"} | BOOKS,
    {"id": "c", "source": "south", "name": "Larch Mill Museum Ltd", "address": "4 Weir Ln, Eddleby"},
]


@pytest.fixture
def records(tmp_path):
    (tmp_path / "pagefold.toml").write_text(CONFIG)
    return write_json_lines(tmp_path / "records.jsonl", RECORDS)


def groups(result):
    return sorted(
        "".join(member["id"] for member in entity["members"]) for entity in json_lines(result.stdout)
    )


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(pagefold, name):
    assert f"{name} [OPTIONS]" in pagefold(name, "--help").stdout


def test_entities_go_to_standard_output_and_the_summary_to_standard_error(pagefold, records):
    result = pagefold("run", records)
    assert groups(result) == ["ac", "b"]
    assert "live records: 3, entities: 2" in result.stderr


def test_a_run_carries_on_where_the_last_one_stopped(pagefold, records, state, tmp_path):
    pagefold("run", write_json_lines(tmp_path / "first.jsonl", RECORDS[:2]), "--state", state)
    (event,) = json_lines(pagefold("run", records, "--state", state, "--events").stdout)
    assert (event["type"], event["version"], event["added"]) == (
        "updated",
        2,
        [{"source": "south", "id": "c"}],
    )
    assert groups(pagefold("run", "-", "--state", state, stdin="")) == ["ac", "b"]


def test_bad_lines_are_reported_by_place_and_the_rest_goes_on(pagefold, records):
    too_large = json.dumps({"id": "x", "source": "north", "name": "x" * 2_000_000})
    records.write_text(f"{records.read_text()}not json\n{too_large}\n")
    result = pagefold("run", records)
    assert groups(result) == ["ac", "b"]
    assert "records.jsonl:4: " in result.stderr
    assert 'records.jsonl:5: "name" is longer than' in result.stderr
    assert groups(pagefold("run", records, "--strict", exit_code=1)) == ["ac", "b"]


def test_without_fields_it_says_how_to_get_some(pagefold, records):
    assert "pagefold init" in pagefold("run", records, config="", exit_code=1).stderr


def test_a_changed_config_waits_for_rescore(pagefold, records, state):
    pagefold("run", records, "--state", state)
    strict = CONFIG + '[match]\nmethod = "pairwise"\ndelta2 = 0.2\n'
    assert "pagefold rescore" in pagefold("run", records, "--state", state, config=strict, exit_code=1).stderr
    assert "a dry run" in pagefold("rescore", "--state", state, "--dry-run").stderr
    pagefold("run", records, "--state", state, exit_code=1)
    pagefold("rescore", "--state", state)
    assert groups(pagefold("run", records, "--state", state)) == ["ac", "b"]


def test_explain_says_whether_and_why(pagefold, records, state):
    pagefold("run", records, "--state", state)
    joined = pagefold("explain", "north:a", "c", "--state", state).stdout
    assert joined.startswith("north:a and south:c are one entity")
    assert "Larch Mill Museum  |  Larch Mill Museum Ltd" in joined
    (apart,) = json_lines(pagefold("explain", "b", "a", "--state", state, "--json").stdout)
    assert (apart["same_entity"], apart["evidence"]["fields"][0]["left"]) == (False, "Pike Books")
    assert "south:c" in pagefold("explain", "a", "--state", state).stdout
    assert '"z" is not a stored record' in pagefold("explain", "z", "--state", state, exit_code=1).stderr


@pytest.mark.parametrize(
    "truth", ["id,entity\na,1\nb,1\nc,2\nz,2\n", "Our labels\n\nEntity;ID\n1;a\n1;b\n2;c\n2;z\n"]
)
def test_evaluate_gives_the_figures_and_the_mistakes(pagefold, records, tmp_path, truth):
    (tmp_path / "truth.csv").write_text(truth)
    report = pagefold("evaluate", records, "--truth", "truth.csv").stdout
    assert report.startswith("precision 0.000  recall 0.000")
    assert "1 of them not found" in report
    assert "wrongly merged" in report
    assert "missed: label 1 is in 2 entities" in report


def test_evaluate_reads_a_stored_state_and_labels_with_sources(pagefold, records, tmp_path, state):
    pagefold("run", records, "--state", state)
    (tmp_path / "truth.csv").write_text("source,id,entity\nnorth,a,1\nnorth,b,1\nsouth,c,1\n")
    (figures,) = json_lines(pagefold("evaluate", "--truth", "truth.csv", "--state", state, "--json").stdout)
    assert (figures["precision"], figures["f1"]) == (1, 0.5)


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("records.jsonl >/dev/full", "No space left on device"),
        ("records.jsonl >&-", "standard output is closed."),
        ("- <&-", "standard input is closed."),
    ],
)
def test_a_stream_that_cannot_be_used_gives_one_line_of_error(records, rest, message):
    command = ["sh", "-c", f'"$0" -m pagefold run {rest}', sys.executable]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    done = subprocess.run(command, cwd=records.parent, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, f"Error: {message}\n")


def test_rows_without_links_merge_across_tracking_parameters(pagefold, tmp_path):
    config = """
        fields.name = "organization"
        match.one_per_source = true
        sites."guide.example" = { record = "//li", fields.name = "." }
    """
    html = "<li>Reed Bakery<li>Hale Motors"
    pages = [{"url": f"https://guide.example/all{query}", "html": html} for query in ("", "?utm_source=a")]
    result = pagefold("run", write_json_lines(tmp_path / "pages.jsonl", pages), config=config)
    assert [len(entity["members"]) for entity in json_lines(result.stdout)] == [2, 2]


@pytest.mark.parametrize(("body", "left"), [("<p>No products found.", 0), ("<div id=app></div>", 3)])
def test_a_list_is_emptied_only_by_a_copy_that_says_so(pagefold, tmp_path, body, left):
    rows = "".join(f"<li><a href='/p/{n}'>{n} Stool</a> <b>$5.00</b>" for n in ("Oak", "Elm", "Ash"))
    pages = [{"url": "https://shop.example/all", "html": html} for html in (f"<ul>{rows}</ul>", body)]
    path = write_json_lines(tmp_path / "pages.jsonl", pages)
    result = pagefold("run", path, config='[fields]\nname = "title"\nprice = "price"')
    assert len(json_lines(result.stdout)) == left
