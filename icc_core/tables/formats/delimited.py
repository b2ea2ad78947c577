"""CSV, TSV and other text, in any usual encoding and with any usual separator."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, islice

import numpy as np

from icc_core.messages import InputError, Note
from icc_core.tables.formats.cells import TEXT
from icc_core.tables.formats.decoding import EASTERN, check_decodable, detect_encoding, known_encoding
from icc_core.tables.formats.grid import Grid, grid_from_rows
from icc_core.tables.formats.limits import check_shape
from icc_core.tables.formats.sheet import Worksheet
from icc_core.tables.options import ReadOptions
from icc_core.values import Codes

_MARKS = ["\t", ";", ",", "|"]
_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_LENGTH, _SAMPLE_LINES = 30_000, 40


def text_sheet(content: bytes, options: ReadOptions) -> Worksheet:
    encoding = known_encoding(options.encoding) if options.encoding else detect_encoding(content)
    notes: tuple[Note, ...] = ()
    if options.encoding:
        check_decodable(content, encoding)
    elif encoding in EASTERN:
        message = f"The file's text was read as {encoding}. If its letters look wrong, name its encoding."
        notes = (Note("encoding", message),)
    encoding = "utf_8_sig" if encoding in ("utf_8", "utf-8") else encoding
    separator = _stated_separator(options.separator) if options.separator else ""
    return Worksheet("", lambda: _read(content, encoding, separator), notes=notes)


def _read(content: bytes, encoding: str, stated_separator: str) -> Grid:
    with io.TextIOWrapper(io.BytesIO(content), encoding) as file:
        start = file.read(_SAMPLE_LENGTH).removeprefix("\ufeff")
    declared = re.match(r'"?sep=(.)"?[,; \t]*\n', start, re.IGNORECASE)
    separator = stated_separator or (declared[1] if declared else _detect_separator(start))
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
        _refuse_swallowed_rows(grid, grid.field_counts, are_quotes_paired=content.count(b'"') % 2 == 0)
    return grid


def _stated_separator(name: str) -> str:
    separator = _NAMED_SEPARATORS.get(name.lower(), name)
    if len(separator) != 1 or separator.isalnum() or separator in '"\r\n':
        raise InputError(
            f'"{name}" cannot separate cells. Give one mark, such as ; or |, or "tab" or "space".'
        )
    return separator


def _detect_separator(start: str) -> str:
    import clevercsv  # slow to import, and the server itself reads no file

    sample = _sample(start)
    candidates = _candidates(sample)
    dialect = clevercsv.Detector().detect(sample, delimiters=candidates)
    return str(dialect.delimiter) if dialect and dialect.delimiter in candidates else candidates[0]


def _candidates(sample: str) -> list[str]:
    """The marks that many lines have. Offered spaces too, the library may split a remark into words."""
    lines = re.sub(r'"[^"]*"', "x", sample).strip().split("\n")

    def is_common(pattern: str) -> bool:
        return 3 * sum(bool(re.search(pattern, line)) for line in lines) > len(lines)

    marks = [mark for mark in _MARKS if is_common(re.escape(mark))]
    if marks == [","] and is_common(" ") and not is_common(r"(?<!\d),|,(?!\d)"):
        return [",", " "]  # the commas may be decimal marks
    if not marks and is_common(" "):
        return [" "]
    return marks or [mark for mark in _MARKS if mark in sample] or [","]


def _sample(start: str) -> str:
    """The first lines, without stopping inside a quoted cell."""
    lines = start.lstrip("\n").splitlines(keepends=True)
    quotes = accumulate(line.count('"') for line in lines)
    ends = [end for end, count in enumerate(quotes, 1) if count % 2 == 0][:_SAMPLE_LINES]
    return "".join(lines[: max([_SAMPLE_LINES, *ends]) if len(ends) < 2 else ends[-1]])


def _lines(content: bytes, encoding: str, separator: str) -> Iterator[str]:
    file = io.TextIOWrapper(io.BytesIO(content), encoding)
    return map(_unpadded, file) if separator == " " else file


def _unpadded(line: str) -> str:
    check_shape(line.count(" "), 1)
    return line.strip() + "\n"


def _refuse_swallowed_rows(grid: Grid, field_counts: Codes, are_quotes_paired: bool) -> None:
    """An unclosed quotation mark turns the rows below it into one cell."""
    mark = re.escape(grid.separator)
    data_line = re.compile(rf"\n[^\n{mark}]*(?:{mark}[^\n{mark}]*)*?{mark}-?\d[\d.,]*(?:{mark}|\n|$)")
    # A remark may have a number after a comma too, but seldom as many commas as a row.
    fewest_marks = int(np.median(field_counts[grid.rows])) - 1 if are_quotes_paired else 0
    for code in np.flatnonzero(grid.lexicon.kind == TEXT):
        lines = grid.lexicon.text[code].split("\n")[1:]
        if any(
            line.count(grid.separator) >= fewest_marks and data_line.search(f"\n{line}") for line in lines
        ):
            row, column = np.argwhere(grid.codes == code)[0]
            raise InputError(
                f"Cell {grid.address(row, column)} opens a quotation mark that is not closed, "
                "and takes in the rows below it. Remove the mark, and try again."
            )
