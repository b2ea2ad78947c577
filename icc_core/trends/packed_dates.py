"""Dates that were written as one number: 201702, 2017.02, 022017, 20170220, 1702."""

import numpy as np

from icc_core.tables.roles.within import NEARLY_ALL
from icc_core.tables.structure.findings import accepting, answer
from icc_core.tables.structure.table import Table
from icc_core.trends.time_labels import calendar_years, full_years
from icc_core.trends.visits import FIRST_YEAR, LAST_YEAR
from icc_core.values import Floats

MID_MONTH = 15
PACKED = "packed-dates"  # once accepted, a few rows need not show it again
_FEWEST_MONTHS = 4
_SHORT_YEARS, _PLAIN_TIMES = "short-years", "plain-times"
_ORDERS = {"day-first": "The day", "month-first": "The month"}


def _readings(numbers: Floats, fewest_months: int = _FEWEST_MONTHS) -> dict[str, Floats]:
    """The ways in which nearly all are dates with a four-digit year, as years since 1970."""
    known = numbers[np.isfinite(numbers)]
    middle = np.median(known) if len(known) else 0
    # Decimal years do not keep to .01 to .12.
    if FIRST_YEAR < middle < LAST_YEAR and len(np.unique((known % 1).round(6))) >= fewest_months:
        numbers = (numbers * 100).round(6)
    elif 1 < middle < 13 and FIRST_YEAR < np.median(known % 1) * 10_000 < LAST_YEAR:
        # Times such as 1.2 and 2.2 are not months of the year 2000.
        numbers = (numbers * 10_000).round(6) if ((known * 100).round(6) % 1).any() else numbers
    elif middle < 10_000:
        return {}
    numbers = np.where(numbers % 1 > 0, np.nan, numbers)
    high, low = np.divmod(numbers, 10_000)
    mid = np.full(len(numbers), MID_MONTH)
    ways = {
        "year and month": (*np.divmod(numbers, 100), mid),
        "year first": (high, *np.divmod(low, 100)),
        "month and year": (low, high, mid),
        "day-first": (low, high % 100, high // 100),
        "month-first": (low, high // 100, high % 100),
    }
    if len(np.unique(high[np.isfinite(high)])) < fewest_months:  # 12001 to 12180 may be serial numbers
        del ways["month and year"]
    found = {
        way: calendar_years(np.where((year >= FIRST_YEAR) & (year <= LAST_YEAR), year, np.nan), month, day)
        for way, (year, month, day) in ways.items()
    }
    return {way: dates for way, dates in found.items() if np.isfinite(dates).sum() >= NEARLY_ALL * len(known)}


def unpacked(numbers: Floats) -> Floats | None:
    return next(iter(_readings(numbers).values()), None)


def read_packed(table: Table, column: int, numbers: Floats) -> Floats | None:
    """As `unpacked`, but what may be read in two ways is asked about."""
    name, options = table.names[column], table.options
    are_dates = PACKED in options.accept
    readings = _readings(numbers, 1 if are_dates else _FEWEST_MONTHS)
    if set(readings) == set(_ORDERS):
        if not options.date_order:
            answers = (answer(label, date_order=order) for order, label in _ORDERS.items())
            table.findings.ask("date-order", f'Does the day or the month come first in "{name}"?', *answers)
        return readings[options.date_order or "day-first"]
    if readings or _PLAIN_TIMES in options.accept or (dates := _with_short_years(numbers, are_dates)) is None:
        return next(iter(readings.values()), None)
    if _SHORT_YEARS in options.accept:
        return dates
    if are_dates:  # the study's years have four digits, so these are plain times
        return None
    fact = (
        f'Numbers such as {np.nanmax(numbers):.0f} in "{name}" may be dates that start with a two-digit year.'
    )
    table.findings.ask(
        _SHORT_YEARS,
        f"{fact} Are they?",
        accepting("Yes: the year, then the month", _SHORT_YEARS),
        accepting("No: they are times as written", _PLAIN_TIMES),
        in_frame=(_SHORT_YEARS, f"{fact} They were used as they are."),
    )
    return None


def _with_short_years(numbers: Floats, are_dates: bool) -> Floats | None:
    """1702 or 170220. Every one must fit, in several years and months, as 2001 to 2012 do not."""
    is_known = np.isfinite(numbers)
    for packed in (numbers * 100 + MID_MONTH, numbers):
        year, month = packed // 10_000, packed // 100 % 100
        dates = calendar_years(np.where(year < 100, full_years(year), np.nan), month, packed % 100)
        is_varied = len(set(year[is_known])) > 1 and len(set(month[is_known])) >= _FEWEST_MONTHS
        is_varied = is_varied or (are_dates and 0 not in year)  # 1, 2, 3 are plain times
        if is_varied and np.isfinite(dates[is_known]).all() and not (numbers[is_known] % 1).any():
            return dates
    return None
