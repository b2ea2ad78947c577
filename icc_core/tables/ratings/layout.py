"""Propose a role for each column of a table of ratings."""

import numpy as np

from icc_core.messages import listed
from icc_core.tables.options import IGNORE
from icc_core.tables.ratings.doubts import COUNTS_ROWS, ROWS_JUDGED, judge_columns
from icc_core.tables.ratings.keys import KeyFinder
from icc_core.tables.ratings.pairs import propose_pairs
from icc_core.tables.ratings.roles import BY, CLUSTER, RATER, RATING_ROLES, RATINGS, SCORE, SUBJECT, TRIAL
from icc_core.tables.ratings.timed import count_durations_as_numbers
from icc_core.tables.ratings.unnamed import propose_array, propose_index
from icc_core.tables.roles import words
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.roles.profile import ColumnProfile, groups_of, repeated_rows
from icc_core.tables.structure.findings import accepting, answer
from icc_core.tables.structure.table import Table

_MOST_CATEGORIES = 12


def named_roles(table: Table) -> Roles:
    """Only the columns that the caller named, and the subjects' cluster if another column shows one."""
    roles = Roles(table, RATING_ROLES)
    if roles.columns(SUBJECT) and not roles.columns(CLUSTER):
        columns = [ColumnProfile(table, index) for index in range(len(table.names))]
        candidates = _without_annotations([columns[index] for index in roles.free], roles)
        KeyFinder(table, roles, columns, has_scores=True).propose_cluster(candidates)
    return roles


def propose_roles(table: Table) -> Roles:
    roles = Roles(table, RATING_ROLES)
    if not (roles.columns(RATINGS) or roles.columns(SCORE)):
        count_durations_as_numbers(table, roles.free)
    if table.frame:
        propose_index(table, roles)
        if table.frame.is_array and not (roles.columns(RATINGS) or roles.columns(SCORE)):
            propose_array(table, roles)
    columns = [ColumnProfile(table, index) for index in range(len(table.names))]
    candidates = _without_annotations([columns[index] for index in roles.free], roles)
    if not any(map(roles.columns, (RATINGS, SCORE, RATER))) and propose_pairs(roles, candidates):
        candidates = [column for column in candidates if column.index in roles.free]
    are_scores_given = bool(roles.columns(RATINGS) or roles.columns(SCORE))
    worded = [] if are_scores_given else _worded_scores(candidates)
    finder = KeyFinder(table, roles, columns, has_scores=are_scores_given or bool(worded))
    finder.propose([column for column in candidates if column not in worded])
    _propose_own_raters(roles, candidates)
    for level in filter(table.is_index, roles.free):
        roles.propose(level, IGNORE, "is part of the index")
    free = set(roles.free)
    rest = [column for column in candidates if column.index in free]
    measures = [] if are_scores_given else [one for one in rest if one in worded or one.number_share >= 0.2]
    measures = _without_ids(measures, roles)
    subject = [columns[index] for index in _id_columns(roles)]
    if roles.columns(RATER) or (subject and _is_long(subject, measures, roles)):
        _propose_scores(table, roles, measures, columns)
    else:
        unclear = (
            [] if are_scores_given else [one for one in rest if one.number_share < 0.2 and one not in worded]
        )
        for column in unclear:
            if column.may_hide_scores and _settle(table, roles, column, "holds numbers mixed with text"):
                measures.append(column)
        _propose_raters(table, roles, measures)
    for column in rest:
        is_unchosen = are_scores_given and column.is_numeric
        roles.propose(
            column.index, IGNORE, "not among the scores that you chose" if is_unchosen else "holds text"
        )
    return roles


def _id_columns(roles: Roles) -> list[int]:
    """A subject's ID need be unique only within its cluster."""
    return roles.columns(SUBJECT) and [*roles.columns(SUBJECT), *roles.columns(CLUSTER)]


def _propose_own_raters(roles: Roles, candidates: list[ColumnProfile]) -> None:
    """Where every rating has a different rater, their column is no key, yet it still names the raters."""
    subject = [ColumnProfile(one.table, index) for one in candidates[:1] for index in _id_columns(roles)]
    if subject and not roles.columns(RATER) and repeated_rows(subject) > subject[0].table.row_count / 10:
        for column in candidates:
            if column.means(words.RATER) and column.can_label and column.distinct == column.table.row_count:
                roles.propose(column.index, RATER, "names the raters")
                return


def _is_numbered_rater(column: ColumnProfile) -> bool:
    """Rater 1, Observer B, Trial 2."""
    tokens = words.tokens(column.title)
    stem = [token for token in tokens if not token.isdigit() and len(token) > 1]
    return len(stem) < len(tokens) and words.means(" ".join(stem), words.RATER | words.TRIAL)


def _without_annotations(columns: list[ColumnProfile], roles: Roles) -> list[ColumnProfile]:
    kept = []
    for column in columns:
        if not (column.table.filled_count(column.index) or column.distinct):
            roles.propose(column.index, IGNORE, "holds no values")
        elif not column.is_numeric and column.mentions(words.REMARK):
            roles.propose(column.index, IGNORE, "holds remarks")
        elif _holds_dates(column):
            roles.propose(column.index, IGNORE, "holds dates or times")
        else:
            kept.append(column)
    return kept


def _holds_dates(column: ColumnProfile) -> bool:
    """Not if a spreadsheet has made dates of scores, which must be reported."""
    if column.number_share >= 0.2 or _is_numbered_rater(column) or words.names_subjects(column.title):
        return False
    return column.table.date_share(column.index) > 0.5


def _worded_scores(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """Text columns that stand where scores should: named as scores, or sharing a few categories."""
    text = [one for one in columns if not one.is_numeric and not words.names_subjects(one.title)]
    numeric = [one for one in columns if one.is_numeric and not one.is_counter]
    numeric = [
        one for one in numeric if not words.names_subjects(one.title) and not one.means(words.BACKGROUND)
    ]
    named = [one for one in text if _is_numbered_rater(one)]
    if named:
        # Beside "Score 1" and "Score 2", a "Rater 1" of names says who gave the score.
        is_who = len(numeric) > 1 and not any(map(_is_numbered_rater, numeric))
        return [] if is_who else named
    if any(not one.means(words.RATER | words.TRIAL) for one in numeric[1:]):
        return []
    few = [one for one in text[:100] if one.distinct <= _MOST_CATEGORIES and not one.means(words.BACKGROUND)]
    levels = {one: set(map(words.label_key, one.labels.names)) for one in few}
    shared = [
        one
        for one in few
        if any(2 * len(levels[one] & levels[other]) >= len(levels[one]) for other in few if other is not one)
    ]
    if len(shared) > 1 or any(not one.means(words.RATER | words.TRIAL) for one in numeric):
        return shared if len(shared) > 1 else []
    groups = columns[0].labels.codes if columns else np.empty(0, np.intp)
    if any(
        one.is_numeric and one.means(words.BACKGROUND) and not one.is_fixed_within(groups) for one in columns
    ):
        return []  # weight or height is what was measured
    unnamed = [one for one in few if not one.means(words.RATER | words.TRIAL | words.PART) and one.index > 0]
    return [one for one in few if one.means(words.SCORE)] or (unnamed[-1:] if len(columns) > 2 else [])


def _without_ids(measures: list[ColumnProfile], roles: Roles) -> list[ColumnProfile]:
    kept = []
    for column in measures:
        is_named = words.names_subjects(column.title) and column.can_label
        if is_named and column.is_counter:
            roles.propose(column.index, IGNORE, COUNTS_ROWS)
        elif is_named and column.mentions(words.IDENTIFIER) and len(words.tokens(column.title)) > 1:
            roles.propose(column.index, IGNORE, "holds another ID")
        else:
            kept.append(column)
    return kept


def _is_long(subject: list[ColumnProfile], measures: list[ColumnProfile], roles: Roles) -> bool:
    """Whether subjects have several rows, with one score in each and no word of who gave it."""
    table = subject[0].table
    by = [ColumnProfile(table, index) for index in roles.columns(BY)]
    if roles.columns(TRIAL) or repeated_rows([*subject, *by]) < table.row_count / 10:
        return False
    groups = groups_of(subject)
    varying = [
        one for one in measures if not one.is_counter and not (one.is_numeric and one.is_fixed_within(groups))
    ]
    return len(measures) == 1 or len(varying) == 1 or any(one.means(words.SCORE) for one in varying)


def _propose_scores(
    table: Table, roles: Roles, measures: list[ColumnProfile], columns: list[ColumnProfile]
) -> None:
    """A long table: each column that varies from rating to rating is an outcome, or a trial."""
    subject, rater = (
        [columns[index] for index in part] for part in (_id_columns(roles), roles.columns(RATER))
    )
    named = [one for one in measures if one.means(words.SCORE)]
    tests = (
        (COUNTS_ROWS, lambda one: one.is_counter),
        ("describes the subject", lambda one: subject and one.is_fixed_within(groups_of(subject))),
        ("describes the rater", lambda one: rater and one.is_fixed_within(groups_of(rater))),
        ("is not the score", lambda one: named and not one.mentions(words.SCORE)),
        ("numbers the repeats", lambda one: one.means(words.TRIAL) and one.can_label and one.distinct <= 10),
    )
    for reason, test in tests:
        found = [
            one for one in measures if one.is_numeric and one not in named and len(measures) > 1 and test(one)
        ]
        if len(found) < len(measures):
            for column in found:
                roles.propose(column.index, IGNORE, reason)
            measures = [one for one in measures if one not in found]
    if rater and sum(one.mentions(words.TRIAL) and not one.means(words.TRIAL) for one in measures) > 1:
        _propose_raters(table, roles, measures, "one trial's scores")
        return
    for column in measures:
        roles.propose(column.index, SCORE, "one score in each row")


def _propose_raters(
    table: Table, roles: Roles, measures: list[ColumnProfile], reason: str = "scores"
) -> None:
    """A wide table: each numeric column is a rater, unless there are grounds for doubt."""
    if len(measures) > 1:
        values = np.column_stack([one.values[:ROWS_JUDGED] for one in measures])
        verdicts = judge_columns([table.headings[one.index] for one in measures], values)
        for position, verdict in sorted(verdicts.items()):
            column = measures[position]
            if verdict.reason == COUNTS_ROWS and not roles.columns(SUBJECT):
                roles.propose(column.index, SUBJECT, "numbers the subjects")
            elif verdict.is_sure:
                roles.propose(column.index, IGNORE, verdict.reason)
            else:
                _settle(table, roles, column, verdict.reason)
    for column in measures:
        roles.propose(column.index, RATINGS, reason)
    if roles.columns(TRIAL) and not roles.columns(RATER):
        _ask_raters_or_outcomes(table, [one for one in measures if roles.of(one.index)[0] == RATINGS])


def _settle(table: Table, roles: Roles, column: ColumnProfile, doubt: str) -> bool:
    """Whether the user has accepted a doubtful column. Until then it is left out, with a question."""
    code = f"rater:{column.name}"
    if code not in table.options.accept:
        roles.propose(column.index, IGNORE, doubt)
        grouping = answer("No, it says which rows belong to one individual", roles={column.name: CLUSTER})
        table.findings.ask(
            code,
            f'"{column.name}" {doubt}. Does it hold a rater\'s scores?',
            *([grouping] if column.means(words.OWNER) and column.can_label and column.repeats else []),
            answer("No, leave it out", roles={column.name: IGNORE}),
            accepting("Yes, it holds ratings", code),
        )
    return code in table.options.accept


def _ask_raters_or_outcomes(table: Table, measures: list[ColumnProfile]) -> None:
    """With trials down the rows, the columns may be raters or different measurements."""
    are_raters = all(one.mentions(words.RATER) or len(one.title) <= 2 for one in measures)
    if len(measures) > 1 and not are_raters and "columns:raters" not in table.options.accept:
        names = [one.name for one in measures]
        table.findings.ask(
            "columns",
            f"Are {listed(names)} different raters, or different outcomes?",
            accepting("Raters", "columns:raters"),
            answer("Outcomes, each with its own result", roles=dict.fromkeys(names, SCORE)),
        )
