"""A trend analysis, and its JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from icc_core.display import clipped, number, with_interval
from icc_core.messages import Note, counted
from icc_core.results import Result, frame_of
from icc_core.trends.comparisons import SimplerFit
from icc_core.trends.discriminant import Features, Method
from icc_core.trends.estimates import Estimate
from icc_core.trends.fit import TrendFit
from icc_core.trends.groups import Bounded, GroupTrend
from icc_core.trends.lines import Lines
from icc_core.trends.new_patient import NewPatient
from icc_core.trends.progression import Progression, Schedule
from icc_core.trends.reference import ask_for_reference
from icc_core.values import plain

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Trends(Result):
    """How subjects change over time, and how reliably that change is measured.

    Attributes
    ----------
    fit : TrendFit
        Its `groups`, the reference first, have each group's `intercept`, `slope`, SDs and `icc(time)`. It
        also holds the `contrasts` between groups, the simpler `models`, the covariates' `effects`, and each
        subject's own `lines`.
    progression : Progression
        The subjects who change unusually fast. It raises `InputError` if no group is known to be the norm.
    schedule : Schedule
        How well one schedule of visits measures a subject's slope.
    new_patient : NewPatient or None
    notes : tuple of Note

    Examples
    --------
    >>> import pandas as pd
    >>> from icc_core import fit_trends
    >>> values = [10, 9, 7, 14, 11, 10, 12, 13, 12, 9, 5, 2]
    >>> fit_trends(pd.DataFrame({"subject": list("aaabbbcccddd"), "time": [0, 1, 2] * 4, "value": values}))
    Trends(slope = -1.75, 95% CI -4.05 to 0.547, 4 subjects, 12 visits)
    """

    fit: TrendFit
    _beyond: Progression | None
    schedule: Schedule
    new_patient: NewPatient | None
    notes: tuple[Note, ...]

    @property
    def progression(self) -> Progression:
        if self._beyond is None:
            raise ask_for_reference(self.fit.visits.group.names, "Name it with reference= in fit_trends.")
        return self._beyond

    def _headline(self) -> str:
        fit, first = self.fit, self.fit.groups[0]
        slope = with_interval(first.slope.estimate, first.slope.ci, fit.confidence, lambda at: number(at, 3))
        sizes = f"{fit.visits.headcount}, {counted(len(fit.visits.time), 'visit')}"
        if len(fit.groups) == 1:
            return f"slope = {slope}, {sizes}"
        return f"slope of {clipped(first.name)} = {slope}; {len(fit.groups)} groups, {sizes}"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each `group` and `quantity`: `estimate`, `low`, `high`, `se`, `df`, `p` and `holm_p`.

        The quantities are named as in `to_dict`. Each group but the reference also has an
        "intercept_difference" and a "slope_difference" from it. What does not apply is NaN. For each
        subject's own line, see `subject_lines`.
        """
        rows = ((group.name, *row) for code, group in enumerate(self.fit.groups) for row in self._rows(code))
        return frame_of(rows, ("group", "quantity", "estimate", "low", "high", "se", "df", "p", "holm_p"))

    def _rows(self, code: int) -> Iterator[tuple[Any, ...]]:
        def tested(one: Estimate) -> tuple[float, ...]:
            return one.estimate, *one.ci, one.se, one.df, one.p

        group = self.fit.groups[code]
        yield "intercept", *tested(group.intercept)
        yield "slope", *tested(group.slope)
        if code:
            for key, contrast in self.fit.contrasts.items():
                yield f"{key}_difference", *tested(contrast.differences[code - 1]), contrast.holm_p[code - 1]
        shares = {"icc_baseline": group.icc(0), "slope_reliability": self.schedule.reliability[code]}
        for key, one in (_sds(group) | shares).items():
            yield key, one.estimate, *one.ci
        yield "correlation", group.correlation

    def to_dict(self) -> dict[str, Any]:
        """The same object as `intraclass trends FILE --json`."""
        fit, names = self.fit, self.fit.visits.group.names
        differences = {key: contrast.differences for key, contrast in fit.contrasts.items()}
        result = {
            "reference_group": names[0],
            "subjects": len(fit.lines.visits),
            "visits": len(fit.visits.time),
            "clusters": fit.visits.cluster and len(fit.visits.cluster.names),
            "origin": fit.origin,
            "per": fit.visits.time_unit or None,
            "confidence": fit.confidence,
            "fixed": _fixed(fit.groups[0].intercept, fit.groups[0].slope, differences, names),
            "groups": {group.name: self._group(code, group) for code, group in enumerate(fit.groups)},
            "covariates": fit.effects,
            "between_subjects_slope": fit.between_subjects,
            "reml_loglik": fit.models["full"].loglik,
            "tests": {
                key: {**contrast.test._asdict(), "holm_p": dict(zip(names[1:], contrast.holm_p, strict=True))}
                for key, contrast in fit.contrasts.items()
            },
            "models": fit.models,
            **{key: _simpler(key, simpler, names) for key, simpler in fit.simpler.items()},
            "misclassified": _by_rule({key: _both_ways(rule, "errors") for key, rule in fit.rules.items()}),
            "classification": _by_rule({key: _both_ways(rule, "table") for key, rule in fit.rules.items()}),
            "progression": self._beyond and self._progression(),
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
        sds = _sds(group)
        return {
            "subjects": group.subjects,
            "visits": group.visits,
            "intercept": group.intercept,
            "slope": group.slope,
            **{key: sd.estimate for key, sd in sds.items()},
            **{f"{key}_ci": sd.ci for key, sd in sds.items()},
            "correlation": group.correlation,
            "curvature": self.fit.curvatures[code],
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
            "beyond_cutoff": self._beyond and self._beyond.is_beyond(patient.line.slope[0]),
            **_by_rule(verdicts),
            "notes": [note.to_dict() for note in patient.notes],
        }


def _sds(group: GroupTrend) -> dict[str, Bounded]:
    return {"sd_intercept": group.sd_intercept, "sd_slope": group.sd_slope, "sd_error": group.sd_error}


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
