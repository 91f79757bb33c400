"""No Docker engine is needed: the Compose file is read by Compose itself, but no container is started."""

import json
import os
import re
import subprocess

import pytest
from prometheus_client import REGISTRY

from pagefold.cli.main import pagefold as commands
from pagefold.streams.runtime import metrics
from tests.support.pipeline import ROOT
from tests.support.services import skipping_if_unavailable
from tests.support.services.kafka_server import VERSION
from tests.support.services.redis_server import conda_program


@pytest.fixture(scope="module")
def services():
    with skipping_if_unavailable():
        compose = conda_program("docker-compose")
    printed = subprocess.run(
        [compose, "--profile", "monitoring", "config", "--format", "json"],
        cwd=ROOT,
        env=os.environ | {"PAGEFOLD_CONSOLE_TOKEN": "sixteen-characters"},
        capture_output=True,
        text=True,
    )
    assert printed.returncode == 0, printed.stderr
    return json.loads(printed.stdout)["services"]


def test_every_service_restarts_and_listens_on_loopback_only(services):
    assert services.keys() == {"kafka", "redis", "worker", "console", "prometheus"}
    for name, service in services.items():
        assert service["restart"] == "unless-stopped"
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", []))
        assert name == "prometheus" or service["healthcheck"]["test"]
    assert services["kafka"]["image"].endswith(f":{VERSION}")
    assert "--appendonly yes --maxmemory-policy noeviction" in " ".join(services["redis"]["command"])


@pytest.mark.parametrize("name", ["worker", "console"])
def test_our_services_use_options_and_variables_that_their_commands_have(services, name):
    command, *arguments = services[name]["command"]
    options = commands.get_command(None, command).params
    assert {each for each in arguments if each.startswith("--")} <= {
        flag for each in options for flag in each.opts
    }
    assert services[name]["environment"].keys() <= {each.envvar for each in options} | {
        "PAGEFOLD_CONSOLE_TOKEN"
    }


def test_alerts_and_the_manual_name_only_metrics_that_exist():
    assert metrics.LAG.describe()
    exported = {each.name + "_total" * (each.type == "counter") for each in REGISTRY.collect()}
    ours = {name for name in exported if name.startswith("pagefold_")}
    assert set(re.findall(r"pagefold_\w+", (ROOT / "deploy/alerts.yml").read_text())) <= ours
    assert set(re.findall(r"pagefold_\w+", (ROOT / "docs/operations.md").read_text())) == ours
