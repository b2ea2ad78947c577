"""The small value types that every result is made of."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from icc_core.messages import InputError

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]


class Interval(NamedTuple):
    """Confidence limits. An undefined limit is NaN, and a note in the result says why."""

    low: float
    high: float


def group_sums(codes: Codes, values: ArrayLike) -> Floats:
    """
    >>> group_sums(np.array([0, 1, 0]), [1.5, 2, 3]).tolist()
    [4.5, 2.0]
    """
    return np.bincount(codes, values).astype(float, copy=False)


def check_confidence(confidence: float) -> None:
    if not 0.5 <= confidence <= 0.999:
        raise InputError(
            f"The confidence level must be from 0.5 to 0.999 (0.95 for 95%), not {confidence:g}."
        )


def plain(value: Any) -> Any:
    """The same value in strict JSON types, with None for anything undefined or infinite.

    >>> plain({"ci": Interval(-math.inf, np.float64(0.5))})
    {'ci': [None, 0.5]}
    """
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and np.isfinite(value).all():
        return value.tolist()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    return value


def span(values: Floats | float) -> str:
    """
    >>> span(np.array([0.5, np.nan, 0.2])), span(0.5)
    ('0.2 to 0.5', '0.5')
    """
    return " to ".join(dict.fromkeys(f"{end:g}" for end in (np.nanmin(values), np.nanmax(values))))
