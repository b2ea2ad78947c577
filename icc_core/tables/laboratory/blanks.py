"""The question about empty cells that may be results below detection."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from icc_core.messages import counted, listed
from icc_core.tables.formats.cells import Mask
from icc_core.tables.laboratory.lower_tail import Gaps
from icc_core.tables.structure.findings import accepting, answer
from icc_core.tables.structure.table import Table
from icc_core.values import Floats

BLANKS_ARE_MISSING = "blanks:missing"


class DoubtfulBlanks(NamedTuple):
    name: str
    values: Floats
    is_gap: Mask
    verdict: Gaps


def described(columns: Sequence[DoubtfulBlanks]) -> str:
    shown = [
        f"{one.name} ({counted(one.is_gap.sum(), 'cell')}, and no value under {np.nanmin(one.values):g})"
        for one in columns
    ]
    return listed(shown, 6)


def ask_about_blanks(table: Table, columns: Sequence[DoubtfulBlanks], if_below: tuple[str, ...]) -> None:
    """In a DataFrame NaN says missing, so it takes clear evidence to stop a script. Less gives a warning."""
    fact = f"Cells with no result may be those below detection: {described(columns)}."
    warning = "blanks-as-missing", f'{fact} They were left out. To keep them, write "ND" and give lod=.'
    table.findings.ask(
        "blanks",
        f"{fact} What are they?",
        answer("Below detection", accept=if_below),
        accepting("Not measured: leave them out", BLANKS_ARE_MISSING),
        in_frame=None if any(one.verdict == Gaps.CLEARLY_LOWEST for one in columns) else warning,
    )
