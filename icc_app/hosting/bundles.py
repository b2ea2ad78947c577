"""Serve the app's scripts as one file, and its styles as another. Requests are most of an arrival's cost."""

import hashlib

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from icc_app.assets import BUNDLES, WWW


class Bundles:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._contents = {
            f"/www/{name}": b"\n".join((WWW / part).read_bytes() for part in parts)
            for name, parts in BUNDLES.items()
        }
        self._tags = {path: hashlib.sha256(one).hexdigest()[:16] for path, one in self._contents.items()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        content = self._contents.get(scope["path"]) if scope.get("method") == "GET" else None
        if content is None:
            await self._app(scope, receive, send)
            return
        headers = {"ETag": f'"{self._tags[scope["path"]]}"'}
        if headers["ETag"] in Headers(scope=scope).get("if-none-match", ""):
            response = Response(status_code=304, headers=headers)
        else:
            kind = "text/css" if scope["path"].endswith(".css") else "text/javascript"
            response = Response(content, headers=headers, media_type=kind)
        await response(scope, receive, send)
