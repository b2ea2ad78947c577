"""OpenDocument spreadsheets.

The XML is streamed, because calamine and odfpy both expand or hold a whole sheet before its size is known.
"""

import datetime
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import repeat
from typing import Any
from xml.etree.ElementTree import Element, iterparse

from icc_core.tables.formats.cells import UNSAVED_FORMULA, Percentage
from icc_core.tables.formats.grid import Grid, grid_from_rows
from icc_core.tables.formats.limits import check_shape
from icc_core.tables.formats.sheet import Worksheet

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")


def ods_sheets(archive: zipfile.ZipFile) -> list[Worksheet]:
    grids: dict[str, Grid] = {}
    hiding_styles: set[str | None] = set()
    hidden: dict[str, bool] = {}
    with archive.open("content.xml") as file:
        events = iterparse(file, ("start", "end"))
        for event, element in events:
            if event == "end" and element.tag == f"{_STYLE}style":
                if any(part.get(f"{_TABLE}display") == "false" for part in element):
                    hiding_styles.add(element.get(f"{_STYLE}name", ""))
            elif event == "start" and element.tag == f"{_TABLE}table":
                name = element.get(f"{_TABLE}name", "")
                hidden[name] = element.get(f"{_TABLE}style-name") in hiding_styles
                grids[name] = grid_from_rows(_rows(events, element))
                check_shape(sum(grid.codes.size for grid in grids.values()), 1)
    return [Worksheet(name, partial(grids.__getitem__, name), hidden[name]) for name in grids]


def _rows(events: Iterator[tuple[str, Element]], table: Element) -> Iterator[list[Any]]:
    """Runs of empty rows and cells are spelt out only when something follows them."""
    row: list[Any] = []
    empty_rows = empty_cells = 0
    for event, element in events:
        if event == "start":
            continue
        if element is table:
            return
        if element.tag in _CELLS:
            value, times = _value(element), int(element.get(f"{_TABLE}number-columns-repeated", 1))
            if value == "":
                empty_cells += times
            else:
                check_shape(1, len(row) + empty_cells + times)
                row += [None] * empty_cells + [value] * times
                empty_cells = 0
            element.clear()
        elif element.tag == f"{_TABLE}table-row":
            times = int(element.get(f"{_TABLE}number-rows-repeated", 1))
            if row:
                check_shape(empty_rows + times * len(row), 1)
                yield from repeat([], empty_rows)
                yield from repeat(row, times)
            row, empty_cells, empty_rows = [], 0, 0 if row else empty_rows + times
            element.clear()
            table.clear()


def _value(cell: Element) -> Any:
    shown = "\n".join(_shown(paragraph) for paragraph in cell.findall(f"{_TEXT}p"))
    kind = cell.get(f"{_OFFICE}value-type")
    # A failed formula may be stored as the number 0, and shown as #DIV/0! or Err:502.
    if kind in ("float", "percentage", "currency") and not (
        shown.strip("#") and shown.startswith(("#", "Err:"))
    ):
        number = float(cell.attrib[f"{_OFFICE}value"])
        return Percentage(number) if kind == "percentage" else number
    if kind == "time" and f"{_OFFICE}time-value" in cell.attrib:
        duration = _duration(cell.attrib[f"{_OFFICE}time-value"])
        return shown if duration is None else duration
    if kind is None and f"{_TABLE}formula" in cell.attrib and cell.find(f"{_TEXT}p") is None:
        return UNSAVED_FORMULA
    if kind == "date":
        return datetime.datetime.fromisoformat(cell.attrib[f"{_OFFICE}date-value"])
    return shown or cell.get(f"{_OFFICE}string-value", "")


def _duration(stored: str) -> datetime.timedelta | None:
    match = re.fullmatch(r"PT(\d+)H(\d+)M([\d.]+)S", stored)
    if match is None:
        return None
    return datetime.timedelta(hours=int(match[1]), minutes=int(match[2]), seconds=float(match[3]))


def _shown(element: Element) -> str:
    if element.tag in (f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"):
        return " "
    return (element.text or "") + "".join(_shown(child) + (child.tail or "") for child in element)
