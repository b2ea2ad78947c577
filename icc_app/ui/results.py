"""The last step of every analysis: its Report on the page, and the downloads made from that same Report."""

import base64
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

from markupsafe import Markup
from shiny import reactive
from shiny.session import require_active_session

from icc_app.export.controls import button, calls, controls
from icc_app.export.elements import Content, tags
from icc_app.export.markup import blocks_markup
from icc_app.report.model import Controls, Headline, Report
from icc_app.report.settings import declared
from icc_app.ui.data_step import DataStep
from icc_app.ui.downloads import Downloads, Writer
from icc_app.ui.jobs import Jobs
from icc_app.ui.layout import STEPS, card, go_to, tabs
from icc_app.ui.slots import fill, slot
from icc_app.ui.state import PageSettings, handles, tell_browser
from icc_app.ui.worked_examples import Shared
from icc_core.messages import InputError

MOST_PICTURE_BYTES = 40_000_000
_LONGEST_NAME = 160

_UNREAD = "Your file needs your help before it can be analysed. The questions here may be for the one before."
_NO_DATA = "Your file needs your help before it can be analysed."
_WITHDRAWN = "There is no result for the present file and answers. The message above says why."
_NO_DOWNLOAD = "Nothing was downloaded, because your latest file or change has no result yet."
_OUTDATED = (
    "These are the results of the last analysis that worked, named below. "
    "Your latest file or change is not in them."
)


class _Rendered(NamedTuple):
    page: str
    glance: str  # the headline alone
    stamp: str  # tells one report in view from the next


@dataclass(frozen=True)
class _Rendering:
    """It is called in a worker."""

    build: Callable[[], Report]

    def __call__(self) -> _Rendered:
        report, stamp = self.build(), uuid4().hex
        headline = [block for block in report.lead if isinstance(block, Headline)][:1]
        glance = [tags.p(report.subtitle, class_="quiet"), blocks_markup(headline, live=False)]
        return _Rendered(str(_report_view(report, stamp)), str(tags.div(glance)), stamp)


def _rendering(build: Callable[[], Report] | Shared | None) -> _Rendering | Shared | None:
    if isinstance(build, Shared):
        return Shared(build.key, _Rendering(build.call))
    return _Rendering(build) if build else None


def results_ui() -> Markup:
    return tags.div(slot("mend"), slot("results", "results"))


def glance_ui() -> Markup:
    """The worked example's answer, for the first screen."""
    return slot("glance", "glance")


class Results:
    """`describe` returns a picklable call that builds the Report.

    With `keep_last`, the last result stays in view when newer work fails.
    """

    def __init__(
        self,
        jobs: Jobs,
        describe: Callable[[], Callable[[], Report] | Shared | None],
        settings: PageSettings[Any],
        files: Callable[[], Sequence[DataStep[Any]]],
        keep_last: bool,
    ) -> None:
        self._jobs, self._settings, self._files, self._keep_last = jobs, settings, files, keep_last
        self._session = require_active_session(None)
        self._job = jobs.add("Writing the report", lambda: _rendering(describe()))
        self._downloads = Downloads(jobs, "Preparing the download")
        self._pictures: dict[str, bytes] = {}
        self._pictured = ""  # the stamp of the report whose figures they are
        fill("results", self._results)
        fill("mend", self._mend)
        fill("unread", lambda: _warning(_UNREAD, "data") if self._is_waiting() else None)
        fill("glance", self._glance)
        handles("pictures")(self._start_pictures)
        handles("picture")(self._take_picture)
        handles("export")(lambda kind, sheet=0: self._downloads.ask(partial(self._writer, kind, sheet)))

        @reactive.effect(priority=1)
        @reactive.event(self._job.result)
        def note_what_worked() -> None:
            settings.last_good.set(settings())

    def _is_waiting(self) -> bool:
        return any(file.waiting() for file in self._files())

    def _is_outdated(self) -> bool:
        return self._jobs.stuck() or self._is_waiting()

    def _results(self) -> Content:
        shown = self._job.result()
        if shown is None or self._job.stuck() or (self._jobs.stuck() and not self._keep_last):
            if self._is_waiting():
                return tags.div(_warning(_NO_DATA, "data"))
            text = _WITHDRAWN if self._jobs.stuck() else "The result will appear here."
            return card(tags.p(text, class_="quiet"))
        steps = ("data", "study") if self._jobs.failed() else ("data",)
        warning = _warning(_OUTDATED, *steps if self._files() else ()) if self._is_outdated() else None
        return [tags.div(warning), Markup(shown.page)]

    def _mend(self) -> Content:
        """The fields that have changed since the last report, since that report may have been their home."""
        if not (self._keep_last and self._jobs.failed()):
            return None
        now, good = self._settings(), self._settings.last_good()
        before, fields = vars(good or type(now)()), declared(now)
        changed = [name for name, value in vars(now).items() if value != before[name]]
        if not changed:
            return None
        # A list of ticks stands for a page's own buttons, which stay in view.
        typed = [name for name in changed if not (fields[name].kind is tuple and fields[name].choices)]
        undo = button("Undo", calls("change", {name: before[name] for name in changed})) if good else None
        title = (
            "Change this entry to get a result"
            if len(changed) == 1
            else "Change these entries to get a result"
        )
        return card(controls(Controls(now, typed)) if typed else None, undo, title=title, class_="mend")

    def _glance(self) -> Content:
        shown, files = self._job.result(), self._files()
        if not (shown and files and files[0].is_example() and files[0].was_example()):
            return None
        full = go_to("results", "See the full result", "plain")
        return card(Markup(shown.glance), full, title="A worked example")

    def _start_pictures(self, stamp: str) -> None:
        self._pictures, self._pictured = {}, stamp

    def _take_picture(self, title: str, encoded: str) -> None:
        if sum(map(len, self._pictures.values())) < MOST_PICTURE_BYTES:
            self._pictures[title] = base64.b64decode(encoded)

    def _writer(self, kind: str, sheet: int) -> Writer | None:
        shown, pictures = self._job.result(), {}
        if shown is None or self._is_outdated():
            raise InputError(_NO_DOWNLOAD)
        if kind == "docx":
            if self._pictured != shown.stamp:
                tell_browser(self._session, "pictures-outdated", {"module": str(self._session.ns)})
                return None
            pictures, self._pictures, self._pictured = self._pictures, {}, ""
        settings = _settings_in_name(self._settings())
        return partial(_export, self._job.finished_call.build, kind, sheet, pictures, settings)


def _settings_in_name(settings: Any) -> str:
    """A CSV file has no room for a record, so its name states the numbers and choices behind it."""
    stated = [
        f"{field.option}-{value}"
        for name, field in declared(settings).items()
        if (value := getattr(settings, name)) not in (None, "", ())
        and (field.kind in (int, float) or (field.kind is str and field.choices))
        and not field.page_only
    ]
    return "".join(f"_{one}" for one in stated)[:_LONGEST_NAME]


def _warning(text: str, *steps: str) -> Markup:
    links = [go_to(step, f"Go to {STEPS[step].lower()}", "plain") for step in steps]
    return tags.div(tags.p(text), links, class_="callout warning")


def _report_view(report: Report, stamp: str) -> Markup:
    singles = [
        button(sheet.csv_label, calls("export", "csv", index))
        for index, sheet in enumerate(report.sheets)
        if sheet.csv_label
    ]
    downloads = tags.div(
        {"aria-label": "Download the report"},
        tags.span("Download", class_="quiet"),
        button("Word", calls("export", "docx"), {"data-with-pictures": ""}),
        button("HTML", calls("export", "html")),
        button("Excel", calls("export", "xlsx")),
        singles,
        role="group",
        class_="downloads",
    )
    heading = tags.div(tags.h2(report.title), tags.p(report.subtitle, class_="quiet"))
    sections = {section.title: blocks_markup(section.blocks, live=True) for section in report.sections}
    return tags.div(
        card(tags.div(heading, downloads, class_="bar"), blocks_markup(report.lead, live=True)),
        card(tabs("section", "Parts of the report", sections)),
        data_stamp=stamp,
        class_="report",
    )


def _export(
    build: Callable[[], Report], kind: str, sheet: int, pictures: Mapping[str, bytes], settings: str
) -> tuple[str, bytes]:
    from icc_app.export.html import html_document
    from icc_app.export.word import word_document
    from icc_app.export.workbook import csv_sheet, excel_workbook

    report = build()
    writers = {
        "docx": lambda: word_document(report, pictures),
        "html": lambda: html_document(report),
        "xlsx": lambda: excel_workbook(report),
        "csv": lambda: csv_sheet(report.sheets[sheet]),
    }
    name = report.sheets[sheet].name + settings if kind == "csv" else "report"
    return f"intraclass-{name.lower().replace(' ', '-')}.{kind}", writers[kind]()
