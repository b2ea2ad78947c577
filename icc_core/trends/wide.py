"""Sheets with a column for each visit: which columns those are."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from icc_core.messages import listed
from icc_core.tables.roles import words, words_of_time
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.subjects import FEWEST_IDS
from icc_core.tables.roles.within import Subjects, find_followed
from icc_core.trends.sides import side_by_side, without_side
from icc_core.trends.time_labels import START, UNSTATED, When, read_label, says_when
from icc_core.trends.times import label_units
from icc_core.trends.visits import PER_YEAR

Series = list[ColumnProfile]

_ALIKE = 0.5  # a correlation with the mean of the visits
_MOST_ROWS_EACH = 2.2  # of a subject in a wide sheet, who may have two sides
_FEWEST_ACROSS = 3  # subjects, in a sheet with a column for each


def when(column: ColumnProfile) -> When | None:
    heading = column.heading
    written = words.without_unit(heading.written)
    for brackets in ("({})", "[{}]") if heading.unit and not words_of_time.time_unit(heading.unit) else ():
        written = written.replace(brackets.format(heading.unit), "")
    return read_label(written)


def series_among(columns: Sequence[ColumnProfile]) -> list[Series]:
    """Columns whose headings differ only in the time. A bare "Baseline" joins those that lack one."""
    by_stem: dict[tuple[str, ...], dict[ColumnProfile, When]] = defaultdict(dict)
    for column in columns:
        if found := when(column):
            by_stem[found.stem][column] = found
    bare = by_stem[()]
    starts = {one: found for one, found in bare.items() if found.unit == START}
    for members in by_stem.values() if len(starts) == len(bare) else ():
        if all(found.time != 0 for found in members.values()):
            members |= starts
    timed = (
        one for one in by_stem.values() if len({at.time for at in one.values() if at.unit != UNSTATED}) > 1
    )
    return [sorted(members, key=lambda column: column.index) for members in timed]


def visit_series(columns: Sequence[ColumnProfile]) -> list[Series]:
    """The measurements that have a column for each visit, the longest first. None in a long table."""
    # A late visit may hold more remarks, such as "lost", than numbers.
    numeric = [one for one in columns if one.number_share > 0 and not one.mentions(words_of_time.DATE)]
    dates = _holding_dates(columns)
    ranked = sorted(series_among([one for one in numeric if not _holds_age(one)]), key=len, reverse=True)
    ranked = _with_both_sides(ranked) or [
        series for series in _repeated(numeric) if _dates_beside(series, dates)
    ]
    if not ranked:
        return []
    # The columns of an array are called 0, 1 and 2.
    named = {one for series in ranked for one in series if not one.title.isdigit()}
    others = [one for one in columns if one not in named and not _holds_age(one)]
    followed = find_followed(others)
    if followed.column is None:
        return ranked
    rows = followed.column.table.row_count
    subjects = Subjects.of([followed.column], rows)
    is_id = followed.is_settled or subjects.count >= FEWEST_IDS
    clocks = [one for one in others if says_when(one.title) and not when(one)]
    if is_id and subjects.recur and any(map(subjects.varies, clocks)):
        return []
    is_timed = any(found and found.unit in PER_YEAR for found in map(when, ranked[0]))
    is_long = (is_id or followed.column in ranked[0]) and rows > _MOST_ROWS_EACH * subjects.count
    return [] if is_long and not is_timed else ranked


def _with_both_sides(ranked: list[Series]) -> list[Series]:
    """The visits of the right eye and those of the left are one measurement."""
    merged: list[Series] = []
    by_rest: dict[str, Series] = {}
    for series in ranked:
        first = by_rest.setdefault(without_side(series[-1].heading.written), series)
        if first is not series and side_by_side([one.heading.written for one in first + series]):
            first += series
        else:
            merged.append(series)
    return merged


def has_visits_down(columns: Sequence[ColumnProfile]) -> bool:
    """Whether the first column lists the visits, and each of the others is a subject's."""
    if len(columns) <= _FEWEST_ACROSS or columns[0].repeats or not all(one.is_numeric for one in columns[1:]):
        return False
    if any(found and found.unit in (START, *PER_YEAR) for found in map(when, columns[1:])):
        return False
    return says_when(columns[0].title) or bool(label_units(columns[0]) & set(PER_YEAR))


def _holding_dates(columns: Sequence[ColumnProfile]) -> Series:
    return [one for one in columns if one.table.date_share(one.index) > 0.5]


def _holds_age(column: ColumnProfile) -> bool:
    """At one visit, as "age2" does."""
    found = when(column) if column.is_numeric and column.mentions(words_of_time.AGE) else None
    return bool(found and set(found.stem) <= words_of_time.AGE)


def _repeated(columns: Sequence[ColumnProfile]) -> list[Series]:
    by_heading = defaultdict(list)
    for column in columns:
        by_heading[column.heading.written].append(column)
    return [series for heading, series in by_heading.items() if heading and len(series) > 1]


def _dates_beside(series: Series, dates: Series) -> Series:
    """Under Date, IOP, Date, IOP the place alone says which date is whose."""
    for own in _repeated(dates):
        if len(own) == len(series):
            offsets = {date.index - one.index for date, one in zip(own, series, strict=True)}
            if len(offsets) == 1 and abs(offsets.pop()) < series[1].index - series[0].index:
                return own
    return []


def look_alikes(series: Series, columns: Sequence[ColumnProfile]) -> Series:
    """Columns that hold what the visits do, under a heading that does not match theirs."""
    visits = pd.DataFrame({one.index: one.values for one in series})
    level, (low, high) = visits.mean(axis=1), visits.stack().quantile([0.05, 0.95])

    def is_alike(values: pd.Series) -> bool:
        both = values.notna() & level.notna()
        varies = values[both].nunique() > 2 and level[both].nunique() > 2
        return varies and low <= values.median() <= high and values.corr(level) > _ALIKE

    rest = [one for one in columns if one not in series and not one.mentions(words.SUMMARY)]
    return [one for one in rest if one.is_numeric and is_alike(pd.Series(one.values))]


def times_in(visits: Series) -> list[When | None]:
    """Under another name, a bare number may be in any unit, and a second number may be part of the time."""
    read = [
        found and replace(found, stem=tuple(filter(without_side, found.stem))) for found in map(when, visits)
    ]
    usual = Counter(one.stem for one in read if one).most_common(1)

    def is_clear(one: When) -> bool:
        own = set(one.stem) - set(usual[0][0])
        return one.stem == usual[0][0] or bool(one.unit and all(map(str.isalpha, own)))

    return [one if one and is_clear(one) else None for one in read]


def visit_key(column: ColumnProfile) -> tuple[float, str] | None:
    """What "Date 2", "Visit 2 date" and "eGFR_2" have in common."""
    if (found := when(column)) is None:
        return None
    return (found.time if found.unit != UNSTATED else 0, found.unit.replace("visit", ""))


def dates_of(series: Series, columns: Sequence[ColumnProfile]) -> Series:
    """A column of dates for each of these visits, or else of ages where the visits are only numbered."""
    keys, dates = list(map(visit_key, series)), _holding_dates(columns)
    sides = 2 if side_by_side([one.heading.written for one in series]) else 1
    is_timed = any(key and key[1] in PER_YEAR for key in keys)
    for clocks in (dates, [] if is_timed else filter(_holds_age, columns)):
        by_key = {visit_key(one): one for one in clocks}
        if None not in keys and len(set(keys)) * sides == len(keys) and set(keys) <= set(by_key):
            return [by_key[key] for key in keys]
    return _dates_beside(series, dates)


def described(series: Series) -> str:
    return listed([column.name for column in series], 3)
