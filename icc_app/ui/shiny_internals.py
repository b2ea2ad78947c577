"""All that leans on what Shiny does not document. tests/app/ui/test_shiny_internals.py checks each part.

This module imports nothing of ours, so that `hosting` can use it too.

What cannot move here is checked by the same tests:

- www/app.js and guide.js use the global `$`, `Shiny.shinyapp.isConnected()` and `reconnect()`, and the
  events `shiny:sessioninitialized` and `shiny:disconnected`. They call a module's handler as
  `module-handler`.
- www/files.js counts on Shiny to bind every file input, and to upload on its `change` event.
- www/app.css styles the classes of the upload's progress bar.
- hosting/logs.py, which workers import, counts on Shiny to print an error to `sys.stderr` while it is
  still being handled.
"""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, Final

from shiny import App, Session
from shiny.module import ResolvedId, current_namespace
from shiny.session import require_active_session, session_context

# The app

# Shiny does not work on uvloop, and asks uvicorn for this loop itself.
EVENT_LOOP: Final = "asyncio"


def remove_inline_scripts(app: App) -> None:
    # A fixed page is served from `ui["html"]`, and its one inline script only turns on Shiny's spinners.
    app.ui["html"] = re.sub("<script>.*?</script>", "", app.ui["html"])  # type: ignore[index]


def skip_tracing() -> None:
    """Even with no tracing, Shiny reads each effect's source, and retries an import whenever one runs."""
    for module in ("shiny.reactive._reactives", "shiny.session._session"):
        vars(import_module(module))["extract_source_ref"] = lambda _function: {}
    for module in ("shiny.reactive._reactives", "shiny.otel._span_wrappers"):
        vars(import_module(module))["is_otel_tracing_enabled"] = lambda: False


def spare_idle_sessions(app: App) -> None:
    """Shiny flushes every session whenever anything happens in one, so a click would cost more in a crowd."""
    create = app._create_session

    def create_session(connection: Any) -> Any:
        session = create(connection)
        flush, queued = session._flush, session._outbound_message_queues
        callbacks = (session._flush_callbacks._callbacks, session._flushed_callbacks._callbacks)
        waiting = (
            queued.values,
            queued.errors,
            queued.input_messages,
            *callbacks,
        )  # each is emptied in place

        async def flush_if_needed() -> None:
            if any(waiting):
                await flush()

        vars(session)["_flush"] = flush_if_needed
        return session

    vars(app)["_create_session"] = create_session


def lifespan(app: App) -> AbstractAsyncContextManager[Any]:
    # Shiny starts and stops with the Starlette app inside it.
    return app.starlette_app.router.lifespan_context(app.starlette_app)


# Modules


def current_module() -> str:
    # The namespace in force is a string: the prefix of the module's ids.
    return current_namespace()


def id_within(namespace: str, name: str) -> str:
    # Calling a resolved id gives its child's, which `resolve_id` then leaves as it is.
    return ResolvedId(namespace)(name)


@contextmanager
def module_session(name: str) -> Iterator[Session]:
    # Under `session_context`, outputs and handlers belong to the scope, as they do in `module.server`.
    session = require_active_session(None).make_scope(name)
    with session_context(session):
        yield session


def session_id(session: Session) -> str:
    # A module's session has the `id` of the whole page, which is the one in its messages and addresses.
    return session.id


# Websocket messages

# Shiny sends exactly this text to every open page whenever anything happens on any of them.
EMPTY_UPDATE = json.dumps({"values": {}, "inputMessages": [], "errors": {}})


def session_id_in_greeting(first_message: str) -> str:
    # The first message on a websocket is the session's configuration.
    return json.loads(first_message)["config"]["sessionId"]


def warning_message(html: str, name: str, seconds: int) -> dict[str, Any]:
    # This is what `ui.notification_show` sends, for use where there is no session.
    notice = {"html": html, "deps": [], "id": name, "type": "warning", "duration": seconds * 1000}
    return {"notification": {"type": "show", "message": notice}}


# Addresses and uploads

# A file arrives as the whole body of one such request, and no other method stores anything.
UPLOAD_METHOD = "POST"

# Shiny's script shows an upload's progress, and its errors, in two nested elements of these classes.
UPLOAD_PROGRESS_CLASS = "progress shiny-file-input-progress"
UPLOAD_BAR_CLASS = "progress-bar"


def upload_progress_id(input_id: str) -> str:
    # Shiny's script finds the outer of those elements from the file input's id.
    return f"{input_id}_progress"


def session_id_in_path(path: str) -> str | None:
    # A session's uploads and downloads, and nothing else, are under /session/ID/.
    return path.split("/")[2] if path.startswith("/session/") else None


@contextmanager
def uploads_stored_in(folder: Path) -> Iterator[None]:
    # Shiny has no setting for this: each new session asks `tempfile` for a folder.
    before, tempfile.tempdir = tempfile.tempdir, str(folder)
    try:
        yield
    finally:
        tempfile.tempdir = before


def is_upload_folder(folder: Path) -> bool:
    # Each upload has a folder of its own, inside its session's fileupload-* folder.
    return folder.parent.name.startswith("fileupload-")
