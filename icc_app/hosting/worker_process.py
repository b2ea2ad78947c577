"""The server's handle on one worker process. All that may block happens on the handle's own thread."""

import asyncio
import multiprocessing
import os
import pickle
import shutil
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import psutil

from icc_app.hosting.logs import describe
from icc_app.hosting.pickled import Pickled
from icc_app.hosting.worker_loop import Reply, serve

# A fork server imports the libraries once, and then starts a worker in milliseconds.
# Windows cannot fork, and the system libraries of macOS are not safe across a fork.
if sys.platform == "linux":
    _CONTEXT = multiprocessing.get_context("forkserver")
else:
    _CONTEXT = multiprocessing.get_context("spawn")

_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_starting = threading.Lock()


class Worker:
    def __init__(self, preload: tuple[str, ...]) -> None:
        self._process: psutil.Process | None = None
        self._is_stopped = False
        self._cleanup = ExitStack()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="worker")
        self.started = self._thread.submit(self._start, preload)

    def ask(self, call: Pickled, on_progress: Callable[..., object]) -> asyncio.Future[Reply]:
        """Run a call. `on_progress` is called on the handle's thread."""
        return asyncio.wrap_future(self._thread.submit(self._exchange, call, on_progress))

    def has_died(self) -> bool:
        return self.started.done() and self.memory() == 0

    def memory(self) -> int:
        """Resident bytes; none before the process starts or after it ends."""
        with suppress(psutil.Error):
            return self._process.memory_info().rss if self._process else 0
        return 0

    def processor_seconds(self) -> float:
        with suppress(psutil.Error):
            return sum(self._process.cpu_times()[:2]) if self._process else 0.0
        return 0.0

    def lower_priority(self) -> None:
        with suppress(psutil.Error):
            if self._process:
                self._process.nice(_LOW_PRIORITY)

    def stand_back(self) -> None:
        """Run only in spare time. Linux wakes nothing on a processor that mere low priority keeps busy."""
        self.lower_priority()
        if sys.platform == "linux" and self._process:
            with suppress(OSError):
                os.sched_setscheduler(self._process.pid, os.SCHED_IDLE, os.sched_param(0))

    def stop(self) -> None:
        """End the process at once, whatever it is doing, and delete its temporary files."""
        if self._is_stopped:
            return
        self._is_stopped = True
        with suppress(psutil.Error):
            if self._process:
                self._process.kill()
        self._thread.submit(self._cleanup.close)
        self._thread.shutdown(wait=False)

    def _start(self, preload: tuple[str, ...]) -> None:
        scratch = tempfile.mkdtemp(prefix="worker-")
        self._cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self._stream = ours.makefile("rwb")
            self._cleanup.enter_context(suppress(OSError))  # closing flushes, into a dead process
            self._cleanup.callback(self._stream.close)
            process = _CONTEXT.Process(target=serve, args=(theirs, scratch, preload), daemon=True)
            with _starting, _worker_environment():
                _CONTEXT.set_forkserver_preload([serve.__module__, *preload])
                process.start()
        self._cleanup.callback(process.join)
        self._cleanup.callback(process.kill)
        self._process = psutil.Process(process.pid)
        if not self._is_stopped:
            pickle.load(self._stream)

    def _exchange(self, call: Pickled, on_progress: Callable[..., object]) -> Reply:
        try:
            self.started.result()
            call.send(self._stream)
            while (reply := pickle.load(self._stream))[0] == "progress":
                on_progress(*reply[1])
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            return "died", describe(error)
        except Exception as error:
            return "failed", describe(error)
        return reply


@contextmanager
def _worker_environment() -> Iterator[None]:
    """A new interpreter reads these as it starts, and multiprocessing has no other way to pass them."""
    changes = dict.fromkeys(_THREAD_LIMITS, "1")
    # Import what the server imports, and never a random.py from the folder that it was started in.
    changes |= {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    before = {name: os.environ[name] for name in changes if name in os.environ}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name in changes.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)
