"""CSV, TSV and other text, in any usual encoding and with any usual separator."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import charset_normalizer
import numpy as np

from icc_core.messages import InputError
from icc_core.tables.formats.cells import TEXT
from icc_core.tables.formats.grid import Grid, grid_from_rows
from icc_core.tables.formats.limits import check_shape
from icc_core.tables.formats.sheet import Worksheet

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_SEPARATORS = ["\t", ";", ",", "|", " "]
_SAMPLE_LINES, _SAMPLE_LINE_LENGTH = 20, 600


def text_sheet(content: bytes) -> Worksheet:
    return Worksheet("", lambda: _read(content))


def _read(content: bytes) -> Grid:
    encoding = _encoding(content)
    with io.TextIOWrapper(io.BytesIO(content), encoding) as file:
        start = file.read(1_000_000).removeprefix("\ufeff")
    declared = re.match(r'"?sep=(.)"?[,; \t]*\n', start, re.IGNORECASE)
    separator = declared[1] if declared else _separator(start)
    line_count = max(content.count(b"\n"), content.count(b"\r"))
    check_shape(line_count + (content.count(separator.encode()) if separator != " " else 0), 1)
    # A spreadsheet hides the sep= line, so its row numbers start after it.
    lines = islice(_lines(content, encoding, separator), bool(declared), None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        grid = replace(grid_from_rows(reader), separator=separator)
    except csv.Error:
        raise InputError(
            f"A cell near line {reader.line_num:,} does not end. Look for an unclosed quotation mark."
        ) from None
    if grid.field_counts is not None and reader.line_num > len(grid.field_counts):
        _refuse_swallowed_rows(grid)
    return grid


def _encoding(content: bytes) -> str:
    match = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None or (b"\0" in content and not match.encoding.startswith("utf_16")):
        raise InputError("The file is not a spreadsheet or readable text. Save it as .xlsx or as CSV UTF-8.")
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def _separator(start: str) -> str:
    import clevercsv  # slow to import, and the server itself reads no file

    lines = (" ".join(filter(None, line[:_SAMPLE_LINE_LENGTH].split(" "))) for line in io.StringIO(start))
    sample = "\n".join(islice(filter(None, (line.strip(" \n") for line in lines)), _SAMPLE_LINES))
    # Quoted text and apostrophes say nothing about the separator, and only add dialects to try.
    sample = re.sub(r'"[^"]*"|["\'~\\]', "x", sample)
    # Beside tabs or semicolons, spaces are part of the cells.
    candidates = (
        _SEPARATORS[:-1] if sample.count("\t") + sample.count(";") > sample.count("\n") else _SEPARATORS
    )
    dialect = clevercsv.Detector().detect(sample, delimiters=candidates)
    if dialect and dialect.delimiter in _SEPARATORS:
        return str(dialect.delimiter)
    return next((separator for separator in _SEPARATORS[:-1] if separator in sample), ",")


def _lines(content: bytes, encoding: str, separator: str) -> Iterator[str]:
    file = io.TextIOWrapper(io.BytesIO(content), encoding)
    return map(_unpadded, file) if separator == " " else file


def _unpadded(line: str) -> str:
    check_shape(line.count(" "), 1)
    return line.strip() + "\n"


def _refuse_swallowed_rows(grid: Grid) -> None:
    """An unclosed quotation mark turns the rows below it into one cell."""
    mark = re.escape(grid.separator)
    data_line = re.compile(rf"\n[^\n{mark}]*(?:{mark}[^\n{mark}]*)*?{mark}-?\d[\d.,]*(?:{mark}|\n|$)")
    for code in np.flatnonzero(grid.lexicon.kind == TEXT):
        if data_line.search(grid.lexicon.text[code]):
            row, column = np.argwhere(grid.codes == code)[0]
            raise InputError(
                f"Cell {grid.address(row, column)} opens a quotation mark that is not closed, "
                "and takes in the rows below it. Remove the mark, and try again."
            )
