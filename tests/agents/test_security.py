"""TLS and passwords, against servers that insist on them."""

import pytest

from tests.support.command import json_lines, write_json_lines
from tests.support.pipeline import FIELDS, Pipeline
from tests.support.products import KETTLE, record
from tests.support.services.certificates import make_certificates
from tests.support.services.kafka_server import PASSWORD, USER
from tests.support.services.redis_server import RedisServer

REDIS_PASSWORD = "redis/test@secret"


def kafka_table(kafka, protocol, mechanism=None):
    lines = [f'security_protocol = "{protocol}"']
    if mechanism:
        lines += [f'sasl_mechanism = "{mechanism}"', f'username = "{USER}"']
    if protocol.endswith("SSL"):
        lines.append(f'ca_file = "{kafka.certificates.authority}"')
    if protocol == "SSL":
        lines.append(f'certificate_file = "{kafka.certificates.identity}"')
    return "\n".join(lines)


@pytest.fixture
def send(pagefold, kafka, prefix, tmp_path, monkeypatch):
    monkeypatch.setenv("PAGEFOLD_KAFKA_PASSWORD", PASSWORD)
    path = write_json_lines(tmp_path / "in.jsonl", [record("a", KETTLE)])

    def call(protocol, table, **expected):
        config = f'prefix = "{prefix}"\n{FIELDS}[kafka]\n{table}'
        return pagefold("send", path, "--broker", kafka.addresses[protocol], config=config, **expected).stderr

    return call


@pytest.mark.parametrize(
    ("protocol", "mechanism"),
    [("SSL", None), ("SASL_PLAINTEXT", "PLAIN"), ("SASL_SSL", "PLAIN"), ("SASL_SSL", "SCRAM-SHA-256")],
)
def test_each_kind_of_listener_takes_our_events(send, kafka, protocol, mechanism):
    assert "records: 1" in send(protocol, kafka_table(kafka, protocol, mechanism))


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-512"])
def test_a_wrong_kafka_password_is_reported_but_not_repeated(send, kafka, monkeypatch, mechanism):
    monkeypatch.setenv("PAGEFOLD_KAFKA_PASSWORD", "mistyped-secret")
    message = send("SASL_SSL", kafka_table(kafka, "SASL_SSL", mechanism), exit_code=1)
    assert "password" in message and "mistyped-secret" not in message


def test_a_missing_kafka_password_names_its_variables(send, kafka, monkeypatch):
    monkeypatch.delenv("PAGEFOLD_KAFKA_PASSWORD")
    assert "PAGEFOLD_KAFKA_PASSWORD_FILE" in send(
        "SASL_SSL", kafka_table(kafka, "SASL_SSL", "PLAIN"), exit_code=1
    )


def test_a_broker_with_a_certificate_from_another_authority_is_not_trusted(send, kafka, tmp_path):
    other = make_certificates(tmp_path).authority
    table = kafka_table(kafka, "SASL_SSL", "PLAIN").replace(str(kafka.certificates.authority), str(other))
    assert "certificates" in send("SASL_SSL", table, exit_code=1)


def test_a_worker_runs_on_tls_with_secrets_from_files_and_never_shows_them(kafka, prefix, tmp_path):
    (tmp_path / "kafka.secret").write_text(f"{PASSWORD}\n")
    (tmp_path / "redis.secret").write_text(f"{REDIS_PASSWORD}\n")
    with (
        RedisServer(tmp_path, password=REDIS_PASSWORD, certificates=kafka.certificates) as redis,
        Pipeline(kafka.address, redis.url, prefix, tmp_path) as pipeline,
    ):
        pipeline.configure(kafka=kafka_table(kafka, "SASL_SSL", "SCRAM-SHA-512"))
        pipeline.env |= {
            "PAGEFOLD_BROKER": kafka.addresses["SASL_SSL"],
            "PAGEFOLD_KAFKA_PASSWORD_FILE": "kafka.secret",
            "PAGEFOLD_REDIS_PASSWORD_FILE": "redis.secret",
        }
        worker = pipeline.start("--verbose")
        pipeline.produce(f"{prefix}.records", [b"bad", b'{"id": "a", "name": "Alder kettle"}'])
        pipeline.wait_for_groups("a")
        assert len(json_lines(pipeline.command("tail", "--snapshot").stdout)) == 1
        refused = pipeline.command("worker", exit_code=1, env={"PAGEFOLD_REDIS_PASSWORD": "mistyped-secret"})
        assert "password" in refused.stderr
        shown = f"{worker.log}{worker.get('/metrics')}{pipeline.dead_letters()}{refused.stderr}"
    assert not any(secret in shown for secret in (PASSWORD, REDIS_PASSWORD, "mistyped-secret"))
