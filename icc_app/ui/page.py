"""The page of any analysis, from its spec: Your data, Your study, Results."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any, ClassVar, Generic, TypeVar

from markupsafe import Markup
from shiny import reactive
from shiny.types import SilentException

from icc_app import registry
from icc_app.export.controls import controls
from icc_app.export.elements import Content, tags
from icc_app.export.markup import blocks_markup
from icc_app.hosting.workers import report_progress
from icc_app.inputs import Loaded
from icc_app.report.model import Controls, Report
from icc_app.report.settings import refitting
from icc_app.spec import Analysis, Run, StudyCard
from icc_app.ui.data_step import DataStep, data_step_ui
from icc_app.ui.jobs import Job, Jobs
from icc_app.ui.layout import Page, card, go_to, one_step, page_heading, three_steps
from icc_app.ui.results import Results, glance_ui, results_ui
from icc_app.ui.slots import fill, slot
from icc_app.ui.state import PageSettings
from icc_app.ui.study import PageStudy, study_bar
from icc_app.ui.worked_examples import Shared, shared_if_example

Settings = TypeVar("Settings")
Fit = TypeVar("Fit")


class AnalysisPage(Page, Generic[Settings, Fit]):
    """A subclass may override any step's `_ui`, what is run and reported, and `serve_slots`."""

    keeps_last_result = True
    first_settings: ClassVar[Mapping[str, Any]] = {}  # on a page with no example file

    settings: PageSettings[Settings]
    jobs: Jobs
    study: PageStudy
    files: list[DataStep[Any]]
    fitting: Job[Run[Settings, Fit]]

    def __init__(self, analysis: Analysis[Any, Settings, Fit]) -> None:
        self.analysis = analysis

    def layout(self) -> Content:
        if self.analysis.file is None:
            return tags.div(self.heading_ui(), one_step(self.study_bar(), self.study_ui(), self.results_ui()))
        return tags.div(
            self.heading_ui(),
            three_steps(self.study_bar(), self.data_ui(), self.study_ui(), self.results_ui()),
        )

    def study_bar(self) -> Content:
        return study_bar(self.analysis.command)

    def heading_ui(self) -> Content:
        return (
            page_heading(self.analysis.heading, self.analysis.invitation) if self.analysis.heading else None
        )

    def data_ui(self) -> Content:
        assert self.analysis.file is not None
        return data_step_ui(self.analysis.file, glance_ui())

    def study_ui(self) -> Content:
        return [_card_ui(f"card{at}", one) for at, one in enumerate(self.analysis.cards)]

    def results_ui(self) -> Content:
        return results_ui()

    def serve(self) -> None:
        self.settings, self.jobs = PageSettings(self.analysis.settings), Jobs()
        self.study = PageStudy(
            self.analysis,
            self.settings,
            self.jobs,
            self.first_settings,
            to_save=lambda: (self.to_save(), self.files_in_use()),
            on_replaced=self.on_new_study,
        )
        self.files = self.study.files
        self.fitting = self.jobs.add(self.analysis.fitting, self._describe_run)
        self.answers = reactive.calc(self.in_force)
        self.add_jobs()
        Results(self.jobs, self._describe_report, self.settings, self.files_in_use, self.keeps_last_result)
        self.serve_slots()

    def files_in_use(self) -> list[DataStep[Any]]:
        return self.files

    def loaded(self) -> Loaded[Any] | None:
        """Reactive. The data of the files in use, once all that the study has are read."""
        steps = self.files_in_use()
        loaded = {step.kind.name: one for step in steps if (one := step.loaded())}
        missed = [
            step for step in steps if step.kind.name not in loaded and (step is steps[0] or step.described())
        ]
        if missed:
            raise SilentException
        return self.analysis.together(loaded)

    def on_new_study(self, opened: Settings | None) -> None:
        """Drop whatever was worked out for the last study. `opened` are the settings of a saved one."""
        self.fitting.forget()
        self.fitting.retry()

    def add_jobs(self) -> None:
        """Any work between the fit and the report."""

    def serve_slots(self) -> None:
        for at, one in enumerate(self.analysis.cards):
            fill(f"card{at}", partial(self._card_content, one))
            if one.folded:
                fill(f"card{at}_folded", partial(self.controls, *one.folded[1]))

    def to_fit(self) -> tuple[Loaded[Any] | None, Settings]:
        """Reactive. Settings that are not read here cause no new fit."""
        return self.loaded(), self.settings.only(*refitting(self.analysis.settings))

    def to_save(self) -> Settings:
        """The settings with which the command line gives the result in view."""
        with suppress(SilentException):
            return self.analysis.settings(
                **vars(self.answers()) | self.analysis.refit_values(self.to_fit()[1])
            )
        return self.settings()

    def to_report(self) -> tuple[Run[Settings, Fit], Settings] | None:
        run = self.fitting.result()
        return (run, self.answers()) if run else None

    def in_force(self) -> Settings:
        return self.analysis.in_force(self.settings(), self.fit())

    def fit(self) -> Fit | None:
        run = self.fitting.result()
        return run.fit if run else None

    def fitted_data(self) -> Any:
        """The data behind the last fit that worked, which may not be the file in view."""
        return self.fitting.finished_call.args[1].data

    def controls(self, *names: str) -> Markup:
        return controls(Controls(self.settings.only(*names), names))

    def _card_content(self, card: StudyCard) -> Content:
        if card.blocks is None:
            return self.controls(*card.fields)
        loaded = self.files[0].loaded() if self.files else None
        return blocks_markup(
            card.blocks(loaded.data if loaded else None, self.settings.only(*card.fields)), live=True
        )

    def _describe_run(self) -> Callable[[], Run[Settings, Fit]] | Shared:
        loaded, settings = self.to_fit()
        call = partial(_examined_run, self.analysis, loaded, settings)
        return shared_if_example(call, self.analysis, loaded.files if loaded else (), settings)

    def _describe_report(self) -> Callable[[], Report] | Shared | None:
        # An earlier fit with the present answers would be a report of neither.
        ready = self.to_report() if self.fitting.status() == "idle" else None
        if ready is None:
            return None
        (run, settings), call = ready, partial(self.analysis.report, *ready)
        # A page may add work of its own to the run.
        if run is not self.fitting.result():
            return call
        return shared_if_example(call, self.analysis, run.files, run.settings, settings)


def page_of(command: str) -> Page:
    analysis = registry.analysis(command)
    return resolve_name(analysis.page)(analysis)


def _examined_run(
    analysis: Analysis[Any, Settings, Fit], loaded: Loaded[Any] | None, settings: Settings
) -> Run[Settings, Fit]:
    run = analysis.run(loaded, settings, report_progress)
    analysis.examine(run.fit)
    return run


def _card_ui(name: str, one: StudyCard) -> Markup:
    parts: Sequence[Content] = (
        slot(name),
        tags.details(tags.summary(one.folded[0]), slot(f"{name}_folded")) if one.folded else None,
        go_to("data", one.link_to_data, "plain") if one.link_to_data else None,
    )
    return card(*parts, title=one.title)
