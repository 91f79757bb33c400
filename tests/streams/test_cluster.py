import socket

import pytest

from pagefold.schemas.config.loading import ConfigError, parse_config


@pytest.mark.parametrize("command", [["send", "-"], ["tail"], ["dead-letters"], ["rebuild", "--state", "x"]])
def test_commands_have_no_default_broker(pagefold, command, monkeypatch):
    monkeypatch.delenv("PAGEFOLD_BROKER", raising=False)
    assert "give --broker HOST:PORT" in pagefold(*command, exit_code=1).stderr


def test_an_address_with_a_password_in_it_is_refused_and_not_repeated(pagefold):
    message = pagefold("tail", "--broker", "ilka:secret@kafka.invalid:9092", exit_code=1).stderr
    assert "HOST:PORT" in message and "secret" not in message


def test_a_broker_that_does_not_listen_is_named(pagefold):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert (
            f"can't connect to Kafka at {address}"
            in pagefold("tail", "--broker", address, exit_code=1).stderr
        )


@pytest.mark.parametrize(
    "table",
    [{"security_protocol": "SASL_SSL"}, {"username": "ilka"}, {"ca_file": "ca.pem"}, {"password": "x"}],
)
def test_security_settings_that_would_be_ignored_are_mistakes(table):
    with pytest.raises(ConfigError):
        parse_config({"kafka": table})
