"""Rows copied from the study's sheet, whole or in part: which column each cell came from."""

import csv
import re
from collections import Counter

import numpy as np

from icc_core.messages import InputError
from icc_core.tables.formats.cells import NUMBER, TEXT, read_text
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.words import label_key
from icc_core.tables.structure.table import Table
from icc_core.trends.columns import TIME, VALUE, VISIT
from icc_core.trends.visits import SheetColumn, SheetLayout

_TWO_NUMBERS = re.compile(r"\d+ +-?\d+")  # what commas leave in the middle of "0,5 69,5"
_NEEDED = (TIME, VALUE, VISIT)

Rows = list[list[str]]


def sheet_columns(table: Table, roles: list[str]) -> tuple[SheetColumn, ...]:
    repeats, found = Counter(heading.written for heading in table.headings), []
    for index, role in enumerate(roles):
        column = ColumnProfile(table, index)
        written = column.heading.written
        heading = written if written and repeats[written] > 1 else column.name
        known = column.values[np.isfinite(column.values)]
        span = (float(known.min()), float(known.max())) if len(known) and column.is_numeric else None
        found.append(SheetColumn(column.name, heading, role, span, column.can_label, not column.number_share))
    return tuple(found)


def as_in_sheet(text: str, layout: SheetLayout) -> tuple[list[SheetColumn], Rows]:
    """The study's columns and the cells under them, or none if the lines are not rows of its sheet."""
    columns = list(layout.columns)
    needed = [at for at, one in enumerate(columns) if one.role in _NEEDED]
    if not {"\t", ";"} & set(text):
        text = re.sub(" {2,}", "\t", text)
    separator = next((mark for mark in "\t;" if mark in text), ",")
    try:
        rows = [row for row in csv.reader(text.splitlines(), delimiter=separator) if any(row)]
    except csv.Error:
        return [], []
    if not (needed and rows) or any(_TWO_NUMBERS.fullmatch(cell) for cell in rows[0]):
        return [], []
    keys = list(map(label_key, rows[0]))
    if keys == [label_key(one.heading) for one in columns]:
        return columns, rows[1:]
    by_key = {label_key(one.name): one for one in columns}
    if set(keys) <= set(by_key) and {label_key(columns[at].name) for at in needed} <= set(keys):
        return [by_key[key] for key in keys], rows[1:]
    # Two cells are a time and a value.
    width = max(map(len, rows))
    if not (2 < width <= len(columns) and any(read_text(cell.strip())[0] >= NUMBER for cell in rows[0])):
        return [], []
    # A wide row may stop at the last visit so far.
    last = needed[1] if any(one.role == VISIT for one in columns) else needed[-1]
    start = _first_column(
        rows, columns, range(max(last + 1 - width, 0), min(needed[0], len(columns) - width) + 1)
    )
    if start is None:
        return [], []
    return columns, [[""] * start + row + [""] * (len(columns) - start - len(row)) for row in rows]


def _first_column(rows: Rows, columns: list[SheetColumn], starts: range) -> int | None:
    """Where rows that are shorter than the sheet's begin, by what the columns hold."""
    if max(map(len, rows)) == len(columns):
        return 0

    def fits(start: int, by_size: bool) -> bool:
        cells = (pair for row in rows for pair in zip(columns[start:], row, strict=False))
        return all(_may_hold(column, cell, by_size) for column, cell in cells)

    possible = [start for start in starts if fits(start, False)]
    if len(possible) > 1:
        possible = [start for start in possible if fits(start, True)] or possible
    if len(possible) > 1:
        raise InputError(
            "The new patient's cells could come from several of the sheet's columns. Paste whole rows, or "
            "put their headings above them."
        )
    return possible[0] if possible else None


def _may_hold(column: SheetColumn, cell: str, by_size: bool) -> bool:
    kind, number, _ = read_text(cell.strip())
    if kind < TEXT:
        return True
    if kind < NUMBER or column.span is None:
        return column.span is None and (kind < NUMBER or not column.is_text or column.role in _NEEDED)
    if not by_size:
        return True
    low, high = column.span
    is_near = 2 * low - high <= number <= 2 * high - low or column.role not in _NEEDED
    return is_near and not (column.is_whole and number % 1)
