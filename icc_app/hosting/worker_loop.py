"""What a worker process does: take a call from the server, run it, reply, and forget it."""

import gc
import multiprocessing
import os
import pickle
import signal
import socket
import sys
import tempfile
import threading
import time
from contextlib import suppress
from importlib import import_module
from io import BufferedRWPair
from pathlib import Path
from typing import Any, Literal

from icc_app.hosting.logs import describe
from icc_app.hosting.pickled import Pickled
from icc_core.messages import InputError

Reply = tuple[Literal["ready", "progress", "result", "refused", "out-of-memory", "failed", "died"], Any]

PROGRESS_INTERVAL = 0.1
NICENESS = 5  # everyone waits on the server's own thread, so it goes first

_server: BufferedRWPair | None = None
_next_progress = 0.0


def report_progress(share: float, message: str) -> None:
    """Tell the page how far the running call has come. Does nothing outside a worker."""
    global _next_progress
    if _server is not None and time.monotonic() >= _next_progress:
        _next_progress = time.monotonic() + PROGRESS_INTERVAL
        Pickled(("progress", (float(share), message))).send(_server)


def serve(connection: socket.socket, scratch: str, preload: tuple[str, ...]) -> None:
    global _server
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, which then stops its workers
    threading.Thread(target=_exit_with_server, daemon=True).start()
    _discard_output()
    with suppress(OSError):  # when Linux runs out of memory, it should end a worker and spare the server
        Path("/proc/self/oom_score_adj").write_text("1000")
    if sys.platform != "win32":
        os.nice(NICENESS)
    tempfile.tempdir = scratch
    for module in preload:
        with suppress(ImportError):  # only a head start: the call that needs the module reports the fault
            import_module(module)
    gc.freeze()  # the libraries stay for good, so no collection need look through them
    _server = connection.makefile("rwb")
    Pickled(("ready", None)).send(_server)
    while _server.peek(1):
        Pickled(_answer(_server)).send(_server)


def _answer(stream: BufferedRWPair) -> Reply:
    global _next_progress
    _next_progress = 0.0
    try:
        return "result", pickle.load(stream)()
    except InputError as error:
        return "refused", error
    except MemoryError:
        return "out-of-memory", None
    except BaseException as error:  # a panic in a compiled file reader is not an Exception
        return "failed", describe(error)


def _exit_with_server() -> None:
    server = multiprocessing.parent_process()
    assert server is not None
    server.join()
    os._exit(1)


def _discard_output() -> None:
    """Libraries print warnings that quote cells, some of them from compiled code."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    os.close(nowhere)
