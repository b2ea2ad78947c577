"""Run work in other processes, so that it can be capped and cancelled, and stalls nobody.

Every call starts in one of a few quick places. A call that turns out to be long gives its place back and
counts as a long job, so quick calls do not wait behind fits.
"""

import asyncio
import contextvars
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any, TypeVar

from icc_app.hosting.config import ServerConfig, current
from icc_app.hosting.logs import describe, log
from icc_app.hosting.pickled import Pickled
from icc_app.hosting.worker_loop import Reply, report_progress
from icc_app.hosting.worker_process import Worker
from icc_core.messages import InputError, counted
from icc_core.tables.formats.limits import MEGABYTE

__all__ = ["WorkerError", "report_progress", "run", "running"]

T = TypeVar("T")
OnProgress = Callable[[float, str], None]

LIBRARIES = ("pandas", "scipy.special", "clevercsv", "icc_core")
QUICK_PLACES = 4  # more than a small server has processors, since a busy loop is slow to hand a place on

CHECK_SECONDS = 0.1
QUICK_SECONDS = 0.25  # a call is long after this; and a cancelled call has this long to end by itself
HEAVY_SECONDS = 2.0  # of processor time, after which a job gives way to other work
CROWD_CALLS, CROWD_SECONDS = 20, 2.0  # at this rate, which no one user reaches, fits get only spare time
QUEUE_SECONDS = 30.0
IDLE_SECONDS = 60.0  # a used worker is then replaced, since freed memory still holds traces of data
GROWTH_BYTES = 150 * MEGABYTE  # a worker that has grown by more is replaced at once

BUSY = "The server is busy with other people's analyses. Please try again in a minute."
DIED = "The calculation was interrupted on the server. Your data and answers are unchanged: please try again."
FAILED = (
    "The calculation failed because of a fault in Intraclass. Your data and answers are unchanged. "
    "If it happens again, please report it with the server's log, which holds none of your data."
)

# An upload is read, fitted and reported in turn. Each call's task starts the next, and only the first queues.
_has_waited = contextvars.ContextVar("has_waited", default=False)


class WorkerError(InputError):
    """The work was not done, for a reason that lies with the server. The message is fit to show."""


async def run(call: Callable[[], T], on_progress: OnProgress | None = None) -> T:
    """The result of `call`, a picklable `functools.partial`, worked out in a worker process.

    The work passes `report_progress` on as its progress callback, and `on_progress` then gets those
    reports on the event loop. An InputError comes back as it was raised; any other failure is a
    WorkerError. Cancelling the awaiting task ends the work.
    """
    if _pool is None or _pool.loop is not asyncio.get_running_loop():
        return await _replace_pool(current(), ()).run(call, on_progress)
    return await _pool.run(call, on_progress)


@asynccontextmanager
async def running(settings: ServerConfig, preload: tuple[str, ...] = ()) -> AsyncIterator[None]:
    """Warm this process's workers in the background, importing `preload` too, and stop them at the end."""
    global _pool
    pool = _replace_pool(settings, preload)
    try:
        yield
    finally:
        pool.stop()
        _pool = None


@dataclass
class _PoolJob:
    on_progress: OnProgress | None
    context: contextvars.Context = field(default_factory=contextvars.copy_context)
    cancelled_at: float | None = None
    is_long: bool = False
    is_heavy: bool = False

    def show_progress(self, share: float, message: str) -> None:
        if self.on_progress and self.cancelled_at is None:
            self.on_progress(share, message)


class _Pool:
    def __init__(self, settings: ServerConfig, preload: tuple[str, ...]) -> None:
        self.loop = asyncio.get_running_loop()
        self._settings = settings
        self._preload = (*LIBRARIES, *preload)
        self._quick_places = asyncio.Semaphore(QUICK_PLACES)
        self._entrance = asyncio.Lock()
        self._idle: list[Worker] = []
        self._busy: dict[Worker, _PoolJob] = {}
        self._fresh_memory: dict[Worker, int] = {}
        self._retirements: dict[Worker, asyncio.TimerHandle] = {}
        self._tasks: set[asyncio.Task[Reply]] = set()
        self._starts: deque[float] = deque(maxlen=CROWD_CALLS)
        self._is_stopped = False
        self._top_up()

    async def run(self, call: Callable[[], Any], on_progress: OnProgress | None) -> Any:
        try:
            # Not on the worker's thread: meanwhile a page might cache a property of the data being pickled.
            pickled = Pickled(call)
        except Exception as error:
            log.error("A call could not be pickled: %s", describe(error))
            raise WorkerError(FAILED) from None
        # No timer: even a cancelled one keeps the caller's context, and so its data, until it is due.
        queued_at = time.monotonic()
        self._starts.append(queued_at)
        async with nullcontext() if _has_waited.get() else self._entrance:
            await self._quick_places.acquire()
        _has_waited.set(True)
        if time.monotonic() - queued_at > QUEUE_SECONDS:
            self._quick_places.release()
            log.warning("A call was refused: it waited over %d s for a worker", QUEUE_SECONDS)
            raise WorkerError(BUSY)
        job = _PoolJob(on_progress)
        task = self.loop.create_task(self._carry_out(pickled, job))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        try:
            kind, value = await asyncio.shield(task)
        except asyncio.CancelledError:
            job.cancelled_at = time.monotonic()
            raise
        if kind == "result":
            return value
        raise value if kind == "refused" else WorkerError(DIED if kind == "died" else FAILED)

    def stop(self) -> None:
        self._is_stopped = True
        for worker in [*self._idle, *self._busy]:
            self._retire(worker)

    async def _carry_out(self, call: Pickled, job: _PoolJob) -> Reply:
        worker, is_reusable = self._take_worker(), False
        self._busy[worker] = job

        def pass_progress(share: float, message: str) -> None:
            self.loop.call_soon_threadsafe(job.show_progress, share, message, context=job.context)

        try:
            kind, value = await self._watch(worker, job, worker.ask(call, pass_progress))
            if kind == "out-of-memory":
                raise self._out_of_memory()
            if kind in ("died", "failed"):
                log.error("A worker %s: %s", kind, value)
            is_reusable = kind in ("result", "refused") and not job.is_heavy
            return kind, value
        except WorkerError as error:
            return "refused", WorkerError(*error.args)  # a new one, whose traceback holds no data
        finally:
            del self._busy[worker]
            self._put_back(worker, is_reusable)
            if not job.is_long:
                self._quick_places.release()

    async def _watch(self, worker: Worker, job: _PoolJob, reply: asyncio.Future[Reply]) -> Reply:
        """The worker's reply, or a WorkerError as soon as the job must end without one."""
        # A worker's start-up is not charged to the job that happens to wait for it.
        while not worker.started.done():
            await asyncio.wait([reply], timeout=CHECK_SECONDS / 10)
        self._fresh_memory.setdefault(worker, worker.memory())
        start, spent_before = time.monotonic(), worker.processor_seconds()
        while True:
            await asyncio.wait([reply], timeout=CHECK_SECONDS)
            if reply.done():
                return reply.result()
            self._enforce_caps(worker, job, time.monotonic() - start)
            self._make_way(worker, job, time.monotonic() - start, worker.processor_seconds() - spent_before)

    def _enforce_caps(self, worker: Worker, job: _PoolJob, seconds: float) -> None:
        if job.cancelled_at is not None and time.monotonic() - job.cancelled_at > QUICK_SECONDS:
            raise WorkerError("The calculation was cancelled.")
        if worker.memory() > self._settings.job_memory_mb * MEGABYTE:
            raise self._out_of_memory()
        if seconds > (limit := self._settings.job_seconds):
            log.warning("A job was stopped at INTRACLASS_JOB_SECONDS")
            allowed = counted(limit, "second") if limit % 60 else counted(limit // 60, "minute")
            raise WorkerError(
                f"The calculation was stopped at this server's limit of {allowed}. "
                "Try a smaller table, or the command line, which has no time limit."
            )

    def _make_way(self, worker: Worker, job: _PoolJob, seconds: float, processor_seconds: float) -> None:
        if not job.is_long and seconds > QUICK_SECONDS:
            if sum(other.is_long for other in self._busy.values()) < self._settings.max_long_jobs:
                job.is_long = True
                self._quick_places.release()
                self._top_up()
            # Processor time tells a long job from a quick one on a crowded machine.
            elif processor_seconds > 2 * QUICK_SECONDS:
                log.warning("A job was refused at INTRACLASS_MAX_LONG_JOBS")
                raise WorkerError(BUSY)
        if not job.is_heavy and processor_seconds > HEAVY_SECONDS:
            job.is_heavy = True  # priority cannot be raised again, so this worker is not reused
            worker.lower_priority()
        if processor_seconds > 2 * QUICK_SECONDS and self._is_crowded():
            job.is_heavy = True
            worker.stand_back()

    def _is_crowded(self) -> bool:
        return len(self._starts) == CROWD_CALLS and time.monotonic() - self._starts[0] < CROWD_SECONDS

    def _out_of_memory(self) -> WorkerError:
        log.warning("A job was stopped at INTRACLASS_JOB_MEMORY_MB")
        return WorkerError(
            f"The calculation needs more than this server's limit of {self._settings.job_memory_mb:,} MB "
            "of memory. Save only the rows and columns that you need, and try again."
        )

    def _take_worker(self) -> Worker:
        # The most recently used worker is the warmest; new ones join at the other end.
        while self._idle:
            worker = self._idle.pop()
            if retirement := self._retirements.pop(worker, None):
                retirement.cancel()
            if not worker.has_died():
                return worker
            self._discard(worker)
        return Worker(self._preload)

    def _put_back(self, worker: Worker, is_reusable: bool) -> None:
        has_grown = worker.memory() > self._fresh_memory.get(worker, 0) + GROWTH_BYTES
        if is_reusable and not has_grown and not self._is_stopped:
            self._idle.append(worker)
            self._retirements[worker] = self.loop.call_later(
                IDLE_SECONDS, self._retire, worker, context=contextvars.Context()
            )
        else:
            self._retire(worker)

    def _retire(self, worker: Worker) -> None:
        self._discard(worker)
        self._top_up()

    def _discard(self, worker: Worker) -> None:
        if worker in self._idle:
            self._idle.remove(worker)
        if retirement := self._retirements.pop(worker, None):
            retirement.cancel()
        self._fresh_memory.pop(worker, None)
        worker.stop()

    def _top_up(self) -> None:
        """Keep a worker for each quick place."""
        quick_jobs = sum(not job.is_long for job in self._busy.values())
        while not self._is_stopped and len(self._idle) + quick_jobs < QUICK_PLACES:
            self._idle.insert(0, Worker(self._preload))


_pool: _Pool | None = None


def _replace_pool(settings: ServerConfig, preload: tuple[str, ...]) -> _Pool:
    global _pool
    if _pool is not None:
        _pool.stop()
    _pool = _Pool(settings, preload)
    return _pool
