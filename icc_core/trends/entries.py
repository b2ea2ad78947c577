"""Each measured value with its time and its place in the sheet, from a long table or a wide one."""

from dataclasses import dataclass, replace

import numpy as np

from icc_core.messages import InputError, listed
from icc_core.tables.formats.cells import Mask
from icc_core.tables.options import IGNORE
from icc_core.tables.roles import words, words_of_time
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.structure.findings import accepting, answer
from icc_core.tables.structure.table import Table
from icc_core.tables.values.dates import read_dates
from icc_core.tables.values.missing_codes import ask_about_codes, ask_about_slips
from icc_core.tables.values.numbers import unit_key
from icc_core.trends import wide
from icc_core.trends.column_rules import states_units
from icc_core.trends.columns import TIME, VALUE, VISIT
from icc_core.trends.sides import side_by_side, without_side
from icc_core.trends.time_labels import place
from icc_core.trends.times import Times, date_order, read_times
from icc_core.trends.visits import DAYS_PER_YEAR
from icc_core.values import Codes, Floats

_SAME_UNIT = "same-unit"


@dataclass(frozen=True, eq=False)
class Entries:
    """The arrays have an item for each value, row after row."""

    rows: Codes
    time_columns: Codes  # -1 where the heading gives the time
    time: Floats
    value: Floats
    dated: bool
    time_unit: str
    name: str
    unit: str
    is_left: Mask | None = None  # where left and right have columns of their own

    def take(self, kept: Mask) -> "Entries":
        arrays = ("rows", "time_columns", "time", "value")
        taken = {name: getattr(self, name)[kept] for name in arrays}
        return replace(self, **taken, is_left=None if self.is_left is None else self.is_left[kept])

    def filled(self, table: Table) -> Mask:
        return np.bincount(self.rows, minlength=table.row_count) > 0


def read_entries(table: Table, roles: Roles, is_study: bool = True) -> Entries:
    """Only a whole study has enough values to tell which of them stand apart."""
    columns = roles.columns(VISIT) or roles.columns(VALUE)
    sides = side_by_side([table.headings[column].written for column in columns])
    if sides and not is_study:
        raise InputError("The sheet's rows hold both sides. Give the times and values of one side.")
    if not (sides or roles.columns(VISIT)):
        columns = [roles.one(VALUE)]
    numbers = table.numbers(columns, ask_codes=is_study)
    if is_study:
        ask_about_slips(table.body.take(columns=columns), numbers.values, table.options, table.findings)
    if roles.columns(VISIT):
        (times, dated, time_unit), clocks = _wide_times(table, roles)
        name = _measure(table, columns)
    else:
        clocks, name = roles.columns(TIME) or [roles.one(TIME)], table.headings[columns[0]].written
        times, dated, time_unit = read_times(table, clocks)
        if is_study and not dated:
            _ask_about_times(table, clocks[0], times)
    rows, across = np.nonzero(np.isfinite(numbers.values))
    time = np.broadcast_to(
        times.reshape(-1, len(columns) if roles.columns(VISIT) else 1), numbers.values.shape
    )[rows, across]
    _reword_categories(table)
    stated = _unit_in_columns(table, roles, rows)
    value, unit = numbers.values[rows, across], numbers.unit or stated
    time_columns = np.array(clocks)[across if roles.columns(VISIT) else 0 * across]
    is_left = (np.array(sides) == "left")[across] if sides else None
    name = without_side(name) if sides else name
    return Entries(rows, time_columns, time, value, dated, time_unit, name, unit, is_left)


def _wide_times(table: Table, roles: Roles) -> tuple[Times, list[int]]:
    """The times, and for each visit the column that holds its dates."""
    visits, clocks = ([ColumnProfile(table, at) for at in roles.columns(role)] for role in (VISIT, TIME))
    if roles.columns(VALUE) or len(visits) < 2:
        raise InputError('Give the role "One visit" to every visit\'s column, and "Value" to none.')
    units = {unit_key(one.heading.unit): one for one in visits if one.heading.unit}
    if len(units) > 1:
        stated = listed([f'"{one.name}" is in {one.heading.unit}' for one in units.values()])
        raise InputError(f"{stated}. Convert the visits to one unit in the file.")
    if not clocks:
        times = place(table, [one.name for one in visits], wide.times_in(visits))
        return Times(*times), [-1] * len(visits)
    columns = [one.index for one in wide.dates_of(visits, clocks)]
    if not columns:
        raise InputError(
            'With a column for each visit, "Time" needs a column of dates for each, named to match, such as '
            '"Date 1" for "Score 1". Without them the headings give the times.'
        )
    if all(one.is_numeric for one in clocks):  # ages
        return Times(table.numbers(columns).values, False, ""), columns
    # One visit's dates may settle the order of day and month for the others.
    options = replace(table.options, date_order=date_order(table, columns))
    days = [read_dates(table.body.take(columns=[column]), options, table.findings) for column in columns]
    return Times(np.column_stack(days) / DAYS_PER_YEAR, True, "year"), columns


def _measure(table: Table, columns: list[int]) -> str:
    """What the headings say besides the time, as they spell it."""
    last = ColumnProfile(table, columns[-1])
    found, written = wide.when(last), last.heading.written
    if written == table.headings[columns[0]].written:
        return written
    parts = written.replace("_", " ").replace(".", " ").split()
    return " ".join(part for part in parts if found and {*words.tokens(part)} <= {*found.stem})


def _ask_about_times(table: Table, column: int, times: Floats) -> None:
    block = table.body.take(columns=[column])
    if not ColumnProfile(table, column).is_numeric:
        return
    # Visits at 0 and at 9 months are the rule, however far they stand from the others.
    unusual = np.where(np.isin(times, (0, 9)), np.nan, times)[:, None]
    ask_about_codes(block, unusual, table.options, table.findings, [table.names[column]])
    ask_about_slips(block, times[:, None], table.options, table.findings)


def _reword_categories(table: Table) -> None:
    """Words need a number here too, but the usual question about them speaks of ICCs."""
    table.findings.questions = [
        replace(one, text=f"A trend needs numbers in place of {listed(one.categories)}.")
        if one.code == "levels"
        else one
        for one in table.findings.questions
    ]


def _unit_in_columns(table: Table, roles: Roles, rows: Codes) -> str:
    """The one unit that a column gives the values. Several, of values or of times, are a question."""
    found = ""
    for column in (ColumnProfile(table, at) for at in range(len(table.names)) if roles.of(at)[0] == IGNORE):
        if not states_units(column):
            continue
        codes = column.labels.codes[rows]
        counts = np.bincount(codes[codes >= 0])
        units = [column.labels.names[code] for code in np.argsort(-counts) if counts[code]]
        if len(set(map(unit_key, units))) == 1 and not words_of_time.time_unit(units[0]):
            found = units[0] if words.means(column.title, words.UNIT | words.SCORE) else found
        elif len(set(map(unit_key, units))) > 1 and _SAME_UNIT not in table.options.accept:
            table.findings.ask(
                "unit-column",
                f'"{column.name}" gives different units: {listed(units)}. Units are never converted. '
                "Convert the numbers in the file, or say how to go on.",
                *(
                    answer(f"Use only the rows in {one}", where=(f"{column.name}={one}",))
                    for one in units[:3]
                ),
                accepting("The numbers that I follow are all in one unit", _SAME_UNIT),
            )
    return found
