"""The last step of every analysis: its Report on the page, and the downloads made from that same Report."""

import base64
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from markupsafe import Markup
from shiny import reactive
from shiny.session import require_active_session

from icc_app.export.controls import button, calls
from icc_app.export.elements import Content, tags
from icc_app.export.markup import blocks_markup
from icc_app.report.model import Headline, Report
from icc_app.ui.data_step import DataStep
from icc_app.ui.jobs import Jobs
from icc_app.ui.layout import card, fill, go_to, slot, tabs
from icc_app.ui.state import handles, variable
from icc_app.ui.uploads import send_download

MOST_PICTURE_BYTES = 40_000_000

_UNREAD = "Your file needs your help before it can be analysed. What you see here is from the one before."
_OUTDATED = (
    "These are the results of the last analysis that worked, named below. "
    "Your latest file or change is not in them."
)


@dataclass(frozen=True)
class _Rendering:
    """Calling it, in a worker, gives the page's HTML and the headline's alone."""

    build: Callable[[], Report]

    def __call__(self) -> tuple[str, str]:
        report = self.build()
        headline = [block for block in report.lead if isinstance(block, Headline)][:1]
        glance = [tags.p(report.subtitle, class_="quiet"), blocks_markup(headline, live=False)]
        return str(_report_view(report)), str(tags.div(glance))


def results_ui() -> Markup:
    return slot("results", "results")


def glance_ui() -> Markup:
    """The worked example's answer, for the first screen."""
    return slot("glance", "glance")


def results_server(
    jobs: Jobs,
    describe: Callable[[], Callable[[], Report] | None],
    files: Sequence[DataStep[Any]],
    keep_last: bool,
) -> None:
    """`describe` returns a picklable call that builds the Report.

    With `keep_last`, the last result stays in view when newer work fails.
    """
    session = require_active_session(None)
    job = jobs.add("Writing the report", lambda: (build := describe()) and _Rendering(build))
    wanted: reactive.Value[Callable[[], tuple[str, bytes]] | None] = variable(None)
    export = jobs.add("Preparing the download", wanted, aside=True)
    pictures: dict[str, bytes] = {}

    def results() -> Content:
        shown = job.result()
        if shown is None or job.stuck() or (jobs.stuck() and not keep_last):
            return card(tags.p("The result will appear here.", class_="quiet"))
        outdated = jobs.stuck() or any(file.waiting() for file in files)
        warning = _warning(_OUTDATED, links_to_data=bool(files)) if outdated else None
        return [tags.div(warning), Markup(shown[0])]

    def unread() -> Content:
        return _warning(_UNREAD, links_to_data=True) if any(file.waiting() for file in files) else None

    def glance() -> Content:
        shown = job.result()
        if not (shown and files and files[0].is_example()):
            return None
        full = go_to("results", "See the full result", "plain")
        return card(Markup(shown[1]), full, title="A worked example")

    fill("results", results)
    fill("unread", unread)
    fill("glance", glance)

    @handles("picture")
    def picture(title: str, encoded: str) -> None:
        if sum(map(len, pictures.values())) < MOST_PICTURE_BYTES:
            pictures[title] = base64.b64decode(encoded)

    @handles("export")
    def start_export(kind: str, sheet: int = 0) -> None:
        wanted.set(partial(_export, job.finished_call.build, kind, sheet, dict(pictures)))
        pictures.clear()

    @reactive.effect
    async def deliver() -> None:
        if file := export.result():
            await send_download(session, *file)
            wanted.set(None)
            export.result.set(None)


def _warning(text: str, links_to_data: bool) -> Markup:
    back = go_to("data", "Go to your data", "plain") if links_to_data else None
    return tags.div(tags.p(text), back, class_="callout warning")


def _report_view(report: Report) -> Markup:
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
        class_="report",
    )


def _export(
    build: Callable[[], Report], kind: str, sheet: int, pictures: Mapping[str, bytes]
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
    name = report.sheets[sheet].name if kind == "csv" else "report"
    return f"intraclass-{name.lower().replace(' ', '-')}.{kind}", writers[kind]()
