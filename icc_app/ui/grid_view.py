"""The user's own grid, with a menu above each column. www/grid.js edits its cells."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from markupsafe import Markup

from icc_app.export.controls import calls, select
from icc_app.export.elements import Content, tags
from icc_core.tables.options import IGNORE, ReadOptions, Role
from icc_core.tables.structure.reading import PreviewRow, Reading

MOST_COLUMNS_SHOWN = 120


def grid_view(reading: Reading[Any], options: ReadOptions, roles: Sequence[Role]) -> Content:
    columns = reading.columns[:MOST_COLUMNS_SHOWN]
    choices = {**{role.name: role.label for role in roles}, IGNORE: "Left out"}
    tints = {role.name: f"role-{index % 6}" for index, role in enumerate(roles)} | {IGNORE: "left-out"}
    pickers = [
        tags.th(
            tags.span(column.letter or "Added", class_="letter"),
            select(
                choices, column.role, calls("role", column.name), {"aria-label": f"Role of {column.name}"}
            ),
            tags.small(column.reason),
            scope="col",
            class_=tints[column.role],
        )
        for column in columns
    ]
    marks = dict.fromkeys(options.corrections, "edited") | {one.address: "bad" for one in reading.problems}

    def row(line: PreviewRow) -> Markup:
        cells = [
            tags.td(
                text,
                {"data-cell": address or None},
                class_=f"{tints[column.role]} {marks.get(address, '')}".strip(),
                # The grid is one stop for Tab, and the arrow keys move within it.
                tabindex="0" if line is reading.preview[0] and column is columns[0] else "-1",
            )
            for column, (text, address) in zip(
                columns, zip_longest(line.cells, line.addresses, fillvalue=""), strict=False
            )
        ]
        kind = "left-out" if line.left_out else "names" if line.is_header else None
        return tags.tr(_row_heading(line), cells, tags.td(line.left_out, class_="why"), class_=kind)

    table = tags.table(
        {"aria-label": "Your table"},
        tags.thead(tags.tr(tags.td(), pickers, tags.td())),
        tags.tbody([row(line) for line in reading.preview]),
        role="grid",
    )
    shown_rows = sum(not line.is_header and not line.left_out for line in reading.preview)
    extent = [
        "Click a cell to edit it, or use the arrow keys and Enter. The × beside a row leaves it out, and the "
        "menu above a column changes its role.",
        f"Showing {shown_rows} of {reading.row_count:,} rows." if shown_rows < reading.row_count else "",
        f"Showing {len(columns)} of {len(reading.columns):,} columns." if columns != reading.columns else "",
    ]
    return [tags.div(table, class_="scrolls grid"), tags.p(" ".join(filter(None, extent)), class_="quiet")]


def _row_heading(line: PreviewRow) -> Markup:
    if line.is_header or (line.left_out and not line.can_restore):
        return tags.th(tags.span(line.number), scope="row", tabindex="-1")
    sign, label = ("+", "Restore") if line.left_out else ("×", "Leave out")
    name = f"{label} row {line.number}"
    toggle = tags.button(
        sign,
        calls("row", line.number, bool(line.left_out)),
        {"aria-label": name},
        title=name,
        type="button",
        tabindex="-1",
    )
    return tags.th(toggle, tags.span(line.number), scope="row")
