"""Find the columns that tell the rows apart: the subject, and in a long table the rater and trial."""

from itertools import combinations

import numpy as np

from icc_core.tables.options import IGNORE
from icc_core.tables.ratings.clusters import IdColumn, groups_subjects
from icc_core.tables.ratings.levels import (
    ask_about_further_facets,
    ask_about_two_repeats,
    ask_what_levels_are,
    judge_levels,
)
from icc_core.tables.ratings.misfits import holds_units
from icc_core.tables.ratings.roles import BY, CLUSTER, RATER, RATINGS, SCORE, SUBJECT, TRIAL
from icc_core.tables.roles import words
from icc_core.tables.roles.assignment import CHOSEN, Roles
from icc_core.tables.roles.comparison import agreement
from icc_core.tables.roles.profile import ColumnProfile, groups_of, repeated_rows
from icc_core.tables.structure.findings import answer
from icc_core.tables.structure.table import Table
from icc_core.tables.values.labels import joint_labels

_MOST_COMPARED = 12
_MOST_TRIALS = 10
_NEARLY_ALL, _MOST = 0.9, 0.5  # shares of the rows
_NOT_SUBJECTS = words.RATER | words.TRIAL | words.BACKGROUND | words.OUTCOME | words.SCORE


class KeyFinder:
    """Works on the columns that have no role yet, and always leaves one of them for the scores."""

    def __init__(self, table: Table, roles: Roles, columns: list[ColumnProfile], has_scores: bool) -> None:
        self._table, self._roles, self._columns = table, roles, columns
        self._has_scores = has_scores  # named by the user, or written as categories

    def propose(self, candidates: list[ColumnProfile]) -> None:
        cluster = self._in_role(CLUSTER)
        if not self._in_role(SUBJECT):
            # Within a given cluster, a part such as Eye is found below, as what completes the ID.
            found = next(iter(self._named(candidates)), None) if cluster else self._subject(candidates)
            if found:
                self._roles.propose(found.index, SUBJECT, "identifies the subjects")
        subject = [*self._in_role(SUBJECT), *cluster]
        if not subject:
            return
        given = [*subject, *self._in_role(RATER), *self._in_role(TRIAL), *self._in_role(BY)]
        keys = self._keys(given, [column for column in candidates if column not in given])
        for key in keys:
            self._name_key(key, subject[0], keys, candidates)
        if not cluster:
            self._ask_about_nesting(candidates)
            self.propose_cluster(candidates)
        if len(raters := self._in_role(RATER)) == 1:
            whole_id = [*self._in_role(SUBJECT), *self._in_role(CLUSTER)]
            free = [one for one in candidates if one.index in self._roles.free]
            # The last column of numbers must be the scores, even if they are ranks.
            spare = [one for one in free if self._has_scores or self._scores_left(free, [one])]
            ask_about_further_facets(self._roles, spare, whole_id, raters[0])

    def _in_role(self, role: str) -> list[ColumnProfile]:
        return [self._columns[index] for index in self._roles.columns(role)]

    def _scores_left(self, candidates: list[ColumnProfile], taken: list[ColumnProfile]) -> int:
        numeric = [column for column in candidates if column.is_numeric and column not in taken]
        numeric = [column for column in numeric if not column.is_counter]
        # Weight describes the subject, unless nothing else was measured.
        return sum(not column.means(words.BACKGROUND) for column in numeric) or min(len(numeric), 1)

    def _scores(self, candidates: list[ColumnProfile], keys: list[ColumnProfile]) -> list[ColumnProfile]:
        free = set(self._roles.free)
        numeric = [one for one in candidates if one.index in free and one.is_numeric and one not in keys]
        return [*self._in_role(SCORE), *self._in_role(RATINGS)] or [
            one for one in numeric if not one.is_counter
        ]

    def propose_cluster(self, candidates: list[ColumnProfile]) -> None:
        subject = joint_labels([column.labels for column in self._in_role(SUBJECT)])
        free = self._roles.free
        found = [
            one
            for one in candidates[:_MOST_COMPARED]
            if one.index in free
            and one.can_label
            and groups_subjects(IdColumn(one.title, one.labels), subject)
            and self._holds_ids(one, candidates)
        ]
        if found:
            largest = min(found, key=lambda one: one.distinct)
            self._roles.propose(largest.index, CLUSTER, "groups subjects that belong together")

    def _named(self, candidates: list[ColumnProfile]) -> list[ColumnProfile]:
        return [
            one for one in candidates if words.names_subjects(one.title) and self._holds_ids(one, candidates)
        ]

    def _subject(self, candidates: list[ColumnProfile]) -> ColumnProfile | None:
        # A column called Scan or Test numbers repeats, unless it has too many labels for that.
        named = self._named(candidates) or [
            one
            for one in candidates[:2]
            if one.means(words.TRIAL - words.SCORE - words.OCCASION)
            and one.can_label
            and one.distinct > _MOST_TRIALS
            and not (self._table.frame and _may_be_scores(one))
        ]
        worded = [one for one in candidates if not one.is_numeric and not one.mentions(_NOT_SUBJECTS)]
        worded = [one for one in worded[:_MOST_COMPARED] if one not in named and one.distinct > 1]
        ranked = sorted(named[:_MOST_COMPARED] + worded, key=_rank, reverse=True)
        # In a long table, a column called ID may only number the ratings.
        for column in ranked:
            if self._heads_long_table(column, candidates):
                return column
        for column in ranked:
            if column in named or column.repeats <= column.distinct / 4:
                return column
        if found := self._crossed(candidates) or _in_runs(candidates):
            return found
        # A column that names raters or trials, yet never repeats, names the things rated.
        unique = (one for one in candidates if not one.is_numeric and not one.repeats and one.distinct > 1)
        fallback = next((one for one in unique if one.labels.present.all()), None)
        is_long = self._scores_left(candidates, []) <= 1 and not self._has_scores
        return fallback or next((one for one in ranked if one.distinct > 5 or is_long), None)

    def _holds_ids(self, column: ColumnProfile, candidates: list[ColumnProfile]) -> bool:
        """A column called Patient, PT or Video may hold that party's scores."""
        if not column.is_numeric or column.is_counter or column.mentions(words.IDENTIFIER):
            return True
        row_ids = [one for one in candidates[:_MOST_COMPARED] if one is not column and _identifies_rows(one)]
        others = [one for one in candidates if one.is_numeric and one is not column and one not in row_ids]
        others = others[:_MOST_COMPARED]
        if not others:
            return True
        values = np.column_stack([one.values for one in others])
        is_in_range = np.nanmin(values) <= np.nanmedian(column.values) <= np.nanmax(values)
        if row_ids and is_in_range and not self._names_a_long_table(column, candidates):
            # Another column tells the rows apart, so this one is scores unless it is arranged as IDs are.
            is_arranged = (
                column.can_label and _is_orderly(column) and 3 < column.distinct <= 3 * column.repeats
            )
            return is_arranged and agreement(column.values, values) < 0.25
        if column.repeats <= column.distinct / 4:
            return column.can_label and not (is_in_range and agreement(column.values, values) > 0.7)
        if not column.can_label:
            return False
        has_long_names = any(
            one.means(words.SCORE)
            or (one.means(words.RATER) and repeated_rows([column, one]) <= column.repeats / 10)
            for one in candidates
        )
        return bool(
            _is_orderly(column)
            or not is_in_range
            or (has_long_names and len(candidates) > 2)
            or column.distinct > 11
        )

    def _names_a_long_table(self, column: ColumnProfile, candidates: list[ColumnProfile]) -> bool:
        """Whether a column is called the score, or one of raters' names parts this column's repeats."""
        return any(
            one.means(words.SCORE) or (one.repeats > one.distinct and _parts_evenly(column, one))
            for one in candidates[:_MOST_COMPARED]
            if one is not column
        )

    def _heads_long_table(self, column: ColumnProfile, candidates: list[ColumnProfile]) -> bool:
        if column.repeats < self._table.row_count / 20 or column.distinct < 2:
            return False
        given = [column, *self._in_role(RATER), *self._in_role(TRIAL)]
        keys = self._keys(given, [one for one in candidates if one is not column])
        is_named = column.means(words.SUBJECT)
        if not (is_named or repeated_rows([*given, *keys]) <= column.repeats / 10):
            return False
        is_one_score = self._scores_left(candidates, [column, *keys]) == 1 and not self._has_scores
        return is_one_score or len(given) > 1 or any(_evident_role(key) in (RATER, TRIAL) for key in keys)

    def _crossed(self, candidates: list[ColumnProfile]) -> ColumnProfile | None:
        """With no names to go by: of two columns whose pairs fill a grid, the one with more labels."""
        count = self._table.row_count
        repeating = [one for one in candidates[:6] if one.can_label and 1 < one.distinct <= count / 2]
        for size in (2, 3):
            for group in combinations(repeating, size):
                cells = int(np.prod([one.distinct for one in group]))
                # A DataFrame's numbers are scores unless the grid is too large for chance.
                fewest = 30 if self._table.frame and all(one.is_numeric for one in group) else 8
                is_grid = count >= fewest and cells <= 1.25 * count and repeated_rows(group) <= count / 20
                if is_grid and (self._has_scores or self._scores_left(candidates, list(group))):
                    return max(group, key=lambda one: (not _evident_role(one), one.distinct))
        return None

    def _keys(self, given: list[ColumnProfile], candidates: list[ColumnProfile]) -> list[ColumnProfile]:
        """The further columns that it takes to tell a subject's rows apart, evident ones first."""
        keys: list[ColumnProfile] = []
        repeats = repeated_rows(given)
        if not repeats:
            return keys
        able = [one for one in candidates if one.can_label][: 3 * _MOST_COMPARED]
        order = {RATER: 0, SUBJECT: 1, BY: 1, TRIAL: 2, "": 3}
        for column in sorted(
            able, key=lambda one: (order[_evident_role(one)], not one.means(words.OCCASION), one.is_numeric)
        ):
            leaves_scores = (
                self._has_scores or self._scores_left(candidates, [*keys, column]) or not column.is_numeric
            )
            if repeats and leaves_scores and column.repeats:
                left = repeated_rows([*given, *keys, column])
                if self._separates(column, [*given, *keys], repeats, left):
                    keys.append(column)
                    repeats = left
        return keys

    def _separates(self, column: ColumnProfile, others: list[ColumnProfile], before: int, after: int) -> bool:
        """Whether it parts repeated rows by design. Any column might part a row that was entered twice."""
        role, count = _evident_role(column), self._table.row_count
        if after == before or not self._labels_the_scores(column, others[0]):
            return False
        if role == SUBJECT or (role == RATER and (not column.is_numeric or column.means(words.RATER))):
            return role == SUBJECT or before >= count / 20 or before > 2
        most_rows = int(np.bincount(groups_of(others) + 1).max())
        if role:
            return before > 2 and (column.distinct <= 3 * most_rows or not column.is_numeric)
        if before < count / 5 or column.means(words.BACKGROUND | words.SCORE):
            return False
        if not column.is_numeric:
            return column.distinct <= count / 2 and after <= 0.7 * before
        # Scores on a short scale part many rows too, but not as evenly as a design does.
        if not after and before >= 30 and column.distinct <= count / 4:
            return True
        groups = count - before
        return column.distinct <= 1.5 * most_rows and count - after >= min(
            0.95 * groups * column.distinct, 0.98 * count
        )

    def _labels_the_scores(self, column: ColumnProfile, subject: ColumnProfile) -> bool:
        """Rows with no score need no label: REDCap adds one for each subject's own details."""
        present = column.labels.present
        if present.mean() >= _NEARLY_ALL:
            return True
        if (column.is_numeric and not _evident_role(column)) or column.distinct < 2:
            return False
        share = _MOST if _evident_role(column) == RATER else _NEARLY_ALL
        return any(
            one is not column
            and one.is_numeric
            and present[np.isfinite(one.values)].mean() >= share
            and not one.is_fixed_within(subject.labels.codes)
            for one in self._columns[: 3 * _MOST_COMPARED]
        )

    def _name_key(
        self,
        key: ColumnProfile,
        subject: ColumnProfile,
        keys: list[ColumnProfile],
        candidates: list[ColumnProfile],
    ) -> None:
        role, roles = _evident_role(key), self._roles
        has_rater = bool(roles.columns(RATER))
        is_one_score = len(roles.columns("score")) == 1 or (
            not roles.columns("ratings") and self._scores_left(candidates, [subject, *keys]) <= 1
        )
        whole_id = [subject, *(one for one in keys if _evident_role(one) == SUBJECT)]
        # Raters on unlike scales are better explained by the question about a column of units.
        is_explained = role == RATER and any(map(holds_units, candidates))
        pooling = judge_levels(key, role, whole_id, [] if is_explained else self._scores(candidates, keys))
        if role == SUBJECT:
            roles.propose(key.index, SUBJECT, f'completes the ID in "{subject.name}"')
        elif role == BY:
            roles.propose(key.index, BY, "says what was measured")
        elif not pooling.is_settled:
            ask_what_levels_are(roles, key, f'"{key.name}" {pooling.reason}.', first=pooling.instead)
        elif role == TRIAL and (trials := self._in_role(TRIAL)):
            ask_about_two_repeats(roles, trials[0], key)
        elif role == RATER and not has_rater:
            roles.propose(key.index, RATER, "names the raters")
        elif role == TRIAL and (has_rater or not is_one_score):
            roles.propose(key.index, TRIAL, "numbers the repeats")
        elif role == TRIAL:
            roles.propose(key.index, RATER, "names the occasions, which take the place of raters")
        elif not has_rater and is_one_score and [one for one in keys if not _evident_role(one)] == [key]:
            roles.propose(key.index, RATER, "tells a subject's ratings apart")
            if not words.names_subjects(subject.title) and subject.distinct < 2 * key.distinct:
                self._ask_which_is_subject(subject, key)
        else:
            ask_what_levels_are(roles, key, f'A subject has several rows, which differ in "{key.name}".')

    def _ask_which_is_subject(self, one: ColumnProfile, other: ColumnProfile) -> None:
        if self._roles.of(one.index)[1] != CHOSEN:
            self._table.findings.ask(
                "subject",
                f'Which names the subjects, "{one.name}" or "{other.name}"? The other names the raters.',
                *(
                    answer(a.name, roles={a.name: SUBJECT, b.name: RATER})
                    for a, b in ((one, other), (other, one))
                ),
            )

    def _ask_about_nesting(self, candidates: list[ColumnProfile]) -> None:
        """Patient 1 at one site is not patient 1 at another, even where different raters saw them."""
        subject = self._in_role(SUBJECT)
        if self._roles.of(subject[0].index)[1] == CHOSEN or not repeated_rows(subject):
            return
        free = self._roles.free
        for column in candidates:
            if column.index in free and _evident_role(column) == SUBJECT and column.mentions(words.PART):
                parted = repeated_rows([*subject, column])
                if column.can_label and column.labels.present.all() and parted < repeated_rows(subject):
                    self._table.findings.ask(
                        f"key:{column.name}",
                        f'The same "{subject[0].name}" occurs with more than one "{column.name}". '
                        "Is that one subject, or several?",
                        answer("Several: both columns make the ID", roles={column.name: SUBJECT}),
                        answer("One subject", roles={column.name: IGNORE}),
                    )


def _may_be_scores(column: ColumnProfile) -> bool:
    """Numbers that neither count the rows nor recur as the IDs of a long table do."""
    if not column.is_numeric or column.is_counter:
        return False
    sizes = np.bincount(column.labels.codes[column.labels.present])
    return bool((sizes == max(np.median(sizes), 2)).mean() < 0.8)


def _identifies_rows(column: ColumnProfile) -> bool:
    is_named = not column.is_numeric or (column.can_label and words.names_subjects(column.title))
    return is_named and column.distinct == column.table.row_count


def _is_orderly(column: ColumnProfile) -> bool:
    """Whether each label's rows stand together, or all labels have equally many."""
    codes = column.labels.codes[column.labels.present]
    return bool((np.diff(codes) >= 0).all() or np.ptp(np.bincount(codes)) == 0)


def _parts_evenly(subject: ColumnProfile, rater: ColumnProfile) -> bool:
    """Scores part a few repeats by chance, but they do not fill a grid."""
    if not (rater.can_label and subject.repeats and repeated_rows([subject, rater]) <= subject.repeats / 10):
        return False
    return not rater.is_numeric or subject.distinct * rater.distinct <= 1.25 * subject.table.row_count


def _in_runs(candidates: list[ColumnProfile]) -> ColumnProfile | None:
    """A first column such as 1, 1, 1, 2, 2, 2, unless it holds scores that the table is sorted by."""
    numeric = [one for one in candidates[:_MOST_COMPARED] if one.is_numeric]
    if len(numeric) < 2 or not numeric[0].can_label:
        return None
    first, others = numeric[0], np.column_stack([one.values for one in numeric[1:]])
    is_in_runs = first.repeats >= first.distinct > 5 and (np.diff(first.labels.codes) >= 0).all()
    return first if is_in_runs and agreement(first.values, others) < 0.5 else None


def _rank(column: ColumnProfile) -> tuple[bool, bool, bool, int]:
    """Prefer a name that says subject to one that says row number, and then the finest division."""
    is_named = words.names_subjects(column.title) and column.mentions(words.SUBJECT | words.IDENTIFIER)
    is_row_number = column.is_counter and not column.mentions(words.SUBJECT | words.IDENTIFIER)
    is_sparse = column.labels.present.mean() < 0.8
    is_plain = is_row_number or (not is_named and column.index > 1)
    return not is_sparse, is_named, not is_plain, column.distinct


def _evident_role(column: ColumnProfile) -> str:
    """What a column that tells a subject's rows apart stands for, where its name or labels say so."""
    is_text = not column.is_numeric
    labels = column.labels.names[:6] if is_text else ()
    for role, vocabulary in ((RATER, words.RATER), (TRIAL, words.TRIAL), (BY, words.OUTCOME)):
        if column.means(vocabulary):
            return role
    if column.means(words.PART | words.BODY_PART | words.SUBJECT) or (
        labels and all(words.means(x, words.SIDE) for x in labels)
    ):
        return SUBJECT
    for role, vocabulary in ((RATER, words.RATER), (TRIAL, words.TRIAL)):
        if labels and all(words.mentions(label, vocabulary) for label in labels):
            return role
    return SUBJECT if words.label_key(column.title).replace("_", "") in words.PART else ""
