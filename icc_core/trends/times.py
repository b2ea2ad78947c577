"""Columns as times: numbers, dates, dates packed into numbers or spread over columns, and labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from icc_core.messages import InputError, listed
from icc_core.tables.formats import cells
from icc_core.tables.formats.cells import TEXT, read_text
from icc_core.tables.roles import words, words_of_time
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.within import NEARLY_ALL
from icc_core.tables.structure.table import Table
from icc_core.tables.values.dates import DAY_AND_MONTH
from icc_core.tables.values.numbers import read_numbers
from icc_core.trends.packed_dates import MID_MONTH, PACKED, read_packed
from icc_core.trends.time_labels import (
    COUNT,
    DATE,
    MONTHS,
    START,
    UNSTATED,
    When,
    calendar_years,
    on_calendar,
    place,
    read_label,
    unit_in,
)
from icc_core.trends.visits import DAYS_PER_YEAR, FIRST_YEAR, LAST_YEAR, PER_YEAR
from icc_core.values import Floats

_LAST_DAY_NUMBER = 100_000
_LATEST_FIRST_VISIT = 2  # its number, where screening was visit 1
_MOST_LABELS = 2_000
_PIECES = ("year", "month", "day")


class Times(NamedTuple):
    values: Floats
    dated: bool  # they were dates, and are now years
    unit: str


def read_times(table: Table, columns: Sequence[int]) -> Times:
    if len(columns) > 1:
        return _from_pieces(table, columns)
    column = columns[0]
    if table.date_share(column) > 0.5 and not holds_months(ColumnProfile(table, column)):
        return Times(table.dates(column) / DAYS_PER_YEAR, not table.has_dtype(column, "m"), "year")
    return _from_labels(table, column) or _from_numbers(table, column)


def date_order(table: Table, columns: Sequence[int]) -> Literal["day-first", "month-first"] | None:
    """As it was stated, or the only order that these columns' dates allow."""
    if table.options.date_order:
        return table.options.date_order
    block = table.body.take(columns=list(columns))
    entries = np.unique(block.codes[block.kinds == cells.DATE])
    pairs = filter(None, map(DAY_AND_MONTH.match, block.lexicon.texts(entries).tolist()))
    large = {place for pair in pairs for place in (1, 2) if int(pair[place]) > 12}
    return "day-first" if large == {1} else "month-first" if large == {2} else None


def holds_months(column: ColumnProfile) -> bool:
    """Jan-18 looks like a date, but has no day."""
    texts = column.first_cells
    return 2 * sum(text[0].isalpha() and bool(on_calendar(text)) for text in texts) > len(texts)


def _whole_label(label: str) -> When | None:
    found = read_label(label)
    return found if found and not found.stem else None


def label_units(column: ColumnProfile) -> set[str]:
    """The units and kinds of time that a column's words state, if most of its words state one."""
    body = column.table.body
    is_worded = (body.kinds[:, column.index] == TEXT) | body.lexicon.has_unit[body.codes[:, column.index]]
    if holds_months(column):
        return {DATE}
    if not is_worded.any() or column.distinct > _MOST_LABELS:
        return set()
    texts = dict.fromkeys(body.take(is_worded, [column.index]).column_text(0)[:_MOST_LABELS])
    read = list(filter(None, map(_whole_label, texts)))
    return {one.unit for one in read} if 2 * len(read) >= len(texts) else set()


def _from_labels(table: Table, column: int) -> Times | None:
    profile = ColumnProfile(table, column)
    units = label_units(profile)
    if not units or (units == {UNSTATED} and profile.is_numeric):
        return None
    # Time 0 is the baseline, even where 0 stands for a missing value.
    labels = replace(table, options=replace(table.options, missing=_missing_times(table))).categories(column)
    read = list(map(_whole_label, labels.names))
    is_slip = np.array([not one or one.unit == UNSTATED for one in read])
    if DATE in units and is_slip.any():
        rows = np.flatnonzero(labels.present & is_slip[labels.codes])
        table.findings.reject(table.body, rows, column, "this is not a month, written like the others")
        return Times(np.full(table.row_count, np.nan), True, "year")
    times, dated, unit = place(table, labels.names, read, unit_in(table.names[column]))
    return Times(np.append(times, np.nan)[labels.codes], dated, unit)


def planned_years(column: ColumnProfile) -> Floats | None:
    """Each row's time by labels such as Baseline and Month 6, with NaN for those that state none."""
    if not label_units(column) & set(PER_YEAR):
        return None
    years = [
        one.time / PER_YEAR.get(one.unit, 1) if one and one.unit in (START, *PER_YEAR) else np.nan
        for one in map(_whole_label, column.labels.names)
    ]
    return np.append(years, np.nan)[column.labels.codes]


def states_real_time(units: set[str]) -> bool:
    return bool(units & {*PER_YEAR, DATE})


def _missing_times(table: Table) -> tuple[str, ...]:
    return tuple(code for code in table.options.missing if read_text(code.strip())[1] != 0)


def _from_numbers(table: Table, column: int) -> Times:
    options = replace(table.options, missing=_missing_times(table))
    block, units = table.body.take(columns=[column]), [table.headings[column].unit]
    numbers = read_numbers(block, units, options, table.findings, allow_limits=False)
    times, name = numbers.values[:, 0], table.names[column]
    if (dates := read_packed(table, column, times)) is not None:
        bad = np.flatnonzero(np.isfinite(times) & np.isnan(dates))
        table.findings.reject(table.body, bad, column, "this is not a date, written like the others")
        example = times[np.isfinite(dates)][0]
        table.findings.note(PACKED, f'Numbers such as {example:.10g} in "{name}" were read as dates.')
        return Times(dates, True, "year")
    known = times[np.isfinite(times)]
    is_date = bool(len(known)) and words.mentions(name, words_of_time.DATE) and known.min() > LAST_YEAR
    if is_date and table.has_dtype(column, "iuf"):
        message = f'The numbers in "{name}" were used as they are. For dates, use pandas.to_datetime.'
        table.findings.warn("day-numbers", message)
    elif is_date and known.max() < _LAST_DAY_NUMBER:
        # Spreadsheets, Stata and SAS all count days, and only differences between dates matter here.
        table.findings.note("day-numbers", f'The numbers in "{name}" were read as dates, counted in days.')
        return Times(times / DAYS_PER_YEAR, True, "year")
    elif is_date:
        raise InputError(
            f'"{name}" seems to hold dates stored as plain numbers, such as {known[0]:.0f}. '
            "Format them as dates, such as 2024-03-01."
        )
    unit = unit_in(f"time {numbers.unit}") or unit_in(name)
    return Times(times, False, "" if unit == COUNT and not _are_counts(known) else unit)


def _are_counts(times: Floats) -> bool:
    """Under "Visit", 0, 3, 6, 12 are times in some other unit, and so is an "Age at visit"."""
    distinct = np.unique(times)
    return bool(len(distinct) and distinct[0] <= _LATEST_FIRST_VISIT and (np.diff(distinct) == 1).all())


def _piece(column: ColumnProfile) -> Floats:
    """Its numbers, or those of the months that it names."""
    if column.is_numeric or column.distinct > _MOST_LABELS:
        return column.values
    months = [MONTHS.get(name[:3].lower(), np.nan) for name in column.labels.names]
    return np.append(months, np.nan)[column.labels.codes]


def date_pieces(columns: Sequence[ColumnProfile]) -> list[ColumnProfile]:
    """A column of calendar years, one of their months, and any of days."""
    found = []
    for piece, (low, high) in zip(_PIECES, ((FIRST_YEAR, LAST_YEAR), (1, 12), (1, 31)), strict=True):
        named = (one for one in columns if words_of_time.time_unit(one.title) == piece)
        fitting = (
            one
            for one in named
            if words_of_time.names_time(one.title)
            and one.can_label
            and ((_piece(one) >= low) & (_piece(one) <= high)).sum()
            >= NEARLY_ALL * max(np.isfinite(_piece(one)).sum(), 1)
        )
        if (column := next(fitting, None)) is None:
            break
        found.append(column)
    return found if len(found) > 1 else []


def _from_pieces(table: Table, columns: Sequence[int]) -> Times:
    pieces = date_pieces([ColumnProfile(table, column) for column in columns])
    if len(pieces) < len(columns):
        names = listed([table.names[column] for column in columns])
        raise InputError(f'Only one column can be "Time", but {names} are.')
    year, month, *day = (
        table.numbers([one.index], ask_codes=False).values[:, 0] if one.is_numeric else _piece(one)
        for one in pieces
    )
    dates = calendar_years(year, month, day[0] if day else np.full(len(year), MID_MONTH))
    is_filled = (table.body.kinds[:, list(columns)] >= TEXT).all(axis=1)
    bad = np.flatnonzero(is_filled & np.isnan(dates))
    table.findings.reject(table.body, bad, pieces[-1].index, "with the cells beside it, this makes no date")
    return Times(dates, True, "year")
