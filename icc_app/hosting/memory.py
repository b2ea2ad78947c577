"""How much data the server holds for each open page, and for all of them together.

Before a page keeps something large, it asks, and shows the InputError if the answer is no:

    memory.reserve(session_id, job, size)

`job` is any key: a later call with the same key replaces the earlier amount. The server calls
`release` when the page closes.
"""

import asyncio
import contextvars
import ctypes
import gc
import sys
from collections.abc import Hashable
from contextlib import suppress

from icc_app.hosting.config import current
from icc_app.hosting.logs import log
from icc_core.messages import InputError
from icc_core.tables.formats.limits import MEGABYTE

TIDY_SECONDS = 3
TIDY_SECONDS_PER_PAGE = 0.15
TIDY_AGAIN_SECONDS = 30  # idle connections and timers may refer to a session for a little longer
SMALL_BYTES = MEGABYTE  # an ordinary rating study, which still works when large ones have filled the server

_reserved: dict[str, dict[Hashable, int]] = {}


def reserve(session_id: str, key: Hashable, size: int) -> None:
    """Count `size` bytes against a page, or raise an InputError and count nothing."""
    settings, held = current(), _reserved.get(session_id, {})
    growth = size - held.get(key, 0)
    page_total = sum(held.values()) + growth
    if page_total > settings.user_memory_mb * MEGABYTE:
        raise InputError(
            f"This would take more than the {settings.user_memory_mb:,} MB of memory that this server allows "
            "each visitor. Save only the rows and columns that you need, or reload the page to start afresh."
        )
    if growth > 0 and size > SMALL_BYTES and _total() + growth > settings.total_memory_mb * MEGABYTE:
        log.warning("Data was refused at INTRACLASS_TOTAL_MEMORY_MB")
        raise InputError(
            "The server's memory is taken up by other people's analyses. Please try again in a few minutes."
        )
    _reserved[session_id] = {**held, key: size}


def _total() -> int:
    return sum(sum(page.values()) for page in _reserved.values())


def release(session_id: str) -> None:
    _reserved.pop(session_id, None)
    _tidying.request()


class _Tidying:
    """A collection holds up every page, for longer the more are open. So a crowded server does fewer."""

    def __init__(self) -> None:
        self._is_due = False
        self._again: asyncio.TimerHandle | None = None

    def request(self) -> None:
        if not self._is_due:
            self._is_due = True
            wait = min(max(TIDY_SECONDS, TIDY_SECONDS_PER_PAGE * len(_reserved)), TIDY_AGAIN_SECONDS)
            # A fresh context, since the current one refers to the session.
            asyncio.get_running_loop().call_later(wait, self._tidy, context=contextvars.Context())

    def _tidy(self) -> None:
        self._is_due = False
        _free_closed_sessions()
        if self._again:
            self._again.cancel()
        self._again = asyncio.get_running_loop().call_later(TIDY_AGAIN_SECONDS, _free_closed_sessions)


_tidying = _Tidying()


def _free_closed_sessions() -> None:
    """A closed session is a web of cycles, which a quiet server would otherwise keep for hours."""
    gc.collect()
    if sys.platform == "linux":
        with suppress(AttributeError):  # only glibc has this, and only glibc needs it
            ctypes.CDLL(None).malloc_trim(0)
