"""What the three reports share."""

import math
from typing import Any

import numpy as np

from icc_app.report import figures, numbers

ESTIMATORS = ("REML", "ANOVA", "Direct")


def amount(value: float, unit: str) -> str:
    return f"{numbers.significant(value)} {unit}".strip()


def log_axis(title: str, low: float, high: float) -> dict[str, Any]:
    """Ticks are written out in full, as Plotly's own show 2, 20 and 200 all as "2"."""
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    steps = (1, 2, 5) if last - first <= 4 else (1,)
    ticks = [
        step * 10.0**power for power in range(first, last + 1, 1 + (last - first) // 12) for step in steps
    ]
    if np.sum((np.array(ticks) >= low) & (np.array(ticks) <= high)) < 3:
        ticks = [float(f"{tick:.3g}") for tick in np.geomspace(low, high, 5)]
    return figures.axis(title, type="log", tickvals=ticks, ticktext=[f"{tick:,g}" for tick in ticks])
