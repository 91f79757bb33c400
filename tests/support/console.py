"""A small store of firms, a console that serves it, and a client for the console's API."""

import asyncio
import json
from contextlib import contextmanager
from http.client import HTTPConnection
from threading import Thread
from typing import Any, NamedTuple
from urllib.parse import urlencode

from aiohttp import web

from pagefold.api import Pipeline
from pagefold.console.guards import Guard
from pagefold.console.server import build_app
from pagefold.oversight.deployment import open_deployment
from pagefold.schemas.config.loading import parse_config

FIELDS = {"name": "organization", "address": "address", "phone": "phone", "licence": "identifier"}
CONFIG = "[fields]\n" + "".join(f'{name} = "{kind}"\n' for name, kind in FIELDS.items())
TOKEN = "a-token-for-the-tests"


def firm(key, name, address=None, phone=None):
    source, _, record_id = key.partition(":")
    return {"source": source, "id": record_id, "name": name, "address": address, "phone": phone}


def key(name):
    source, _, record_id = name.partition(":")
    return {"source": source, "id": record_id}


CLEAR_FIRMS = [
    firm("a:1", "Harbour Light Bakery Ltd", "12 Quay Street, Whitby", "+44 1632 960011"),
    firm("b:1", "Harbour Light Bakery", "12 Quay St, Whitby", "+44 1632 960011"),
    firm("c:1", "Harbour Light Bakery Limited", "12 Quay Street Whitby", "+44 1632 960011"),
    firm("a:2", "杭州青禾茶业有限公司", "杭州市西湖区龙井路88号", "+86 571 5555 0143"),
    firm("b:2", "杭州青禾茶业公司", "西湖区龙井路88号", "+86 571 5555 0143"),
    firm("a:3", "Zenith Turbines", "400 Foundry Road, Derby", "+44 1632 960777"),
]


def doubtful_firms():
    """Each third record fits two firms that their licences tell apart, which no scorer can be sure about."""
    words = ["Alder", "Birch", "Cedar", "Damson", "Fennel", "Gorse", "Hazel", "Juniper", "Larch", "Maple"]
    for number, word in enumerate(words):
        facts = f"{word}field Dental Care", f"{20 + number} {words[-number]}gate"
        yield firm(f"d:{number}", *facts) | {"licence": f"QX{7919 * (number + 11)}"}
        yield firm(f"d:{number}b", *facts) | {"licence": f"RM{6007 * (number + 37)}"}
        yield firm(f"e:{number}", *facts)


def fill(state, events, fields=FIELDS, **config):
    with Pipeline({"fields": fields, **config}, state) as pipeline:
        return pipeline.feed(events)


class Reply(NamedTuple):
    status: int
    headers: Any
    body: Any  # decoded, if it is JSON


class Client:
    def __init__(self, port):
        self.port = port
        self.url = f"http://127.0.0.1:{port}/"

    def request(self, method, path, body=None, headers=None):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            content = response.read()
        finally:
            connection.close()
        is_json = response.headers.get_content_type() == "application/json"
        return Reply(response.status, response.headers, json.loads(content) if is_json else content)

    def get(self, path, status=200, **query):
        return self._expect(self.request("GET", f"/api/{path}?{urlencode(query)}"), status)

    def post(self, path, body, status=200):
        headers = {"Content-Type": "application/json"}
        return self._expect(self.request("POST", f"/api/{path}", json.dumps(body), headers), status)

    def decide(self, left, right, verdict, status=200):
        pairs = [{"left": key(left), "right": key(right)}]
        return self.post("decisions", {"pairs": pairs, "verdict": verdict, "who": "mei"}, status)

    def entity_of(self, name):
        return self.get("entities", q=name)["entities"][0]["id"]

    @staticmethod
    def _expect(reply, status):
        assert reply.status == status, reply.body
        return reply.body


@contextmanager
def serving(state, guard=None, *, config=None, broker=None):
    """A console on a free loopback port, in a thread of this process."""
    loop = asyncio.new_event_loop()
    thread = Thread(target=loop.run_forever, daemon=True)
    thread.start()

    def run(step):
        return asyncio.run_coroutine_threadsafe(step, loop).result()

    async def start(app):
        runner = web.AppRunner(app)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return runner

    with open_deployment(parse_config(config or {}), str(state), broker) as deployment:
        runner = run(start(build_app(deployment, guard or Guard())))
        try:
            yield Client(runner.addresses[0][1])
        finally:
            run(runner.cleanup())
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()


def directory_page(number, redesigned=False):
    """Its second phone number has no label, so only a person can say what it is."""
    name, phone = (
        f"{'青禾 明远 华星 博雅 天合'.split()[number % 5]}{number}号茶业有限公司",
        f"0571-5555 01{number:02}",
    )
    body = (
        f"<h1>{name}</h1><dl><dt>地址</dt><dd>杭州市西湖区龙井路{number + 1}号</dd>"
        f"<dt>电话</dt><dd>{phone}</dd></dl><aside><b>0571-5555 02{number:02}</b></aside>"
    )
    if redesigned:
        body = f"<section><h1><span>{name}</span></h1><ul><li>联系电话：{phone}</li></ul></section>"
    html = (
        f'<html lang="zh-CN"><title>{name}</title><nav><a href="/">首页</a></nav><main>{body}</main></html>'
    )
    return {"url": f"https://minglu.example/firm/{number}", "html": html}
