"""The Mixtures page's fits. Each is kept with what it was fitted to, and counts only while that holds."""

from collections.abc import Callable
from dataclasses import dataclass

from shiny import reactive

from icc_app.analyses.mixtures.report import MixtureRun
from icc_app.analyses.mixtures.settings import SLOW, MixtureSettings, read_by
from icc_app.hosting.workers import report_progress
from icc_app.ui.jobs import Job, Jobs
from icc_app.ui.state import PageSettings, variable
from icc_core.mixtures.analysis import Fit, fit_method


@dataclass(frozen=True)
class _Request:
    prepared: MixtureRun
    method: str
    settings: MixtureSettings

    def __call__(self) -> Fit:
        tuning = self.settings.tuning([self.method])
        return fit_method(self.prepared.fit.design, self.method, tuning, report_progress)


class Fits:
    """A quick method runs when it is picked. The slow one waits for `start_slow`."""

    def __init__(
        self, jobs: Jobs, settings: PageSettings[MixtureSettings], prepared: Callable[[], MixtureRun | None]
    ) -> None:
        self._settings, self._prepared = settings, prepared
        self._kept: reactive.Value[dict[str, tuple[_Request, Fit]]] = variable({})
        self._started: reactive.Value[_Request | None] = variable(None)
        self._keep_fits(jobs.add("Fitting the model", self._quick_request))
        self._slow = jobs.add("Running BKMR", self._started, aside=True)
        self._keep_fits(self._slow)

        @reactive.effect
        def stop_outdated_run() -> None:
            if self._started() and (self._started() != self._request(SLOW) or SLOW in self.fresh()):
                self._started.set(None)

    def picked(self) -> str:
        return (self._settings.only("methods").methods or MixtureSettings.methods)[-1]

    def fresh(self) -> dict[str, Fit]:
        return {
            method: fit for method, (asked, fit) in self._kept().items() if asked == self._request(method)
        }

    def slow_is_running(self) -> bool:
        return self._slow.status() == "running"

    def start_slow(self) -> None:
        with reactive.isolate():
            if not self.slow_is_running():
                self._started.set(self._request(SLOW))

    def _request(self, method: str) -> _Request | None:
        prepared = self._prepared()
        return _Request(prepared, method, self._settings.only(*read_by([method]))) if prepared else None

    def _quick_request(self) -> _Request | None:
        return None if self.picked() in (SLOW, *self.fresh()) else self._request(self.picked())

    def _keep_fits(self, job: Job[Fit]) -> None:
        @reactive.effect(priority=1)
        @reactive.event(job.result)
        def keep() -> None:
            if (fit := job.result()) is not None:
                self._kept.set({**self._kept(), job.finished_call.method: (job.finished_call, fit)})
