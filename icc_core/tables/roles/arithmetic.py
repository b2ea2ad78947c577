"""Whether a column is worked out from others: their mean, sum, spread or difference."""

from itertools import combinations

import numpy as np

from icc_core.tables.structure.extra_rows import rounding, statistics_of
from icc_core.values import Floats

ROWS_CHECKED = 100
ORDER_STATISTICS = ("min", "max", "median")
_FEWEST_ROWS = 4
_MOST_SUBTRACTED = 3  # columns
_CLOSE_RANGE = 4  # rounding errors
_EXACT = 1e-9


def formula_of(own: Floats, sources: Floats, *, allow_rounding: bool = False) -> str:
    """The name of the statistic of `sources` that `own` equals in every row, or ""."""
    own, sources = own[:ROWS_CHECKED], sources[:ROWS_CHECKED]
    shown = np.isfinite(own) & np.isfinite(sources).any(axis=1)
    is_copy = (own[:, None] == sources).all(axis=0).any()
    if shown.sum() < _FEWEST_ROWS or np.ptp(own[shown]) == 0 or is_copy:
        return ""
    statistics = _statistics(sources)
    tolerance = float(rounding(own[shown]).min())
    # Columns that agree to the last digit match their own mean, too.
    if not allow_rounding and np.nanmedian(statistics["range"]) <= _CLOSE_RANGE * tolerance:
        tolerance = _EXACT
        statistics = {name: one for name, one in statistics.items() if name not in ORDER_STATISTICS}
    matches = (name for name, one in statistics.items() if not (np.abs(one - own)[shown] > tolerance).any())
    return next((name for name in matches if np.isfinite(statistics[name][shown]).sum() >= _FEWEST_ROWS), "")


def _statistics(sources: Floats) -> dict[str, Floats]:
    statistics = statistics_of(sources, axis=1)
    count = sources.shape[1]
    for one, other in combinations(range(count if count <= _MOST_SUBTRACTED else 0), 2):
        difference = sources[:, one] - sources[:, other]
        statistics |= {f"{one}-{other}": difference, f"{other}-{one}": -difference}
        statistics[f"|{one}-{other}|"] = np.abs(difference)
    return statistics
