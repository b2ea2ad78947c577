"""From a file or a DataFrame to a Table. `structure.table` shows how an analysis goes on from there."""

from dataclasses import replace

import numpy as np
import pandas as pd

from icc_core.messages import InputError, listed
from icc_core.tables.entrance import TableLike, admit
from icc_core.tables.formats.cells import BELOW_LIMIT, ERASED, TEXT
from icc_core.tables.formats.detection import damage_reported, open_sheets
from icc_core.tables.formats.frames import frame_grid
from icc_core.tables.formats.grid import Grid
from icc_core.tables.options import ReadOptions
from icc_core.tables.preparation.corrections import corrected
from icc_core.tables.preparation.filters import apply_conditions
from icc_core.tables.source import FileRecord, Source
from icc_core.tables.structure.extra_rows import FOOTNOTE, find_extra_rows, warn_of_summaries
from icc_core.tables.structure.findings import Findings
from icc_core.tables.structure.header import find_header, read_headings
from icc_core.tables.structure.locating import choose_sheet, choose_table
from icc_core.tables.structure.table import Table, TableOrigin

_TITLE = "above the header"


def open_table(source: TableLike, options: ReadOptions | None = None) -> Table:
    """Find the table, its header and its data rows, and apply every option except roles.

    Raises InputError only when there is no grid to show. Anything else is in the table's findings.
    """
    given, options = admit(source), options or ReadOptions()
    if not isinstance(given, Source):
        return _open_frame(given, options)
    findings = Findings()
    with damage_reported():
        sheets = open_sheets(given.content, options)
        sheet, grid = choose_sheet(sheets, options.sheet, findings)
    findings.notes += sheet.notes
    grid = replace(grid, lexicon=grid.lexicon.with_missing(options.missing))
    try:
        grid = corrected(grid, options, findings)
        if options.range:
            grid = grid.within(options.range)
            findings.note("range", f"Only the cells in {options.range} were read.")
    except InputError as error:
        findings.fail(str(error))
    grid = choose_table(grid, options, findings)
    origin = TableOrigin(
        grid,
        tuple(one.name for one in sheets if one.name),
        sheet.name,
        findings,
        FileRecord.of(given, options),
        from_source=given is source,
    )
    return read_turned(origin, options) if options.transpose else read_upright(origin, options)


def _open_frame(frame: pd.DataFrame, options: ReadOptions) -> Table:
    """There is no table to find: the header is known, and every row is data."""
    if options.sheet or options.range or options.transpose or options.header_rows is not None:
        raise InputError(
            "The options sheet, range, header_rows and transpose are for files. "
            "Slice or transpose the DataFrame itself."
        )
    findings, grid = Findings(of_frame=True), frame_grid(frame)
    grid = replace(grid, lexicon=grid.lexicon.with_missing(options.missing))
    grid = corrected(grid, options, findings)
    header = range(frame.columns.nlevels)
    head, body = grid.take(list(header)), grid.take(slice(header.stop, None))
    origin = TableOrigin(grid, (), "", findings.copy(), from_source=False)
    table = Table(origin, options, findings, grid, header, read_headings(head, body), body)
    _filter_rows(table)
    warn_of_summaries(table.body, findings)
    return table


def _filter_rows(table: Table) -> None:
    try:
        apply_conditions(table)
    except InputError as error:
        table.findings.fail(str(error))


def read_upright(origin: TableOrigin, options: ReadOptions) -> Table:
    return _table(origin, origin.grid, options, origin.findings.copy())


def read_turned(origin: TableOrigin, options: ReadOptions) -> Table:
    """The table with its columns as rows. Pass `table.origin` to turn a table that is already open."""
    upright = _table(origin, origin.grid, ReadOptions(), Findings())
    findings = origin.findings.copy()
    margins = [upright.left_out.get(reason, np.empty(0, np.intp)) for reason in (_TITLE, FOOTNOTE)]
    is_margin = np.isin(origin.grid.rows, np.concatenate(margins))
    if is_margin.any():
        rows = listed([origin.grid.row_name(row) for row in np.flatnonzero(is_margin)[:1000]])
        findings.note("left-out-rows", f"Left out (titles and footnotes): {rows}.")
    findings.note("transposed", "The table was read with its rows and columns swapped.")
    return _table(origin, origin.grid.take(~is_margin).trimmed().transposed(), options, findings)


def _table(origin: TableOrigin, grid: Grid, options: ReadOptions, findings: Findings) -> Table:
    if options.header_rows is not None and options.header_rows < 0:
        findings.fail("The number of header rows cannot be negative.")
        options = replace(options, header_rows=None)
    header = find_header(grid, options.header_rows, findings)
    head, below = grid.take(list(header)), grid.take(slice(header.stop, None))
    extra = find_extra_rows(head, below, options, findings)
    body = below.take(np.delete(np.arange(len(below.rows)), list(extra))) if extra else below
    # A title or footnote may reach into columns that the table does not use.
    used = body.kinds.any(axis=0) | head.kinds.any(axis=0)
    whole = grid
    if used.any() and not used.all():
        grid, head, body = (part.take(columns=used) for part in (grid, head, body))
    table = Table(origin, options, findings, grid, header, read_headings(head, body), body)
    table.mark_left_out(whole, np.arange(header.start), _TITLE)
    for reason in dict.fromkeys(extra.values()):
        table.mark_left_out(below, np.array(sorted(row for row in extra if extra[row] == reason)), reason)
    if not table.row_count:
        findings.fail("The table is empty: there are no rows of data below the header.")
        return table
    _filter_rows(table)
    _report_shifted_rows(table)
    return table


def _report_shifted_rows(table: Table) -> None:
    """In a text file, a separator too many or too few moves every later cell into the wrong column."""
    body = table.body
    if not body.separator or body.field_counts is None or table.options.range:
        return
    counts = body.field_counts[body.rows]
    if table.header:
        is_shifted = bool(table.headings[-1].written) and not table.headings[0].written
        width = body.field_counts[table.grid.rows[table.header[-1]]] + is_shifted
    else:
        usual = np.bincount(counts).argmax()
        width = usual if (counts == usual).mean() > 0.8 else counts.max()
    # A remark that spills over moves no score.
    is_beyond = (body.columns >= width) & (body.kinds >= BELOW_LIMIT)
    last = min(int(np.searchsorted(body.columns, width)), len(body.columns)) - 1
    if (body.kinds[:, last] >= BELOW_LIMIT).mean() < 0.2:  # a score pushed into an empty column of remarks
        is_beyond[:, last] |= (
            (counts > width) & (body.kinds[:, last] >= BELOW_LIMIT) & (counts.min() <= width)
        )
    reason = "this row has more cells than the others. Check it for a stray separator or a decimal comma"
    table.findings.reject_where(body, is_beyond, reason)
    if body.separator == " ":
        is_short = (counts < width) & ~(body.kinds == ERASED).any(axis=1) & (body.kinds >= TEXT).any(axis=1)
        reason = "this row is short, and spaces cannot show which cell is empty. Write NA in the gap"
        table.findings.reject(body, np.flatnonzero(is_short), 0, reason)
