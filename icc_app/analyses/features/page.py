"""The page for many features, which takes up to five files."""

from dataclasses import replace
from typing import Any

from shiny import reactive

from icc_app.analyses.features.inputs import (
    FURTHER_FILES,
    SHEET_COLUMNS,
    SHEET_FILE,
    FeatureData,
)
from icc_app.analyses.features.settings import FeatureSettings
from icc_app.analyses.features.study_cards import study_cards
from icc_app.analyses.features.view import FeatureFit, FeatureRun, Opened
from icc_app.export.elements import Content, tags
from icc_app.inputs import Loaded
from icc_app.report.settings import refitting
from icc_app.ui.data_step import DataStep, data_step_ui
from icc_app.ui.layout import card
from icc_app.ui.page import AnalysisPage
from icc_app.ui.slots import fill, slot


class FeaturesPage(AnalysisPage[FeatureSettings, FeatureFit]):
    def data_ui(self) -> Content:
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
        return [super().data_ui(), data_step_ui(SHEET_FILE, about_sheet), card(further)]

    def study_ui(self) -> Content:
        return slot("study")

    def files_in_use(self) -> list[DataStep[Any]]:
        """The user's other files say nothing about an example, and wait for the user's own matrix."""
        return self.files[:1] if self.files[0].was_example() else self.files

    def to_fit(self) -> tuple[Loaded[FeatureData], FeatureSettings]:
        data, settings = self._data(), self.settings.only(*refitting(FeatureSettings))
        if data.sheet is None:
            # Columns that were chosen in a sheet go when it does.
            own = {*data.matrix.annotation, *data.matrix.header_rows}
            chosen = {name: getattr(settings, name) for name in SHEET_COLUMNS}
            gone: Any = {
                name: "" for name, one in chosen.items() if not (one in own or own >= set(one.split("+")))
            }
            settings = replace(settings, **gone)
        return data.loaded(), settings

    def to_report(self) -> tuple[FeatureRun, FeatureSettings] | None:
        """The report gets the one row that it shows, so that the matrix itself can stay behind."""
        run, settings = self.fitting.result(), self.settings()
        if run is None:
            return None
        opened = Opened.of(run.fit.study, self.fitted_data().matrix, settings.feature, run.fit.typical)
        return replace(run, fit=replace(run.fit, opened=opened)), settings

    def serve_slots(self) -> None:
        @reactive.effect(priority=1)
        @reactive.event(lambda: self.settings.only("search", "order"), ignore_init=True)
        def back_to_the_first_page() -> None:
            self.settings.change({"page": 1})

        fill("study", self._study)

    def _data(self) -> FeatureData:
        loaded = self.loaded()
        assert loaded is not None
        return loaded.data

    def _study(self) -> Content:
        data, fit = self._data(), self.fit()
        current = fit.study if fit and self.fitting.status() != "failed" else None
        settings = self.settings.only(*refitting(FeatureSettings))
        return study_cards(settings, data.matrix, data.sheet, bool(data.others), current)
