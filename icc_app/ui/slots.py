"""The places in a page that the server fills. www/slots.js patches them, so focus and scroll survive.

They are not Shiny's outputs, each of which sends three messages about its progress whenever it is written.
"""

from collections.abc import Callable
from functools import partial
from weakref import WeakKeyDictionary

from markupsafe import Markup
from shiny import Session, reactive
from shiny.module import resolve_id
from shiny.session import require_active_session
from shiny.types import SilentException

from icc_app.export.elements import Content, joined, tags
from icc_app.hosting.logs import describe, log

FAULT = "Something went wrong on the server. Your data and answers are unchanged."
_AFTER_JOBS = -2  # a priority: a slot is then written once in a flush, from the final state

_unsent: WeakKeyDictionary[Session, dict[str, str]] = WeakKeyDictionary()


def slot(name: str, class_: str = "") -> Markup:
    return tags.div(id=resolve_id(name), class_=f"slot {class_}")


def fill(name: str, content: Callable[[], Content]) -> None:
    """Keep the `slot` of this name filled from a reactive function.

    Steps out of view are kept ready, since the browser switches them without asking.
    """
    session, slot_id = require_active_session(None).root_scope(), resolve_id(name)
    shown: int | None = None

    @reactive.effect(priority=_AFTER_JOBS)
    def write() -> None:
        nonlocal shown
        html = _html(content)
        if hash(html) == shown:
            return
        shown = hash(html)
        if session not in _unsent:
            session.on_flush(partial(_send, session))
        _unsent.setdefault(session, {})[slot_id] = html


def _html(content: Callable[[], Content]) -> str:
    try:
        return joined(content())
    except SilentException:
        return ""
    except Exception as error:  # one that left an effect would end the visit
        log.error("%s", describe(error))
        return str(tags.div(tags.p(FAULT), class_="callout error", role="alert"))


async def _send(session: Session) -> None:
    """In one message, so that the page never shows half of a change."""
    await session.send_custom_message("slots", {**_unsent.pop(session)})
