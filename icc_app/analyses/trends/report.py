"""The trend report, from its sections."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from icc_app.analyses.trends.answer import answer_blocks
from icc_app.analyses.trends.classification import classification_section, patient_answer
from icc_app.analyses.trends.manuscript import manuscript_section
from icc_app.analyses.trends.models import MODEL_NAMES, checks_section, model_section
from icc_app.analyses.trends.reliability import reliability_section
from icc_app.analyses.trends.settings import TrendSettings
from icc_app.analyses.trends.subjects import subjects_section
from icc_app.analyses.trends.view import View
from icc_app.report.model import Block, Heading, Report, Sheet
from icc_app.report.record import READER_IMPORTS, FileRecord, record_section
from icc_core.messages import InputError, counted
from icc_core.tables.options import ReadOptions
from icc_core.trends.analysis import conclude, with_patient
from icc_core.trends.fit import TrendFit, fit_visits
from icc_core.trends.new_patient import read_patient
from icc_core.trends.progression import read_schedule
from icc_core.trends.result import Trends
from icc_core.trends.visits import Visits


@dataclass(frozen=True, eq=False)
class Analysis:
    """All that is slow to compute. Any setting outside FITTED_WITH needs no new fit."""

    file: FileRecord
    fitted_with: TrendSettings
    fit: TrendFit


def analyse(file: FileRecord, data: Visits, settings: TrendSettings) -> Analysis:
    fit = fit_visits(data, settings.reference, settings.min_visits, settings.origin, settings.confidence)
    return Analysis(file, settings, fit)


def study_result(analysis: Analysis, settings: TrendSettings) -> Trends:
    schedule = read_schedule(settings.schedule) if settings.schedule.strip() else None
    return conclude(analysis.fit, settings.percentile, settings.direction, schedule, settings.time_unit)


def _patient_options(analysis: Analysis, settings: TrendSettings) -> ReadOptions:
    """A code that means missing in the study means the same in a new patient's visits."""
    return ReadOptions(date_order=settings.new_date_order, missing=analysis.file.options.missing)


def add_patient(result: Trends, analysis: Analysis, settings: TrendSettings) -> Trends:
    if not settings.new_patient:
        return result
    return with_patient(result, read_patient(settings.new_patient, _patient_options(analysis, settings)))


def trends_report(analysis: Analysis, settings: TrendSettings, patient_first: bool = False) -> Report:
    """Pasted visits that cannot be read give a warning beside their box, and leave the study in view."""
    result, patient_error = study_result(analysis, settings), ""
    try:
        result = add_patient(result, analysis, settings)
    except InputError as error:
        patient_error = str(error)
    view = View(result, settings)
    lead: list[Block] = answer_blocks(view)
    if patient_first and result.new_patient:
        lead += [Heading("The new patient"), *patient_answer(view, result.new_patient)]
    sections = [
        manuscript_section(view),
        subjects_section(view),
        classification_section(view, patient_error),
        model_section(view),
        reliability_section(view),
        checks_section(view),
        record_section("trends", [analysis.file], settings, _python(analysis, view)),
    ]
    counts = [view.subject.count(len(view.fit.lines.visits)), counted(len(view.fit.visits.time), "visit")]
    counts += [counted(len(view.names), "group")] * view.several
    return Report(
        f"Trends in {view.measure}",
        f"{analysis.file.name}: {', '.join(counts)}",
        lead,
        sections,
        _sheets(view),
    )


def _python(analysis: Analysis, view: View) -> str:
    settings, has_patient = view.settings, view.result.new_patient is not None
    names = ("reference", "min_visits", "origin", "confidence", "percentile", "direction", "time_unit")
    arguments = [f"{name}={value!r}" for name in names if (value := getattr(settings, name)) is not None]
    arguments += [f"schedule={view.result.schedule.times.tolist()}"] * bool(settings.schedule.strip())
    options = _patient_options(analysis, settings)
    reading = f"ReadOptions(date_order={options.date_order!r}, missing={options.missing!r})"
    patient = f"read_patient({list(settings.new_patient)}, {reading})"
    lines = [
        "from icc_core.trends.analysis import fit_trends",
        "from icc_core.trends.new_patient import read_patient" * has_patient,
        "from icc_core.trends.reader import read_visits",
        READER_IMPORTS,
        f"visits = read_visits({analysis.file.python_arguments()}).require()",
        f"patient = {patient}" * has_patient,
        f"result = fit_trends(visits, {', '.join(arguments + ['new_patient=patient'] * has_patient)})",
        'print(result.to_dict()["fixed"])',
    ]
    return "\n".join(filter(None, lines))


def _sheets(view: View) -> list[Sheet]:
    fit, visits = view.fit, view.fit.visits

    def subjects() -> Iterator[Sequence[Any]]:
        beyond, predicted = (
            set(view.result.progression.subjects.tolist()),
            fit.predicted_lines()[0].T.tolist(),
        )
        for at, line in enumerate(view.result.subject_lines()):
            cells = [part for cell in line.values() for part in (cell if isinstance(cell, list) else [cell])]
            codes = [rule.leave_one_out.groups[at] for rule in fit.rules.values()]
            classed = [view.names[code] if code >= 0 else None for code in codes]
            yield (*cells, *predicted[at], "yes" if at in beyond else "no", *classed)

    def models() -> Iterator[Sequence[Any]]:
        for key, one in fit.models.items():
            scores = (one.parameters, one.loglik, one.aic, one.bic, one.statistic, one.df, one.p)
            yield (
                MODEL_NAMES[key],
                "REML" if one.reml else "ML",
                *scores,
                "yes" if one.approximate else "no",
            )

    def tidy() -> Iterator[Sequence[Any]]:
        for code, time, value in zip(
            visits.subject.codes, visits.time.tolist(), visits.value.tolist(), strict=True
        ):
            yield visits.subject.names[code], view.names[visits.group.codes[code]], time, value

    estimates = [f"{what}{part}" for what in ("Baseline", "Slope") for part in ("", " SE", " low", " high")]
    header = (
        *("Subject", "Group", "Visits", "Follow-up", *estimates, "Error SD", "Lag-1 autocorrelation"),
        *("Baseline by the model", "Slope by the model", "Beyond the cut-off"),
        *(f"Leave-one-out class: {method}, {features}" for method, features in fit.rules),
    )
    scores = ("Parameters", "Log-likelihood", "AIC", "BIC", "Chi-square", "df", "p", "Approximate")
    return [
        Sheet("Subjects", header, subjects, csv_label="Subjects (CSV)"),
        Sheet("Models", ("Model", "Likelihood", *scores), models),
        Sheet("Tidied data", ("Subject", "Group", "Time", "Value"), tidy),
        *[Sheet("Left out", ("Subject", "Visits"), fit.left_out.items)] * bool(fit.left_out),
    ]
