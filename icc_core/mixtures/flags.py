"""A column beside an exposure that marks which of its results are below detection."""

import re
from collections.abc import Sequence

import numpy as np

from icc_core.mixtures.panel import Concentration
from icc_core.ranks import mid_ranks
from icc_core.tables.formats.cells import BELOW_LIMIT, Mask
from icc_core.tables.roles import words, words_of_exposures
from icc_core.tables.structure.table import Table

_NHANES = re.compile(r"(lb|ur)x(\w+?)(?:la)?")  # LBXBCD has the comment code LBDBCDLC
_MOST_MARKS = 4
_MOSTLY_LOWER = 0.8  # the chance that a marked result lies under an unmarked one


def flagged_rows(table: Table, unused: Sequence[int], exposure: Concentration) -> Mask:
    """Whether 1 means detected or undetected is told from the results: the marked ones are the lower."""
    kinds = table.body.kinds
    for column in unused:
        if not _names_its_flag(table.names[column], exposure.name):
            continue
        marks = table.body.codes[:, column]
        # A gap is a low result only beside a flag such as ND. Any other may say why it was not measured.
        has_result = np.isfinite(exposure.values) | (kinds[:, column] == BELOW_LIMIT)
        has_result &= ~np.isin(table.text(column), ("J", "j"))  # low too, but detected
        distinct = np.unique(marks[has_result])
        if not 1 < len(distinct) <= _MOST_MARKS:
            continue
        ranks = np.full(len(marks), np.nan)
        ranks[has_result] = mid_ranks(np.nan_to_num(exposure.values[has_result], nan=-np.inf))
        lowest = min((has_result & (marks == mark) for mark in distinct), key=lambda rows: ranks[rows].mean())
        count, rest = lowest.sum(), (has_result & ~lowest).sum()
        higher = (ranks[lowest].sum() - count * (count + 1) / 2) / (count * rest)
        if 1 - higher >= _MOSTLY_LOWER:
            return np.asarray(lowest & ~exposure.below)
    return np.zeros(table.row_count, bool)


def _names_its_flag(name: str, exposure: str) -> bool:
    """
    >>> [_names_its_flag(name, "Cd (µg/L)") for name in ("Cd_flag", "Cd <LOD", "Cd batch", "Pb_flag")]
    [True, True, False, False]
    """
    if coded := _NHANES.fullmatch(exposure.lower()):
        return name.lower() == f"{coded[1]}d{coded[2]}lc"
    own, other = (set(words.tokens(words.without_closing_brackets(one))) for one in (exposure, name))
    return own < other and other - own <= words_of_exposures.FLAG
