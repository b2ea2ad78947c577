"""Count the open pages, and tie each Shiny session to the browser that opened it.

Shiny serves a session's uploads and downloads to anyone who knows their address. Here they also need
the random cookie of the browser that holds the session's websocket. A proxy can route by that cookie.
"""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from icc_app.hosting import memory
from icc_app.hosting.config import ServerConfig
from icc_app.hosting.logs import log
from icc_app.hosting.notices import full_page, refuse
from icc_app.hosting.outbox import TRY_AGAIN_LATER
from icc_app.ui.shiny_internals import session_id_in_greeting, session_id_in_path, warning_message

COOKIE = "intraclass_visitor"
RETRY_SECONDS = 20
FULL = "Intraclass has as many visitors as this server allows. A place is free as soon as someone leaves."


class Visitors:
    def __init__(self, app: ASGIApp, settings: ServerConfig) -> None:
        self._app = app
        self._settings = settings
        self._open_pages = 0
        self._owners: dict[str, str] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        visitor = HTTPConnection(scope).cookies.get(COOKIE, "")
        is_full = self._open_pages >= self._settings.max_users
        session_id = session_id_in_path(scope["path"])
        if scope["type"] == "websocket":
            if is_full:
                await _turn_away(WebSocket(scope, receive, send))
            else:
                await self._hold_place(visitor, scope, receive, send)
        elif scope["path"] == "/":
            page = full_page(FULL, RETRY_SECONDS) if is_full else self._app
            await page(scope, receive, send if visitor else self._with_new_cookie(send))
        elif session_id is not None and not self._owns(visitor, session_id):
            await refuse(scope, receive, send, 404, "This link belongs to a page that is not open here.")
        else:
            await self._app(scope, receive, send)

    def _owns(self, visitor: str, session_id: str) -> bool:
        owner = self._owners.get(session_id)
        return owner is not None and secrets.compare_digest(owner.encode(), visitor.encode())

    async def _hold_place(self, visitor: str, scope: Scope, receive: Receive, send: Send) -> None:
        session_id = ""

        async def note_session(message: Message) -> None:
            nonlocal session_id
            if not session_id and message["type"] == "websocket.send":
                session_id = session_id_in_greeting(message["text"])
                self._owners[session_id] = visitor
            await send(message)

        self._open_pages += 1
        try:
            await self._app(scope, receive, note_session)
        finally:
            self._open_pages -= 1
            self._owners.pop(session_id, None)
            memory.release(session_id)

    def _with_new_cookie(self, send: Send) -> Send:
        carrier = Response()
        carrier.set_cookie(
            COOKIE,
            secrets.token_urlsafe(24),
            path=self._settings.sub_path + "/",
            secure=self._settings.uses_tls,
            httponly=True,
        )

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Set-Cookie", carrier.headers["Set-Cookie"])
            await send(message)

        return send_with_cookie


async def _turn_away(socket: WebSocket) -> None:
    """For a page that loaded while there was still room, or that is reconnecting."""
    log.warning("A visitor was turned away at INTRACLASS_MAX_USERS")
    await socket.accept()
    await socket.send_json(warning_message(FULL, "server-full", RETRY_SECONDS))
    await socket.close(TRY_AGAIN_LATER)
