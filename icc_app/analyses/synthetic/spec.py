"""Synthetic studies: seeded data to download, and the comparison of the three estimators."""

from collections.abc import Mapping
from typing import Any

from icc_app.analyses.synthetic.report import synthetic_report
from icc_app.analyses.synthetic.settings import SyntheticSettings
from icc_app.report.model import Report
from icc_app.report.script import Call, call
from icc_app.spec import DATA, Analysis, Run, StudyCard
from icc_core.biomarkers.analysis import biomarker_icc
from icc_core.biomarkers.synthetic import EstimatorComparison, compare_estimators, synthetic_samples
from icc_core.messages import InputError, Progress
from icc_core.values import plain

SyntheticRun = Run[SyntheticSettings, EstimatorComparison | None]


class Synthetic(Analysis[None, SyntheticSettings, EstimatorComparison | None]):
    settings = SyntheticSettings
    printed = "result.estimate, result.ci"
    cards = (
        StudyCard(
            "Describe a study, and get data like it",
            ("subjects", "repeats", "gm", "gsd", "icc", "missing", "seed"),
        ),
    )
    fitting = "Comparing the estimators"
    command_line = "icc_app.analyses.synthetic.command:SyntheticCommand"

    def fit(self, data: None, settings: SyntheticSettings, progress: Progress) -> EstimatorComparison | None:
        return (
            compare_estimators(settings.runs, settings.comparison_seed, progress)
            if settings.compare
            else None
        )

    def write(self, run: SyntheticRun, settings: SyntheticSettings) -> Report:
        return synthetic_report(settings, run.fit)

    def json(self, run: SyntheticRun, settings: SyntheticSettings) -> dict[str, Any]:
        samples = settings.samples()
        try:
            result = biomarker_icc(samples).to_dict()
        except InputError as error:
            result = {"error": str(error)}
        study = {"study": plain(settings.study()), "seed": settings.seed}
        return {**study, "result": result, "comparison": run.fit and run.fit.to_dict()}

    def steps(self, run: SyntheticRun, settings: SyntheticSettings) -> Mapping[str, Call]:
        steps = {
            DATA.name: call(synthetic_samples, **vars(settings.study()), seed=settings.seed),
            "result": call(biomarker_icc, DATA),
        }
        if settings.compare:
            steps["comparison"] = call(compare_estimators, settings.runs, seed=settings.comparison_seed)
        return steps
