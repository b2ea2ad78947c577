"""The whole analysis of a matrix as it was read: design, scaling, filter, ICCs, comparison and clustering."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from icc_core.features import notes
from icc_core.features.analysis import FeatureIcc, Form, fit_features, logged
from icc_core.features.clustering import Clustering, cluster_samples
from icc_core.features.comparison import Comparison, Quantification, aligned, derived_from, shared_features
from icc_core.features.design import Axis, Columns, Design, find_design
from icc_core.features.matrix import Matrix
from icc_core.features.scaling import USUAL_FLOORS, Values, is_expressed, size_factors
from icc_core.features.sheet import SampleSheet
from icc_core.messages import InputError, Note, counted
from icc_core.values import Codes, Floats, plain


@dataclass(frozen=True)
class Plan:
    """The choices of a study. Whatever is None or empty is proposed from the data."""

    values: Values | None = None
    min_level: float | None = None
    form: Form = "one-way"
    confidence: float = 0.95
    group: str = ""
    replicate: str = ""
    sample_column: str = ""
    samples_in: Axis | None = None
    compare_values: Values | None = None


@dataclass(frozen=True, eq=False)
class Study:
    """It holds no copy of the matrix, so that it is cheap to pass around."""

    result: FeatureIcc
    design: Design
    values: Values
    size_factors: Floats | None
    kept: Codes  # where each of the result's features stands in the matrix
    removed: int  # by the filter
    annotation: Mapping[str, tuple[str, ...]]
    comparison: Comparison | None
    clustering: Clustering | None
    has_mixed_units: bool
    notes: tuple[Note, ...]

    def observed(self, matrix: Matrix, feature: str) -> tuple[Floats, Floats]:
        """One feature's values in each sample: as given, and as analysed."""
        column = self.kept[self.result.features.index.get_loc(feature)]
        given = matrix.with_samples_in(self.design.samples_in_rows).by_sample[self.design.positions, column]
        scaled = given if self.size_factors is None else given / self.size_factors
        return given, scaled if self.values == "as-is" else logged(scaled)

    def to_dict(self) -> dict[str, Any]:
        design, factors = self.design, self.size_factors
        samples = {
            name: {"group": design.group.names[design.group.codes[at]]}
            | ({} if factors is None else {"size_factor": plain(factors[at])})
            for at, name in enumerate(design.samples)
        }
        return self.result.to_dict() | {
            "values": self.values,
            "filtered_out": self.removed,
            "samples": samples,
            "comparison": self.comparison and self.comparison.to_dict(),
            "notes": [note.to_dict() for note in self.notes],
        }


def study_features(
    matrix: Matrix,
    sheet: SampleSheet | None,
    plan: Plan,
    others: Mapping[str, Matrix] | None = None,
    name: str = "First matrix",
) -> Study:
    """`others` are further quantifications of the same samples, by the names to show beside `name`."""
    design = find_design(
        matrix, sheet, Columns(plan.sample_column, plan.group, plan.replicate), plan.samples_in
    )
    matrix, kind = matrix.with_samples_in(design.samples_in_rows), plan.values or matrix.proposal.values
    if plan.form != "one-way" and design.replicate is None:
        raise InputError(f"The {plan.form} form cannot be fitted. {design.objection_to_two_way}")
    values, factors, steady = _scaled(matrix, design.positions, kind)
    kept = _kept(values, design, plan.min_level)
    faint = 0
    if plan.min_level is None and kind != "as-is":
        faint = int((~is_expressed(values, USUAL_FLOORS[kind], design.group.codes)).sum())
    removed, log = values.shape[1] - len(kept), kind != "as-is"
    values = values.take(kept, axis=1) if removed else values

    def fit(part: Floats, names: list[str] | None, logs: bool) -> FeatureIcc:
        return fit_features(part, names, design.group, design.replicate, plan.form, plan.confidence, logs)

    result = fit(values, [matrix.features[at] for at in kept.tolist()], log)
    if result.features["raw"].isna().all():
        raise InputError(f"No feature has an ICC. {result.notes[0].message}")
    clustering, mixed = (
        cluster_samples(values, design.group.codes, log),
        not log and notes.has_mixed_units(values),
    )
    missing = int(np.isnan(values).sum())
    del values
    comparison, about_others = _compare(name, matrix, design, kind, kept, others or {}, plan, fit)
    found = [
        *design.notes,
        *notes.about_strays(design, clustering),
        *notes.about_values(kind, None if plan.values else matrix.proposal, steady),
        *notes.about_filter(design, kind, plan.min_level, removed, faint),
        *notes.about_design(design, plan.form, bool(plan.replicate), missing),
        *(() if log else notes.about_scale(result.features, mixed)),
        *result.notes,
        *matrix.notes,
        *about_others,
    ]
    described = {} if design.samples_in_rows else matrix.annotation
    annotation = {
        title: tuple(cells[at] for at in kept.tolist())
        for title, cells in described.items()
        if title != matrix.names_column
    }
    return Study(
        result, design, kind, factors, kept, removed, annotation, comparison, clustering, mixed, tuple(found)
    )


def _scaled(matrix: Matrix, positions: Codes, kind: Values) -> tuple[Floats, Floats | None, int | None]:
    """Samples by features, before any logarithm. For counts, also what `size_factors` gives."""
    values = np.ascontiguousarray(matrix.by_sample[positions])
    samples = tuple(matrix.samples[at] for at in positions)
    if kind != "as-is" and (values < 0).any():
        sample, feature = np.argwhere(values < 0)[0]
        raise InputError(
            f'"{matrix.features[feature]}" is {values[sample, feature]:g} in "{samples[sample]}", but counts '
            "and normalised levels cannot be negative. If these are logarithms, use the values as they are."
        )
    if kind != "counts":
        return values, None, None
    factors, steady = size_factors(values, samples)
    values /= factors[:, None]
    return values, factors, steady


def _kept(values: Floats, design: Design, floor: float | None) -> Codes:
    if floor is None:
        return np.arange(values.shape[1])
    kept = np.flatnonzero(is_expressed(values, floor, design.group.codes))
    if not len(kept):
        raise InputError(f"No feature reaches a level of {floor:g} in enough samples. Lower the filter.")
    return kept


def _compare(
    first: str,
    matrix: Matrix,
    design: Design,
    kind: Values,
    kept: Codes,
    others: Mapping[str, Matrix],
    plan: Plan,
    fit: Callable[[Floats, None, bool], FeatureIcc],
) -> tuple[Comparison | None, list[Note]]:
    if kind != "counts" and not others:
        return None, []
    turned = {name: aligned(name, other, design) for name, other in others.items()}
    places = shared_features(matrix.features, {name: other for name, (other, _) in turned.items()})
    lengths = _lengths(matrix) if kind == "counts" else None
    is_shared = np.all([found >= 0 for found in places.values()], axis=0) & np.ones(
        len(matrix.features), bool
    )
    shared = kept[(is_shared if lengths is None else is_shared & np.isfinite(lengths))[kept]]
    if not len(shared):
        raise InputError("The matrices cannot be compared, as no feature is in all of them.")

    def variants() -> Iterator[tuple[str, Values, Floats, Codes]]:
        yield (
            "Median of ratios" if kind == "counts" else first,
            kind,
            _scaled(matrix, design.positions, kind)[0],
            shared,
        )
        if kind == "counts":
            for name, values in derived_from(matrix.by_sample[design.positions], lengths):
                yield name, "normalised", values, shared
        for name, (other, positions) in turned.items():
            its_kind = plan.compare_values or ("as-is" if plan.values == "as-is" else other.proposal.values)
            try:
                yield name, its_kind, _scaled(other, positions, its_kind)[0], places[name][shared]
            except InputError as error:
                raise InputError(f"{name}: {error}") from None

    rows = tuple(
        Quantification.of(name, its_kind, fit(values.take(columns, axis=1), None, its_kind != "as-is"))
        for name, its_kind, values, columns in variants()
    )
    found = [
        replace(note, message=f"{name}: {note.message}") for name in others for note in others[name].notes
    ]
    if lacking := len(kept) - len(shared):
        message = (
            f"The comparison leaves out {counted(lacking, 'feature')} with no length, or not in every matrix."
        )
        found.append(Note("not-compared", message))
    if len({row.values == "as-is" for row in rows}) > 1:
        message = (
            "Some matrices were logged and others used as they are. Unless those are logarithms already, "
        )
        found.append(
            Note("unlike-scales", message + "the comparison is of scales and not of methods.", "warning")
        )
    return Comparison(rows, len(shared)), found


def _lengths(matrix: Matrix) -> Floats | None:
    if matrix.lengths is None or matrix.samples_in_rows or not (matrix.lengths > 0).any():
        return None
    return np.where(matrix.lengths > 0, matrix.lengths, np.nan)
