"""Times that cannot be what was meant: a mistyped year, or two values at one time."""

import numpy as np
import pandas as pd

from icc_core.messages import counted, listed
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.within import Subjects
from icc_core.tables.roles.words_of_time import UNITS
from icc_core.tables.structure.findings import accepting, answer
from icc_core.tables.structure.table import Table
from icc_core.tables.values.factor import Factor
from icc_core.tables.values.labels import joint_codes
from icc_core.trends.columns import SUBJECT, VISIT
from icc_core.trends.entries import Entries
from icc_core.trends.time_labels import COUNT
from icc_core.trends.times import planned_years
from icc_core.values import Codes, Floats

_REPEATS, _STRAYS = "same-time", "stray-times"
_MOST_PARTS = 8  # of a subject, each with its own trend
_FEWEST_SUBJECTS = 4  # from whom to learn the usual gap
_LONG_GAP = 4  # times the upper quartile of the subjects' longest gaps
_IN_ORDER = 0.95  # share of the steps, in a sheet that is kept in order of time
_ON_SCHEDULE = 0.25  # years from the planned time
_PUNCTUAL = 1 / 12  # years from the usual gap, within which most visits lie if there is a schedule
_FEWEST_AT_TURN = 8  # subjects, from whom to learn when a visit is due


def ask_about_strays(table: Table, roles: Roles, entries: Entries, subject: Codes) -> None:
    """A wrong year hides among dates that span years, but not among one subject's own."""
    if _STRAYS in table.options.accept or entries.time_columns.min() < 0:
        return
    found = _cut_off(entries.time, subject)
    if entries.dated:
        found = np.union1d(found, _against_visits(table, roles, entries, subject))
        # A date out of turn upsets the gaps beside it, so the ends are judged in other subjects alone.
        others = np.flatnonzero(np.isfinite(entries.time) & ~np.isin(subject, subject[found]))
        found = np.union1d(found, others[_years_out(entries.time[others], subject[others])])
    else:  # a late visit that others share is on the schedule
        cells_once = np.unique(joint_codes([entries.rows, entries.time_columns]), return_index=True)[1]
        times, counts = np.unique(entries.time[cells_once], return_counts=True)
        found = found[np.isin(entries.time[found], times[counts == 1])]
    if not len(found):
        return
    body = table.body
    cells = list(dict.fromkeys(zip(entries.rows[found], entries.time_columns[found], strict=True)))
    shown = [f'"{body.text(*cell)}" in {body.place(*cell)}' for cell in cells]
    fact = f"{listed(shown)} {'do' if len(cells) > 1 else 'does'} not fit among the subject's other visits."
    table.findings.ask(
        _STRAYS,
        f"{fact} Is the {'year' if entries.dated else 'time'} mistyped? If you know it, correct the cell.",
        answer("Mistyped: leave out", corrections={body.address(*cell): "" for cell in cells}),
        accepting("Right as written", _STRAYS),
        in_frame=("possible-slip", f"{fact} Every time was used as it is."),
    )


def _cut_off(time: Floats, subject: Codes) -> Codes:
    """The visits on the lesser side of a gap that is far longer than is usual, and than most follow-up."""
    order = np.lexsort((time, subject))
    owners = subject[order]
    gaps = np.where(np.diff(owners) == 0, np.diff(time[order]), 0)
    longest, lengths = np.zeros(subject.max() + 1), np.bincount(owners[1:], gaps)
    np.maximum.at(longest, owners[1:], gaps)
    if np.count_nonzero(longest) < _FEWEST_SUBJECTS:
        return order[:0]
    usual, length = (np.quantile(one[one > 0], 0.75, method="lower") for one in (longest, lengths))
    found, middle = [order[:0]], np.median(time)
    for at in np.flatnonzero(gaps > max(_LONG_GAP * usual, length)):
        first, last = np.searchsorted(owners, [owners[at], owners[at] + 1])
        sides = order[first : at + 1], order[at + 1 : last]
        found.append(min(sides, key=lambda side: (len(side), -abs(time[side].mean() - middle))))
    return np.unique(np.concatenate(found))


def _against_visits(table: Table, roles: Roles, entries: Entries, subject: Codes) -> Codes:
    """Dates that disagree with their visits' labels or numbers, or else with the order of the sheet."""
    subjects, turns = Subjects(subject), np.arange(len(subject), dtype=float)
    for column in (ColumnProfile(table, at) for at in roles.free if not roles.columns(VISIT)):
        if (planned := planned_years(column)) is not None:
            if subjects.steps(planned[entries.rows]).any():
                return np.union1d(
                    _off_schedule(entries.time - planned[entries.rows], subject),
                    _out_of_turn(entries.time, subject, planned[entries.rows]),
                )
        elif column.means(UNITS[COUNT]) and column.is_numeric:
            turns = column.values[entries.rows]
    return _out_of_turn(entries.time, subject, turns)


def _off_schedule(starts: Floats, subject: Codes) -> Codes:
    """Each date less its planned time gives the subject's start, which a mistyped year moves."""
    by_subject = pd.Series(starts).groupby(subject)
    lateness = np.abs(starts - by_subject.transform("median").to_numpy())
    lateness[by_subject.transform("count").to_numpy() < 3] = np.nan  # of two, either may be wrong
    known = lateness[np.isfinite(lateness)]
    if not len(known) or np.quantile(known, _IN_ORDER) > _ON_SCHEDULE:
        return subject[:0]
    return np.flatnonzero(lateness > 1 - _ON_SCHEDULE)


def _years_out(time: Floats, subject: Codes) -> Codes:
    """First or last dates that lie whole years off the schedule which the other subjects keep."""
    order = np.lexsort((time, subject))
    visits = pd.Series(time[order]).groupby(subject[order])
    gaps, turns, counts = visits.diff(), visits.cumcount(), visits.transform("size")
    due = gaps.groupby(turns).median().where(turns.value_counts().sort_index() >= _FEWEST_AT_TURN)
    lateness = gaps - turns.map(due)
    if not lateness.dropna().abs().lt(_PUNCTUAL).mean() > 0.6:
        return order[:0]
    years = lateness.round()
    is_out = (years != 0) & ((lateness - years).abs() < _ON_SCHEDULE) & (counts > 2)
    is_out &= (turns == 1) | (turns == counts - 1)
    # Missed visits explain as much, unless it takes several and others missed none, or the study was over.
    is_one_missed = (lateness - (turns + 1).map(due).fillna(turns.map(due))).abs() < _ON_SCHEDULE
    is_alone = ~is_one_missed & (lateness.abs() > 3 * lateness[~is_out | is_one_missed].abs().max())
    spans = visits.transform("max") - visits.transform("min")
    longest = spans[turns == 0].nlargest(_FEWEST_AT_TURN)
    end = longest.median()
    is_overrun = (end - longest.min() < _ON_SCHEDULE) & ((spans - end - years).abs() < _ON_SCHEDULE)
    is_out &= is_alone | (is_overrun & (years > 0))
    return order[np.flatnonzero(is_out) - (turns[is_out] == 1).to_numpy()]


def _out_of_turn(time: Floats, subject: Codes, turns: Floats) -> Codes:
    """Dates that break the order of the visits, and would keep it in another year."""
    order = np.lexsort((turns, subject))
    order = order[np.isfinite(turns[order])]
    years, is_same = time[order], np.diff(subject[order]) == 0
    steps = np.diff(years)[is_same]
    if not len(steps) or max((steps >= 0).mean(), (steps <= 0).mean()) < _IN_ORDER:
        return order[:0]
    years = years * np.sign((steps >= 0).mean() - 0.5)
    before = np.r_[-np.inf, np.where(is_same, years[:-1], -np.inf)]
    after = np.r_[np.where(is_same, years[1:], np.inf), np.inf]
    is_odd = ((years < before) | (years > after)) & (before <= after)
    is_inner = np.isfinite(before) & np.isfinite(after)
    fits_moved = np.ceil(before - years) <= np.floor(after - years)
    inner = is_odd & is_inner & fits_moved
    # A first or last row has one neighbour to go by, and is blamed only if that one is not.
    return order[inner | (is_odd & ~is_inner & ~np.roll(inner, 1) & ~np.roll(inner, -1))]


def ask_about_repeats(table: Table, roles: Roles, entries: Entries, subject: Factor, lines: Codes) -> None:
    """Two values at one time may be two eyes or two outcomes, which must not share a line."""
    visits = joint_codes([lines, np.unique(entries.time, return_inverse=True)[1]])
    repeats = len(visits) - int(visits.max()) - 1
    if not repeats:
        return
    if _REPEATS in table.options.accept:
        table.findings.note(
            _REPEATS, f"{counted(repeats, 'value')} at a subject's earlier time counted as further visits."
        )
        return

    def parts_them(column: int) -> bool:
        own = table.labels(column).codes[entries.rows]
        parts = len(np.unique(joint_codes([subject.codes, own])))
        are_lasting = parts <= min(_MOST_PARTS * len(subject.names), len(visits) / 2)
        return are_lasting and len(np.unique(joint_codes([visits, own]))) == len(visits)

    first, second = np.flatnonzero(visits == np.argmax(np.bincount(visits) > 1))[:2]
    places = list(dict.fromkeys(table.body.row_name(row) for row in entries.rows[[first, second]]))
    ids = {table.names[column]: SUBJECT for column in roles.columns(SUBJECT)}
    splits = [
        answer(f'Each "{table.names[column]}" has its own trend', roles=ids | {table.names[column]: SUBJECT})
        for column in filter(parts_them, roles.free)
    ]
    fact = (
        f'"{subject.names[subject.codes[first]]}" has two values at one time ({listed(places)}), '
        f"and {counted(repeats, 'value')} in all repeat a time."
    )
    table.findings.ask(
        _REPEATS,
        f"{fact} If rows were copied, remove them. Otherwise:",
        *splits,
        accepting("They are separate measurements of the same thing", _REPEATS),
        in_frame=(_REPEATS, f"{fact} They counted as further visits."),
    )
