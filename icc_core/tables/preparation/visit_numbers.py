"""Number each subject's visits in the order of their dates."""

import numpy as np
import pandas as pd

from icc_core.messages import InputError, listed
from icc_core.tables.formats.cells import ERASED, TEXT
from icc_core.tables.roles import words
from icc_core.tables.roles.assignment import CHOSEN, Roles
from icc_core.tables.structure.table import Table
from icc_core.tables.values.labels import joint_labels

VISIT_TITLES = ("Visit", "Visit by date")
_MEASURED_ROLES = ("ratings", "score", "value", "exposure", "outcome")


def add_visit_numbers(table: Table, date_name: str) -> None:
    """Rows of one subject on one day are one visit."""
    column, ids = table.column(date_name), _id_columns(table)
    name = table.names[column]
    if table.date_share(column) <= 0.5:
        raise InputError(f'Visits cannot be numbered by "{name}": it does not hold dates such as 2024-03-01.')
    table.drop((table.body.kinds[:, column] == ERASED), "its date was marked missing")
    # Without it, the subject's later visits might all be numbered wrongly.
    reason = "this visit has no date to number it by. Fill it in, or mark it missing to leave the row out"
    is_undated = table.body.kinds[:, column] < TEXT
    table.findings.reject(table.body, np.flatnonzero(is_undated), column, reason)
    days = np.floor(table.dates(column))
    if table.findings.problems:  # its empty number would be reported too, and cannot be corrected
        table.drop(np.isnan(days), "no date")
        days = days[~np.isnan(days)]
    subject = joint_labels([table.filled_labels(one) for one in ids])
    numbers = pd.Series(days).groupby(subject.codes).rank(method="dense").to_numpy()
    title = next((title for title in VISIT_TITLES if table.find(title) is None), VISIT_TITLES[-1])
    table.add_column(title, numbers, replacing=[column])
    subjects = listed([f'"{table.names[one]}"' for one in ids])
    table.findings.note("visit-numbers", f'"{title}" numbers the days in "{name}" for each {subjects}.')


def check_visit_role(table: Table, roles: Roles) -> None:
    """Where another column tells the rows apart, 1, 2, 3 can pass for one more rater's grades."""
    column = len(table.names) - 1
    if not table.options.number_visits or not table.is_added(column):
        return
    role, reason = roles.of(column)
    if role in _MEASURED_ROLES and reason != CHOSEN:
        table.findings.fail(
            f'"{table.names[column]}" would be read as a measurement. Give it a role yourself, and leave out '
            "any other column that names the visits."
        )


def _id_columns(table: Table) -> list[int]:
    roles = table.options.roles
    if "subject" in roles.values():
        return [table.column(name) for name, role in roles.items() if role in ("subject", "cluster")]
    named = [column for column, heading in enumerate(table.headings) if words.names_subjects(heading.written)]
    if len(named) != 1:
        raise InputError("To number visits, say which column identifies the subject (--subject COLUMN).")
    return named
