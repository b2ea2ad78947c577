"""Files in and out of a page. An upload leaves the disk as soon as it is read; a download never meets it."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup
from shiny import reactive, ui
from shiny.session import Session, require_active_session
from starlette.responses import Response

from icc_app.export.elements import tags
from icc_app.hosting import memory
from icc_app.hosting.config import current
from icc_app.ui import shiny_internals
from icc_core.messages import InputError
from icc_core.tables.source import Source


def drop_zone(prompt: str, namespace: str) -> Markup:
    input_id = shiny_internals.id_within(namespace, "file")
    limit = current().max_upload_bytes
    return tags.div(
        tags.label(
            tags.input({"data-limit": limit}, id=input_id, type="file"),
            tags.strong(prompt),
            tags.span("Drop it here, or ", tags.u("choose a file")),
            tags.small(f"Excel, CSV, text, ODS, SPSS, Stata or SAS, up to {limit // 10**6:,} MB"),
            class_="drop-zone",
        ),
        tags.div(
            tags.div(class_=shiny_internals.UPLOAD_BAR_CLASS),
            id=shiny_internals.upload_progress_id(input_id),
            class_=shiny_internals.UPLOAD_PROGRESS_CLASS,
        ),
    )


def on_upload(take: Callable[[Source], None]) -> None:
    session = require_active_session(None)

    @reactive.effect
    @reactive.event(session.input.file)
    def read() -> None:
        for upload in session.input.file():
            path = Path(upload["datapath"])
            try:
                memory.reserve(shiny_internals.session_id(session), take, path.stat().st_size)
            except InputError as error:
                ui.notification_show(f"The file was not opened. {error}", duration=30, type="error")
            else:
                take(Source(upload["name"], path.read_bytes()))
            finally:
                path.unlink()


async def send_download(session: Session, name: str, content: bytes) -> None:
    """Have the browser fetch a file, once."""
    waiting = [content]

    def respond(_request: object) -> Response:
        if not waiting:
            return Response("This download has been collected. Ask for it again on the page.", 410)
        disposition = f"attachment; filename*=utf-8''{quote(name, safe='')}"
        headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
        return Response(waiting.pop(), headers=headers, media_type="application/octet-stream")

    await session.send_custom_message("download", {"url": session.dynamic_route("download", respond)})
