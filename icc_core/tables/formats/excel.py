"""Excel workbooks, new and old."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from icc_core.tables.formats.cells import UNSAVED_FORMULA, Percentage
from icc_core.tables.formats.grid import Grid, grid_from_rows
from icc_core.tables.formats.limits import check_shape
from icc_core.tables.formats.sheet import Worksheet
from icc_core.tables.formats.xlsx_survey import WorkbookSurvey, is_percentage, survey_workbook


def xlsx_sheets(content: bytes, archive: zipfile.ZipFile) -> list[Worksheet]:
    survey = survey_workbook(archive)
    return _calamine_sheets(content) if survey.suits_calamine else _streamed_sheets(content, survey)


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


def _streamed_sheets(content: bytes, survey: WorkbookSurvey) -> list[Worksheet]:
    import openpyxl

    @cache
    def book(formulas: bool) -> Any:
        with warnings.catch_warnings(action="ignore"):  # they concern formatting that is not read
            return openpyxl.load_workbook(
                io.BytesIO(content), read_only=True, data_only=not formulas, keep_links=False
            )

    def cells(name: str, formulas: bool) -> Any:
        sheet = book(formulas)[name]
        sheet.reset_dimensions()
        return sheet.iter_rows()

    def rows(name: str) -> Iterator[list[Any]]:
        saved = (list(map(_shown_value, row)) for row in cells(name, False))
        if not survey.has_unsaved_formulas:
            yield from saved
            return
        for values, written in zip(saved, cells(name, True), strict=True):
            yield [
                UNSAVED_FORMULA
                if cell.data_type == "f" and (value is None or survey.has_placeholders)
                else value
                for value, cell in zip(values, written, strict=True)
            ]

    def load(name: str) -> Grid:
        with warnings.catch_warnings(action="ignore"):
            return grid_from_rows(rows(name))

    return [
        Worksheet(sheet.title, partial(load, sheet.title), sheet.sheet_state != "visible")
        for sheet in book(False).worksheets
    ]


def _shown_value(cell: Any) -> Any:
    is_number = cell.value is not None and cell.data_type == "n"
    is_scaled = is_number and cell.has_style and is_percentage(cell.number_format)
    return Percentage(cell.value) if is_scaled else cell.value


def xls_sheets(content: bytes) -> list[Worksheet]:
    """xlrd keeps rows ragged, where calamine would allocate every sheet up to its farthest cell."""
    import xlrd

    book = xlrd.open_workbook(
        file_contents=content, ragged_rows=True, on_demand=True, formatting_info=True, logfile=io.StringIO()
    )
    codes = {key: one.format_str or "" for key, one in book.format_map.items()}
    formats = {style.xf_index: codes.get(style.format_key, "") for style in book.xf_list}

    def typed(cell: Any) -> Any:
        number_format = formats.get(cell.xf_index, "")
        if cell.ctype == xlrd.XL_CELL_DATE:
            if 0 <= cell.value < 1 or number_format.lower().startswith(("[h", "[m", "[s")):
                return datetime.timedelta(days=cell.value)
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        if cell.ctype == xlrd.XL_CELL_NUMBER and is_percentage(number_format):
            return Percentage(cell.value)
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    @cache
    def read(name: str) -> tuple[Grid, bool]:
        sheet = book.sheet_by_name(name)
        grid = grid_from_rows(list(map(typed, row)) for row in sheet.get_rows())
        book.unload_sheet(name)
        return grid, bool(sheet.visibility)

    def load(name: str) -> Grid:
        return read(name)[0]

    # xlrd tells whether a sheet is hidden only once it is loaded.
    held = 0
    for name in book.sheet_names():
        held += load(name).codes.size
        check_shape(held, 1)
    return [Worksheet(name, partial(load, name), read(name)[1]) for name in book.sheet_names()]
