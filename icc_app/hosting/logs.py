"""A log that holds no data. An exception's text may quote a cell, so only its type and place are kept."""

import io
import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

log = logging.getLogger("intraclass")

FRAMES_SHOWN = 6


def describe(error: BaseException) -> str:
    """The type of an exception and the code that it came through, innermost first."""
    frames = list(traceback.walk_tb(error.__traceback__))[::-1]
    # Library frames can be dozens deep, and would hide the line of ours that is at fault.
    ours = [step for step in frames[1:] if step[0].f_globals.get("__name__", "").startswith("icc_")]
    places = [
        f"{'/'.join(Path(frame.f_code.co_filename).parts[-2:])}:{line}"
        for frame, line in (frames[:1] + ours)[:FRAMES_SHOWN]
    ]
    return f"{type(error).__name__} at {' < '.join(places) or 'an unknown place'}"


@contextmanager
def private_logs() -> Iterator[None]:
    """Keep exception text and request addresses out of all that this process logs."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    make_record = logging.getLogRecordFactory()

    def make_private_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if record.exc_info and (error := record.exc_info[1]):
            record.msg, record.args, record.exc_info = describe(error), (), None
        return record

    request_loggers = [logging.getLogger(name) for name in ("uvicorn.access", "uvicorn.error")]
    log.addHandler(handler)
    logging.setLogRecordFactory(make_private_record)
    for logger in request_loggers:
        logger.addFilter(_names_no_request)
    try:
        with redirect_stderr(_ExceptionsOnly()):
            yield
    finally:
        for logger in request_loggers:
            logger.removeFilter(_names_no_request)
        logging.setLogRecordFactory(make_record)
        log.removeHandler(handler)


def _names_no_request(record: logging.LogRecord) -> bool:
    """Addresses hold tokens, session ids and the names of downloads."""
    return record.name != "uvicorn.access" and "WebSocket %s" not in str(record.msg)


class _ExceptionsOnly(io.TextIOBase):
    """Stands in for standard error, where Shiny prints tracebacks and warnings with no logger between."""

    def __init__(self) -> None:
        self._last_logged: tuple[int, str] | None = None

    def write(self, text: str) -> int:
        error = sys.exception()
        # One traceback arrives in many writes. The exception itself is not kept: its frames hold data.
        if error is not None and (seen := (id(error), describe(error))) != self._last_logged:
            self._last_logged = seen
            log.error("%s", seen[1])
        return len(text)
