"""Visits from a DataFrame, for the Python API."""

from typing import Any

import numpy as np
import pandas as pd

from icc_core.messages import InputError, Note, counted, listed
from icc_core.tables.values.factor import Factor
from icc_core.tables.values.labels import Labels, joint_labels, merge_spellings
from icc_core.trends.columns import ROW_PER_VISIT, time_unit
from icc_core.trends.visits import DAYS_PER_YEAR, Visits, one_group, subject_groups
from icc_core.values import Floats


def visits_from_frame(frame: Any, subject: Any, time: Any, value: Any, group: Any) -> Visits:
    """`subject` may be a list of columns. Times are numbers, datetimes or timedeltas."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The table must be a DataFrame. {ROW_PER_VISIT}")
    ids = subject if isinstance(subject, list) else [subject]
    keys = [*ids, time, *([] if group is None else [group])]
    for name in (*keys, value):
        if list(frame.columns).count(name) != 1:
            raise InputError(
                f'One column must be called "{name}". They are {listed(list(map(str, frame)), 40)}.'
            )
    kept = frame[frame[value].notna()]
    if kept.empty:
        raise InputError(f'There are no numbers in "{value}".')
    for name in keys:
        if kept[name].isna().any():
            raise InputError(f'The row at index {kept[name].isna().idxmax()} has a value but no "{name}".')
    notes = [Note("left-out-rows", f"Left out (no value): {counted(len(frame) - len(kept), 'row')}.")]
    subjects = joint_labels([_labels(kept[name]) for name in ids]).factor()
    kind = kept[time].dtype.kind
    return Visits(
        time=_years(kept[time]) if kind in "mM" else _numbers(kept[time]),
        value=_numbers(kept[value]),
        subject=subjects,
        group=one_group(subjects) if group is None else _groups(subjects, _labels(kept[group])),
        dated=kind == "M",
        time_unit="year" if kind in "mM" else time_unit(str(time)),
        name=str(value),
        notes=tuple(notes) * (len(kept) < len(frame)),
    )


def _labels(column: pd.Series) -> Labels:
    codes, distinct = pd.factorize(column)
    return merge_spellings(codes, [str(name) for name in distinct.tolist()])


def _years(column: pd.Series) -> Floats:
    elapsed = column - column.min() if column.dtype.kind == "M" else column
    return (elapsed / pd.Timedelta(days=DAYS_PER_YEAR)).to_numpy(float)


def _numbers(column: pd.Series) -> Floats:
    values = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    if not np.isfinite(values).all():
        row = int(np.argmin(np.isfinite(values)))
        raise InputError(
            f'"{column.iloc[row]}" at index {column.index[row]} of "{column.name}" is not a finite number. '
            "Use NaN for a missing value, and pandas.to_datetime for dates."
        )
    return values


def _groups(subjects: Factor, groups: Labels) -> Factor:
    own, conflicts = subject_groups(subjects.codes, groups.codes)
    if conflicts.any():
        raise InputError(
            f'The subject "{subjects.names[subjects.codes[conflicts][0]]}" is in more than one group. If '
            "each group numbers its subjects afresh, give both columns as a list in subject=."
        )
    return Factor(own, groups.names)
