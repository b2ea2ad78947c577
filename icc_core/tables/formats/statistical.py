"""SPSS, Stata and SAS files."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from icc_core.messages import InputError, Note, listed
from icc_core.tables.formats.decoding import ENCODING_ADVICE, known_encoding
from icc_core.tables.formats.grid import grid_from_rows
from icc_core.tables.formats.limits import check_shape
from icc_core.tables.formats.sheet import Worksheet
from icc_core.tables.formats.stored_dates import with_dates
from icc_core.tables.options import ReadOptions

_SIGNATURES = {
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
_CELLS_PER_READ = 4_000_000


def statistical_format(content: bytes) -> str:
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, content)), "")


def statistical_sheet(content: bytes, kind: str, options: ReadOptions) -> Worksheet:
    """The variable names as row 1, and a case in each row below. Values declared missing are blank."""
    import pyreadstat

    stated = known_encoding(options.encoding) if options.encoding else None
    # A file may not declare its encoding, or hold a letter that is not in it. Latin-1 has every byte.
    for encoding in [stated] if stated else [None, "iso8859-1"]:
        try:
            return _read(content, kind, encoding, options)
        except (UnicodeDecodeError, pyreadstat.ReadstatError) as error:
            if not re.search("codec|encoding|character set", str(error)):
                raise
    raise InputError(f"The file's text cannot be read as {encoding}. {ENCODING_ADVICE}.")


def _read(content: bytes, kind: str, encoding: str | None, options: ReadOptions) -> Worksheet:
    import pyreadstat

    def read(**part: Any) -> tuple[Any, Any]:
        return getattr(pyreadstat, f"read_{kind}")(
            io.BytesIO(content),
            output_format="dict",
            encoding=encoding,
            disable_datetime_conversion=True,
            **part,
        )

    _, about = read(metadataonly=True, **({"user_missing": True} if kind == "sav" else {}))
    check_shape(about.number_rows or 0, about.number_columns)
    labels = {name: _code_labels(about, name) for name in about.column_names}
    missing = {spelling.strip().lower() for spelling in options.missing}

    def cells(name: str, column: Sequence[Any]) -> Sequence[Any]:
        # A label that was declared missing takes its code's place, so the same number elsewhere stays.
        spelt = {code: label for code, label in labels[name].items() if label.lower() in missing}
        column = [spelt.get(cell, cell) for cell in column] if spelt else column
        return with_dates(column, kind, about.original_variable_types.get(name) or "")

    def rows() -> Iterator[Sequence[Any]]:
        yield about.column_names
        step, done = _CELLS_PER_READ // about.number_columns, 0
        while about.number_rows is None or done < about.number_rows:
            columns = [cells(*named) for named in read(row_offset=done, row_limit=step)[0].items()]
            yield from zip(*columns, strict=True)
            done += step
            if len(columns[0]) < step:
                return

    by_column = {column: codes for column, codes in enumerate(labels.values()) if codes}
    grid = replace(grid_from_rows(rows()), has_names=True, value_labels=by_column)
    notes = _declared_missing(about)
    if encoding and not options.encoding:
        message = "The file's text was read as Latin-1. If its letters look wrong, name its encoding."
        notes += (Note("encoding", message),)
    return Worksheet("", lambda: grid, notes=notes)


def _code_labels(about: Any, name: str) -> dict[float, str]:
    labels = about.variable_value_labels.get(name, {}).items()
    return {
        float(code): text.strip() for code, text in labels if isinstance(code, int | float) and text.strip()
    }


def _declared_missing(about: Any) -> tuple[Note, ...]:
    spans = {(span["lo"], span["hi"]): None for spans in about.missing_ranges.values() for span in spans}
    codes = [" to ".join(str(end).removesuffix(".0") for end in dict.fromkeys(span)) for span in spans]
    message = f"Read as missing, as the file declares: {listed(codes)}."
    return (Note("missing-values", message),) if codes else ()
