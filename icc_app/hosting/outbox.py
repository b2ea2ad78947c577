"""Send each page's messages from a queue of its own.

Shiny sends while it holds the lock that all users share, so without this one sleeping laptop or slow
connection would stall everyone.
"""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from icc_app.ui.shiny_internals import EMPTY_UPDATE

MAX_BACKLOG_CHARACTERS = 64_000_000
GOODBYE_SECONDS = 2
TRY_AGAIN_LATER = 1013  # a websocket close code


class Outboxes:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            await self._app(scope, receive, send)
            return
        outbox = _Outbox(send)
        try:
            await self._app(scope, receive, outbox.put)
        finally:
            await outbox.finish()


class _Outbox:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._queue: asyncio.Queue[Message | None] = asyncio.Queue()
        self._backlog = 0
        self._has_overflowed = False
        self._delivery = asyncio.create_task(self._deliver())

    async def put(self, message: Message) -> None:
        text = message.get("text") or ""
        if message["type"] == "websocket.accept":
            await self._send(message)
        elif text == EMPTY_UPDATE or self._has_overflowed:
            return
        elif self._backlog > MAX_BACKLOG_CHARACTERS:
            # A page that misses a message shows stale numbers, so it must start again.
            self._has_overflowed = True
            self._queue.put_nowait({"type": "websocket.close", "code": TRY_AGAIN_LATER})
        else:
            self._backlog += len(text)
            self._queue.put_nowait(message)

    async def finish(self) -> None:
        self._queue.put_nowait(None)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._delivery, GOODBYE_SECONDS)

    async def _deliver(self) -> None:
        # Sending fails once the browser has gone, which Shiny learns from its own next receive.
        with suppress(OSError, RuntimeError):
            while message := await self._queue.get():
                await self._send(message)
                self._backlog -= len(message.get("text") or "")
