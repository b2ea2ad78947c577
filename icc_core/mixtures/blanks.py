"""Results below detection that a laboratory leaves blank.

Read as missing, they would take the least exposed people out of the study.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import pandas as pd

from icc_core.mixtures.panel import Concentration
from icc_core.mixtures.stand_ins import clear_pile
from icc_core.tables.formats.cells import BELOW_LIMIT
from icc_core.tables.laboratory.blanks import BLANKS_ARE_MISSING, DoubtfulBlanks, ask_about_blanks
from icc_core.tables.laboratory.lower_tail import judge_gaps
from icc_core.tables.laboratory.wordings import unexplained_gaps
from icc_core.tables.structure.table import Table


def with_blanks_read(
    table: Table, columns: Sequence[int], exposures: Sequence[Concentration]
) -> list[Concentration]:
    """Asks where a column has gaps and its numbers start abruptly, as they do at a limit."""
    was_analysed = (table.body.kinds[:, list(columns)] >= BELOW_LIMIT).any(axis=1)
    ranks = cache(lambda: pd.DataFrame({one.name: one.values for one in exposures}).rank(pct=True))
    settled, doubtful = [], []
    for column, one in zip(columns, exposures, strict=True):
        gaps = unexplained_gaps(table, column) & was_analysed
        if f"blanks:{one.name}" in table.options.accept:
            one = replace(one, below=one.below | gaps)
        elif gaps.any() and not (one.below.any() or clear_pile(one).any()):
            others = ranks().drop(columns=one.name).mean(axis=1).to_numpy()
            if verdict := judge_gaps(one.values, gaps, others):
                doubtful.append(DoubtfulBlanks(one.name, one.values, gaps, verdict))
        settled.append(one)
    if doubtful and BLANKS_ARE_MISSING not in table.options.accept:
        ask_about_blanks(table, doubtful, tuple(f"blanks:{one.name}" for one in doubtful))
    return settled
