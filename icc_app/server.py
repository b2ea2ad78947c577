"""The ASGI application: the Shiny pages inside everything that makes them safe to serve."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from shiny import App
from starlette.middleware.gzip import GZipMiddleware
from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

from icc_app.hosting import workers
from icc_app.hosting.access import Access, listening_hosts
from icc_app.hosting.bundles import Bundles
from icc_app.hosting.config import ServerConfig, current
from icc_app.hosting.gate import Gate
from icc_app.hosting.interpreter import tuned_for_a_crowd
from icc_app.hosting.logs import private_logs
from icc_app.hosting.outbox import Outboxes
from icc_app.hosting.scratch import private_folder
from icc_app.hosting.sign_in import require_sign_in
from icc_app.hosting.static_cache import StaticCache
from icc_app.hosting.upload_limits import UploadLimits
from icc_app.hosting.visitors import Visitors
from icc_app.ui import shiny_internals
from icc_app.ui.shell import create_app


def create_server(access: Access | None = None) -> "Server":
    """Intraclass, ready to be served. Without `access`, it finds out where it has been made to listen."""
    pages = create_app()
    # Workers import ahead of time what the pages have imported, and what most reports go on to need.
    ours = [name for name in sys.modules if name.startswith(("icc_app.", "icc_core."))]
    return Server(pages, current(), access, preload=(*ours, "scipy.stats", "openpyxl"))


class Server:
    def __init__(
        self, pages: App, settings: ServerConfig, access: Access | None = None, preload: tuple[str, ...] = ()
    ) -> None:
        pages.sanitize_errors = True
        shiny_internals.skip_tracing()
        shiny_internals.spare_idle_sessions(pages)
        self._pages = pages
        self._settings = settings
        self._access = access
        self._preload = preload
        self._guarded: dict[int, ASGIApp] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await Router(lifespan=self._lifespan)(scope, receive, send)
        else:
            _, port = scope.get("server") or ("", None)
            await self._guarded_pages(port or 0)(scope, receive, send)

    @asynccontextmanager
    async def _lifespan(self, _: object) -> AsyncIterator[None]:
        with private_logs(), tuned_for_a_crowd():
            async with (
                private_folder() as self._folder,
                workers.running(self._settings, self._preload),
                shiny_internals.lifespan(self._pages),
            ):
                announcing = asyncio.create_task(self._announce_once_listening())
                yield
                announcing.cancel()

    async def _announce_once_listening(self) -> None:
        if self._access:
            self._guarded_pages(self._access.port)
            return
        # A port must be seen twice, since Windows opens one for an instant to make a socket pair.
        earlier: set[int] = set()
        while not (lasting := earlier & (now := set(listening_hosts()))):
            earlier = now
            await asyncio.sleep(0.1)
        self._guarded_pages(min(lasting))

    def _guarded_pages(self, port: int) -> ASGIApp:
        if port not in self._guarded:
            # A server that cannot tell where it listens takes itself to be reachable by everyone.
            access = self._access or Access(self._settings, listening_hosts().get(port, "0.0.0.0"), port)
            self._guarded[port] = self._guard(access)
            print(access.announcement(), flush=True)
        return self._guarded[port]

    def _guard(self, access: Access) -> ASGIApp:
        """The layers, from the innermost out."""
        app: ASGIApp = GZipMiddleware(Bundles(self._pages), compresslevel=4, thread_minimum_size=32_000)
        app = UploadLimits(StaticCache(app), self._settings, self._folder)
        app = Outboxes(Visitors(app, self._settings))
        if access.secret:
            app = require_sign_in(app, access.secret, self._settings)
        return Gate(app, access)
