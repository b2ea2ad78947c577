"""Excel workbooks, new and old."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import Any

from icc_core.messages import InputError
from icc_core.tables.formats.grid import Grid, column_index, grid_from_rows
from icc_core.tables.formats.limits import MEGABYTE, check_shape
from icc_core.tables.formats.sheet import Worksheet

_LARGEST_RECTANGLE = 6_000_000  # cells; calamine takes about 130 bytes for each
_LARGEST_SIDE_PART = 20 * MEGABYTE  # styles and the like, which openpyxl holds as trees of objects
_LONG_TEXT = re.compile(rb">[^<]{300}")


def xlsx_sheets(content: bytes, archive: zipfile.ZipFile) -> list[Worksheet]:
    return _calamine_sheets(content) if _suits_calamine(archive) else _streamed_sheets(content)


def _suits_calamine(archive: zipfile.ZipFile) -> bool:
    """calamine is ten times faster than openpyxl, but turns error cells into blanks, copies a shared text
    into each cell, and allocates the whole rectangle up to the farthest cell, aborting if it cannot.
    """
    suits, cells, has_long_text = True, 0, False
    for member in archive.infolist():
        name = member.filename.lower()
        if re.search(r"(styles|workbook|content_types\]|docprops/\w+)\.xml$|\.rels$", name):
            if member.file_size > _LARGEST_SIDE_PART:
                raise InputError("The workbook holds too much formatting to be read. Save the table as .csv.")
        elif name.endswith(".xml") and "calcchain" not in name:
            last_row = last_column = 0
            for piece in _pieces(archive, member):
                if "sharedstrings" in name:
                    has_long_text = has_long_text or bool(_LONG_TEXT.search(piece))
                    continue
                count = piece.count(b"<c ") + piece.count(b"<c>") + piece.count(b":c ") + piece.count(b":c>")
                cells += count
                check_shape(cells, 1)
                suits = suits and b't="e"' not in piece and count == piece.count(b'<c r="')
                if suits and count:
                    last_row = max([last_row, *map(int, set(re.findall(rb'<c r="[A-Z]+(\d+)', piece)))])
                    letters = set(re.findall(rb'<c r="([A-Z]+)', piece))
                    last_column = max([last_column, *(column_index(one.decode()) + 1 for one in letters)])
                    suits = last_row * last_column <= _LARGEST_RECTANGLE
    return suits and not (has_long_text and cells > 10_000)


def _pieces(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """A member's XML in pieces that do not split a tag."""
    with archive.open(member) as file:
        rest = b""
        while piece := file.read(4 * MEGABYTE):
            head, bracket, tail = piece.rpartition(b"<")
            yield rest + head
            rest = bracket + tail
        yield rest


def _calamine_sheets(content: bytes) -> list[Worksheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))

    def load(name: str) -> Grid:
        return grid_from_rows(book.get_sheet_by_name(name).to_python(skip_empty_area=False))

    return [
        Worksheet(sheet.name, partial(load, sheet.name), sheet.visible != SheetVisibleEnum.Visible)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    ]


def _streamed_sheets(content: bytes) -> list[Worksheet]:
    import openpyxl

    def load(sheet: Any) -> Grid:
        sheet.reset_dimensions()
        with warnings.catch_warnings(action="ignore"):  # they concern formatting, which is not read
            return grid_from_rows(sheet.iter_rows(values_only=True))

    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    return [
        Worksheet(sheet.title, partial(load, sheet), sheet.sheet_state != "visible")
        for sheet in book.worksheets
    ]


def xls_sheets(content: bytes) -> list[Worksheet]:
    """xlrd keeps rows ragged, where calamine would allocate every sheet up to its farthest cell."""
    import xlrd

    book = xlrd.open_workbook(file_contents=content, ragged_rows=True, on_demand=True, logfile=io.StringIO())

    def typed(kind: int, value: Any) -> Any:
        if kind == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(value, book.datemode)
        if kind == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[value]
        return bool(value) if kind == xlrd.XL_CELL_BOOLEAN else value

    def load(name: str) -> Grid:
        sheet = book.sheet_by_name(name)
        rows = (list(map(typed, sheet.row_types(row), sheet.row_values(row))) for row in range(sheet.nrows))
        grid = grid_from_rows(rows)
        book.unload_sheet(name)
        return grid

    return [Worksheet(name, partial(load, name)) for name in book.sheet_names()]
