"""Results below detection that a laboratory leaves blank.

Read as missing, they would take the least exposed people out of the study.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from icc_core.messages import counted, listed
from icc_core.mixtures.column_rules import MANY_GAPS
from icc_core.mixtures.panel import Concentration
from icc_core.tables.formats.cells import BELOW_LIMIT, BLANK, MISSING, Mask
from icc_core.tables.laboratory.lower_tail import is_cut_off, look_exposed
from icc_core.tables.structure.findings import accepting, answer
from icc_core.tables.structure.table import Table

_BLANKS_ARE_MISSING = "blanks:missing"


def with_blanks_read(
    table: Table, columns: Sequence[int], exposures: Sequence[Concentration]
) -> list[Concentration]:
    """Asks where a column has gaps and its numbers start abruptly, as they do at a limit."""
    was_analysed = (table.body.kinds[:, list(columns)] >= BELOW_LIMIT).any(axis=1)
    settled, doubtful = [], {}
    for column, one in zip(columns, exposures, strict=True):
        gaps = _unexplained_gaps(table, column) & was_analysed
        if f"blanks:{one.name}" in table.options.accept:
            one = replace(one, below=one.below | gaps)
        elif _may_be_lowest(one, gaps, exposures):
            lowest = np.nanmin(one.values)
            doubtful[one.name] = f"{one.name} ({counted(gaps.sum(), 'cell')}, and no value under {lowest:g})"
        settled.append(one)
    if doubtful and _BLANKS_ARE_MISSING not in table.options.accept:
        fact = f"Cells with no result may be those below detection: {listed(list(doubtful.values()), 6)}."
        table.findings.ask(
            "blanks",
            f"{fact} What are they?",
            answer("Below detection", accept=tuple(f"blanks:{name}" for name in doubtful)),
            accepting("Not measured: leave those people out", _BLANKS_ARE_MISSING),
            in_frame=(
                "blanks-as-missing",
                f"{fact} They were left out. To keep them, write 0 and give lod=.",
            ),
        )
    return settled


def _may_be_lowest(one: Concentration, gaps: Mask, exposures: Sequence[Concentration]) -> bool:
    if one.below.any() or not is_cut_off(one.values[np.isfinite(one.values)], int(gaps.sum())):
        return False
    if gaps.mean() > MANY_GAPS:  # too many to lose unasked
        return True
    ranks = pd.DataFrame({other.name: other.values for other in exposures if other is not one}).rank(pct=True)
    return not look_exposed(one.values, gaps, ranks.mean(axis=1).fillna(0.5).to_numpy())


def _unexplained_gaps(table: Table, column: int) -> Mask:
    """Blanks, dashes and NA, but not what the user has said to mean missing."""
    kinds, stated = table.body.kinds[:, column], {text.strip().lower() for text in table.options.missing}
    is_spelt = kinds == MISSING
    is_spelt[is_spelt] = [
        text.lower() not in stated for text in table.body.take(is_spelt, [column]).column_text(0)
    ]
    return np.asarray((kinds == BLANK) | is_spelt)
