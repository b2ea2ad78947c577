"""The evidence on whether a column of numbers is a feature, where the rows are samples."""

from functools import cached_property

import numpy as np
import pandas as pd

from icc_core.features.names import split_names
from icc_core.features.orientation import Glance
from icc_core.tables.roles import words, words_of_exposures, words_of_features
from icc_core.tables.roles.evidence import Kind, Strength, opposing, supporting
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.resolver import Candidates, Found, Rule
from icc_core.tables.roles.subjects import Rows, find_subject
from icc_core.values import Codes

_EDGE = 100  # columns at each end, where what is said of the samples stands
_LEADING = 6  # columns, where the study's design stands
_MOST_TRAITS = 8  # more columns than this that never vary within a subject are features of that kind
_FEWEST_SUBJECTS = 3
_COMMONEST = 0.8  # share of the rows; a feature that is nearly always zero is fixed by chance
_TRAITS = words.BACKGROUND | words_of_exposures.CONFOUNDER


class FeatureRules:
    """Features may be on any scale, so only the way a column repeats tells it from a trait or a label.

    Nothing here depends on the roles that the user has given, so an answer raises no new doubt.
    """

    def __init__(self, glance: Glance) -> None:
        self._table, self._is_numeric = glance.table, glance.is_numeric
        numeric = np.flatnonzero(glance.is_numeric)
        edges = np.union1d(numeric[:_EDGE], numeric[-_EDGE:]).tolist()
        self._edges = [ColumnProfile(self._table, at) for at in edges]

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self._named, self._labels, self._traits

    @property
    def suspects(self) -> list[int]:
        """The columns that the rules could object to. The rest are features."""
        return [column.index for column in self._edges]

    @cached_property
    def _subjects(self) -> Codes | None:
        """Which rows are replicates, by a column of subjects or else by the samples' names."""
        leading = [ColumnProfile(self._table, at) for at in range(min(_LEADING, len(self._table.names)))]
        labelled = [one for one in leading if not one.is_numeric or one.index == 0 or _is_label_name(one)]
        choice = find_subject(labelled, Rows.SEVERAL)
        if choice.column:
            return choice.column.labels.codes
        for column in labelled:
            splits = None if column.is_numeric else split_names(self._table.text(column.index))
            if splits:
                return np.asarray(pd.factorize(np.array([group or None for group, _ in splits], object))[0])
        return None

    @cached_property
    def _fixed(self) -> set[int]:
        """The columns that vary between subjects alone."""
        subjects = self._subjects
        if subjects is None or subjects.max() + 1 < _FEWEST_SUBJECTS:
            return set()
        alone = subjects.max() + 1 + np.arange(len(subjects))
        groups = np.where(subjects < 0, alone, subjects)
        return {
            one.index for one in self._edges if one.is_fixed_within(groups) and _commonest(one) <= _COMMONEST
        }

    def _named(self, candidates: Candidates) -> Found:
        for column in candidates.remaining:
            yield column, supporting(Kind.STRUCTURE, Strength.WEAK, "holds numbers")
            if _is_label_name(column):
                yield column, opposing(Kind.NAME, Strength.STRONG, "is named like a label of the samples")
            elif column.means(_TRAITS):
                yield column, opposing(Kind.NAME, Strength.STRONG, "is named like a trait of the subject")

    def _labels(self, candidates: Candidates) -> Found:
        for column in candidates.remaining:
            if not column.can_label:
                continue
            if _is_label_name(column):
                yield column, opposing(Kind.STRUCTURE, Strength.WEAK, "holds labels")
            elif column.index < _LEADING and _is_planned(column):
                yield column, opposing(Kind.STRUCTURE, Strength.STRONG, "repeats as a study's labels do")

    def _traits(self, candidates: Candidates) -> Found:
        strength = Strength.STRONG if len(self._fixed) <= _MOST_TRAITS else Strength.WEAK
        for column in candidates.remaining:
            if column.index in self._fixed:
                yield (
                    column,
                    opposing(Kind.STRUCTURE, strength, "never varies between a subject's replicates"),
                )
            elif column.means(_TRAITS) and column.can_label and 2 * column.distinct <= len(column.values):
                yield column, opposing(Kind.STRUCTURE, Strength.WEAK, "holds a few codes")


def _is_label_name(column: ColumnProfile) -> bool:
    return column.means(words_of_features.SAMPLE_LABEL)


def _commonest(column: ColumnProfile) -> float:
    counts = np.unique(column.values[np.isfinite(column.values)], return_counts=True)[1]
    return float(counts.max() / counts.sum()) if len(counts) else 1


def _is_planned(column: ColumnProfile) -> bool:
    """1, 1, 2, 2 or 1, 2, 1, 2, or a count that starts again from 1, as no measurement runs."""
    values, period = column.values, column.distinct
    if not 2 <= period <= len(values) / 2 or _commonest(column) > _COMMONEST:
        return False
    steps = np.diff(values)
    is_count = values[0] == 1 and (np.isin(steps, (0, 1)) | (values[1:] == 1)).all()
    return bool(is_count or (steps >= 0).all() or (values[period:] == values[:-period]).all())
