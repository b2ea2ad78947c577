"""Refuse an upload that is too large, or for which there is no room, before a byte of it is stored."""

import errno
import shutil
from contextlib import suppress
from pathlib import Path

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from icc_app.hosting.config import ServerConfig
from icc_app.hosting.logs import log
from icc_app.hosting.notices import refuse
from icc_app.hosting.scratch import stored_uploads
from icc_app.ui.shiny_internals import UPLOAD_METHOD

LARGEST_UPLOADS_AT_ONCE = 5
DISK_FULL = "The server's disk is full, so the file was not opened. Please tell the person who runs it."


class UploadLimits:
    def __init__(self, app: ASGIApp, settings: ServerConfig, folder: Path) -> None:
        self._app = app
        self._settings = settings
        self._folder = folder
        self._arriving_bytes = 0
        self._stored_at_most = 0  # some have been read and deleted since

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != UPLOAD_METHOD:
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        # The HTTP server reads no more than the stated length, unless the body comes in chunks.
        if "transfer-encoding" in headers or not headers.get("content-length", "").isdecimal():
            await refuse(scope, receive, send, 411, "An upload must state its size.")
        elif (size := int(headers["content-length"])) > self._settings.max_upload_bytes:
            too_large = f"The file is larger than this server's limit of {self._settings.max_upload_mb} MB."
            await refuse(scope, receive, send, 413, too_large)
        elif not self._has_room(size):
            log.warning("An upload was refused: too many are arriving at once")
            await refuse(scope, receive, send, 503, "The server is busy. Please try again in a minute.")
        elif size > shutil.disk_usage(self._folder).free - self._arriving_bytes:
            log.warning("An upload was refused: the disk is full")
            await refuse(scope, receive, send, 507, DISK_FULL)
        else:
            self._arriving_bytes += size
            try:
                with suppress(ClientDisconnect):
                    await self._store(scope, receive, send)
            finally:
                self._arriving_bytes -= size
                self._stored_at_most += size

    async def _store(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The disk may fill meanwhile. Shiny's own reply to that says nothing, so it is held back."""
        reply: list[Message] = []

        async def hold(message: Message) -> None:
            reply.append(message)

        try:
            await self._app(scope, receive, hold)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            log.warning("An upload broke off: the disk is full")
            await refuse(scope, receive, send, 507, DISK_FULL)
        else:
            for message in reply:
                await send(message)

    def _has_room(self, size: int) -> bool:
        left = LARGEST_UPLOADS_AT_ONCE * self._settings.max_upload_bytes - self._arriving_bytes - size
        if self._stored_at_most > left:  # counting looks into every open page's folder
            self._stored_at_most = sum(status.st_size for status in stored_uploads(self._folder).values())
        return self._stored_at_most <= left
