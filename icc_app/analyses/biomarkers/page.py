"""Biomarkers: three analyses on one page, and the hand-over of an ICC between two of them."""

from markupsafe import Markup

from icc_app.analyses.biomarkers.settings import RepeatSettings
from icc_app.analyses.spot.page import SpotPage
from icc_app.export.controls import button, calls
from icc_app.export.elements import Content, tags
from icc_app.report import numbers
from icc_app.spec import Analysis
from icc_app.ui.layout import Page, card, module_root, page_heading, shows, tabs
from icc_app.ui.page import AnalysisPage, page_of
from icc_app.ui.slots import fill, slot
from icc_app.ui.state import handles
from icc_core.biomarkers.analysis import ChemicalPanel

_TITLES = {"repeats": "Repeat measurements", "spot": "Spot samples", "synthetic": "Synthetic studies"}
_PARTS = "step"  # the group whose switch also scrolls to the top


class _RepeatsPart(AnalysisPage[RepeatSettings, ChemicalPanel]):
    offer: Content = None

    def heading_ui(self) -> Content:
        return None

    def results_ui(self) -> Content:
        return [super().results_ui(), self.offer]


class BiomarkersPage(Page):
    def __init__(self, analysis: Analysis[object, RepeatSettings, ChemicalPanel]) -> None:
        spot = page_of("biomarker spot")
        assert isinstance(spot, SpotPage)
        self._repeats, self._spot = _RepeatsPart(analysis), spot
        self._synthetic = page_of("biomarker synthetic")

    def layout(self) -> Content:
        self._repeats.offer, self._spot.reminder = module_root(slot("offer")), module_root(slot("reminder"))
        parts = {
            "repeats": self._repeats.ui("repeats"),
            "spot": self._spot.ui("spot"),
            "synthetic": self._synthetic.ui("synthetic"),
        }
        analysis = self._repeats.analysis
        heading = page_heading(analysis.heading, analysis.invitation)
        return tags.div(heading, module_root(tabs(_PARTS, "Biomarker analyses", parts, _TITLES)))

    def serve(self) -> None:
        self._repeats.start("repeats")
        self._spot.start("spot")
        self._synthetic.start("synthetic")
        handles("carry")(self._spot.settings.receive)
        fill("offer", self._offer)
        fill("reminder", self._reminder)

    def _carry_button(self, label: str) -> tuple[str, Markup] | None:
        """The ICC in view and its source, in words, and a button that takes it to the spot samples."""
        run = self._repeats.fitting.result()
        if run is None or not run.settings.log or run.files[0] is None:
            return None
        result = run.fit.result(self._repeats.answers().chemical)
        values = (round(value, 4) for value in (result.estimate, *result.ci))
        changes = dict(zip(("icc", "icc_low", "icc_high"), values, strict=True), confidence=result.confidence)
        stated = f"{numbers.coefficient(result.estimate)} ({numbers.span(result.ci)})"
        carry = button(label, calls("carry", changes), shows(_PARTS, "spot"))
        return f"{stated} for {result.name} in {run.files[0].name}", carry

    def _offer(self) -> Content:
        found = self._carry_button("Use this ICC with spot samples")
        purpose = "A survey with one sample for each person can borrow the ICC of"
        return found and card(tags.p(f"{purpose} {found[0]}."), found[1])

    def _reminder(self) -> Content:
        found = self._carry_button("Use that ICC")
        return found and tags.div(
            tags.p(f"Repeat measurements gave {found[0]}."), found[1], class_="callout info"
        )
