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
import time
from collections.abc import Hashable
from contextlib import suppress

from icc_app.hosting.config import current
from icc_app.hosting.logs import log
from icc_core.messages import InputError
from icc_core.tables.formats.limits import MEGABYTE

TIDY_SECONDS = 3
TIDY_AGAIN_SECONDS = 30  # idle connections and timers may refer to a session for a little longer
# A collection holds everyone up for about 3 ms for each open page, so a crowded server does fewer.
PUT_OFF_SECONDS_PER_PAGE, MOST_PUT_OFF_SECONDS = 0.6, 120
SMALL_BYTES = MEGABYTE  # an ordinary rating study, which still works when large ones have filled the server

_reserved: dict[str, dict[Hashable, int]] = {}
_tidyings_due: list[float] = []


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
    if not _tidyings_due:
        _tidy_later()
    now = time.monotonic()
    _tidyings_due.extend([now, now + TIDY_AGAIN_SECONDS])


def _tidy_later() -> None:
    # A fresh context, since the current one may refer to a session.
    asyncio.get_running_loop().call_later(TIDY_SECONDS, _tidy, context=contextvars.Context())


def _tidy() -> None:
    now = time.monotonic()
    if now - min(_tidyings_due) >= min(PUT_OFF_SECONDS_PER_PAGE * len(_reserved), MOST_PUT_OFF_SECONDS):
        _free_closed_sessions()
        _tidyings_due[:] = [moment for moment in _tidyings_due if moment > now]
    if _tidyings_due:
        _tidy_later()


def _free_closed_sessions() -> None:
    """A closed session is a web of cycles, which a quiet server would otherwise keep for hours."""
    gc.collect()
    if sys.platform == "linux":
        with suppress(AttributeError):  # only glibc has this, and only glibc needs it
            ctypes.CDLL(None).malloc_trim(0)
