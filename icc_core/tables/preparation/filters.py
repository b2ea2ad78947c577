"""Keep only the rows that the user asks for."""

import numpy as np

from icc_core.messages import InputError, listed
from icc_core.tables.formats.cells import Mask
from icc_core.tables.structure.table import Table
from icc_core.tables.values.labels import spelling_key


def apply_conditions(table: Table) -> None:
    """Keep the rows that meet `where`. Values for one column are alternatives, and all columns must match."""
    wanted: dict[int, Mask] = {}
    for condition in table.options.where:
        splits = [(condition[:i], condition[i + 1 :]) for i, mark in enumerate(condition) if mark == "="]
        if not splits:
            raise InputError(f'"{condition}" is not a condition. Write it as COLUMN=VALUE.')
        name, value = next((split for split in splits if table.find(split[0]) is not None), splits[0])
        column = table.column(name)
        wanted[column] = wanted.get(column, False) | _rows_with(table, column, value.strip())
    if wanted:
        is_kept = np.all(list(wanted.values()), axis=0)
        if not is_kept.any():
            raise InputError(f"No row meets all of {listed(table.options.where)}.")
        table.drop(~is_kept, f"not {', '.join(table.options.where)}")


def _rows_with(table: Table, column: int, value: str) -> Mask:
    labels = table.labels(column)
    if not value:
        return ~labels.present
    if column < 2:  # further right, a sparse column is more likely a flag than merged cells
        labels = table.filled_labels(column)
    codes = [code for code, name in enumerate(labels.names) if spelling_key(name) == spelling_key(value)]
    if not codes:
        raise InputError(f'No row has "{value}" in "{table.names[column]}", only {listed(labels.names, 20)}.')
    return np.isin(labels.codes, codes)
