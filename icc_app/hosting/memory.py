"""How much data the server holds for each open page, and for all of them together.

Before a page keeps something large, it asks, and shows the InputError if the answer is no:

    memory.reserve(session_id, job, await memory.size_of(result))

`job` is any key: a later call with the same key replaces the earlier amount. The server calls
`release` when the page closes.
"""

import asyncio
import contextvars
import ctypes
import gc
import pickle
import sys
from collections.abc import Hashable
from contextlib import suppress

from icc_app.hosting.config import current
from icc_app.hosting.logs import log
from icc_core.messages import InputError
from icc_core.tables.formats.limits import MEGABYTE

TIDY_SECONDS = 3
TIDY_AGAIN_SECONDS = 30  # idle connections and timers may refer to a session for a little longer
SMALL_BYTES = MEGABYTE  # an ordinary rating study, which still works when large ones have filled the server

_reserved: dict[str, dict[Hashable, int]] = {}
_is_tidying_due = False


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
    server_total = sum(sum(page.values()) for page in _reserved.values()) + growth
    if growth > 0 and size > SMALL_BYTES and server_total > settings.total_memory_mb * MEGABYTE:
        log.warning("Data was refused at INTRACLASS_TOTAL_MEMORY_MB")
        raise InputError(
            "The server's memory is taken up by other people's analyses. Please try again in a few minutes."
        )
    _reserved[session_id] = {**held, key: size}


async def size_of(value: object) -> int:
    """The bytes of data in a picklable value. It copies no array, and does not hold up the event loop."""
    counter = _ByteCounter()
    await asyncio.to_thread(pickle.dump, value, counter, protocol=5)
    return counter.total


def release(session_id: str) -> None:
    global _is_tidying_due
    _reserved.pop(session_id, None)
    if not _is_tidying_due:
        _is_tidying_due = True
        # A fresh context, since the current one refers to the session.
        asyncio.get_running_loop().call_later(TIDY_SECONDS, _tidy, context=contextvars.Context())


def _tidy() -> None:
    global _is_tidying_due
    _is_tidying_due = False
    _free_closed_sessions()
    asyncio.get_running_loop().call_later(TIDY_AGAIN_SECONDS, _free_closed_sessions)


def _free_closed_sessions() -> None:
    """A closed session is a web of cycles, which a quiet server would otherwise keep for hours."""
    gc.collect()
    if sys.platform == "linux":
        with suppress(AttributeError):  # only glibc has this, and only glibc needs it
            ctypes.CDLL(None).malloc_trim(0)


class _ByteCounter:
    total = 0

    def write(self, data: bytes) -> None:
        self.total += memoryview(data).nbytes
