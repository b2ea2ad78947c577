"""Results below detection that a laboratory leaves blank. Read as missing, they would shrink the spread."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from icc_core.biomarkers.detection import Results
from icc_core.messages import counted, listed
from icc_core.tables.formats.cells import Mask
from icc_core.tables.laboratory.lower_tail import Gaps, judge_gaps
from icc_core.tables.laboratory.names import name_of
from icc_core.tables.structure.findings import accepting
from icc_core.tables.structure.table import Table
from icc_core.values import Codes, Floats

BLANKS_ARE_BELOW, _BLANKS_ARE_MISSING = "blanks:below", "blanks:missing"


def settle_blanks(table: Table, results: Sequence[Results], person: Codes) -> list[Results]:
    """Each chemical without its blank cells, or with them flagged. Asks where its numbers start abruptly."""
    accepted, settled, doubtful, verdicts = table.options.accept, [], [], []
    for one, was_analysed in zip(results, _analysed(table, results), strict=True):
        one = one.take(~_is_blank(one) | (was_analysed & (person[one.rows] >= 0)))
        gaps = _is_blank(one)
        if _BLANKS_ARE_MISSING not in accepted and gaps.any() and not one.below.any():
            verdicts.append(judge_gaps(one.value, gaps, _other_samples(one.value, person[one.rows])))
            if verdicts[-1]:
                lowest = np.nanmin(one.value)
                doubtful.append(f"{one.name} ({counted(gaps.sum(), 'cell')}, and no value under {lowest:g})")
                one = replace(one, flagged=gaps & (BLANKS_ARE_BELOW in accepted))
        settled.append(one.take(~_is_blank(one)))
    if doubtful and BLANKS_ARE_BELOW in accepted:
        table.findings.note("blanks-below", f"Blanks count as below detection: {listed(doubtful, 6)}.")
    elif doubtful:
        fact = f"Cells with no result may be those below detection: {listed(doubtful, 6)}."
        answers = [
            accepting("Below detection", BLANKS_ARE_BELOW),
            accepting("Not measured", _BLANKS_ARE_MISSING),
        ]
        is_clear = Gaps.CLEARLY_LOWEST in verdicts
        warning = "blanks-as-missing", f'{fact} They were left out. To keep them, write "ND" and give lod=.'
        table.findings.ask(
            "blanks",
            f"{fact} What are they?",
            *(answers if is_clear else reversed(answers)),
            in_frame=None if is_clear else warning,
        )
    return settled


def _is_blank(one: Results) -> Mask:
    return np.isnan(one.value) & ~one.below


def _analysed(table: Table, results: Sequence[Results]) -> list[Mask]:
    """Where chemicals stand side by side, a sample with no result for any of them was not analysed."""
    if len({one.columns[0] for one in results if len(one.rows)}) < 2:
        return [np.ones(len(one.rows), bool) for one in results]
    repeats = pd.factorize(np.array([name_of(table, at).repeat for at in range(len(table.names))]))[0]
    is_wide = any(len(np.unique(one.columns)) > 1 for one in results)
    samples = [one.rows * len(repeats) + is_wide * repeats[one.columns] for one in results]
    with_result = np.concatenate([own[~_is_blank(one)] for one, own in zip(results, samples, strict=True)])
    return [np.isin(own, with_result) for own in samples]


def _other_samples(values: Floats, person: Codes) -> Floats:
    """The mean rank of the same person's other values, or NaN if there is none."""
    ranks, people = np.nan_to_num(pd.Series(values).rank(pct=True)), pd.factorize(person)[0]
    sums, counts = (np.bincount(people, own)[people] - own for own in (ranks, np.isfinite(values)))
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))
