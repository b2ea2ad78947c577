"""A report as an Excel workbook, and one of its sheets as CSV. A user's text never becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import Any

import xlsxwriter

from icc_app.export.text import fact_line, headline_line
from icc_app.report import model
from icc_app.report.model import Block, Report, Section, Sheet
from icc_app.report.numbers import Number
from icc_core.values import plain

_ROWS_PER_SHEET = 1_000_000
_MERGED_COLUMNS = 7


def excel_workbook(report: Report) -> bytes:
    file = io.BytesIO()
    # In memory, so that no copy of the data reaches the disk.
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        styles = {
            "title": book.add_format({"bold": True, "font_size": 12}),
            "header": book.add_format({"bold": True, "bottom": 1, "text_wrap": True}),
            "prose": book.add_format({"text_wrap": True, "valign": "top"}),
            "cell": None,
        }
        heading: list[Block] = [model.Heading(report.title), model.Prose(report.subtitle)]
        for section in [Section("Result", [*heading, *report.lead]), *report.sections]:
            if lines := [line for block in section.blocks for line in _lines(block)]:
                _write_section(_new_sheet(book, section.title), lines, styles)
        for sheet in report.sheets:
            rows = iter(sheet.rows())
            while part := list(islice(rows, _ROWS_PER_SHEET)):
                page = _new_sheet(book, sheet.name)
                page.freeze_panes(1, 0)
                _write_row(page, 0, sheet.header, styles["header"])
                for index, row in enumerate(part, 1):
                    _write_row(page, index, row, None)
    return file.getvalue()


def csv_sheet(sheet: Sheet) -> bytes:
    def guarded(cell: Any) -> Any:
        formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if formula else plain(cell)

    file = io.StringIO()
    csv.writer(file).writerows(map(guarded, row) for row in chain([sheet.header], sheet.rows()))
    return file.getvalue().encode("utf-8-sig")


def _new_sheet(book: xlsxwriter.Workbook, title: str) -> Any:
    name = re.sub(r"[\[\]:*?/\\']", "", title)[:27].strip()
    taken = {page.name.lower() for page in book.worksheets()}
    names = chain([name], (f"{name} {number}" for number in count(2)))
    page = book.add_worksheet(next(name for name in names if name.lower() not in taken))
    page.set_column(0, 0, 30)
    page.set_column(1, 40, 18)
    return page


def _lines(block: Block) -> Iterator[tuple[str, Sequence[Any]]]:
    """Each spreadsheet row of a block, with the name of its style."""
    match block:
        case model.Heading():
            yield "title", [block.text]
        case model.Prose():
            yield "prose", [block.text]
        case model.Callout():
            yield "prose", [block.note.message]
        case model.Bullets():
            yield from (("prose", [item]) for item in block.items)
        case model.Facts():
            yield from (("prose", [fact_line(fact)]) for fact in block.items)
        case model.Headline():
            yield from [
                ("prose", [block.label]),
                ("title", [headline_line(block)]),
                ("prose", [block.sentence]),
            ]
        case model.Copyable():
            yield "title", [block.title]
            yield from (("prose", [part]) for part in block.text.split("\n\n"))
        case model.Table():
            yield from [("title", [block.title]), ("header", block.header)]
            yield from (("cell", row) for row in block.rows)
            yield "prose", [block.note]
        case _:
            return
    yield "cell", []


def _write_section(page: Any, lines: Iterable[tuple[str, Sequence[Any]]], styles: dict[str, Any]) -> None:
    for index, (style, cells) in enumerate(lines):
        if style == "prose":
            page.merge_range(index, 0, index, _MERGED_COLUMNS - 1, "", styles[style])
            # Excel does not fit a merged row to its text.
            page.set_row(index, min(400, 15 * sum(1 + len(line) // 130 for line in cells[0].split("\n"))))
        _write_row(page, index, cells, styles[style])


def _write_row(page: Any, index: int, cells: Sequence[Any], style: Any) -> None:
    for column, cell in enumerate(cells):
        value = plain(cell.value if isinstance(cell, Number) else cell)
        if isinstance(value, str):
            _write_text(page, index, column, value, style)
        elif value is not None:
            page.write(index, column, value, style)


def _write_text(page: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own rich-text XML, unless it arrives in pieces.
        page.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        page.write_string(row, column, text, style)
