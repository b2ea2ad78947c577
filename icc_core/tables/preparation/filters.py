"""Keep only the rows that the user asks for."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from icc_core.messages import InputError, counted, listed
from icc_core.tables.formats.cells import BLANK, TEXT, Mask
from icc_core.tables.structure.table import Table
from icc_core.tables.values.labels import Labels, spelling_key

_OPERATOR = re.compile(r"[!<>=~^≠≤≥]")
_MARKS_AT_ENDS = re.compile(r"^[^\w\s]|[^\w\s]$")


@dataclass(frozen=True)
class _Condition:
    text: str
    column: int
    is_negated: bool
    value: str


def apply_conditions(table: Table, is_restored: Mask) -> None:
    """Keep the rows that meet `where`: any one = of each column, and every !=."""
    conditions = [_parsed(table, text) for text in table.options.where]
    if not conditions:
        return
    wanted: dict[int, Mask] = {}
    is_kept = np.ones(table.row_count, bool)
    for condition in conditions:
        matches = _rows_with(table, condition)
        if condition.is_negated:
            is_kept &= ~matches
        else:
            wanted[condition.column] = wanted.get(condition.column, False) | matches
    for matches in wanted.values():
        is_kept &= matches
    if not is_kept.any():
        raise InputError(f"No row meets all of {listed(table.options.where)}.")
    for condition in conditions:
        if condition.is_negated and condition.value:
            _warn_of_blanks(table, condition, is_kept)
    verb = "does not meet" if any(condition.is_negated for condition in conditions) else "not"
    table.drop(~is_kept & ~is_restored, f"{verb} {', '.join(table.options.where)}")


def _parsed(table: Table, text: str) -> _Condition:
    """A name or a value may itself hold = or <, so each = is tried as the operator."""
    names = []
    for sign in re.finditer("!?=", text):
        name = text[: sign.start()].strip()
        column = table.find(name)
        # Columns are found whatever their punctuation, which would make "Age>" of Age>=65 mean Age.
        if column is not None and not _marks(name) - _marks(table.names[column]):
            return _Condition(text, column, sign[0] == "!=", text[sign.end() :].strip())
        names.append(name)
    if names and names[0] and not _OPERATOR.search(names[0]):
        table.column(names[0])
    raise _not_a_condition(text)


def _marks(name: str) -> Counter[str]:
    return Counter(_OPERATOR.findall(name) + _MARKS_AT_ENDS.findall(name))


def _not_a_condition(text: str) -> InputError:
    return InputError(
        f'"{text}" is not a condition that can be used. Write it as COLUMN=VALUE to keep rows, or as '
        "COLUMN!=VALUE to leave them out. There is no other comparison, so give a condition for each value."
    )


def _labels(table: Table, column: int) -> Labels:
    # Further right, a sparse column is more likely a flag than merged cells.
    return table.filled_labels(column) if column < 2 else table.labels(column)


def _rows_with(table: Table, condition: _Condition) -> Mask:
    column, value = condition.column, condition.value
    if not value:
        return ~table.labels(column).present | _is_spelt_missing(table, column)
    labels, key = _labels(table, column), spelling_key(value)
    codes = [code for code, name in enumerate(labels.names) if spelling_key(name) == key]
    if not codes and _OPERATOR.match(value):
        raise _not_a_condition(condition.text)
    if not codes:
        raise InputError(f'No row has "{value}" in "{table.names[column]}", only {listed(labels.names, 20)}.')
    if column < 2 and table.is_written_once(column):
        message = f'Blank cells in "{table.names[column]}" were given the entry above them.'
        table.findings.note("filled-down", message)
    return np.isin(labels.codes, codes)


def _is_spelt_missing(table: Table, column: int) -> Mask:
    kinds = table.body.kinds[:, column]
    return (kinds > BLANK) & (kinds < TEXT)


def _warn_of_blanks(table: Table, condition: _Condition, is_kept: Mask) -> None:
    is_unknown = ~_labels(table, condition.column).present | _is_spelt_missing(table, condition.column)
    rows, name = np.flatnonzero(is_unknown & is_kept), table.names[condition.column]
    if len(rows):
        table.findings.warn(
            "blank-in-filter",
            f'{condition.text} kept {counted(len(rows), "row")} in which "{name}" is blank or missing, from '
            f'{table.body.row_name(rows[0])} on. To leave such rows out too, add the condition "{name}!=".',
        )
