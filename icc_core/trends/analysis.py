"""The trend analysis from end to end."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from icc_core.tables.entrance import Column, Columns, TableLike, admit, check_unread, column_names, with_roles
from icc_core.tables.options import ReadOptions
from icc_core.tables.source import Source
from icc_core.trends.columns import GROUP, SUBJECT, TIME, VALUE
from icc_core.trends.fit import TrendFit, fit_visits
from icc_core.trends.new_patient import classify_patient, read_patient
from icc_core.trends.notes import notes_on
from icc_core.trends.progression import Direction, find_progression, judge_schedule, typical_schedule
from icc_core.trends.reader import IDS_RESTART, require_visits
from icc_core.trends.result import Trends
from icc_core.trends.visits import Origin, Visits


def fit_trends(
    table: TableLike | Visits,
    *,
    subject: Columns = None,
    time: Column = None,
    value: Column = None,
    group: Column = None,
    reference: Hashable = None,
    min_visits: int = 1,
    origin: Origin | None = None,
    confidence: float = 0.95,
    percentile: float = 10,
    direction: Direction = "down",
    schedule: Sequence[float] | None = None,
    time_unit: str | None = None,
    new_patient: Sequence[str] | Visits = (),
    options: ReadOptions | None = None,
) -> Trends:
    """Fit a line for each subject around the line of their group.

    Parameters
    ----------
    table : path, Source, DataFrame, dict of columns, 2-D array, or the data of `read_visits`
        A row for each visit.
    subject : column or list of columns, optional
        Who was measured. Several columns make one ID.
    time, value : column, optional
        When (numbers, dates or timedeltas), and the measurement. These and `subject` default to a
        DataFrame's columns "subject", "time" and "value", and are otherwise worked out.
    group : column, optional
        The groups to compare. It is worked out only for a file of which no column is named.
    reference : label, optional
        The group that the others are compared with. The first by default.
    min_visits : int
        Subjects with fewer visits are left out.
    origin : {"first-visit", "zero"}, optional
        What baseline means: by default each first visit for dates and calendar years, and otherwise time 0.
    confidence : float
        The level of the intervals, from 0.5 to 0.999.
    percentile : float
        The percentile of the reference group's slopes that marks progression.
    direction : {"down", "up"}
        Which way is worse.
    schedule : sequence of float, optional
        The visit times whose slope reliability is wanted. A typical subject's by default.
    time_unit : str, optional
        Such as "month", where the heading does not say.
    new_patient : sequence of str, or Visits, optional
        A patient to classify: a line of text for each visit, such as "0.5 88.2".
    options : ReadOptions, optional
        Further choices about reading, and the answers to the reader's questions.

    Returns
    -------
    Trends
        `fit.groups` holds each group's baseline, slope and variances.

    Raises
    ------
    InputError
        If the table leaves a question open, or cannot give the model.
    FitError
        If the model does not converge.

    Notes
    -----
    The model is ``value = (group's baseline + a) + (group's slope + b) * time + error`` [1]_, fitted by
    REML. Each group has its own SD of ``a``, SD of ``b``, their correlation, and error SD.

    References
    ----------
    .. [1] Laird and Ware (1982).

    Examples
    --------
    >>> import pandas as pd
    >>> values = [10, 9, 7, 14, 11, 10, 12, 13, 12, 9, 5, 2]
    >>> table = pd.DataFrame({"subject": list("aaabbbcccddd"), "time": [0, 1, 2] * 4, "value": values})
    >>> round(fit_trends(table).fit.groups[0].slope.estimate, 2)
    -1.75
    """
    if isinstance(table, Visits):
        check_unread(options)
        data = table
    else:
        data = _read(table, options, {SUBJECT: subject, TIME: time, VALUE: value, GROUP: group})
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


def _read(table: TableLike, options: ReadOptions | None, columns: dict[str, Columns]) -> Visits:
    source = admit(table)
    named = {role: column_names(source, given) for role, given in columns.items()}
    find_group = isinstance(source, Source) and not any(named.values())
    stated = options.roles if options else {}
    for role in (SUBJECT, TIME, VALUE):
        is_open = not named[role] and role not in {*stated, *stated.values()}
        if is_open and not isinstance(source, Source) and role in source.columns:
            named[role] = [role]
    is_group_in_id = len(named[SUBJECT]) > 1 and bool(set(named[GROUP]) & set(named[SUBJECT]))
    if is_group_in_id:
        named[SUBJECT].remove(named[GROUP][0])
    options = with_roles(source, options, named)
    if is_group_in_id:
        options = options.merged(ReadOptions(accept=(IDS_RESTART,)))
    return require_visits(source, options, find_group)


def conclude(
    fit: TrendFit,
    percentile: float,
    direction: Direction,
    schedule: ArrayLike | None,
    time_unit: str | None,
) -> Trends:
    """The quick part, which needs no new fit when a choice changes. Dates are in years, whatever is said."""
    if time_unit and not fit.visits.dated:
        fit = replace(fit, visits=replace(fit.visits, time_unit=time_unit))
    times = typical_schedule(fit.lines) if schedule is None else np.asarray(schedule, float)
    progression = find_progression(fit.lines, fit.groups, percentile, direction)
    return Trends(fit, progression, judge_schedule(fit.groups, times), None, notes_on(fit))


def with_patient(result: Trends, visits: Visits) -> Trends:
    return replace(result, new_patient=classify_patient(result.fit, visits))
