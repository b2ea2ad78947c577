"""Each cell's limit, from its column's heading, a row of limits, or a column of limits."""

from collections.abc import Mapping, Sequence

import numpy as np

from icc_core.messages import InputError
from icc_core.tables.laboratory.companions import companions, is_bare, names_another
from icc_core.tables.laboratory.names import name_of
from icc_core.tables.roles import words, words_of_samples
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.structure.table import Table
from icc_core.tables.values.stated_limits import QUANTIFICATION, StatedLimit, is_unquantified, limit_of
from icc_core.values import Floats


def is_named_as_limit(column: ColumnProfile) -> bool:
    """DL or RL must stand alone, or with the name of another column."""
    table, at = column.table, column.index
    name = name_of(table, at).whole
    if not words.mentions(name, words_of_samples.SHORT_LIMIT):
        return words.mentions(name, words_of_samples.LIMIT)
    is_borne_out = words.tokens(name)[-1] in words_of_samples.SHORT_LIMIT or column.repeats >= column.distinct
    is_short_form = is_bare(table, at) or (is_borne_out and names_another(table, at))
    return is_short_form or words.mentions(name, words_of_samples.LIMIT)


def cell_limits(
    table: Table,
    values: Sequence[int],
    given: Sequence[int],
    in_row: Mapping[int, Sequence[StatedLimit]],
    is_shared: bool,
) -> dict[int, Floats]:
    """For each value column, the limit in each row, or NaN.

    Once some results read "<LOQ", everything under that higher limit must count as below it.
    """
    unquantified = {column: is_unquantified(table, column) for column in values}
    higher = [column for column in given if words.mentions(table.names[column], QUANTIFICATION)]
    lower = [column for column in given if column not in higher]
    by_lower, by_higher = (companions(table, values, part, is_shared) for part in (lower, higher))
    found = {}
    for column in values:
        stated = limit_of(table, column, in_row.get(column, ()))
        limits = np.full(table.row_count, stated.value if stated else np.nan)
        is_higher = stated is not None and stated.is_of_quantification
        preferred = by_lower | by_higher if unquantified[column].any() else by_higher | by_lower
        if (source := preferred.get(column)) is not None:
            _check_units(table, column, source)
            own = table.numbers([source], allow_limits=True, ask_codes=False).values[:, 0]
            table.findings.reject(table.body, np.flatnonzero(own <= 0), source, "a limit must be above 0")
            limits = np.where(np.isnan(own), limits, own)
            is_higher = source in higher
        if not is_higher:
            limits[unquantified[column]] = np.nan
        found[column] = limits
    return found


def _check_units(table: Table, values: int, limits: int) -> None:
    units = [name_of(table, column).unit for column in (values, limits)]
    is_stated = all(map(words_of_samples.CONCENTRATION_UNIT.fullmatch, units))
    if is_stated and len(set(map(words_of_samples.concentration_key, units))) > 1:
        raise InputError(
            f'"{table.names[limits]}" is not in the unit of "{table.names[values]}". '
            "Convert it, or leave it out."
        )
