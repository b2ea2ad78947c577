"""Roles for what only a DataFrame has: the levels of its index, and the numbered columns of an array."""

from icc_core.messages import InputError
from icc_core.tables.ratings.rater_rules import RATER_RULES
from icc_core.tables.ratings.roles import RATINGS, SUBJECT
from icc_core.tables.roles import words
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.resolver import resolve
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
    for column, verdict in resolve(columns, RATER_RULES).items():
        if verdict.fits and verdict.is_settled:
            continue
        fact = f'The column "{column.name}" {verdict.reason}'
        if verdict.instead == SUBJECT and table.row_count > 5:
            raise InputError(f'{fact}. Drop it or, if it is a rater, name the columns "rater 1" and so on.')
        table.findings.warn("doubtful-column", f"{fact}. It was taken as a rater.")
    for column in columns:
        roles.propose(column.index, RATINGS, "is a column of an array")
