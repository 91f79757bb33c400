"""Runs a Kafka and a Redis until interrupted, for trying things by hand. Their data is not kept."""

import signal
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.services.kafka_server import KafkaServer
from tests.support.services.processes import UnavailableError
from tests.support.services.redis_server import RedisServer


def main():
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        TemporaryDirectory() as folder,
        RedisServer(Path(folder)) as redis,
        KafkaServer(Path(folder)) as kafka,
    ):
        print("# Kafka and Redis run until Ctrl-C. In another terminal:")
        print(f"export PAGEFOLD_BROKER={kafka.address} PAGEFOLD_STATE={redis.url}", flush=True)
        signal.pause()


if __name__ == "__main__":
    try:
        main()
    except UnavailableError as missing:
        sys.exit(str(missing))
