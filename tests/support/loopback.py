"""Web servers on loopback addresses, which note what they are asked."""

import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import NamedTuple


class Reply(NamedTuple):
    body: object = ""  # text, bytes, or a function that yields bytes
    status: int = 200
    headers: dict = {}


class Request(NamedTuple):
    method: str
    path: str
    headers: dict
    at: float


def redirect(location):
    return Reply(status=302, headers={"Location": location})


class Server:
    """`routes` maps a path to text, a Reply, or a list of those to give in turn. Others are not found."""

    def __init__(self, address, routes, port=0):
        self.routes = routes
        self.requests = []
        self._http = ThreadingHTTPServer((address, port), _Handler)
        self._http.owner = self
        self.port = self._http.server_port
        self.url = f"http://{address}:{self.port}"

    @property
    def paths(self):
        return [request.path for request in self.requests if request.path != "/robots.txt"]

    def __enter__(self):
        Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server.owner
        server.requests.append(Request(self.command, self.path, dict(self.headers), time.monotonic()))
        reply = server.routes.get(self.path, Reply(status=404))
        if isinstance(reply, list):
            reply = reply.pop(0)
        body, status, headers = reply if isinstance(reply, Reply) else Reply(reply)
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html; charset=utf-8"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            for chunk in body() if callable(body) else [body]:
                self.wfile.write(chunk.encode() if isinstance(chunk, str) else chunk)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass
