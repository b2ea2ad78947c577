"""The page for spot samples, where a typed summary can take the place of a file."""

from typing import Any

from shiny import reactive

from icc_app.analyses.spot.settings import SUMMARY, SpotSettings
from icc_app.analyses.spot.spec import EXAMPLE_ICC
from icc_app.export.controls import controls
from icc_app.export.elements import Content, tags
from icc_app.report.model import Controls
from icc_app.report.settings import name_choices
from icc_app.ui.data_step import DataStep
from icc_app.ui.layout import card
from icc_app.ui.page import AnalysisPage
from icc_app.ui.slots import fill, slot
from icc_core.biomarkers.spot import SpotResult


class SpotPage(AnalysisPage[SpotSettings, SpotResult]):
    reminder: Content = None  # of an ICC that another analysis found

    def data_ui(self) -> Content:
        return [
            super().data_ui(),
            card(slot("summary"), slot("in_use"), title="Or give only the survey's summary"),
        ]

    def study_ui(self) -> Content:
        no_limits = tags.p("If its paper gives no confidence limits, the size of the study will do.")
        borrowed = (slot("borrowed"), no_limits, slot("icc_study"), self.reminder)
        return [
            card(*borrowed, title="How steady is this chemical within a person?"),
            card(slot("limit"), title="Is there a health limit to compare with?"),
            card(slot("details"), title="About the survey"),
        ]

    def files_in_use(self) -> list[DataStep[Any]]:
        return [] if self.settings.only(*SUMMARY).is_summary or self.files[0].is_empty() else self.files

    def serve_slots(self) -> None:
        reactive.effect(priority=1)(
            reactive.event(lambda: self.settings.only("gm", "gsd"))(self._forget_the_example)
        )
        fill("summary", lambda: self.controls(*SUMMARY))
        fill("in_use", self._in_use)
        fill("borrowed", lambda: self.controls("icc", "icc_low", "icc_high", "confidence"))
        fill("icc_study", lambda: self.controls("icc_people", "icc_repeats"))
        fill("limit", lambda: self.controls("health_limit"))
        fill("details", self._details)

    def _forget_the_example(self) -> None:
        """A typed survey replaces the example and its answers. What the user has typed stays."""
        now = self.settings()
        if now.is_summary and self.files[0].is_example():
            self.files[0].restore(None)
            typed = {name: value for name, value in vars(now).items() if value != EXAMPLE_ICC.get(name)}
            self.study.restart_with(typed, replaces_example=True)

    def _in_use(self) -> Content:
        text = "These are used in place of the file. Clear them to go back."
        return (
            tags.p(text, class_="callout info")
            if self.settings().is_summary and not self.files[0].is_empty()
            else None
        )

    def _details(self) -> Content:
        loaded = None if self.settings().is_summary else self.files[0].loaded()
        names = [samples.name for samples in loaded.data] if loaded else []
        offered = {"chemical": len(names) > 1, "value_unit": True, "lod": bool(names)}
        choices = {"chemical": {"": "Choose one", **name_choices(names)}}
        return controls(Controls(self.settings(), [name for name in offered if offered[name]], choices))
