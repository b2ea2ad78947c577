"""Results below detection that a laboratory leaves blank.

Read as missing, they would take the least exposed people out of the study.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from icc_core.messages import counted, listed
from icc_core.mixtures.panel import Concentration
from icc_core.mixtures.stand_ins import clear_pile
from icc_core.tables.formats.cells import BELOW_LIMIT
from icc_core.tables.laboratory.lower_tail import Gaps, judge_gaps
from icc_core.tables.laboratory.wordings import unexplained_gaps
from icc_core.tables.structure.findings import accepting, answer
from icc_core.tables.structure.table import Table

_BLANKS_ARE_MISSING = "blanks:missing"


def with_blanks_read(
    table: Table, columns: Sequence[int], exposures: Sequence[Concentration]
) -> list[Concentration]:
    """Asks where a column has gaps and its numbers start abruptly, as they do at a limit.

    A question stops a script, so for a DataFrame it takes stronger evidence. Less gives a warning.
    """
    was_analysed = (table.body.kinds[:, list(columns)] >= BELOW_LIMIT).any(axis=1)
    ranks = pd.DataFrame({one.name: one.values for one in exposures}).rank(pct=True)
    settled, doubtful, verdicts = [], {}, []
    for column, one in zip(columns, exposures, strict=True):
        gaps = unexplained_gaps(table, column) & was_analysed
        if f"blanks:{one.name}" in table.options.accept:
            one = replace(one, below=one.below | gaps)
        elif gaps.any() and not (one.below.any() or clear_pile(one).any()):
            verdicts.append(
                judge_gaps(one.values, gaps, ranks.drop(columns=one.name).mean(axis=1).to_numpy())
            )
            if verdicts[-1]:
                lowest = np.nanmin(one.values)
                doubtful[one.name] = (
                    f"{one.name} ({counted(gaps.sum(), 'cell')}, and no value under {lowest:g})"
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
            in_frame=None if Gaps.CLEARLY_LOWEST in verdicts else warning,
        )
    return settled
