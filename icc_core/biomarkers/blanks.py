"""Results below detection that a laboratory leaves blank. Read as missing, they would shrink the spread."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from icc_core.biomarkers.detection import Results
from icc_core.tables.formats.cells import Mask
from icc_core.tables.laboratory.blanks import BLANKS_ARE_MISSING, DoubtfulBlanks, ask_about_blanks, described
from icc_core.tables.laboratory.lower_tail import judge_gaps
from icc_core.tables.laboratory.names import name_of
from icc_core.tables.structure.table import Table
from icc_core.values import Codes, Floats

BLANKS_ARE_BELOW = "blanks:below"


def settle_blanks(table: Table, results: Sequence[Results], person: Codes) -> list[Results]:
    """Each chemical without its blank cells, or with them flagged. Asks where its numbers start abruptly."""
    accepted, settled, doubtful = table.options.accept, [], []
    for one, was_analysed in zip(results, _analysed(table, results), strict=True):
        one = one.take(~_is_blank(one) | (was_analysed & (person[one.rows] >= 0)))
        gaps = _is_blank(one)
        is_open = BLANKS_ARE_MISSING not in accepted and gaps.any() and not one.below.any()
        if is_open and (verdict := judge_gaps(one.value, gaps, _other_samples(one.value, person[one.rows]))):
            doubtful.append(DoubtfulBlanks(one.name, one.value, gaps, verdict))
            one = replace(one, flagged=gaps & (BLANKS_ARE_BELOW in accepted))
        settled.append(one.take(~_is_blank(one)))
    if doubtful and BLANKS_ARE_BELOW in accepted:
        table.findings.note("blanks-below", f"Blanks count as below detection: {described(doubtful)}.")
    elif doubtful:
        ask_about_blanks(table, doubtful, (BLANKS_ARE_BELOW,))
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
