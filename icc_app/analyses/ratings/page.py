"""The front door's own part: the wizard, the expert's controls, and who rated whom."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from shiny import reactive

from icc_app.analyses.facets.settings import mean_of_entries
from icc_app.analyses.ratings.icc import TWO_WAY
from icc_app.analyses.ratings.questions.categories import grades_shown
from icc_app.analyses.ratings.situation import Situation
from icc_app.analyses.ratings.spec import SWITCHES, FrontDoor
from icc_app.analyses.ratings.wizard import is_answered, part_for, questions_for, wizard
from icc_app.analyses.reliability.settings import CLAIMS, TYPES
from icc_app.analyses.reliability.variance import design_figure
from icc_app.branching import BranchFit
from icc_app.export.controls import controls
from icc_app.export.elements import Content, tags
from icc_app.export.markup import blocks_markup
from icc_app.inputs import Loaded
from icc_app.report.model import Controls
from icc_app.report.settings import declared, refitting
from icc_app.ui.layout import card, go_to
from icc_app.ui.page import AnalysisPage
from icc_app.ui.slots import fill, slot
from icc_app.ui.state import handles
from icc_core.tables.category_reader import AS_NUMBERS
from icc_core.tables.options import ReadOptions
from icc_core.tables.values.labels import spelling_key

_WORDING = ("instrument", "score_unit", "subject_noun", "cluster_noun", "rater_noun")
_UNASKED = "You have not described your study yet, so this is the most usual analysis, and may not be yours."


class RatingsPage(AnalysisPage[Any, BranchFit]):
    analysis: FrontDoor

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

    def serve(self) -> None:
        self._unanswered = reactive.calc(self._without_answers)
        self._now = reactive.calc(lambda: replace(self._unanswered(), settings=self.settings()))
        super().serve()

    def serve_slots(self) -> None:
        fill("questions", lambda: wizard(self._now()))
        fill("expert", self._expert)
        fill("wording", self._wording)
        fill("design", self._design)
        fill("unasked", self._unasked)
        handles("as_numbers")(self._read_as_numbers)
        handles("add_grade")(self._add_grade)
        handles("average")(self._average)

    def to_fit(self) -> tuple[Loaded[Any] | None, Any]:
        loaded = self.loaded()
        assert loaded is not None
        branch = self.analysis.branch(loaded.data, self.settings.only(*SWITCHES))
        return loaded, self.settings.only(*SWITCHES, *refitting(branch.settings))

    def in_force(self) -> Any:
        return self._now().answers

    def _without_answers(self) -> Situation:
        loaded = self.files[0].loaded()
        return Situation(self.analysis, loaded.data if loaded else (), self.analysis.settings(), self.fit())

    def _expert(self) -> Content:
        now = self._now()
        choices = {"type": {"agreement": TYPES["agreement"]}} if now.answers.model == "one-way" else {}
        if now.branch is TWO_WAY and not now.own.can_generalise(now.fit.opened_fit if now.fit else None):
            choices["claim"] = {"these-raters": CLAIMS["these-raters"]}
        names = (*part_for(now).EXPERT, *(["independent"] if _has_clusters(now) else []))
        return controls(Controls(now.own, names, choices))

    def _wording(self) -> Content:
        now = self._now()
        names = [name for name in _WORDING if name in declared(now.branch.settings)]
        return controls(
            Controls(now.own, [name for name in names if name != "cluster_noun" or _has_clusters(now)])
        )

    def _design(self) -> Content:
        now = self._now()
        if now.branch is not TWO_WAY or now.fit is None or not now.fit.opened_fit.design.raters:
            return None
        return now.once(
            ("design", repr(now.words)),
            lambda: card(blocks_markup([design_figure(now.fit.examined, now.words)], live=True)),
        )

    def _unasked(self) -> Content:
        now = self._now()
        described = [one for one in questions_for(now) if one.key != "study"]
        if self.files[0].is_example() or any(is_answered(now, one) for one in described):
            return None
        return tags.div(
            tags.p(_UNASKED), go_to("study", "Answer the questions", "plain"), class_="callout info"
        )

    def _read_as_numbers(self) -> None:
        self.settings.change({"scale": "measurements"})
        self.files[0].answer(ReadOptions(accept=(AS_NUMBERS,)))

    def _add_grade(self, entries: Mapping[str, str]) -> None:
        grades, new = grades_shown(self._now()), entries.get("grade", "").strip()
        if new and spelling_key(new) not in map(spelling_key, grades):
            self.settings.change({"categories": [*grades, new]})

    def _average(self, facet: str, count: str) -> None:
        now = self._now()
        if now.fit:
            result = now.own.choose(now.fit.opened_fit)
            counts = dict(zip(result.fit.design.names, result.use.counts, strict=True)) | {
                facet: int(float(count))
            }
            entries = mean_of_entries({name: count for name, count in counts.items() if count > 1})
            self.settings.change({"unit": "single", "mean_of": entries})


def _has_clusters(now: Situation) -> bool:
    return any(one.clusters for one in now.data)
