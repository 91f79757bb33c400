"""The console's web server: static files, and the API behind a guard."""

import asyncio
import logging
import signal
from collections.abc import Callable
from pathlib import Path
from threading import Lock

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from pagefold.console.api import ENDPOINTS
from pagefold.console.api.calls import Call, Endpoint
from pagefold.console.guards import Guard, add_security_headers
from pagefold.entities.locating import NotFoundError
from pagefold.oversight.deployment import Deployment
from pagefold.oversight.watching import Watcher
from pagefold.schemas.errors import PagefoldError, RefusedError
from pagefold.store.base import StoreError

MOST_BODY_BYTES = 2**20
_MOST_ADDRESS_BYTES = 2**18  # a query names records by their URLs, and a Chinese character takes nine
_STATIC = Path(__file__).parent / "static"
_STATUS_OF_ERROR = {NotFoundError: 404, RefusedError: 409, StoreError: 503, PagefoldError: 400}
_log = logging.getLogger(__name__)


def build_app(deployment: Deployment, guard: Guard) -> web.Application:
    app = web.Application(
        middlewares=[_errors_as_json, guard.admit],
        client_max_size=MOST_BODY_BYTES,
        handler_args={"max_line_size": _MOST_ADDRESS_BYTES},
    )
    app.on_response_prepare.append(add_security_headers)
    watcher, writing = Watcher(deployment), Lock()
    app.cleanup_ctx.append(lambda _app: watcher.watching())

    def handler_of(endpoint: Endpoint) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            parameters = {**request.query, **request.match_info}
            call = Call(deployment, watcher, writing, parameters, await request.read())
            return _json(await asyncio.to_thread(endpoint.respond, call))

        return handle

    for endpoint in ENDPOINTS:
        app.router.add_route(endpoint.method, endpoint.path, handler_of(endpoint))
    app.router.add_get("/", _page, name="page")
    app.router.add_get("/healthz", _alive, name="healthz")
    app.router.add_static("/static", _STATIC, name="static")
    return app


async def serve(app: web.Application, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Until SIGINT or SIGTERM. `announce` gets the address once it is open."""
    stopped = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopped.set)
    asyncio.get_running_loop().add_signal_handler(signal.SIGINT, stopped.set)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise PagefoldError(f"can't listen on {host}, port {port}: {error.strerror}") from None
        announce(f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}/")
        await stopped.wait()
    finally:
        await runner.cleanup()


async def _page(_request: web.Request) -> web.FileResponse:
    return web.FileResponse(_STATIC / "index.html")


async def _alive(_request: web.Request) -> web.Response:
    return _json({"alive": True})


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPError as error:
        response = _json({"error": error.text}, error.status)
        response.headers.extend((k, v) for k, v in error.headers.items() if k != "Content-Type")
        return response
    except PagefoldError as error:
        status = next(status for kind, status in _STATUS_OF_ERROR.items() if isinstance(error, kind))
        return _json({"error": str(error)}, status)
    except Exception:
        _log.exception("%s %r failed", request.method, request.path)
        return _json({"error": "the console failed; its log has the details"}, 500)


def _json(content: object, status: int = 200) -> web.Response:
    return web.Response(
        body=msgspec.json.encode(content),
        status=status,
        content_type="application/json",
        headers={"Cache-Control": "no-store"},
    )
