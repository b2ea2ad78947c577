"""A page's background work. Shiny has one lock for all users, so nothing slow may run under it."""

import asyncio
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, Generic, Literal, TypeVar

from shiny import reactive
from shiny.session import require_active_session
from shiny.types import SilentException

from icc_app.export.controls import button, calls
from icc_app.export.elements import Content, tags
from icc_app.hosting import memory, workers
from icc_app.hosting.pickled import Pickled
from icc_app.ui import shiny_internals
from icc_app.ui.slots import fill
from icc_app.ui.state import handles, variable
from icc_app.ui.worked_examples import Shared
from icc_core.messages import InputError, UnansweredError
from icc_core.tables.python_wording import without_flags

Returned = TypeVar("Returned")
Status = Literal["idle", "running", "failed", "cancelled"]

_shared_results: dict[tuple[str, Hashable], Any] = {}


class Job(Generic[Returned]):
    """Runs the picklable call that `describe` returns in a worker, anew whenever it changes.

    `describe` is reactive, and may return None or fail a `req` when there is nothing to do.
    `result` keeps the last success, so that a bad upload leaves the last good analysis in place.
    """

    def __init__(self, label: str, describe: Callable[[], Callable[[], Returned] | Shared | None]) -> None:
        self.label = label
        self.status: reactive.Value[Status] = variable("idle")
        self.error = variable(InputError())
        self.progress: reactive.Value[tuple[float, str] | None] = variable(None)
        self.result: reactive.Value[Returned | None] = variable(None)
        self.finished_call: Any = None
        self._attempts = variable(0)
        self._task: asyncio.Task[None] | None = None
        self._ticker: asyncio.Task[None] | None = None
        self._session = require_active_session(None)
        self._session.on_ended(self._stop)

        @reactive.effect
        def start() -> None:
            self._attempts()
            self._stop()
            self.progress.set(None)
            try:
                call = describe()
            except SilentException:
                call = None
            except InputError as error:
                self._fail(error)
                return
            key = None
            if isinstance(call, Shared):
                key, call = (label, call.key), call.call
            if key in _shared_results:
                self.forget()  # so that the same result again is still news
                self._succeed(call, _shared_results[key])
                return
            self.status.set("running" if call else "idle")
            if call:
                self._task = asyncio.create_task(self._run(call, key))

    def stuck(self) -> bool:
        return self.status() in ("failed", "cancelled")

    def cancel(self) -> None:
        if self.status() == "running":
            self._stop()
            self.status.set("cancelled")

    def retry(self) -> None:
        self._attempts.set(self._attempts() + 1)

    def forget(self) -> None:
        """Let go of the last success, and of the data that it was made from."""
        self.finished_call = None
        self.result.set(None)
        memory.reserve(shiny_internals.session_id(self._session), self, 0)

    def _stop(self) -> None:
        # A task that is handing over its result holds the lock, and must finish its flush.
        if self._task and self._task is not asyncio.current_task():
            self._task.cancel()
        self._task = None

    def _fail(self, error: InputError) -> None:
        self.error.set(error.with_traceback(None))
        self.status.set("failed")

    def _succeed(self, call: object, result: Returned) -> None:
        self.finished_call = call
        self.result.set(result)
        self.status.set("idle")

    async def _run(self, call: Callable[[], Returned], key: tuple[str, Hashable] | None) -> None:
        outcome: Returned | InputError
        try:
            outcome, size = await workers.run(partial(_with_size, call), self._on_progress)
            if key:
                _shared_results[key] = outcome
            memory.reserve(shiny_internals.session_id(self._session), self, size)
        except InputError as error:
            outcome = error
        async with reactive.lock():
            self._task = None
            with reactive.isolate():
                if isinstance(outcome, InputError):
                    self._fail(outcome)
                else:
                    self._succeed(call, outcome)
            await reactive.flush()

    def _on_progress(self, share: float, message: str) -> None:
        async def show() -> None:
            async with reactive.lock():
                self.progress.set((share, message))
                await reactive.flush()

        if self._ticker is None or self._ticker.done():
            self._ticker = asyncio.create_task(show())


def _with_size(call: Callable[[], Returned]) -> tuple[Returned, int]:
    """Measured in the worker, where it holds nobody up."""
    result = call()
    return result, Pickled(result).size


class Jobs:
    """All of a page's work, with its progress, Cancel and errors in the page's `status` slot."""

    def __init__(self) -> None:
        self._jobs: list[Job[Any]] = []
        self._feeding: list[Job[Any]] = []
        self._readers: dict[Job[Any], Callable[[], bool]] = {}

        @handles("cancel")
        def cancel(index: int) -> None:
            self._jobs[index].cancel()

        @handles("retry")
        def retry(index: int) -> None:
            self._jobs[index].retry()

        fill("status", self._status)

    def _status(self) -> Content:
        # What went wrong with the last file says nothing about one that is still being read.
        is_reading = any(job.status() != "idle" or waits() for job, waits in self._readers.items())
        old = [job for job in self._feeding if is_reading and job.stuck() and job not in self._readers]
        lines = [_status_line(index, job) for index, job in enumerate(self._jobs) if job not in old]
        return tags.div(
            lines, {"data-busy": _any_running(self._jobs), "data-updating": _any_running(self._feeding)}
        )

    def add(
        self, label: str, describe: Callable[[], Callable[[], Returned] | Shared | None], aside: bool = False
    ) -> Job[Returned]:
        """`label` is shown while it runs. The results in view stay true, whatever befalls an `aside` job."""
        job = Job(label, describe)
        self._jobs.append(job)
        if not aside:
            self._feeding.append(job)
        return job

    def add_reader(
        self, describe: Callable[[], Callable[[], Returned] | Shared | None], waits: Callable[[], bool]
    ) -> Job[Returned]:
        """The job that reads a file. `waits` says whether the file needs the user's help."""
        job = self.add("Reading the file", describe)
        self._readers[job] = waits
        return job

    def forget_results(self) -> None:
        """Drop all that was made from the files, and make it anew from those that remain."""
        for job in self._feeding:
            if job not in self._readers:
                job.forget()
                job.retry()

    def failed(self) -> bool:
        """Whether the answers, and not a file that cannot be read, may be what stands in the way."""
        return any(job.status() == "failed" for job in self._feeding if job not in self._readers)

    def busy(self) -> bool:
        return any(job.status() == "running" for job in self._feeding)

    def stuck(self) -> bool:
        """Whether work failed or was cancelled, so that the results in view are an older analysis."""
        return any(job.stuck() for job in self._feeding)


def _any_running(jobs: list[Job[Any]]) -> str:
    return str(any(job.status() == "running" for job in jobs)).lower()


def _status_line(index: int, job: Job[Any]) -> Content:
    again = button("Try again", calls("retry", index))
    match job.status():
        case "running":
            share, detail = job.progress() or (None, "")
            bar = tags.progress({"aria-label": job.label}, value=share, max=1)
            text = tags.span(f"{job.label}… {detail}")
            return tags.div(
                text, bar, button("Cancel", calls("cancel", index)), class_="working", role="status"
            )
        case "failed" if isinstance(job.error(), UnansweredError):
            return tags.div(tags.p(without_flags(str(job.error()))), class_="callout info", role="status")
        case "failed":
            # Only the server's own troubles may pass by themselves.
            retry = again if isinstance(job.error(), workers.WorkerError) else None
            return tags.div(
                tags.p(without_flags(str(job.error()))), retry, class_="callout error", role="alert"
            )
        case "cancelled":
            return tags.div(
                tags.p(f"{job.label} was cancelled."), again, class_="callout info", role="status"
            )
        case _:
            return None
