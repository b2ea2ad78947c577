"""Files in and out of a page. An upload leaves the disk as soon as it is read; a download never meets it."""

import zlib
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup
from shiny import reactive
from shiny.session import Session, require_active_session
from starlette.responses import Response

from icc_app.export.elements import Attributes, tags
from icc_app.hosting import memory
from icc_app.hosting.config import current
from icc_app.ui import shiny_internals
from icc_app.ui.state import notify
from icc_core.messages import InputError
from icc_core.tables.source import Source


def file_input(input_id: str, attributes: Attributes) -> Markup:
    return tags.input({"data-limit": current().max_upload_bytes}, attributes, id=input_id, type="file")


def upload_progress(input_id: str) -> Markup:
    return tags.div(
        tags.div(class_=shiny_internals.UPLOAD_BAR_CLASS),
        id=shiny_internals.upload_progress_id(input_id),
        class_=shiny_internals.UPLOAD_PROGRESS_CLASS,
    )


def drop_zone(prompt: str, namespace: str, takes_several: bool) -> Markup:
    input_id = shiny_internals.id_within(namespace, "file")
    return tags.div(
        tags.label(
            file_input(input_id, {"multiple": takes_several}),
            tags.strong(prompt),
            tags.span("Drop it here, or ", tags.u("choose a file")),
            tags.small(f"Excel, CSV, text, ODS, SPSS, Stata or SAS, up to {current().max_upload_mb:,} MB"),
            tags.small("A file for each rater, visit or batch? Give them all at once.")
            if takes_several
            else None,
            class_="drop-zone",
        ),
        upload_progress(input_id),
    )


class Uploads:
    """Hands `take` whatever arrives at one file input, and counts it against the page's memory."""

    def __init__(self, name: str, take: Callable[[Source], None]) -> None:
        self._session = session = require_active_session(None)

        @reactive.effect
        @reactive.event(session.input[name])
        def read() -> None:
            paths = [(upload["name"], Path(upload["datapath"])) for upload in session.input[name]()]
            try:
                size = sum(path.stat().st_size for _, path in paths)
                if size > current().max_upload_bytes:
                    raise InputError(
                        f"The files are over this server's limit of {current().max_upload_mb} MB."
                    )
                self.reserve(size)
                take(Source.of([Source(file, path.read_bytes()) for file, path in paths]))
            except InputError as error:
                notify(session, f"The file was not opened. {error}")
            finally:
                for _, path in paths:
                    path.unlink()

    def reserve(self, size: int) -> None:
        memory.reserve(shiny_internals.session_id(self._session), self, size)

    def release(self) -> None:
        self.reserve(0)


def address_of(session: Session, name: str, content: bytes, route: str) -> str:
    """Where the browser can fetch a file, once. A later file on the same `route` replaces one that waits."""
    waiting = [content]

    def respond(_request: object) -> Response:
        if not waiting:
            return Response("This download has been collected. Ask for it again on the page.", 410)
        disposition = f"attachment; filename*=utf-8''{quote(name, safe='')}"
        headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
        return Response(waiting.pop(), headers=headers, media_type="application/octet-stream")

    return session.dynamic_route(route, respond)


async def send_download(session: Session, name: str, content: bytes) -> None:
    # Each name has a route of its own, since several files may be sent at once.
    route = f"download{zlib.crc32(name.encode(errors='replace'))}"
    url = address_of(session, name, content, route)
    await session.send_custom_message("download", {"url": url, "name": name})
