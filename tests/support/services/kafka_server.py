"""A real Apache Kafka: one small JVM that is both broker and controller."""

import asyncio
import re
import shutil
import socket
import subprocess
from pathlib import Path

from filelock import FileLock

from tests.support.services.certificates import make_certificates
from tests.support.services.processes import CACHE, Process, UnavailableError, free_ports

VERSION = "4.1.0"
USER, PASSWORD = "folder", "kafka-test-secret"
_OLDEST_JAVA = 17
_SMALL_JVM = ["-Xmx768m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
_PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
_PLAIN = f'org.apache.kafka.common.security.plain.PlainLoginModule required user_{USER}="{PASSWORD}";'
_SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
_LOGINS = {"PLAIN": _PLAIN, "SCRAM-SHA-256": _SCRAM, "SCRAM-SHA-512": _SCRAM}


def _check_java():
    if shutil.which("java"):
        printed = subprocess.run(["java", "-version"], capture_output=True, text=True).stderr
        if (version := re.search(r'version "(\d+)', printed)) and int(version[1]) >= _OLDEST_JAVA:
            return
    raise UnavailableError(f"Kafka needs Java {_OLDEST_JAVA} or later: apt install default-jre-headless")


def _fetch_jars():
    folder = CACHE / f"kafka-{VERSION}"
    with FileLock(CACHE / "kafka.lock"):
        if not folder.exists():
            if not shutil.which("mvn"):
                raise UnavailableError("Kafka's jars are fetched with Maven: apt install maven")
            partial = CACHE / "kafka.partial"
            shutil.rmtree(partial, ignore_errors=True)
            shutil.copy(Path(__file__).with_name("pom.xml"), CACHE)
            goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
            options = [f"-Dkafka.version={VERSION}", "-DincludeScope=runtime", f"-DoutputDirectory={partial}"]
            maven = subprocess.run(["mvn", "-B", "-q", goal, *options], cwd=CACHE, capture_output=True)
            if maven.returncode:
                raise UnavailableError(f"Maven could not fetch Kafka: {maven.stdout.decode()[:500]}")
            partial.rename(folder)
    return folder


class KafkaServer(Process):
    """`address` is the plain listener. `addresses` has one for each security protocol."""

    def __init__(self, folder):
        _check_java()
        *ports, controller_port = free_ports(len(_PROTOCOLS) + 1)
        self.addresses = {name: f"127.0.0.1:{port}" for name, port in zip(_PROTOCOLS, ports, strict=True)}
        self.address = self.addresses["PLAINTEXT"]
        self.certificates = make_certificates(folder)
        self._port = ports[0]

        path = folder / "server.properties"
        properties = self._properties(folder, f"127.0.0.1:{controller_port}")
        path.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))
        quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
        java = ["java", *_SMALL_JVM, quiet, "-cp", _fetch_jars() / "*"]
        users = [f"--add-scram=SCRAM-SHA-{bits}=[name={USER},password={PASSWORD}]" for bits in (256, 512)]
        storage = ["kafka.tools.StorageTool", "format", "--cluster-id=cGFnZWZvbGQtdGVzdGluZw", "-c", path]
        subprocess.run([*java, *storage, *users], check=True, stdout=subprocess.DEVNULL)
        super().__init__([*java, "kafka.Kafka", path], folder / "kafka.log")

    def _properties(self, folder, controller):
        listeners = ",".join(f"{protocol}://{address}" for protocol, address in self.addresses.items())
        return {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,"
            + ",".join(f"{protocol}:{protocol}" for protocol in _PROTOCOLS),
            "log.dirs": folder / "data",
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "broker.session.timeout.ms": 4000,  # a killed broker can't register again before this
            "broker.heartbeat.interval.ms": 500,
            "log.cleaner.dedupe.buffer.size": 8 * 2**20,
            "log.cleaner.backoff.ms": 1000,
            "log.index.size.max.bytes": 2**18,
            "num.network.threads": 1,
            "num.io.threads": 2,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self.certificates.identity,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.certificates.authority,
            "listener.name.ssl.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": ",".join(_LOGINS),
            **{
                f"listener.name.{listener}.{mechanism.lower()}.sasl.jaas.config": login
                for listener in ("sasl_plaintext", "sasl_ssl")
                for mechanism, login in _LOGINS.items()
            },
        }

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0 and asyncio.run(self._lists_itself())

    async def _lists_itself(self):
        from aiokafka import AIOKafkaClient
        from aiokafka.errors import KafkaError

        client = AIOKafkaClient(bootstrap_servers=self.address)
        try:
            await client.bootstrap()
            return bool(client.cluster.brokers())
        except KafkaError:
            return False
        finally:
            await client.close()
