"""SPSS, Stata and SAS files."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from icc_core.messages import Note, listed
from icc_core.tables.formats.grid import grid_from_rows
from icc_core.tables.formats.limits import check_shape
from icc_core.tables.formats.sheet import Worksheet

_SIGNATURES = {
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
_CELLS_PER_READ = 4_000_000


def statistical_format(content: bytes) -> str:
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, content)), "")


def statistical_sheet(content: bytes, kind: str) -> Worksheet:
    """The variable names as row 1, and a case in each row below. Values declared missing are blank."""
    import pyreadstat

    def read(**options: Any) -> tuple[Any, Any]:
        return getattr(pyreadstat, f"read_{kind}")(io.BytesIO(content), output_format="dict", **options)

    _, about = read(metadataonly=True, **({"user_missing": True} if kind == "sav" else {}))
    check_shape(about.number_rows or 0, about.number_columns)

    def rows() -> Iterator[Sequence[Any]]:
        yield about.column_names
        step, done = _CELLS_PER_READ // about.number_columns, 0
        while about.number_rows is None or done < about.number_rows:
            columns = list(read(row_offset=done, row_limit=step)[0].values())
            yield from zip(*columns, strict=True)
            done += step
            if len(columns[0]) < step:
                return

    return Worksheet(
        "", lambda: replace(grid_from_rows(rows()), has_names=True), notes=_declared_missing(about)
    )


def _declared_missing(about: Any) -> tuple[Note, ...]:
    spans = {(span["lo"], span["hi"]): None for spans in about.missing_ranges.values() for span in spans}
    codes = [" to ".join(str(end).removesuffix(".0") for end in dict.fromkeys(span)) for span in spans]
    message = f"Read as missing, as the file declares: {listed(codes)}."
    return (Note("missing-values", message),) if codes else ()
