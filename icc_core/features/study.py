"""The whole analysis of a matrix as it was read: design, scaling, filter, ICCs, comparison and clustering."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd

from icc_core.features import notes
from icc_core.features.analysis import FeatureForm, FeatureIcc, fit_features, logged, with_wider_limits
from icc_core.features.clustering import Clustering, cluster_samples
from icc_core.features.comparison import Candidate, QuantificationComparison, aligned, compare
from icc_core.features.design import Axis, Columns, ReplicateDesign, find_design
from icc_core.features.matrix import Matrix, read_matrix
from icc_core.features.scaling import USUAL_FLOORS, Values, is_expressed
from icc_core.features.sheet import SampleSheet, read_sheet
from icc_core.features.value_kinds import Proposal, propose_values
from icc_core.messages import InputError, Note
from icc_core.results import Result
from icc_core.tables.entrance import TableLike, check_unread
from icc_core.tables.options import ReadOptions
from icc_core.tables.python_wording import errors_in_python
from icc_core.values import Codes, Floats, plain


@dataclass(frozen=True)
class Plan:
    """The choices of a study. Whatever is None or empty is proposed from the data."""

    values: Values | None = None
    min_level: float | None = None
    form: FeatureForm | None = None
    confidence: float = 0.95
    group: str = ""
    replicate: str = ""
    sample_column: str = ""
    samples_in: Axis | None = None
    compare_values: Values | None = None


@dataclass(frozen=True, eq=False)
class FeatureStudy(Result):
    """The whole analysis of a matrix. It holds no copy of the values, so that it is cheap to pass around.

    Attributes
    ----------
    result : FeatureIcc
        The ICCs of the features that passed the filter, and of the groups.
    design : ReplicateDesign
        Which samples were taken for replicates of which.
    values : {"counts", "normalised", "as-is"}
        What the values were taken for. The first two are analysed as log2(x + 1).
    size_factors : ndarray or None
        What each sample's counts were divided by.
    removed : int
        How many features the filter removed.
    clustering : Clustering or None
        Of the samples, with any that sit with the wrong group.
    comparison : QuantificationComparison or None
    notes : tuple of Note

    Examples
    --------
    >>> from icc_core import ReadOptions, Source, read_matrix
    >>> text = "gene,A_1,A_2,B_1,B_2,C_1,C_2\\nx,1,2,8,9,4,5\\ny,7,6,1,2,4,4\\nz,3,4,5,5,9,8"
    >>> matrix = read_matrix(Source("genes.csv", text.encode()), ReadOptions()).require()
    >>> study_features(matrix)
    FeatureStudy(median ICC(1,1) = 0.95, 3 features, 3 groups, 6 samples, values as-is)
    """

    result: FeatureIcc
    design: ReplicateDesign
    values: Values
    proposal: Proposal
    size_factors: Floats | None
    kept: Codes  # where each of the result's features stands in the matrix
    removed: int  # by the filter
    annotation: Mapping[str, tuple[str, ...]]
    clustering: Clustering | None
    has_mixed_units: bool
    notes: tuple[Note, ...]
    comparison: QuantificationComparison | None = None

    def observed(self, matrix: Matrix, feature: str) -> tuple[Floats, Floats]:
        """One feature's values in each sample: as given, and as analysed."""
        column = self.kept[self.result.features.index.get_loc(feature)]
        given = matrix.with_samples_in(self.design.samples_in_rows).by_sample[self.design.positions, column]
        scaled = given if self.size_factors is None else given / self.size_factors
        return given, scaled if self.values == "as-is" else logged(scaled)

    def _headline(self) -> str:
        return f"{self.result._headline()}, values {self.values}"

    def to_frame(self) -> pd.DataFrame:
        """A row for each feature that passed the filter, as in `FeatureIcc.to_frame`."""
        return self.result.to_frame()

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
    matrix: TableLike | Matrix,
    sheet: TableLike | SampleSheet | None = None,
    plan: Plan | None = None,
    others: Mapping[str, TableLike | Matrix] | None = None,
    name: str = "First matrix",
    *,
    options: ReadOptions | None = None,
    **choices: float | str | None,
) -> FeatureStudy:
    """The whole analysis of a matrix: design, scaling, filter, ICCs, comparison and clustering.

    Parameters
    ----------
    matrix : path, Source, DataFrame, dict of columns, 2-D array, or the data of `read_matrix`
        Features and samples, either way round.
    sheet : any such table, or the data of `read_sheet`, optional
        Each sample's group. Without it, the groups come from the matrix's own columns or the sample names.
    plan : Plan, optional
        The choices. Whatever it leaves open is proposed from the data.
    others : mapping of str to matrix, optional
        Further quantifications of the same samples, by the names to show.
    name : str
        What to call `matrix` beside them.
    options : ReadOptions, optional
        Choices about reading `matrix`. For the other tables, call their readers.
    **choices
        Fields of `Plan`, which overrule `plan`.

    Returns
    -------
    FeatureStudy
        Its `result` holds the ICCs, as from `feature_icc`.

    Raises
    ------
    InputError
        If a table leaves a question open, the replicates cannot be told, or no feature has an ICC.

    Notes
    -----
    Counts are scaled by size factors. Unless `values` is "as-is", the ICCs are of ``log2(x + 1)``.
    See docs/features.md.

    Examples
    --------
    >>> table = {"gene": ["TP53", "MYC"], "A_1": [1, 8], "A_2": [2, 9], "B_1": [8, 3], "B_2": [9, 1]}
    >>> study_features(table, values="as-is").result.features["estimate"].round(2).to_dict()
    {'TP53': 0.98, 'MYC': 0.94}
    """
    plan = replace(plan or Plan(), **cast(dict[str, Any], choices))
    if not (sheet is None or isinstance(sheet, SampleSheet)):
        sheet = read_sheet(sheet).require(python=True)
    further = {title: _as_matrix(other, None) for title, other in (others or {}).items()}
    with nullcontext() if isinstance(matrix, Matrix) else errors_in_python():
        return _study(_as_matrix(matrix, options), sheet, plan, further, name)


def _as_matrix(table: TableLike | Matrix, options: ReadOptions | None) -> Matrix:
    if isinstance(table, Matrix):
        check_unread(options)
        return table
    return read_matrix(table, options).require(python=True)


def _study(
    matrix: Matrix, sheet: SampleSheet | None, plan: Plan, others: Mapping[str, Matrix], name: str
) -> FeatureStudy:
    design = find_design(
        matrix, sheet, Columns(plan.sample_column, plan.group, plan.replicate), plan.samples_in
    )
    if plan.form not in (None, "one-way") and design.replicate is None:
        raise InputError(f"The {plan.form} form cannot be fitted. {design.objection_to_two_way}")
    matrix = matrix.with_samples_in(design.samples_in_rows)
    study = _study_alone(matrix, design, plan).answering(
        matrix, sheet=sheet, plan=plan, others=others, name=name
    )
    if study.values != "counts" and not others:
        return study
    first = Candidate(name, matrix, design.positions, study.values, study.proposal)
    further = [aligned(title, other, plan.compare_values, first, design) for title, other in others.items()]
    comparison = compare(first, further, study.kept, partial(_fit, design, plan))
    return replace(study, comparison=comparison, notes=study.notes + comparison.notes)


def _fit(
    design: ReplicateDesign, plan: Plan, values: Floats, log: bool, names: list[str] | None = None
) -> FeatureIcc:
    form = plan.form or design.likely_form
    return fit_features(values, names, design.group, design.replicate, form, plan.confidence, log)


def _study_alone(matrix: Matrix, design: ReplicateDesign, plan: Plan) -> FeatureStudy:
    proposal = propose_values(matrix, design.positions, design.is_imaging)
    if not (plan.values or proposal.is_settled):
        raise InputError(
            "What are the values? Counts of reads are scaled and logged. Normalised levels, such as TPM or "
            "intensities, are only logged. "
            "Measurements that each have a unit of their own, such as radiomic features, are used as they "
            'are. The file does not show which these are, so say so under "Your study" '
            f"(--values {proposal.values} or as-is)."
        )
    kind = plan.values or proposal.values
    values, factors, steady = matrix.scaled(design.positions, kind)
    kept = _kept(values, design, plan.min_level)
    removed, log = values.shape[1] - len(kept), kind != "as-is"
    faint = int((~is_expressed(values, USUAL_FLOORS[kind], design.group.codes)).sum()) if log else 0
    values = values.take(kept, axis=1) if removed else values
    result = _fit(design, plan, values, log, [matrix.features[at] for at in kept.tolist()])
    if result.features["raw"].isna().all():
        raise InputError(f"No feature has an ICC. {result.notes[0].message}")
    if not log:
        result = with_wider_limits(result, values, design.group, design.replicate, design.cluster)
    is_logged = proposal.is_logged and not log
    if is_logged:
        result = replace(
            result, features=result.features.assign(cv=np.nan), groups=result.groups.assign(cv=np.nan)
        )
    clustering = cluster_samples(values, design.group.codes, log)
    mixed = not log and notes.has_mixed_units(values)
    found = (
        *design.notes,
        *notes.about_strays(design, clustering),
        *notes.about_values(kind, None if plan.values else proposal, steady),
        *notes.about_filter(design, kind, plan.min_level, removed, faint),
        *notes.about_design(design, plan.form, int(np.isnan(values).sum())),
        *(() if log else notes.about_scale(result.features, mixed, is_logged)),
        *result.notes,
        *matrix.notes,
    )
    annotation = {
        title: tuple(cells[at] for at in kept.tolist())
        for title, cells in matrix.annotation.items()
        if title != matrix.names_column and not design.samples_in_rows
    }
    return FeatureStudy(
        result, design, kind, proposal, factors, kept, removed, annotation, clustering, mixed, found
    )


def _kept(values: Floats, design: ReplicateDesign, floor: float | None) -> Codes:
    if floor is None:
        return np.arange(values.shape[1])
    kept = np.flatnonzero(is_expressed(values, floor, design.group.codes))
    if not len(kept):
        raise InputError(f"No feature reaches a level of {floor:g} in enough samples. Lower the filter.")
    return kept
