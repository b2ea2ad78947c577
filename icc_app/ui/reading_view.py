"""A proposed reading, shown on the user's own grid with whatever it needs from them."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from markupsafe import Markup

from icc_app.export.controls import button, calls, labelled, select
from icc_app.export.elements import Content, tags
from icc_app.ui.layout import card
from icc_core.messages import counted
from icc_core.tables.options import IGNORE, ReadOptions, Role
from icc_core.tables.structure.reading import (
    MOST_PROBLEMS_LISTED,
    CellProblem,
    ColumnRole,
    PreviewRow,
    Question,
    Reading,
)

MOST_COLUMNS_SHOWN = 120


def reading_view(
    reading: Reading[Any], name: str, options: ReadOptions, roles: Sequence[Role], buttons: Content
) -> Markup:
    ready = reading.data is not None
    heading = tags.div(
        tags.div(
            tags.h2(name),
            tags.p(reading.summary if ready else "This file needs your help before it can be analysed."),
            class_=f"understood {'ready' if ready else 'waiting'}",
            role="status",
        ),
        buttons,
        class_="bar",
    )
    return card(
        heading,
        tags.div(
            tags.div(tags.p(reading.error), class_="callout error") if reading.error else None,
            [_question(question) for question in reading.questions],
            _problems(reading.problems, reading.more_problems) if reading.problems else None,
        ),
        _grid(reading, roles) if reading.columns else None,
        tags.ul([tags.li(note.message) for note in reading.notes], class_="quiet reading-notes"),
        _options(reading, options),
    )


def _question(question: Question) -> Markup:
    answers = [button(answer.label, calls("answer", asdict(answer.options))) for answer in question.answers]
    values = tags.form(
        calls("fill", "levels"),
        [
            labelled(text, tags.input(name=text, type="number", step="any", required=True))
            for text in question.categories
        ],
        tags.button("Use these values", class_="button primary"),
        class_="controls",
    )
    return tags.div(
        tags.p(question.text),
        tags.div(answers, class_="answers"),
        values if question.categories else None,
        class_="callout warning question",
    )


def _problems(problems: Sequence[CellProblem], unlisted: int) -> Markup:
    def blanking(cells: Sequence[CellProblem]) -> Any:
        return calls("fill", "corrections", {cell.address: "" for cell in cells})

    shown = problems[:MOST_PROBLEMS_LISTED]
    rows = [
        tags.tr(
            tags.th(cell.address, scope="row"),
            tags.td(
                tags.input({"aria-label": f"Cell {cell.address}"}, name=cell.address, value=cell.content)
            ),
            tags.td(f"“{cell.content}”: {cell.reason}"),
            tags.td(
                button("Mark missing", blanking([cell]), {"aria-label": f"Mark missing: {cell.address}"})
            ),
        )
        for cell in shown
    ]
    header = tags.tr([tags.th(title, scope="col") for title in ("Cell", "Correct it", "What is wrong", "Or")])
    more = f" The first {len(shown)} are listed." if len(shown) < len(problems) else ""
    return tags.form(
        calls("fill", "corrections"),
        tags.p(
            f"{counted(len(problems) + unlisted, 'cell')} cannot be used.{more} Your file itself is "
            "never changed."
        ),
        tags.div(tags.table(tags.thead(header), tags.tbody(rows)), class_="scrolls"),
        tags.div(
            tags.button("Apply corrections", class_="button primary"),
            button("Mark all of these missing", blanking(shown)) if len(shown) > 1 else None,
            class_="answers",
        ),
        class_="callout warning question",
    )


def _grid(reading: Reading[Any], roles: Sequence[Role]) -> Content:
    columns = reading.columns[:MOST_COLUMNS_SHOWN]
    choices = {**{role.name: role.label for role in roles}, IGNORE: "Left out"}
    tints = {role.name: f"role-{index % 6}" for index, role in enumerate(roles)} | {IGNORE: "left-out"}
    pickers = [
        tags.th(
            tags.span(column.letter, class_="letter"),
            select(
                choices, column.role, calls("role", column.name), {"aria-label": f"Role of {column.name}"}
            ),
            tags.small(column.reason),
            scope="col",
            class_=tints[column.role],
        )
        for column in columns
    ]

    bad = {problem.address for problem in reading.problems}

    def cell(line: PreviewRow, column: ColumnRole, text: str) -> Markup:
        address = line.number + column.letter if reading.transposed else column.letter + line.number
        return tags.td(text, class_="bad" if address in bad else tints[column.role])

    def row(line: PreviewRow) -> Markup:
        cells = [cell(line, column, text) for column, text in zip(columns, line.cells, strict=False)]
        kind = "left-out" if line.left_out else "names" if line.is_header else None
        return tags.tr(
            tags.th(line.number, scope="row"), cells, tags.td(line.left_out, class_="why"), class_=kind
        )

    table = tags.table(
        tags.thead(tags.tr(tags.td(), pickers, tags.td())),
        tags.tbody([row(line) for line in reading.preview]),
    )
    shown_rows = sum(not line.is_header and not line.left_out for line in reading.preview)
    extent = [
        "Change a column's role with the menu above it.",
        f"Showing {shown_rows} of {reading.row_count:,} rows." if shown_rows < reading.row_count else "",
        f"Showing {len(columns)} of {len(reading.columns):,} columns." if columns != reading.columns else "",
    ]
    return [
        tags.div(table, {"aria-label": "Your table"}, class_="scrolls grid", tabindex="0", role="group"),
        tags.p(" ".join(filter(None, extent)), class_="quiet"),
    ]


def _options(reading: Reading[Any], options: ReadOptions) -> Markup:
    def sets(name: str) -> Any:
        return {**calls("option", name), "name": name}

    def lines(name: str) -> Markup:
        return tags.textarea("\n".join(getattr(options, name)), sets(name), rows=2)

    sheets = select({name: name for name in reading.sheets}, reading.sheet, sets("sheet"))
    headers = {"0": "None", "1": "One", "2": "Two"}
    marks = {"": "From the file", "point": "Point: 1.5", "comma": "Comma: 1,5"}
    swapped = tags.input(sets("transpose"), type="checkbox", checked=reading.transposed)
    return tags.details(
        tags.summary("Sheet, range, missing values and rows to keep"),
        tags.div(
            labelled("Sheet", sheets) if len(reading.sheets) > 1 else None,
            labelled(
                "Cells", tags.input(sets("range"), value=options.range or "", placeholder=reading.range)
            ),
            labelled("Header rows", select(headers, str(reading.header_rows), sets("header_rows"))),
            labelled("Decimal mark", select(marks, options.decimal or "", sets("decimal"))),
            labelled("Also means missing", lines("missing"), "One to a line, such as 999"),
            labelled("Keep only rows where", lines("where"), "One to a line, such as site=North"),
            tags.label(swapped, tags.span("Swap rows and columns"), class_="field tick"),
            class_="controls",
        ),
        tags.p(button("Download the file as it was given", calls("save"), kind="link")),
    )
