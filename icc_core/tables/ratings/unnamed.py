"""Roles for what only a DataFrame has: the levels of its index, and the numbered columns of an array."""

import numpy as np

from icc_core.messages import InputError
from icc_core.tables.ratings.doubts import COUNTS_ROWS, ROWS_JUDGED, judge_columns
from icc_core.tables.ratings.roles import RATINGS, SUBJECT
from icc_core.tables.roles import words
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.structure.header import ColumnHeading
from icc_core.tables.structure.table import Table


def propose_index(table: Table, roles: Roles) -> None:
    """The index of a wide table names the subjects, unless a column does."""
    free = [ColumnProfile(table, at) for at in roles.free]
    data = [one for one in free if not table.is_index(one.index)]
    is_wide = len(data) + len(roles.columns(RATINGS)) > 1
    if roles.columns(SUBJECT) or not is_wide or any(words.names_subjects(one.title) for one in data):
        return
    for level in free:
        if table.is_index(level.index) and not level.means(words.RATER | words.TRIAL | words.OUTCOME):
            roles.propose(level.index, SUBJECT, "is the index")


def propose_array(table: Table, roles: Roles) -> None:
    """Every column of an array is a rater, so only a plain row counter stops it."""
    columns = [ColumnProfile(table, at) for at in roles.free if not table.is_index(at)]
    if not columns:
        return
    values = np.column_stack([one.values[:ROWS_JUDGED] for one in columns])
    for at, verdict in judge_columns([ColumnHeading(one.name, ()) for one in columns], values).items():
        fact = f'The column "{columns[at].name}" {verdict.reason}'
        if verdict.reason == COUNTS_ROWS and table.row_count > 5:
            raise InputError(f'{fact}. Drop it or, if it is a rater, name the columns "rater 1" and so on.')
        table.findings.warn("doubtful-column", f"{fact}. It was taken as a rater.")
    for column in columns:
        roles.propose(column.index, RATINGS, "is a column of an array")
