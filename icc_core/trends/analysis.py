"""The trend analysis from end to end."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from icc_core.tables.entrance import Column, Columns, TableLike, admit, check_unread, column_names, with_roles
from icc_core.tables.options import ReadOptions
from icc_core.tables.source import Source
from icc_core.trends.columns import CLUSTER, COVARIATE, GROUP, SUBJECT, TIME, VALUE, VISIT
from icc_core.trends.fit import TrendFit, fit_visits
from icc_core.trends.new_patient import classify_patient, read_patient
from icc_core.trends.notes import notes_on
from icc_core.trends.progression import Direction, find_progression, judge_schedule, typical_schedule
from icc_core.trends.reader import IDS_RESTART, require_visits
from icc_core.trends.reference import lacks_reference
from icc_core.trends.result import Trends
from icc_core.trends.visits import Origin, Visits


def fit_trends(
    table: TableLike | Visits,
    *,
    subject: Columns = None,
    time: Column = None,
    value: Column = None,
    group: Column = None,
    visits: Columns = None,
    cluster: Column = None,
    covariates: Columns = None,
    reference: Hashable = None,
    min_visits: int = 1,
    origin: Origin | None = None,
    confidence: float = 0.95,
    percentile: float = 10,
    direction: Direction = "down",
    schedule: Sequence[float] | None = None,
    time_unit: str | None = None,
    per: str | None = None,
    adjust_entry: bool = False,
    new_patient: Sequence[str] | Visits = (),
    options: ReadOptions | None = None,
) -> Trends:
    """Fit a line for each subject around the line of their group.

    Parameters
    ----------
    table : path, Source, DataFrame, dict of columns, 2-D array, or the data of `read_visits`
        A row for each visit, or a column for each.
    subject : column or list of columns, optional
        Who was measured. Several columns make one ID.
    time, value : column, optional
        When (numbers, dates or timedeltas), and the measurement. These and `subject` default to a
        DataFrame's columns "subject", "time" and "value", and are otherwise worked out.
    group : column, optional
        The groups to compare. It is worked out only for a file of which no column is named.
    visits : list of columns, optional
        In place of `time` and `value`: the columns of a wide table, with headings such as "Month 6".
    cluster : column, optional
        Whose the subjects are, as eyes are a patient's. It is worked out where the headings say so.
    covariates : column or list of columns, optional
        What to adjust baseline and slope for. Each subject's first value is used.
    reference : label, optional
        The group that the others are compared with. By default, the one that is named as the controls.
        Failing that, a file raises `InputError`, and a DataFrame gives the model with a warning, but no
        `progression` and no report.
    min_visits : int
        Subjects with fewer visits are left out.
    origin : {"first-visit", "zero"}, optional
        What baseline means: by default time 0 if subjects start together near it, or else each first visit.
    confidence : float
        The level of the intervals, from 0.5 to 0.999.
    percentile : float
        The percentile of the reference group's slopes that marks progression.
    direction : {"down", "up"}
        Which way is worse.
    schedule : sequence of float, optional
        The visit times whose slope reliability is wanted, in the unit reported. Typical ones by default.
    time_unit : str, optional
        The unit of the table's times, such as "month", where the table does not say.
    per : {"year", "month", "week", "day", "hour", "minute"}, optional
        The unit in which to report time and slopes. The table's own by default.
    adjust_entry : bool
        Whether the time of each subject's first visit, such as their age then, is a covariate too.
    new_patient : sequence of str, or Visits, optional
        A patient to classify: a line of text for each visit, such as "0.5 88.2", or rows of the table.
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
        check_unread(options, cluster is not None, covariates is not None)
        data = table
    else:
        named = {SUBJECT: subject, TIME: time, VALUE: value, GROUP: group, VISIT: visits}
        data = _read(table, options, named | {CLUSTER: cluster, COVARIATE: covariates})
    reference = None if reference is None else str(reference)
    fit = fit_visits(data, reference, min_visits, origin, confidence, time_unit, per, adjust_entry)
    result = conclude(fit, percentile, direction, schedule)
    lines = new_patient.splitlines() if isinstance(new_patient, str) else new_patient
    if lines:
        result = with_patient(
            result, lines if isinstance(lines, Visits) else read_patient(lines, ReadOptions(), data)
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
        per=per,
        adjust_entry=adjust_entry,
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
    if len(named[SUBJECT]) > 1:
        named[SUBJECT] = [name for name in named[SUBJECT] if name not in named[CLUSTER]]
    is_group_in_id = len(named[SUBJECT]) > 1 and bool(set(named[GROUP]) & set(named[SUBJECT]))
    if is_group_in_id:
        named[SUBJECT].remove(named[GROUP][0])
    options = with_roles(source, options, named)
    if is_group_in_id:
        options = options.merged(ReadOptions(accept=(IDS_RESTART,)))
    return require_visits(source, options, find_group)


def conclude(fit: TrendFit, percentile: float, direction: Direction, schedule: ArrayLike | None) -> Trends:
    """The quick part, which needs no new fit when a choice changes."""
    times = typical_schedule(fit.lines) if schedule is None else np.asarray(schedule, float)
    progression = find_progression(fit.judged_lines, fit.groups, percentile, direction)
    # The first group may be the patients, who are no norm for themselves.
    return Trends(
        fit,
        None if lacks_reference(fit.visits) else progression,
        judge_schedule(fit.groups, times),
        None,
        notes_on(fit),
    )


def with_patient(result: Trends, visits: Visits) -> Trends:
    return replace(result, new_patient=classify_patient(result.fit, visits))
