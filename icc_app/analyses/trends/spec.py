"""Trends: who is changing over time, and how fast."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from icc_app.analyses.trends.report import TrendRun, add_patient, patient_options, study_result, trends_report
from icc_app.analyses.trends.settings import TrendSettings
from icc_app.inputs import Example, FileKind
from icc_app.report.model import Block, Controls, Prose, Report
from icc_app.report.script import Call, Identifier, call, options_call
from icc_app.spec import DATA, Analysis, Run, StudyCard
from icc_core.messages import Progress, listed
from icc_core.results import Request, Result
from icc_core.trends.analysis import fit_trends
from icc_core.trends.clock import enter_apart
from icc_core.trends.columns import CLUSTER, GROUP, TIME, VALUE, VISIT_ROLES
from icc_core.trends.new_patient import read_patient
from icc_core.trends.reader import read_visits
from icc_core.trends.reference import plain_controls
from icc_core.trends.result import Trends
from icc_core.trends.visits import MOST_GROUPS, PER_YEAR, Visits, position

_GLAUCOMA = {"measure": "nerve fibre thickness", "value_unit": "µm", "time_unit": "year"}
_KIDNEYS = {"measure": "eGFR", "value_unit": "mL/min", "subject_noun": "patient"}
_GROUP_FIELDS = ("reference", "min_visits", "confidence")
_CLOCK_FIELDS = ("origin", "time_unit", "per", "adjust_entry")


def _groups(visits: Visits | None, settings: TrendSettings) -> Sequence[Block]:
    names = visits.group.names[:MOST_GROUPS] if visits else ()
    if len(names) < 2 and not settings.reference:
        remark = Prose("The data have no group column, so all subjects form one group.", quiet=True)
        return [remark, Controls(settings, _GROUP_FIELDS[1:])]
    # A choice that the data no longer hold stays in view, so that it can be undone.
    offered = {name: name for name in (*names, settings.reference) if name}
    controls = Controls(settings, _GROUP_FIELDS, {"reference": offered})
    if settings.reference:
        return [controls]
    if not (plain := plain_controls(names)):
        return [Prose("No group is plainly the controls, so choose the reference."), controls]
    return [
        Prose(f'The reference is "{plain}", unless you choose another.', quiet=True),
        controls,
    ]


def _clock(visits: Visits | None, settings: TrendSettings) -> Sequence[Block]:
    """Only what the file leaves open is asked."""
    unit = visits.time_unit if visits and visits.time_unit in PER_YEAR else ""
    shown = {
        "time_unit": bool(settings.time_unit) or not unit,
        "adjust_entry": settings.adjust_entry or bool(visits and enter_apart(visits)),
    }
    controls = Controls(settings, [name for name in _CLOCK_FIELDS if shown.get(name, True)])
    if not (visits and unit):
        return [controls]
    return [
        Prose(f"The file gives {'dates' if visits.dated else f'its times in {unit}s'}.", quiet=True),
        controls,
    ]


def _adjustments(visits: Visits | None, settings: TrendSettings) -> Sequence[Block]:
    names = listed([one.name for one in visits.covariates]) if visits else ""
    text = f"Baselines and slopes are adjusted for {names}." if names else "There are no covariates."
    if visits and visits.cluster:
        text += f" Intervals and tests allow for there being {visits.headcount}."
    return [Prose(f"{text} Give a column the role Covariate or Cluster to allow for it.", quiet=True)]


class TrendAnalysis(Analysis[Visits, TrendSettings, Trends]):
    settings = TrendSettings
    file = FileKind(
        name="data",
        prompt="Your follow-up spreadsheet, with a row or a column for each visit",
        read=read_visits,
        roles=VISIT_ROLES,
        examples=(
            Example("Glaucoma follow-up (synthetic)", "synthetic-nerve-fibre-thickness.csv", _GLAUCOMA),
            Example("Three groups, with dates (synthetic)", "synthetic-kidney-function.csv", _KIDNEYS),
        ),
        templates={"A row per visit": "template-visits.csv"},
        single_roles=(TIME, VALUE, GROUP, CLUSTER),
    )
    function = staticmethod(fit_trends)
    results = (Trends,)
    printed = 'result.to_dict()["fixed"]'
    heading = "Who is changing, and how fast?"
    invitation = (
        "Give it repeated visits. It compares the groups' trends, and finds those who change fastest."
    )
    cards = (
        StudyCard("Who is compared with whom?", _GROUP_FIELDS, _groups),
        StudyCard("How is time counted?", _CLOCK_FIELDS, _clock),
        StudyCard("What else should be allowed for?", (), _adjustments, link_to_data="Choose the columns"),
        # A mistyped schedule hides the report and the box in it, so it can be mended here too.
        StudyCard(
            "What change are you watching for, and with which visits?",
            ("direction", "percentile", "schedule"),
        ),
        StudyCard("Your own words, for the manuscript (optional)", ("measure", "value_unit", "subject_noun")),
    )
    fitting = "Fitting the trends"

    def fit(self, data: Visits, settings: TrendSettings, progress: Progress) -> Trends:
        return fit_trends(data, **self.refit_values(settings))

    def write(self, run: TrendRun, settings: TrendSettings) -> Report:
        return trends_report(run, settings)

    def json(self, run: TrendRun, settings: TrendSettings) -> dict[str, Any]:
        return add_patient(study_result(run, settings), run, settings).to_dict()

    def check(self, run: TrendRun, settings: TrendSettings) -> None:
        add_patient(study_result(run, settings), run, settings)
        if settings.show:
            position(settings.show, run.fit.fit.visits.subject.names, "subject")

    def in_force(self, settings: TrendSettings, fit: Trends | None) -> TrendSettings:
        return replace(settings, patient_first=False)

    def steps(self, run: TrendRun, settings: TrendSettings) -> Mapping[str, Call]:
        steps, schedule = self.reading_step(run), settings.schedule_times()
        if settings.new_patient:
            options = options_call(patient_options(run, settings))
            steps["patient"] = call(read_patient, list(settings.new_patient), options, DATA)
        given = {"schedule": schedule, "new_patient": Identifier("patient") if settings.new_patient else None}
        return {**steps, "result": call(fit_trends, DATA, **(self.keywords(settings) | given))}

    def adopt(self, result: Result, request: Request, changes: Mapping[str, Any]) -> TrendRun:
        assert isinstance(result, Trends)
        times = request.choices["schedule"]
        schedule = "" if times is None else " ".join(f"{time:.15g}" for time in times)
        settings = self.settings_from({**request.choices, **changes, "schedule": schedule})
        return Run((request.data.file,), settings, result)
