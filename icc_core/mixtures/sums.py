"""Which concentrations are totals of others, perhaps weighted by molar mass or toxicity."""

from collections.abc import Sequence

import numpy as np

from icc_core.mixtures.panel import MOST_EXPOSURES
from icc_core.values import Floats

_ERROR = 0.02  # what rounding and values below detection may leave, as a share of the total
_ROWS_PER_COLUMN = 3


def sums_of_others(columns: Sequence[Floats]) -> list[int]:
    """The positions of the columns that positive multiples of the others make up.

    >>> parts = np.random.default_rng(0).lognormal(size=(3, 50))
    >>> sums_of_others([*parts, parts[0] + parts[1] / 3])
    [3]
    """
    from scipy.optimize import nnls

    if not 3 <= len(columns) <= 2 * MOST_EXPOSURES:
        return []
    values = np.nan_to_num(np.column_stack(columns)).clip(0)
    values = values[(values > 0).mean(axis=1) > 0.5]
    if len(values) < _ROWS_PER_COLUMN * len(columns):
        return []
    # Each row counts alike, or a few highly exposed people would make any two columns look proportional.
    scaled = values / values.mean(axis=0).clip(1e-300)
    root = np.asarray(np.linalg.qr(scaled / scaled.sum(axis=1, keepdims=True), mode="r"))
    return [
        at
        for at, own in enumerate(root.T)
        if nnls(np.delete(root, at, axis=1), own, maxiter=50 * len(root))[1] < _ERROR * np.linalg.norm(own)
    ]
