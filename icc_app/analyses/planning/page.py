"""The planner's page: a few plain questions beside the number of subjects."""

from typing import Any

from markupsafe import Markup

from icc_app.analyses.planning.settings import PlanSettings
from icc_app.analyses.planning.targets import TARGETS, Target
from icc_app.export.controls import button, calls, pressed
from icc_app.export.elements import Content, tags
from icc_app.ui.layout import card, one_step
from icc_app.ui.page import AnalysisPage
from icc_app.ui.slots import fill, slot
from icc_core.results import Result


class PlanPage(AnalysisPage[PlanSettings, Result]):
    keeps_last_result = False  # the plan stands beside the answers, and would be taken for theirs
    first_settings = TARGETS["icc"].first_values

    def layout(self) -> Content:
        return tags.div(
            self.heading_ui(),
            one_step(
                self.study_bar(), tags.div(card(slot("questions")), self.results_ui(), class_="planner")
            ),
        )

    def to_fit(self) -> tuple[None, PlanSettings]:
        # What is not in view keeps its value for later, and is no part of the plan.
        target, goal = self._chosen()
        shown = [name for name in target.fields if name == goal or name not in target.goals]
        return None, self.settings.only("target", *shown)

    def serve_slots(self) -> None:
        fill("questions", self._questions)

    def _chosen(self) -> tuple[Target, str]:
        switches = self.settings.only("target", "goal")
        target = TARGETS.get(switches.target, TARGETS["icc"])
        return target, switches.goal if switches.goal in target.goals else next(iter(target.goals))

    def _switch_to(self, key: str) -> dict[str, Any]:
        now = vars(self.settings())
        empty = {name: value for name, value in TARGETS[key].first_values.items() if now[name] in (None, "")}
        return {"target": key, **empty}

    def _questions(self) -> Content:
        target, chosen = self._chosen()
        targets = [
            button(one.label, calls("change", self._switch_to(key)), pressed(one is target), kind="option")
            for key, one in TARGETS.items()
        ]
        goals = [
            button(label, calls("set", "goal", goal), pressed(goal == chosen), kind="option")
            for goal, label in target.goals.items()
        ]

        def question(text: str, *names: str, options: Content = None) -> Markup:
            choices = tags.div(options, class_="options") if options else None
            return tags.section(tags.h2(text), choices, self.controls(*names) if names else None)

        return [
            question("What will you report?", options=targets),
            question("What do you expect?", *target.expected),
            question("What should it show?", chosen, "assurance", options=goals),
            question("What could get in the way?", *target.obstacles),
            question("Which interval?", *target.reporting),
        ]
