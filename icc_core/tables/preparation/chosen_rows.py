"""Single rows that the user has left out or restored, named as the grid labels them."""

from collections.abc import Sequence

import numpy as np

from icc_core.messages import InputError, listed
from icc_core.tables.formats.cells import Mask
from icc_core.tables.formats.grid import Grid
from icc_core.tables.structure.table import Table
from icc_core.values import Codes

BY_CHOICE = "by your choice"


def places_of(grid: Grid, labels: Sequence[str]) -> Codes:
    """The values of `grid.rows` that these labels stand for, or -1."""
    return np.array([grid.row_place(label) for label in labels], np.intp)


def restored(table: Table) -> Mask:
    """The rows of the body that no filter may leave out."""
    return np.isin(table.body.rows, places_of(table.grid, table.options.keep_rows))


def apply_row_choices(table: Table) -> None:
    dropped, kept = (_checked(table, labels) for labels in (table.options.drop_rows, table.options.keep_rows))
    if len(both := np.intersect1d(dropped, kept)):
        raise InputError(f"You have both left out and restored {_names(table.grid, both)}. Choose one.")
    if len(kept):
        table.findings.note("restored-rows", f"Kept as data, {BY_CHOICE}: {_names(table.grid, kept)}.")
    is_dropped = np.isin(table.body.rows, dropped)
    if is_dropped.all():
        raise InputError("Every row of data is left out. Restore some.")
    table.drop(is_dropped, BY_CHOICE)


def _checked(table: Table, labels: Sequence[str]) -> Codes:
    if not labels:
        return np.empty(0, np.intp)
    below = table.grid.take(slice(table.header.stop, None))
    places = places_of(below, labels)
    if (is_unknown := ~np.isin(places, below.rows)).any():
        raise InputError(
            f'"{labels[int(is_unknown.argmax())]}" cannot be left out or restored. Name one row below the '
            f"header, from {below.row_label(0)} to {below.row_label(-1)}, that is not empty."
        )
    return places


def _names(grid: Grid, places: Codes) -> str:
    return listed([grid.row_name(row) for row in np.flatnonzero(np.isin(grid.rows, places)).tolist()], 30)
