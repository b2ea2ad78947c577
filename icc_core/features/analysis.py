"""From a matrix and a group for each sample to both ICCs and the replicate CV."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from icc_core.display import coefficient
from icc_core.features.one_way import PER_FEATURE, PER_GROUP, one_way, replicate_cv, summarise
from icc_core.features.two_way import two_way
from icc_core.messages import InputError, Note, counted, listed
from icc_core.results import Result
from icc_core.tables.values.factor import Factor
from icc_core.values import Floats, check_confidence, plain

FeatureForm = Literal["one-way", "agreement", "consistency"]

FORM_KEYS = {"one-way": "ICC(1,1)", "agreement": "ICC(A,1)", "consistency": "ICC(C,1)"}
MOST_CROSSED_REPLICATES = 50
LARGEST_VALUE = 1e140  # its square must still be a number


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

    @property
    def notes(self) -> tuple[Note, ...]:
        notes = []
        for noun, table in (("feature", self.features), ("group", self.groups)):
            for reason in filter(None, table["reason"].unique()):
                names = table.index[table["reason"] == reason].astype(str).tolist()
                message = f"No ICC for {counted(len(names), noun)} ({listed(names, 3)}): {reason}."
                notes.append(Note(f"undefined-{noun}s", message))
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
    matrix: Any,
    groups: Any,
    *,
    replicates: Any = None,
    form: FeatureForm | None = None,
    confidence: float = 0.95,
) -> FeatureIcc:
    """The ICC of each feature across groups, and of each group across features, with intervals and CVs.

    `matrix` is a DataFrame or array of features by samples, with NaN for missing. Its values are used as
    they are. `groups` has a label for each column: in order, or as a dict or Series by column name.
    Where the same scans or readers recur in every group, `replicates` names them in the same way, and `form`
    is then "agreement" unless "consistency" is asked for. Data that give no ICC raise `InputError`.

    >>> result = feature_icc([[1, 2, 8, 9, 4, 5], [3, 3, 3, 3, 3, 3]], ["a", "a", "b", "b", "c", "c"])
    >>> result.features.loc[0, ["estimate", "low", "high"]].astype(float).round(2).tolist()
    [0.96, 0.51, 1.0]
    >>> result.features.loc[1, "reason"]
    'every value is the same'
    """
    frame = _as_frame(matrix)
    group = _factor(groups, frame.columns, "groups")
    replicate = None if replicates is None else _factor(replicates, frame.columns, "replicates")
    form = form or ("one-way" if replicate is None else "agreement")
    return fit_features(_numbers(frame).T, frame.index, group, replicate, form, confidence)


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
    _check(values, group, form, confidence)
    cells = summarise(values, group.codes)
    feature_cv, group_cv = replicate_cv(cells, np.fmin.reduce(values, axis=0) < 0)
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


def _check(values: Floats, group: Factor, form: str, confidence: float) -> None:
    if form not in get_args(FeatureForm):
        raise InputError(f"The form must be one of {', '.join(get_args(FeatureForm))}, not {form!r}.")
    check_confidence(confidence)
    if len(group.names) < 2:
        raise InputError("All samples are in one group. An ICC needs at least two groups to tell apart.")
    if len(group.names) == len(values):
        raise InputError("Every sample is a group of its own. Give replicates the same group.")
    if max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None)) > LARGEST_VALUE:
        raise InputError(
            f"Some values are infinite or beyond {LARGEST_VALUE:g}, as the log of zero is. Mark them missing."
        )


def _as_frame(matrix: Any) -> pd.DataFrame:
    try:
        frame = matrix if isinstance(matrix, pd.DataFrame) else pd.DataFrame(matrix)
    except (TypeError, ValueError):
        raise InputError("The matrix must be a DataFrame or a 2-D array of features by samples.") from None
    if frame.empty:
        raise InputError("The matrix is empty.")
    if not frame.index.is_unique:
        repeated = frame.index[frame.index.duplicated()].unique().astype(str).tolist()
        raise InputError(f"Give each feature its own name. These recur: {listed(repeated)}.")
    return frame


def _numbers(frame: pd.DataFrame) -> Floats:
    others = frame.select_dtypes(exclude=["number", "bool"], include=None).infer_objects()
    if worded := [str(name) for name, kind in others.dtypes.items() if kind.kind not in "iuf"]:
        raise InputError(f"These columns are not numbers: {listed(worded)}. Put names in the index.")
    return frame.to_numpy(float, na_value=np.nan) if len(others.columns) else frame.to_numpy(float)


def _factor(labels: Any, columns: pd.Index, what: str) -> Factor:
    series = pd.Series(labels)
    # Row numbers of a sample table say nothing of the columns' names, so such a Series is taken in order.
    is_numbered = series.index.dtype.kind in "iu" and not columns.isin(series.index).all()
    if isinstance(labels, dict) or (isinstance(labels, pd.Series) and not is_numbered):
        series = _by_name(series, columns, what)
    if len(series) != len(columns):
        raise InputError(
            f"`{what}` has {counted(len(series), 'label')} for {counted(len(columns), 'column')}. "
            "The matrix must have a row for each feature and a column for each sample."
        )
    codes, names = pd.factorize(series)
    if (codes < 0).any():
        raise InputError(f"`{what}` has no label for {listed(columns[codes < 0].astype(str).tolist())}.")
    return Factor(codes, tuple(map(str, names)))


def _by_name(series: pd.Series, columns: pd.Index, what: str) -> pd.Series:
    if not series.index.is_unique:
        raise InputError(f"The index of `{what}` names a sample twice. Pass a list to match by position.")
    return series.reindex(columns)
