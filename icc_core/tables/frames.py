"""Ratings from a DataFrame or an array, for the Python API."""

from typing import Any

import numpy as np
import pandas as pd

from icc_core.tables.ratings import Factor, Ratings


def ratings_from_frame(
    table: Any, *, subject: Any = None, rater: Any = None, score: Any = None, trial: Any = None
) -> Ratings:
    """A wide table (subjects by raters, NaN where not rated), or a long one with its columns named."""
    frame = pd.DataFrame(table)
    if score is not None:
        frame = frame[frame[score].notna()]
        raters, trials = (None if name is None else _factor(frame[name]) for name in (rater, trial))
        return Ratings(frame[score].to_numpy(float), _factor(frame[subject]), raters, trials)
    if subject is not None:
        frame = frame.set_index(subject)
    values = frame.to_numpy(float)
    rows, columns = np.nonzero(~np.isnan(values))
    return Ratings(values[rows, columns], _factor(frame.index[rows]), _factor(frame.columns[columns]))


def _factor(labels: Any) -> Factor:
    codes, names = pd.factorize(labels)
    return Factor(codes, tuple(map(str, names)))
