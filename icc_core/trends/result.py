"""A trend analysis, and its JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from icc_core.messages import Note
from icc_core.results import Result
from icc_core.trends.comparisons import SimplerFit
from icc_core.trends.discriminant import Features, Method
from icc_core.trends.estimates import Estimate
from icc_core.trends.fit import TrendFit
from icc_core.trends.groups import GroupTrend
from icc_core.trends.lines import Lines
from icc_core.trends.new_patient import NewPatient
from icc_core.trends.progression import Progression, Schedule
from icc_core.values import plain


@dataclass(frozen=True, eq=False)
class Trends(Result):
    fit: TrendFit
    progression: Progression
    schedule: Schedule
    new_patient: NewPatient | None
    notes: tuple[Note, ...]

    def to_dict(self) -> dict[str, Any]:
        """The same object as `intraclass trends FILE --json`."""
        fit, names = self.fit, self.fit.visits.group.names
        differences = {key: contrast.differences for key, contrast in fit.contrasts.items()}
        result = {
            "reference_group": names[0],
            "subjects": len(fit.lines.visits),
            "visits": len(fit.visits.time),
            "origin": fit.origin,
            "confidence": fit.confidence,
            "fixed": _fixed(fit.groups[0].intercept, fit.groups[0].slope, differences, names),
            "groups": {group.name: self._group(code, group) for code, group in enumerate(fit.groups)},
            "reml_loglik": fit.models["full"].loglik,
            "tests": {
                key: {**contrast.test._asdict(), "holm_p": dict(zip(names[1:], contrast.holm_p, strict=True))}
                for key, contrast in fit.contrasts.items()
            },
            "models": fit.models,
            **{key: _simpler(key, simpler, names) for key, simpler in fit.simpler.items()},
            "misclassified": _by_rule({key: _both_ways(rule, "errors") for key, rule in fit.rules.items()}),
            "classification": _by_rule({key: _both_ways(rule, "table") for key, rule in fit.rules.items()}),
            "progression": self._progression(),
            "schedule": self.schedule.times,
            "new_patient": self.new_patient and self._new_patient(self.new_patient),
            "left_out": fit.left_out,
            "lines": list(self.subject_lines()),
            "notes": [note.to_dict() for note in self.notes],
        }
        return plain(result)

    def subject_lines(self) -> Iterator[dict[str, Any]]:
        visits = self.fit.visits
        lines = _lines(self.fit.lines, self.fit.confidence)
        for name, group, line in zip(visits.subject.names, visits.group.codes, lines, strict=True):
            yield {"subject": name, "group": visits.group.names[group], **line}

    def _group(self, code: int, group: GroupTrend) -> dict[str, Any]:
        sds = {"sd_intercept": group.sd_intercept, "sd_slope": group.sd_slope, "sd_error": group.sd_error}
        return {
            "subjects": group.subjects,
            "visits": group.visits,
            "intercept": group.intercept,
            "slope": group.slope,
            **{key: sd.estimate for key, sd in sds.items()},
            **{f"{key}_ci": sd.ci for key, sd in sds.items()},
            "correlation": group.correlation,
            "on_boundary": group.on_boundary,
            "icc_baseline": group.icc(0),
            "slope_reliability": self.schedule.reliability[code],
            "slope_se": self.schedule.slope_se[code],
        }

    def _progression(self) -> dict[str, Any]:
        found, visits = self.progression, self.fit.visits
        return {
            "percentile": found.percentile,
            "direction": found.direction,
            "cutoff": found.cutoff,
            "counts": {
                name: beyond for name, (beyond, _) in zip(visits.group.names, found.counts, strict=True)
            },
            "subjects": [visits.subject.names[subject] for subject in found.subjects],
        }

    def _new_patient(self, patient: NewPatient) -> dict[str, Any]:
        names = self.fit.visits.group.names
        verdicts = {
            key: {"group": names[np.argmax(shares)], "probabilities": dict(zip(names, shares, strict=True))}
            for key, shares in patient.probabilities.items()
        }
        return {
            **next(_lines(patient.line, self.fit.confidence)),
            "beyond_cutoff": self.progression.is_beyond(patient.line.slope[0]),
            **_by_rule(verdicts),
            "notes": [note.to_dict() for note in patient.notes],
        }


def _lines(lines: Lines, confidence: float) -> Iterator[dict[str, Any]]:
    baseline_ci, slope_ci = lines.intervals(confidence)
    columns: dict[str, Any] = {
        "visits": lines.visits,
        "follow_up": lines.follow_up,
        "intercept": lines.baseline,
        "intercept_se": lines.baseline_se,
        "intercept_ci": baseline_ci,
        "slope": lines.slope,
        "slope_se": lines.slope_se,
        "slope_ci": slope_ci,
        "sd_error": lines.sd_error,
        "autocorrelation": lines.autocorrelation,
    }
    for row in zip(*(column.tolist() for column in columns.values()), strict=True):
        yield dict(zip(columns, row, strict=True))


def _fixed(
    intercept: Estimate, slope: Estimate, differences: dict[str, tuple[Estimate, ...]], names: Sequence[str]
) -> dict[str, Any]:
    """The plural keys name each group. With two groups, the singular ones hold the only difference."""
    fixed: dict[str, Any] = {"intercept": intercept, "slope": slope}
    for key, estimates in differences.items():
        if len(estimates) == 1:
            fixed[f"{key}_difference"] = estimates[0]
        if estimates:
            fixed[f"{key}_differences"] = dict(zip(names[1:], estimates, strict=True))
    return fixed


def _simpler(key: str, fit: SimplerFit, names: Sequence[str]) -> dict[str, Any]:
    differences = {"intercept": fit.intercept_differences, "slope": fit.slope_differences}
    result = {"fixed": _fixed(fit.intercept, fit.slope, differences, names), "reml_loglik": fit.reml_loglik}
    if key == "common_variances":
        baseline, slope, correlation, error = fit.spreads
        correlation = correlation if baseline and slope else np.nan
        result |= {"sd_intercept": baseline, "sd_slope": slope, "correlation": correlation, "sd_error": error}
    return result


def _both_ways(rule: Any, quantity: str) -> dict[str, Any]:
    return {way: getattr(getattr(rule, way), quantity) for way in ("leave_one_out", "in_sample")}


def _by_rule(entries: dict[tuple[Method, Features], Any]) -> dict[str, dict[str, Any]]:
    nested: dict[str, dict[str, Any]] = {}
    for (method, features), entry in entries.items():
        nested.setdefault(method, {})[features] = entry
    return nested
