"""What the three reports share."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from icc_app.report import figures, numbers
from icc_app.report.model import Callout
from icc_core.messages import Note, counted

ESTIMATORS = ("REML", "ANOVA", "Direct")
PLEIL_REVIEW = (
    "Pleil JD, Wallace MAG, Stiegel MA, Funk WE. Human biomarker interpretation: the importance of "
    "intra-class correlation coefficients (ICC) and their calculations based on mixed models, ANOVA, and "
    "variance estimates. J Toxicol Environ Health B Crit Rev. 2018;21(3):161-180."
)


def people(count: int) -> str:
    return counted(count, "person", "people")


def amount(value: float, unit: str) -> str:
    return f"{numbers.significant(value)} {unit}".strip()


def callouts(notes: Iterable[Note]) -> list[Callout]:
    return [Callout(note) for note in sorted(notes, key=lambda note: note.level != "warning")]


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
