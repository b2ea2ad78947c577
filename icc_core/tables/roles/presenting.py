"""From a Table and its roles to the Reading that the app and the command line show."""

import re
from collections.abc import Callable

import numpy as np

from icc_core.messages import InputError, listed
from icc_core.tables.formats.grid import column_index
from icc_core.tables.options import IGNORE
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.structure.findings import shortened
from icc_core.tables.structure.reading import ColumnRole, Data, PreviewRow, Reading
from icc_core.tables.structure.table import Blocked, Table

_FIRST_ROWS, _OTHER_ROWS, _MOST_CELLS = 30, 10, 20_000


def build_reading(
    table: Table, propose: Callable[[Table], Roles], extract: Callable[[Table, Roles], tuple[Data, str]]
) -> Reading[Data]:
    """Propose the roles, then extract the data and its summary, and report whatever stood in the way.

    `extract` runs only once the table and the roles are settled, since cells judged under a wrong
    layout would only mislead. See `icc_core.tables.structure.table` for an example.
    """
    findings = table.findings
    roles, data, summary = None, None, ""
    try:
        if table.row_count:
            settled_first = list(findings.questions)
            roles = propose(table)
            findings.questions = settled_first or findings.questions
            _note_ignored(table, roles)
            if not (findings.error or findings.questions):
                data, summary = extract(table, roles)
    except Blocked:
        pass
    except InputError as error:
        # Too little data is often a mere consequence of cells and questions that are still open.
        if not findings.blocked:
            findings.fail(str(error))
    return Reading(
        data=None if findings.blocked else data,
        summary="" if findings.blocked else summary,
        sheets=table.origin.sheets,
        sheet=table.origin.sheet,
        range=table.grid.take(slice(table.header.start, None)).range,
        header_rows=len(table.header),
        transposed=table.grid.turned,
        columns=tuple(
            ColumnRole(name, table.grid.column_label(column), *(roles.of(column) if roles else (IGNORE, "")))
            for column, name in enumerate(table.names)
        ),
        preview=_preview(table),
        row_count=table.row_count,
        questions=() if findings.error else tuple(findings.questions),
        problems=()
        if findings.error
        else tuple(sorted(findings.problems.values(), key=lambda p: _place(p.address))),
        more_problems=findings.more_problems,
        error=findings.error,
        notes=tuple(findings.notes),
        from_source=table.origin.from_source,
    )


def _note_ignored(table: Table, roles: Roles) -> None:
    described = [
        f'"{name}" ({roles.of(column)[1]})'
        for column, name in enumerate(table.names)
        if roles.of(column)[0] == IGNORE
    ]
    if described:
        table.findings.note("left-out-columns", f"Left out: {listed(described, 30)}.")


def _place(address: str) -> tuple[int, int]:
    letters, digits = re.findall(r"\d+|\D+", address)
    return int(digits) - 1, column_index(letters)


def _preview(table: Table) -> tuple[PreviewRow, ...]:
    """The header and first rows, then some rows with a problem and some left out for each reason."""
    grid = table.grid
    troubled = dict.fromkeys(_place(address)[grid.turned] for address in table.findings.problems)
    places = [
        *grid.rows[list(table.header)],
        *table.body.rows[:_FIRST_ROWS],
        *list(troubled)[:_FIRST_ROWS],
        *(place for places in table.left_out.values() for place in places[:_OTHER_ROWS]),
    ]
    most = max(_MOST_CELLS // len(grid.columns), len(table.header) + 3)
    return tuple(
        PreviewRow(
            grid.row_label(row),
            tuple(map(shortened, grid.row_text(row))),
            row in table.header,
            next((reason for reason, places in table.left_out.items() if grid.rows[row] in places), ""),
        )
        for row in np.searchsorted(grid.rows, sorted(set(places[:most]))).tolist()
    )
