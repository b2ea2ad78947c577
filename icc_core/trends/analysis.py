"""The trend analysis from end to end."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from icc_core.tables.options import ReadOptions
from icc_core.trends.fit import TrendFit, fit_visits
from icc_core.trends.frames import visits_from_frame
from icc_core.trends.new_patient import classify_patient, read_patient
from icc_core.trends.notes import notes_on
from icc_core.trends.progression import Direction, find_progression, judge_schedule, typical_schedule
from icc_core.trends.result import Trends
from icc_core.trends.visits import Origin, Visits


def fit_trends(
    table: Any,
    *,
    subject: Any = "subject",
    time: Any = "time",
    value: Any = "value",
    group: Any = None,
    reference: Any = None,
    min_visits: int = 1,
    origin: Origin | None = None,
    confidence: float = 0.95,
    percentile: float = 10,
    direction: Direction = "down",
    schedule: Sequence[float] | None = None,
    time_unit: str | None = None,
    new_patient: Sequence[str] | Visits = (),
) -> Trends:
    """Fit value = (group's baseline + a) + (group's slope + b) * time + error, by REML.

    Each group has its own SD of a, SD of b, their correlation, and error SD (Laird and Ware, 1982).

    `table` is a DataFrame with a row for each visit, or the Visits from `read_visits`. `reference` is the
    first group unless named. `origin` says what baseline means: by default each first visit for dates and
    calendar years, and otherwise time 0. `schedule` gives the visit times whose slope reliability is wanted.
    `new_patient` is a line of text for each visit, such as "0.5 88.2".

    Raises InputError for data that cannot give the model, and FitError if it does not converge.

    >>> import pandas as pd
    >>> values = [10, 9, 7, 14, 11, 10, 12, 13, 12, 9, 5, 2]
    >>> table = pd.DataFrame({"subject": list("aaabbbcccddd"), "time": [0, 1, 2] * 4, "value": values})
    >>> round(fit_trends(table).fit.groups[0].slope.estimate, 2)
    -1.75
    """
    data = table if isinstance(table, Visits) else visits_from_frame(table, subject, time, value, group)
    reference = None if reference is None else str(reference)
    fit = fit_visits(data, reference, min_visits, origin, confidence)
    result = conclude(fit, percentile, direction, schedule, time_unit)
    lines = new_patient.splitlines() if isinstance(new_patient, str) else new_patient
    if lines:
        result = with_patient(
            result, lines if isinstance(lines, Visits) else read_patient(lines, ReadOptions())
        )
    return result.answering(
        data,
        reference=reference,
        min_visits=min_visits,
        origin=origin,
        confidence=confidence,
        percentile=percentile,
        direction=direction,
        schedule=schedule,
        time_unit=time_unit,
        new_patient=() if isinstance(lines, Visits) else tuple(lines),
    )


def conclude(
    fit: TrendFit, percentile: float, direction: Direction, schedule: Any, time_unit: str | None
) -> Trends:
    """The quick part, which needs no new fit when a choice changes. Dates are in years, whatever is said."""
    if time_unit and not fit.visits.dated:
        fit = replace(fit, visits=replace(fit.visits, time_unit=time_unit))
    times = typical_schedule(fit.lines) if schedule is None else np.asarray(schedule, float)
    progression = find_progression(fit.lines, fit.groups, percentile, direction)
    return Trends(fit, progression, judge_schedule(fit.groups, times), None, notes_on(fit))


def with_patient(result: Trends, visits: Visits) -> Trends:
    return replace(result, new_patient=classify_patient(result.fit, visits))
