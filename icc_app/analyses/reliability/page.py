"""The reliability page's own part: the wizard, the expert's controls, and who rated whom."""

from icc_app.analyses.reliability.settings import CLAIMS, TYPES, ReliabilitySettings
from icc_app.analyses.reliability.variance import design_figure
from icc_app.analyses.reliability.wizard import wizard
from icc_app.analyses.reliability.words import Words
from icc_app.export.controls import controls
from icc_app.export.elements import Content, tags
from icc_app.export.markup import blocks_markup
from icc_app.report.model import Controls
from icc_app.ui.layout import card, fill, go_to, slot
from icc_app.ui.page import AnalysisPage
from icc_core.reliability.study import FittedOutcomes

_EXPERT = ("model", "type", "unit", "study", "claim", "confidence", "null", "guideline", "log")
_WORDING = ("instrument", "score_unit", "subject_noun", "cluster_noun", "rater_noun")
_UNASKED = "You have not described your study yet, so this is the most usual form, and may not be yours."


class ReliabilityPage(AnalysisPage[ReliabilitySettings, FittedOutcomes]):
    def study_ui(self) -> Content:
        expert = tags.details(
            tags.summary("Set the form directly, with the confidence level"), slot("expert")
        )
        return [
            card(slot("questions"), expert),
            card(slot("wording"), title="Your own words, for the manuscript (optional)"),
            slot("design"),
        ]

    def results_ui(self) -> Content:
        return [slot("unasked"), super().results_ui()]

    def serve_slots(self) -> None:
        fill("questions", self._questions)
        fill("expert", self._expert)
        fill("wording", self._wording)
        fill("design", self._design)
        fill("unasked", self._unasked)

    def _questions(self) -> Content:
        fit = self.fit()
        return wizard(self.answers(), fit.examined if fit else None)

    def _expert(self) -> Content:
        answers, fit = self.answers(), self.fit()
        choices = {"type": {"agreement": TYPES["agreement"]}} if answers.model == "one-way" else {}
        if not answers.can_generalise(fit.opened_fit if fit else None):
            choices["claim"] = {"these-raters": CLAIMS["these-raters"]}
        return controls(
            Controls(answers, (*_EXPERT, "independent") if self._has_clusters() else _EXPERT, choices)
        )

    def _wording(self) -> Content:
        return self.controls(*(name for name in _WORDING if name != "cluster_noun" or self._has_clusters()))

    def _design(self) -> Content:
        fit = self.fit()
        if fit is None or not fit.opened_fit.design.raters:
            return None
        words = Words.of(self.settings.only("study", *_WORDING), fit.opened_fit.design, fit.opened.ratings)
        return card(blocks_markup([design_figure(fit.examined, words)], live=True))

    def _unasked(self) -> Content:
        if self.files[0].is_example() or self.settings.only("model", "unit", "type") != ReliabilitySettings():
            return None
        return tags.div(
            tags.p(_UNASKED), go_to("study", "Answer the questions", "plain"), class_="callout info"
        )

    def _has_clusters(self) -> bool:
        run = self.fitting.result()
        return bool(run and (run.settings.independent or run.fit.opened_fit.design.clusters))
