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
from icc_core.mixtures.stand_ins import clear_pile
from icc_core.tables.formats.cells import BELOW_LIMIT, BLANK, MISSING, Mask
from icc_core.tables.laboratory.lower_tail import is_cut_off, is_surely_cut_off, look_exposed, look_unexposed
from icc_core.tables.structure.findings import accepting, answer
from icc_core.tables.structure.table import Table
from icc_core.values import Floats

_BLANKS_ARE_MISSING = "blanks:missing"
_TELLING_GAPS = 0.1  # share of the rows. With fewer, a steep start is often the population's own.


def with_blanks_read(
    table: Table, columns: Sequence[int], exposures: Sequence[Concentration]
) -> list[Concentration]:
    """Asks where a column has gaps and its numbers start abruptly, as they do at a limit.

    A question stops a script, so for a DataFrame it takes stronger evidence. Less gives a warning.
    """
    was_analysed = (table.body.kinds[:, list(columns)] >= BELOW_LIMIT).any(axis=1)
    settled, doubtful, is_clear = [], {}, False
    for column, one in zip(columns, exposures, strict=True):
        gaps, known = _unexplained_gaps(table, column) & was_analysed, one.values[np.isfinite(one.values)]
        if f"blanks:{one.name}" in table.options.accept:
            one = replace(one, below=one.below | gaps)
        elif not one.below.any() and is_cut_off(known, gaps.sum()) and not clear_pile(one).any():
            others = _mean_rank([other for other in exposures if other is not one])
            is_belied = look_exposed(one.values, gaps, others)
            if gaps.mean() > MANY_GAPS or not is_belied:  # too many to lose unasked
                count = counted(gaps.sum(), "cell")
                doubtful[one.name] = f"{one.name} ({count}, and no value under {known.min():g})"
                is_telling = gaps.mean() > _TELLING_GAPS and not is_belied
                is_clear |= look_unexposed(gaps, others) or (
                    is_telling and is_surely_cut_off(known, gaps.sum())
                )
        settled.append(one)
    if doubtful and _BLANKS_ARE_MISSING not in table.options.accept:
        fact = f"Cells with no result may be those below detection: {listed(list(doubtful.values()), 6)}."
        warning = "blanks-as-missing", f"{fact} They were left out. To keep them, write 0 and give lod=."
        table.findings.ask(
            "blanks",
            f"{fact} What are they?",
            answer("Below detection", accept=tuple(f"blanks:{name}" for name in doubtful)),
            accepting("Not measured: leave those people out", _BLANKS_ARE_MISSING),
            in_frame=None if is_clear else warning,
        )
    return settled


def _mean_rank(exposures: Sequence[Concentration]) -> Floats:
    ranks = pd.DataFrame({one.name: one.values for one in exposures}).rank(pct=True)
    return ranks.mean(axis=1).fillna(0.5).to_numpy()


def _unexplained_gaps(table: Table, column: int) -> Mask:
    """Blanks, dashes and NA, but not what the user has said to mean missing."""
    kinds, stated = table.body.kinds[:, column], {text.strip().lower() for text in table.options.missing}
    is_spelt = kinds == MISSING
    is_spelt[is_spelt] = [
        text.lower() not in stated for text in table.body.take(is_spelt, [column]).column_text(0)
    ]
    return np.asarray((kinds == BLANK) | is_spelt)
