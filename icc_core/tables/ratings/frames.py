"""Ratings from a DataFrame or an array, for the Python API.

The rules are those for files. Where a file would raise a question, an InputError says how to be explicit.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from icc_core.messages import InputError, Note, counted, listed
from icc_core.tables.formats.cells import Mask
from icc_core.tables.ratings.clusters import IdColumn, Identity, groups_subjects, identify
from icc_core.tables.ratings.data import Ratings
from icc_core.tables.ratings.doubts import COUNTS_ROWS, judge_columns
from icc_core.tables.ratings.names import read_facets
from icc_core.tables.ratings.roles import RATER, TRIAL
from icc_core.tables.ratings.study_kind import kind_of_study
from icc_core.tables.roles import words
from icc_core.tables.structure.findings import Findings
from icc_core.tables.structure.header import ColumnHeading
from icc_core.tables.values.labels import Labels, joint_codes, joint_labels, merge_spellings
from icc_core.tables.values.missing_codes import suspect_codes
from icc_core.values import Floats

_LONG_ADVICE = "For a table with a row for each rating, give subject=, rater= and score=."
_ARRAY_ADVICE = "To take every column as a rater, pass table.to_numpy()."


def ratings_from_frame(
    table: Any,
    *,
    subject: Any = None,
    rater: Any = None,
    score: Any = None,
    trial: Any = None,
    cluster: Any = None,
) -> Ratings:
    """A wide table (subjects by raters, NaN where not rated), or a long one with its columns named.

    `subject` may be a list of columns that together make the ID. `cluster` names what groups the subjects.

    >>> ratings = ratings_from_frame(pd.DataFrame({"id": [7, 3, 9], "Ann": [1, 4, 6], "Bo": [2, 4, None]}))
    >>> ratings.subject.names, ratings.rater.names, len(ratings.score)
    (('7', '3', '9'), ('Ann', 'Bo'), 5)
    """
    frame, findings = _as_frame(table), Findings()
    if score is not None:
        ratings = _long(frame, subject, cluster or None, rater, score, trial, findings)
    elif rater is not None or trial is not None:
        raise InputError(f"The score column is not named. {_LONG_ADVICE}")
    else:
        ratings = _wide(frame, subject, cluster or None, findings)
    if not len(ratings.score):
        raise InputError("There are no scores: the table is empty, or every value is missing.")
    for code in suspect_codes(ratings.score):
        message = f"{code:g} stands apart from the other scores. If it means missing, replace it with NaN."
        findings.notes.append(Note("possible-missing-code", message, "warning"))
    return replace(ratings, notes=tuple(findings.notes))


def _as_frame(table: Any) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    try:
        if isinstance(table, dict) or np.ndim(table) == 2:
            return pd.DataFrame(table)
    except ValueError:
        pass  # rows of unequal length
    raise InputError("The table must be a DataFrame or a 2-D array, with a row for each subject.")


def _column(frame: pd.DataFrame, name: Any) -> pd.Series:
    if name not in frame.columns:
        if name in frame.index.names:
            return pd.Series(frame.index.get_level_values(name), frame.index)
        raise InputError(f'There is no column "{name}". The columns are {listed(list(map(str, frame)), 40)}.')
    column = frame[name]
    if isinstance(column, pd.DataFrame):
        raise InputError(f'More than one column is called "{name}".')
    return column


def _scores(column: pd.Series) -> Floats:
    if column.dtype.kind in "mMc":
        raise InputError(f'The column "{column.name}" does not hold plain numbers.')
    numbers = column if column.dtype.kind in "fiub" else pd.to_numeric(column.astype(object), errors="coerce")
    values = numbers.to_numpy(float, copy=True, na_value=np.nan)
    unusable = np.flatnonzero(~np.isfinite(values))
    if len(unusable) and len(bad := unusable[column.iloc[unusable].notna().to_numpy()]):
        cells = [f'"{column.iloc[row]}" at index {column.index[row]}' for row in bad[:5]]
        raise InputError(
            f'The column "{column.name}" has {counted(len(bad), "value")} that cannot be used as a score: '
            f"{listed(cells)}. Use finite numbers, with NaN for missing. {_LONG_ADVICE}"
        )
    return values


def _names(names: Any) -> list[Any]:
    return [] if names is None else names if isinstance(names, list) else [names]


def _labels(frame: pd.DataFrame, name: Any, findings: Findings, needed: Mask | bool = True) -> Labels:
    """Every `needed` row must have one."""
    column = _column(frame, name)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu":
        # Labels repeat, and pandas heeds the hint only for a bare array.
        codes, distinct = pd.factorize(column.to_numpy(), size_hint=len(column) // 4)
        return Labels(codes, tuple(map(repr, distinct.tolist())))
    codes, distinct = pd.factorize(column)
    texts = list(map(str, distinct.tolist()))
    is_text = column.dtype.kind not in "fiubmM"
    labels = merge_spellings(codes, texts) if is_text else Labels(codes, tuple(texts))
    if note := labels.describe_merges(str(name)):
        findings.note("merged-spellings", note)
    if (unnamed := needed & ~labels.present).any():
        place = frame.index[np.argmax(unnamed)]
        raise InputError(f'The row at index {place} has a score but no "{name}". Fill it in, or drop it.')
    return labels


def _id_columns(
    frame: pd.DataFrame, names: Any, findings: Findings, needed: Mask | bool = True
) -> list[IdColumn]:
    return [IdColumn(str(name), _labels(frame, name, findings, needed)) for name in _names(names)]


def _identity(
    frame: pd.DataFrame,
    subject: list[IdColumn],
    cluster: Any,
    others: list[Any],
    findings: Findings,
    needed: Mask | bool = True,
) -> Identity:
    """With no cluster named, one may be among the `others`, the columns that have no role."""
    clusters = _id_columns(frame, cluster, findings, needed)
    if not clusters and others:
        ids = joint_labels([part.labels for part in subject])
        candidates = (IdColumn(str(name), _labels(frame, name, Findings(), False)) for name in others)
        found = [
            one
            for one in candidates
            if groups_subjects(one, ids) and not (needed & ~one.labels.present).any()
        ]
        clusters = sorted(found, key=lambda one: len(one.labels.names))[:1]
    return identify(subject, clusters)


def _long(
    frame: pd.DataFrame, subject: Any, cluster: Any, rater: Any, score: Any, trial: Any, findings: Findings
) -> Ratings:
    if subject is None:
        raise InputError(f"The subject column is not named. {_LONG_ADVICE}")
    if rater is None:
        rater, trial = trial, None  # one rater's trials take the place of raters
    values = _scores(_column(frame, score))
    is_scored = np.isfinite(values)
    rows: Any = slice(None)
    if unscored := len(values) - np.count_nonzero(is_scored):
        rows = np.flatnonzero(is_scored)
        findings.note("left-out-rows", f"Left out (no score): {counted(int(unscored), 'row')}.")
    named = [*_names(subject), *_names(rater), *_names(trial), score]
    unused = [name for name in frame.columns.drop_duplicates(keep=False) if name not in named]
    others = [name for name in unused if _may_group(frame, name)]
    identity = _identity(
        frame, _id_columns(frame, subject, findings, is_scored), cluster, others, findings, is_scored
    )
    subjects = identity.subject.factor(rows)
    raters, trials = (
        None
        if names is None
        else joint_labels([_labels(frame, name, findings, is_scored) for name in _names(names)]).factor(rows)
        for names in (rater, trial)
    )
    factors = (subjects, raters, trials)
    if raters:
        given = [factor for factor in factors if factor]
        keys = np.ravel_multi_index([f.codes for f in given], [max(len(f.names), 1) for f in given])
        if not pd.Index(keys, copy=False).is_unique:
            ratings = joint_codes([factor.codes for factor in given])
            twice = np.argmax(np.bincount(ratings)[ratings] > 1)
            who = ", ".join(factor.names[factor.codes[twice]] for factor in given)
            raise InputError(
                f"More than one row is for {who}. Remove one, or tell repeats apart with trial=."
            )
    study = kind_of_study(str(rater), raters.names if raters else ())
    clusters = identity.clusters(np.flatnonzero(is_scored), subjects)
    return Ratings(values[rows], subjects, raters, trials, study=study, clusters=clusters)


def _wide(frame: pd.DataFrame, subject: Any, cluster: Any, findings: Findings) -> Ratings:
    is_named = not all(isinstance(name, int) for name in frame.columns)
    if subject is None and is_named:
        subject = next(
            (name for name in frame.columns if name not in _names(cluster) and _holds_ids(frame, name)), None
        )
        if subject is not None:
            findings.note("subject-id", f'The column "{subject}" was read as the subject ID.')
    identity = _identity(frame, _row_ids(frame, subject, findings), cluster, [], findings)
    ids = identity.subject
    if len(ids.names) < len(frame):
        twice = ids.names[np.argmax(np.bincount(ids.codes))]
        where = "the index" if subject is None else f'"{subject}"'
        raise InputError(f'The subject "{twice}" has more than one row in {where}. {_LONG_ADVICE}')
    frame = frame.drop(columns=[*_names(subject), *_names(cluster)], errors="ignore")
    if frame.shape[1] < 2:
        raise InputError(f"An ICC needs a column for each of at least two raters. {_LONG_ADVICE}")
    values = np.column_stack([_scores(column) for _, column in frame.items()])
    headings = [_heading(name, is_named) for name in frame.columns]
    kept = _rater_columns(headings, values, is_named, findings)
    facets = read_facets([headings[column] for column in kept], False, (), findings)
    if findings.questions:
        raise InputError(f"{findings.questions[0].text} Pass one outcome at a time. {_ARRAY_ADVICE}")
    values = values[:, kept]
    rows, columns = np.nonzero(np.isfinite(values))
    factors = {meaning: facet.as_labels().factor(columns) for meaning, facet in facets.items()}
    subjects = ids.factor(rows)
    if unrated := len(values) - len(subjects.names):
        findings.note("left-out-rows", f"Left out (no scores): {counted(unrated, 'row')}.")
    if len({heading.name for heading in headings}) < len(headings):
        raise InputError(f"Two columns have the same name. {_ARRAY_ADVICE}")
    study = kind_of_study("", factors[RATER].names)
    return Ratings(
        values[rows, columns],
        subjects,
        factors[RATER],
        factors.get(TRIAL),
        study=study,
        clusters=identity.clusters(rows, subjects),
    )


def _holds_ids(frame: pd.DataFrame, name: Any) -> bool:
    column = _column(frame, name)
    if column.dtype.kind not in "fiub":
        return bool(
            pd.to_numeric(column.astype(object), errors="coerce").isna().all() and column.notna().any()
        ) or (words.names_subjects(str(name)))
    return words.names_subjects(str(name)) and not (column % 1 > 0).any()


def _may_group(frame: pd.DataFrame, name: Any) -> bool:
    return _column(frame, name).dtype.kind not in "fb" or words.names_subjects(str(name))


def _row_ids(frame: pd.DataFrame, subject: Any, findings: Findings) -> list[IdColumn]:
    if subject is not None:
        return _id_columns(frame, subject, findings)
    index = frame.index
    if index.nlevels > 1:
        return _id_columns(index.to_frame(index=False), list(index.to_frame().columns), findings)
    # Frames that were joined may share row numbers, but a named or worded index holds IDs.
    if index.is_unique or (index.dtype.kind in "iu" and index.name is None):
        names = index if index.is_unique else range(len(frame))
        return [IdColumn(str(index.name or ""), Labels(np.arange(len(frame)), tuple(map(str, names))))]
    return _id_columns(pd.DataFrame({"index": index}), "index", findings)


def _heading(name: Any, is_named: bool) -> ColumnHeading:
    parts = tuple(map(str, name)) if isinstance(name, tuple) else (str(name),)
    return ColumnHeading(" ".join(parts), parts if is_named else ())


def _rater_columns(
    headings: list[ColumnHeading], values: Floats, is_named: bool, findings: Findings
) -> list[int]:
    """Every column of an array is a rater, as promised, so only a plain row counter stops it."""
    verdicts = judge_columns(headings, values)
    for column, verdict in verdicts.items():
        fact = f'The column "{headings[column].name}" {verdict.reason}'
        if is_named and verdict.is_sure:
            findings.note("left-out-columns", f"{fact}, and was left out.")
        elif is_named:
            raise InputError(f"{fact}. Drop it, or name it with subject=. {_ARRAY_ADVICE}")
        elif verdict.reason == COUNTS_ROWS and len(values) > 5:
            raise InputError(f'{fact}. Drop it or, if it is a rater, name the columns "rater 1" and so on.')
        else:
            findings.notes.append(Note("doubtful-column", f"{fact}. It was taken as a rater.", "warning"))
    return [column for column in range(len(headings)) if not (is_named and column in verdicts)]
