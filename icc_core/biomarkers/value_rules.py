"""Evidence on which columns of numbers hold concentrations."""

from functools import partial

import numpy as np

from icc_core.biomarkers.sample_rules import is_binary, known_values, name_in
from icc_core.tables.laboratory.names import are_repeats, is_logged
from icc_core.tables.roles import words, words_of_samples
from icc_core.tables.roles.comparison import IN_STEP, agreement
from icc_core.tables.roles.evidence import Kind, Strength, opposing, supporting
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.resolver import Candidates, Found, Rule
from icc_core.tables.roles.subjects import is_written_as_ids
from icc_core.tables.roles.within import BEYOND_CHANCE, Subjects

_WIDE_SPREAD = 0.25  # the SD of the logs: a GSD of 1.3, which weights and temperatures do not reach
_NO_SIGN = 0.2  # a p-value
_MOST_CODES = 12


def rules(people: Subjects, is_arranged: bool) -> list[Rule]:
    """`is_arranged` where it is not in question whether columns are repeats or chemicals."""
    series = [] if is_arranged else [_beside_series]
    return [partial(_clerical, people), _named, *series, partial(_unlike, people), partial(_like, people)]


def _clerical(people: Subjects, candidates: Candidates) -> Found:
    for column in candidates.remaining:
        table = column.table
        if table.is_index(column.index) or table.has_dtype(column.index, "b"):
            yield column, opposing(Kind.STRUCTURE, Strength.DECISIVE, "is an index, or true and false")
        elif column.has_undetected:
            yield column, supporting(Kind.STRUCTURE, Strength.DECISIVE, "has results below detection")
        elif len(candidates.remaining) == 1:
            continue
        elif column.is_counter or is_binary(column):
            yield column, opposing(Kind.NUMBERS, Strength.DECISIVE, "holds row numbers, or only 0 and 1")
        elif people.recur and not people.varies(column):
            yield (
                column,
                opposing(Kind.STRUCTURE, Strength.DECISIVE, "is the same in all of a person's samples"),
            )


def _names_value(column: ColumnProfile) -> bool:
    return words.means(name_in(column).whole, words_of_samples.VALUE)


def _names_chemical(column: ColumnProfile) -> bool:
    name = name_in(column)
    has_unit = words_of_samples.CONCENTRATION_UNIT.search(name.unit)
    return bool(has_unit) or words.mentions(name.whole, words_of_samples.CHEMICAL)


def _names_other(column: ColumnProfile) -> bool:
    is_id = words.names_subjects(column.title) and column.can_label
    return is_id or words.mentions(name_in(column).stem, words_of_samples.NOT_CONCENTRATION)


def _named(candidates: Candidates) -> Found:
    columns = candidates.remaining
    generic = [column for column in columns if _names_value(column)]
    unlogged = [column.values for column in columns if not is_logged(column.title)]
    for column in columns:
        if unlogged and is_logged(column.title):
            yield column, opposing(Kind.NAME, Strength.STRONG, "is named like a logarithm")
            logs = np.log(np.column_stack(unlogged).clip(np.finfo(float).tiny))
            if (column.values < 0).any() or agreement(column.values, logs) > IN_STEP:
                yield column, opposing(Kind.NUMBERS, Strength.DECISIVE, "holds logarithms")
        elif column in generic:
            yield column, supporting(Kind.NAME, Strength.STRONG, "is named like a concentration")
        elif _names_other(column):
            yield column, opposing(Kind.NAME, Strength.STRONG, "is named like something else")
            if _names_chemical(column) and not column.mentions(words.SUMMARY | words_of_samples.SUMMARY_ROW):
                yield column, supporting(Kind.NAME, Strength.STRONG, "is named like a chemical")
        elif _names_chemical(column):
            yield column, supporting(Kind.NAME, Strength.STRONG, "is named like a chemical")
        elif len(generic) == 1:
            yield column, opposing(Kind.NAME, Strength.WEAK, f'stands beside "{generic[0].name}"')


def _in_series(columns: list[ColumnProfile]) -> set[ColumnProfile]:
    by_stem: dict[tuple[str, ...], list[ColumnProfile]] = {}
    for column in columns:
        by_stem.setdefault(name_in(column).key, []).append(column)
    return {one for members in by_stem.values() if are_repeats(map(name_in, members)) for one in members}


def _beside_series(candidates: Candidates) -> Found:
    repeats = _in_series(candidates.unopposed)
    for column in candidates.remaining:
        if column in repeats:
            yield column, supporting(Kind.STRUCTURE, Strength.WEAK, "is one of a series of repeats")
    if repeats:
        for column in set(candidates.remaining) - _in_series(candidates.remaining):
            yield column, opposing(Kind.STRUCTURE, Strength.STRONG, "is not one of the series of repeats")


def _is_spread(column: ColumnProfile) -> bool:
    known = known_values(column)
    return bool((known > 0).any() and np.log(known[known > 0]).std() > _WIDE_SPREAD)


def _holds_codes(column: ColumnProfile) -> bool:
    is_few = column.distinct <= _MOST_CODES and column.repeats > column.distinct
    return column.can_label and (is_few or is_written_as_ids(column))


def _unlike(people: Subjects, candidates: Candidates) -> Found:
    """With nothing else to analyse, a column's name is only doubted."""
    for column in candidates.remaining if len(candidates.remaining) > 1 else ():
        if column.has_undetected:
            continue
        if _holds_codes(column) and not _names_chemical(column):
            yield column, opposing(Kind.NUMBERS, Strength.STRONG, "holds whole numbers that may be codes")
        elif column.can_label or not _is_spread(column):
            yield column, opposing(Kind.NUMBERS, Strength.WEAK, "is not spread as concentrations are")
        elif people.recur and people.chance_of_levels(column) > _NO_SIGN:
            yield column, opposing(Kind.NUMBERS, Strength.WEAK, "does not differ between people")


def _like(people: Subjects, candidates: Candidates) -> Found:
    """An unknown name proves nothing, so then the numbers must: wide spread, and a level for each person."""
    repeats = _in_series(candidates.unopposed)
    for column in candidates.unopposed:
        is_vouched_for = _names_value(column) or _names_chemical(column) or column.has_undetected
        if is_vouched_for or column in repeats or len(candidates.remaining) == 1:
            yield column, supporting(Kind.NUMBERS, Strength.WEAK, "holds measurements")
        elif _is_spread(column) and (
            people.chance_of_levels(column) < BEYOND_CHANCE if people.recur else not column.can_label
        ):
            yield column, supporting(Kind.NUMBERS, Strength.WEAK, "is spread as concentrations are")
        else:
            if _is_spread(column):
                yield column, supporting(Kind.NUMBERS, Strength.STRONG, "is spread as concentrations are")
            yield column, opposing(Kind.NAME, Strength.WEAK, "may be a chemical, or something else")
