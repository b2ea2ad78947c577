"""The order in which a table is prepared, once its header and rows are known."""

from icc_core.messages import InputError
from icc_core.tables.preparation.chosen_rows import apply_row_choices, restored
from icc_core.tables.preparation.column_codes import erase_column_codes
from icc_core.tables.preparation.duplicates import drop_duplicates
from icc_core.tables.preparation.filters import apply_conditions
from icc_core.tables.preparation.totals import add_totals
from icc_core.tables.preparation.visit_numbers import add_visit_numbers
from icc_core.tables.structure.table import Table


def prepare(table: Table) -> None:
    try:
        erase_column_codes(table)
        apply_row_choices(table)
        if table.options.where:
            apply_conditions(table, restored(table))
        if table.options.drop_duplicates:
            drop_duplicates(table, restored(table))
    except InputError as error:
        table.findings.fail(str(error))


def add_columns(table: Table) -> None:
    """Last, so that a bad cell in a row that is left out stands in no one's way."""
    try:
        add_totals(table)
        if table.options.number_visits:
            add_visit_numbers(table, table.options.number_visits)
    except InputError as error:
        table.findings.fail(str(error))
