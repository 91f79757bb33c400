import json
import re
import signal
import socket
import sys

import pytest

from pagefold.console.api import ENDPOINTS
from pagefold.console.guards import TOKEN_VARIABLE, Guard
from tests.support.console import TOKEN, Client, key, serving
from tests.support.services.processes import Process, wait_for

BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture
def locked(firms):
    """Guarded as if it were open to the network, though it listens on loopback."""
    with serving(firms, Guard("0.0.0.0", ["Console.Example"], TOKEN)) as client:
        yield client


def status_for_host(console, host, headers=None):
    return console.request("GET", "/api/settings", headers={"Host": host, **(headers or {})}).status


def test_only_loopback_names_pass_as_the_host(console):
    for host in "localhost:8080", "LOCALHOST", "127.0.0.1:1", "[::1]:8080":
        assert status_for_host(console, host) == 200
    for host in "other.example", "localhost.other.example", "other.example@localhost", "192.0.2.7", "":
        assert status_for_host(console, host) == 403


def test_with_a_token_addresses_and_listed_names_pass_as_the_host(locked):
    hosts = "192.0.2.7:8080", "console.example", "other.example"
    assert [status_for_host(locked, host, BEARER) for host in hosts] == [200, 200, 403]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Content-Type": "application/x-www-form-urlencoded"}, 415),
    ],
)
def test_a_write_that_another_site_could_send_changes_nothing(console, headers, status):
    body = json.dumps({"record": key("a:1")})
    reply = console.request("POST", "/api/take-out", body, {"Content-Type": "application/json"} | headers)
    assert reply.status == status
    assert not console.get("decisions")["decisions"]


def test_every_route_of_the_api_needs_the_token(locked):
    for endpoint in ENDPOINTS:
        for given in "", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é":
            path = re.sub(r"\{\w+\}", "e1", endpoint.path)
            assert locked.request(endpoint.method, path, headers={"Authorization": given}).status == 401
    assert locked.request("GET", "/api/overview", headers=BEARER).status == 200


def test_the_page_and_the_health_check_need_no_token_and_carry_the_policy(locked):
    for path in "/", "/static/app.js", "/healthz":
        reply = locked.request("GET", path)
        assert reply.status == 200
        assert "script-src 'self';" in reply.headers["Content-Security-Policy"]


def test_only_static_files_are_served(console):
    for path in "/static/../server.py", "/static/%2e%2e/server.py", "/static/":
        assert console.request("GET", path).status in (403, 404)


@pytest.mark.parametrize(
    "option", [["--host", "0.0.0.0"], ["--host", ""], ["--allow-host", "console.example"]]
)
def test_it_will_not_open_to_the_network_without_a_token(pagefold, firms, option):
    assert TOKEN_VARIABLE in pagefold("console", "--state", firms, *option, exit_code=1).stderr


def test_a_short_token_is_refused(pagefold, firms, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, "secret")
    assert "16 or more" in pagefold("console", "--state", firms, exit_code=1).stderr


def test_a_port_in_use_gets_a_message(pagefold, firms):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = pagefold("console", "--state", firms, "--port", taken.getsockname()[1], exit_code=1)
    assert "can't listen on 127.0.0.1" in result.stderr


def test_the_command_serves_on_loopback_and_stops_cleanly(firms, tmp_path):
    command = [sys.executable, "-m", "pagefold", "console", "--state", firms, "--port", 0]
    with Process(command, tmp_path / "console.log") as process:
        port = wait_for(lambda: re.search(r"http://127\.0\.0\.1:(\d+)/", process.log), "the address")[1]
        assert Client(int(port)).get("status")["healthy"]
        assert process.stop(signal.SIGTERM) == 0
