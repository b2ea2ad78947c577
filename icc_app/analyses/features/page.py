"""Many features: an ICC for each row of a matrix."""

from dataclasses import replace
from functools import partial
from typing import Any

from markupsafe import Markup
from shiny import Inputs, Outputs, Session, module, reactive

from icc_app.analyses.features.report import features_report
from icc_app.analyses.features.settings import FITTED_WITH, FeatureSettings
from icc_app.analyses.features.study_cards import study_cards
from icc_app.analyses.features.view import Files, Opened, analyse
from icc_app.export.elements import Content, tags
from icc_app.ui.data_step import DataStep, Example, FileKind, Loaded, data_step_ui
from icc_app.ui.jobs import Jobs
from icc_app.ui.layout import card, markup, page_heading, slot, three_steps
from icc_app.ui.results import glance_ui, results_server, results_ui
from icc_app.ui.state import PageSettings
from icc_core.features.matrix import ID, LENGTH, MATRIX_ROLES, Matrix, read_matrix
from icc_core.features.sheet import SHEET_ROLES, SampleSheet, read_sheet

_COLUMNS = ("group", "sample_column", "replicate")
MATRIX_FILE = FileKind(
    name="matrix",
    prompt="Your matrix of features and samples",
    read=read_matrix,
    roles=MATRIX_ROLES,
    examples=(
        Example("RNA-seq counts", "synthetic-rna-counts.csv"),
        Example("Scan and rescan", "synthetic-radiomics.csv", {"form": "agreement"}),
    ),
    templates={"Matrix": "template-matrix.csv"},
    single_roles=(ID, LENGTH),
    tied_settings=(*_COLUMNS, "samples_in", "values", "min_level", "form", "feature", "search", "page"),
)
SHEET_FILE = FileKind(
    name="sheet",
    prompt="Your sample sheet (optional)",
    read=read_sheet,
    roles=SHEET_ROLES,
    templates={"Sample sheet": "template-sample-sheet.csv"},
    optional=True,
    tied_settings=_COLUMNS,
)
FURTHER_FILES = [
    FileKind(
        f"further{at}", f"A {nth} matrix", read_matrix, MATRIX_ROLES, single_roles=(ID, LENGTH), optional=True
    )
    for at, nth in enumerate(("second", "third", "fourth"))
]


@module.ui
def page_ui() -> Markup:
    about_sheet = tags.div(
        card(
            tags.p("A sample sheet has a row for each sample, with its name and its group."),
            tags.p("Without one, groups are read from names such as M01_1 and M01_2.", class_="quiet"),
            title="Which samples are replicates?",
        )
    )
    further = tags.details(
        tags.summary("Compare other quantifications of the same samples, such as TPM or FPKM"),
        [data_step_ui(kind) for kind in FURTHER_FILES],
    )
    data = [data_step_ui(MATRIX_FILE, glance_ui()), data_step_ui(SHEET_FILE, about_sheet), card(further)]
    return tags.div(
        page_heading(
            "Which features can you rely on?",
            "An ICC for each of thousands of genes or radiomic features, and which quantification does best.",
        ),
        three_steps(data, slot("study"), results_ui()),
    )


@module.server
def page_server(input: Inputs, output: Outputs, session: Session) -> None:
    settings, jobs = PageSettings(FeatureSettings), Jobs()
    data, sheet_step = DataStep(MATRIX_FILE, jobs, settings), DataStep(SHEET_FILE, jobs, settings)
    further = [DataStep(kind, jobs, settings) for kind in FURTHER_FILES]

    @reactive.calc
    def companions() -> tuple[Loaded[SampleSheet] | None, list[Loaded[Matrix]]]:
        """The user's other files say nothing about an example, and wait for the user's own matrix."""
        data.require()
        with reactive.isolate():
            if data.is_example():
                return None, []
        return sheet_step.loaded(), [loaded for step in further if (loaded := step.loaded())]

    def describe_analysis() -> Any:
        matrix, (sheet, others), plan = data.require(), companions(), settings.only(*FITTED_WITH).plan()
        if sheet is None:
            # Columns that were chosen in a sheet go when it does.
            own = {*matrix.data.annotation, *matrix.data.header_rows}
            gone: Any = {name: "" for name in _COLUMNS if getattr(plan, name) not in own}
            plan = replace(plan, **gone)
        files = Files(matrix.file, sheet.file if sheet else None, tuple(other.file for other in others))
        return partial(
            analyse, files, matrix.data, sheet.data if sheet else None, [other.data for other in others], plan
        )

    analysis = jobs.add("Working out the ICCs", describe_analysis)

    def describe_report() -> Any:
        if fitted := analysis.result():
            now, matrix = settings(), analysis.finished_call.args[1]
            return partial(features_report, fitted, Opened.of(fitted, matrix, now.feature), now)
        return None

    results_server(jobs, describe_report, [data, sheet_step, *further])

    @reactive.effect(priority=1)
    @reactive.event(lambda: settings.only("search", "order"), ignore_init=True)
    def back_to_the_first_page() -> None:
        settings.change({"page": 1})

    @markup
    def study() -> Content:
        (sheet, others), fitted = companions(), analysis.result()
        current = fitted.study if fitted and analysis.status() != "failed" else None
        matrix = data.require().data
        return study_cards(
            settings.only(*FITTED_WITH), matrix, sheet.data if sheet else None, bool(others), current
        )
