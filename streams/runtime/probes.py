"""Serves /metrics, /live and /ready from a thread, so that they answer during a long batch."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from pagefold.schemas.errors import PagefoldError
from pagefold.streams.runtime.health import Health

_SILENCE_SECONDS = 60  # longer than any wait for Kafka


def _answer(path: str, stages: Sequence[Health]) -> tuple[HTTPStatus, bytes]:
    if path == "/metrics":
        return HTTPStatus.OK, generate_latest()
    if path not in ("/live", "/ready"):
        return HTTPStatus.NOT_FOUND, b"try /metrics, /live or /ready\n"
    faults = [
        f"{each.stage}: stuck for {each.silence():.0f} s"
        for each in stages
        if each.silence() > _SILENCE_SECONDS
    ]
    if path == "/ready":
        faults += [f"{each.stage}: {trouble}" for each in stages for trouble in each.troubles.values()]
    status = HTTPStatus.SERVICE_UNAVAILABLE if faults else HTTPStatus.OK
    return status, "".join(f"{line}\n" for line in faults or ["ok"]).encode()


@contextmanager
def serving_probes(host: str, port: int, stages: Sequence[Health]) -> Iterator[None]:
    class Probes(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            status, body = _answer(self.path.partition("?")[0], stages)
            self.send_response(status)
            self.send_header("Content-Type", CONTENT_TYPE_LATEST)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    try:
        server = ThreadingHTTPServer((host, port), Probes)
    except OSError as error:
        raise PagefoldError(f"can't serve metrics on {host}:{port}: {error.strerror}") from None
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
