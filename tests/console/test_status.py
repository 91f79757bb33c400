import json
import socket
import time
from itertools import count
from types import SimpleNamespace

import pytest

from pagefold.oversight.deployment import open_deployment
from pagefold.oversight.health import STALLED_SECONDS, assess
from pagefold.oversight.watching import Sighting
from pagefold.schemas.config import Config
from pagefold.streams.report import PipelineReport, StageReport
from tests.support.console import CLEAR_FIRMS, CONFIG, fill


def test_a_sound_store_is_healthy_on_one_screen(pagefold, state):
    fill(state, [*CLEAR_FIRMS, {"stray": 1}])
    lines = pagefold("status", "--state", state, config=CONFIG).stdout.splitlines()
    assert lines[:2] == ["Healthy", "  note: 1 input was refused: see the console's dead letters"]
    assert "records       6" in lines
    assert len(lines) < 24


def test_a_missing_store_is_the_problem(pagefold):
    status = json.loads(pagefold("status", "--state", "absent.db", "--json", exit_code=1).stdout)
    assert not status["healthy"]
    assert "no such store" in status["problems"][0]


def test_a_changed_config_is_the_problem(pagefold, firms):
    result = pagefold("status", "--state", firms, config=f'{CONFIG}email = "email"', exit_code=1)
    assert "fields.email" in result.stdout
    assert "pagefold rescore" in result.stdout


def test_much_refused_input_is_the_problem(pagefold, firms):
    fill(firms, [{"stray": number} for number in range(36)])
    assert "about 50% of the input was refused" in pagefold("status", "--state", firms, exit_code=1).stdout


@pytest.mark.parametrize(
    ("lags", "seconds_since_commit", "is_stalled"),
    [([5, 5, 9], 1000, True), ([5, 9, 7], 1000, False), ([0, 0, 9], 1000, False), ([5, 7, 9], 1, False)],
    ids=["nothing moves", "the lag fell", "the work is new", "the store is being written"],
)
def test_a_stage_is_stalled_only_without_any_sign_of_progress(firms, lags, seconds_since_commit, is_stalled):
    with open_deployment(Config(), str(firms), None) as deployment:
        end = deployment.catalog().totals()[0].committed_at + seconds_since_commit
        seen = Sighting()
        for lag, age in zip(lags, (STALLED_SECONDS + 10, 10, 0), strict=True):
            seen = seen.followed_by(PipelineReport({"match": StageReport(1, lag)}, 0), [], end - age)
        problems = assess(deployment, seen, []).problems
    assert ["match is stalled" in problem for problem in problems] == [True] * is_stalled


@pytest.fixture
def broker():
    """An address that is ours, and where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_a_kafka_that_is_away_is_the_problem(pagefold, firms, broker):
    result = pagefold("status", "--state", firms, "--broker", broker, exit_code=1)
    assert f"Kafka at {broker}" in result.stdout
    assert "records       36" in result.stdout


@pytest.mark.parametrize(("later_lag", "exit_code"), [(7, 1), (3, 0)])
def test_waiting_work_is_watched_until_it_moves_or_stalls(
    pagefold, firms, broker, monkeypatch, later_lag, exit_code
):
    lags = iter([7, 7])

    async def pipeline_report(_cluster):
        return PipelineReport({"match": StageReport(1, next(lags, later_lag))}, 0)

    clock = count(time.time() + STALLED_SECONDS, STALLED_SECONDS / 4)
    monkeypatch.setattr("pagefold.streams.report.pipeline_report", pipeline_report)
    monkeypatch.setattr("pagefold.oversight.watching.time", SimpleNamespace(time=lambda: next(clock)))
    monkeypatch.setattr("pagefold.cli.status._SECONDS_BETWEEN_LOOKS", 0)
    result = pagefold("status", "--state", firms, "--broker", broker, exit_code=exit_code)
    assert "watching match" in result.stderr
    assert ("match is stalled" in result.stdout) == bool(exit_code)
