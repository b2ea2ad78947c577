"""From a matrix and a group for each sample to both ICCs and the replicate CV."""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from icc_core.display import coefficient
from icc_core.features.labelled import SampleLabels, labelled_matrix, sample_factor, sheet_of
from icc_core.features.matrix import Matrix
from icc_core.features.one_way import (
    PER_FEATURE,
    PER_GROUP,
    one_way,
    replicate_cv,
    sample_by_sample,
    summarise,
)
from icc_core.features.scaling import HIGHEST_LOG
from icc_core.features.two_way import two_way
from icc_core.features.widening import are_clustered, has_long_tails, wider_limits
from icc_core.messages import InputError, Note, counted, listed
from icc_core.results import Result
from icc_core.tables.entrance import TableLike
from icc_core.tables.options import ReadOptions
from icc_core.tables.values.factor import Factor
from icc_core.values import Floats, check_confidence, plain

FeatureForm = Literal["one-way", "agreement", "consistency"]

FORM_KEYS = {"one-way": "ICC(1,1)", "agreement": "ICC(A,1)", "consistency": "ICC(C,1)"}
MOST_CROSSED_REPLICATES = 50
LARGEST_VALUE = 1e140  # its square must still be a number
_GENOME_WIDE = 5_000  # features


@dataclass(frozen=True, eq=False)
class FeatureIcc(Result):
    """The ICC of each feature across groups, and of each group across features.

    Attributes
    ----------
    features, groups : DataFrame
        Both have `estimate`, `low` and `high` (cut at zero), `raw` (not cut), `cv`, `mean`, `n` (the values
        used) and `reason` (why the ICC is undefined, or empty).
    form : {"one-way", "agreement", "consistency"}
        Of the features. The ICC of a group is always one-way.
    confidence : float
    samples : int
    widened : int
        How many features have limits wider than the F limits, because of skew, outliers or clusters.
    clusters : int or None
        How many patients, say, the groups belong to, where the limits allow for that.
    notes : tuple of Note

    Examples
    --------
    >>> feature_icc([[1, 2, 8, 9, 4, 5], [3, 3, 3, 3, 3, 3]], ["a", "a", "b", "b", "c", "c"])
    FeatureIcc(median ICC(1,1) = 0.96, 2 features (1 undefined), 3 groups, 6 samples)
    """

    features: pd.DataFrame
    groups: pd.DataFrame
    form: FeatureForm
    confidence: float
    samples: int
    widened: int = 0
    clusters: int | None = None

    @property
    def notes(self) -> tuple[Note, ...]:
        notes = []
        for noun, table in (("feature", self.features), ("group", self.groups)):
            for reason in filter(None, table["reason"].unique()):
                names = table.index[table["reason"] == reason].astype(str).tolist()
                message = f"No ICC for {counted(len(names), noun)} ({listed(names, 3)}): {reason}."
                notes.append(Note(f"undefined-{noun}s", message))
        if self.widened:
            why = "groups of one individual are alike" if self.clusters else "of skew or outliers"
            message = f"The intervals of {counted(self.widened, 'feature')} were widened, because {why}."
            notes.append(Note("widened", message))
        return tuple(notes)

    def _headline(self) -> str:
        defined, features = self.features["estimate"].dropna(), counted(len(self.features), "feature")
        if undefined := len(self.features) - len(defined):
            features += f" ({undefined:,} undefined)"
        sizes = f"{features}, {counted(len(self.groups), 'group')}, {counted(self.samples, 'sample')}"
        return f"median {FORM_KEYS[self.form]} = {coefficient(defined.median())}, {sizes}"

    def to_frame(self) -> pd.DataFrame:
        """A copy of `features`, with their names in a first column, `feature`."""
        table = self.features.reset_index(drop=True)
        table.insert(0, "feature", self.features.index.tolist())
        return table

    def to_dict(self) -> dict[str, Any]:
        return {
            "design": {"features": len(self.features), "groups": len(self.groups), "samples": self.samples},
            "form": FORM_KEYS[self.form],
            "confidence": self.confidence,
            "features": _rows(self.features),
            "groups": _rows(self.groups),
            "notes": [note.to_dict() for note in self.notes],
        }


def _rows(table: pd.DataFrame) -> dict[str, Any]:
    columns = (plain(table[name].tolist()) for name in table.columns)
    return {
        str(name): {"estimate": icc, "raw": raw, "ci": [low, high], "cv": cv, "mean": mean, "n": n}
        | ({"reason": reason} if reason else {})
        for name, icc, raw, low, high, cv, mean, n, reason in zip(table.index, *columns, strict=True)
    }


def feature_icc(
    matrix: TableLike | Matrix,
    groups: SampleLabels,
    *,
    replicates: SampleLabels | None = None,
    form: FeatureForm | None = None,
    confidence: float = 0.95,
    options: ReadOptions | None = None,
) -> FeatureIcc:
    """The ICC of each feature across groups, and of each group across features, with intervals and CVs.

    Parameters
    ----------
    matrix : path, Source, DataFrame, dict of columns, 2-D array, or the data of `read_matrix`
        Features by samples, with NaN for missing. Its values are used as they are: for scaling and the
        filter, see `study_features`. Every column of a DataFrame that holds only numbers is a sample.
    groups : sequence, mapping or Series
        A label for each sample: in order, or by the sample's name.
    replicates : sequence, mapping or Series, optional
        The scan or reader of each sample, where the same ones recur in every group.
    form : {"one-way", "agreement", "consistency"}, optional
        One-way by default, or agreement if `replicates` is given.
    confidence : float
        The level of the intervals, from 0.5 to 0.999.
    options : ReadOptions, optional
        Choices about reading, and the answers to the reader's questions.

    Returns
    -------
    FeatureIcc
        `features` and `groups` are DataFrames of estimates, limits and CVs.

    Raises
    ------
    InputError
        If the labels do not fit the samples, or the data give no ICC.

    Notes
    -----
    With ``k`` replicates in each group, the one-way ICC is ``(MSB - MSW) / (MSB + (k - 1) * MSW)``, for the
    mean squares between and within groups [1]_. docs/features.md covers unequal groups, the other forms,
    and the wider limits of skewed features.

    References
    ----------
    .. [1] Shrout and Fleiss (1979).

    Examples
    --------
    >>> result = feature_icc([[1, 2, 8, 9, 4, 5], [3, 3, 3, 3, 3, 3]], ["a", "a", "b", "b", "c", "c"])
    >>> result.features.loc[0, ["estimate", "low", "high"]].astype(float).round(2).tolist()
    [0.96, 0.51, 1.0]
    >>> result.features.loc[1, "reason"]
    'every value is the same'
    """
    from icc_core.features.study import Plan  # which builds on this module

    data, features, samples = labelled_matrix(matrix, options)
    group = sample_factor(groups, samples, "groups")
    replicate = None if replicates is None else sample_factor(replicates, samples, "replicates")
    form = form or ("one-way" if replicate is None else "agreement")
    result = fit_features(data.by_sample, features, group, replicate, form, confidence)
    result = with_wider_limits(result, data.by_sample, group, replicate)
    plan = Plan(
        values="as-is",
        form=form,
        confidence=confidence,
        group="group",
        replicate="replicate" if replicate else "",
        sample_column="sample",
        samples_in="rows" if data.samples_in_rows else "columns",
    )
    return result.answering(data, sheet=sheet_of(data, group, replicate), plan=plan, others={}, name="")


def fit_features(
    values: Floats,
    names: Any,
    group: Factor,
    replicate: Factor | None,
    form: FeatureForm,
    confidence: float,
    log: bool = False,
) -> FeatureIcc:
    """`values` is samples by features. With `log` the ICCs are of log2(x + 1), and the CVs still of x."""
    values = sample_by_sample(values)
    lowest = np.fmin.reduce(values, axis=0)
    _check(values, lowest, group, form, confidence)
    cells = summarise(values, group.codes)
    feature_cv, group_cv = replicate_cv(cells, lowest < 0)
    if log:
        values = logged(values)
        cells = summarise(values, group.codes)
    features = one_way(cells, PER_FEATURE, confidence)
    if form != "one-way":
        if replicate is None or (objection := why_not_crossed(group, replicate)):
            why = objection if replicate else "Say which scan or reader each sample is."
            raise InputError(f"The {form} form needs the same scans or readers in every group. {why}")
        features = two_way(values, group.codes, replicate.codes, form, confidence, features)
    groups = one_way(cells, PER_GROUP, confidence).frame(list(group.names), group_cv)
    return FeatureIcc(features.frame(names, feature_cv), groups, form, confidence, len(values))


def with_wider_limits(
    result: FeatureIcc, values: Floats, group: Factor, replicate: Factor | None, cluster: Factor | None = None
) -> FeatureIcc:
    """For `values` that were used as they are. Logged expression keeps its F limits, whoever logged it."""
    if values.shape[1] > _GENOME_WIDE and not (values >= HIGHEST_LOG).any():
        return result
    cluster = cluster if cluster and are_clustered(values, group, cluster) else None
    if not (cluster or has_long_tails(values, group)):
        return result
    crossed, table = None if result.form == "one-way" else replicate, result.features
    low, high = wider_limits(
        table, values, group, crossed, cluster, FORM_KEYS[result.form], result.confidence
    ).T
    widened = int(np.count_nonzero((low < table["low"]) | (high > table["high"])))
    clusters = len(cluster.names) if cluster else None
    return replace(result, features=table.assign(low=low, high=high), widened=widened, clusters=clusters)


def logged(values: Floats) -> Floats:
    shifted = values + 1
    return np.log2(shifted, out=shifted)


def why_not_crossed(group: Factor, replicate: Factor) -> str:
    """Empty where a two-way form can be fitted."""
    labels = len(replicate.names)
    pairs, counts = np.unique(group.codes * labels + replicate.codes, return_counts=True)
    if counts.max() > 1:
        which, label = divmod(int(pairs[counts.argmax()]), labels)
        return f'"{group.names[which]}" has {counts.max()} samples marked "{replicate.names[label]}".'
    if len(pairs) - len(group.names) - labels + 1 < 1:
        return f"Here too few of them recur: {listed(replicate.names, 4)}."
    if labels > MOST_CROSSED_REPLICATES:
        return f"Here there are {labels:,} of them, and the limit is {MOST_CROSSED_REPLICATES}."
    return ""


def _check(values: Floats, lowest: Floats, group: Factor, form: str, confidence: float) -> None:
    if form not in get_args(FeatureForm):
        raise InputError(f"The form must be one of {', '.join(get_args(FeatureForm))}, not {form!r}.")
    check_confidence(confidence)
    if len(group.names) < 2:
        raise InputError("All samples are in one group. An ICC needs at least two groups to tell apart.")
    if len(group.names) == len(values):
        raise InputError("Every sample is a group of its own. Give replicates the same group.")
    if max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(lowest)) > LARGEST_VALUE:
        raise InputError(
            f"Some values are infinite or beyond {LARGEST_VALUE:g}, as the log of zero is. Mark them missing."
        )
