"""How value columns group into chemicals, and which covariate column goes with each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from icc_core.messages import InputError, listed
from icc_core.tables.formats.cells import NUMBER
from icc_core.tables.laboratory.names import Name, are_repeats, name_of, without_last_index, without_replicate
from icc_core.tables.roles import words, words_of_samples
from icc_core.tables.structure.findings import accepting
from icc_core.tables.structure.table import Table

Groups = dict[str, list[int]]  # a name, and its columns
Names = Mapping[int, Name]  # of some columns

_ONE, _BY_NAME, APART = "columns:one-chemical", "columns:by-name", "columns:chemicals"
ARRANGEMENTS = frozenset({_ONE, _BY_NAME, APART})
COLUMNS_ARE_DUPLICATES = "columns:duplicates"
TWINS, _NO_TWINS = "twins:duplicates", "twins:distinct"
# A ratio of variances that suggests duplicates although nothing marks them.
VERY_CLOSE = 0.1
_FEWEST_PAIRS = 8


def names_of(table: Table, columns: Iterable[int]) -> Names:
    return {column: name_of(table, column) for column in columns}


def sample_names(table: Table, columns: Sequence[int], people_recur: bool) -> tuple[Names, dict[int, int]]:
    """Each value column's name, less any mark of a laboratory duplicate, and its sample's first column.

    "Rep 1" and "Rep 2" are a person's samples, unless the rows or the rest of the name count those.
    """
    names, accepted = names_of(table, columns), table.options.accept
    if COLUMNS_ARE_DUPLICATES in accepted:
        rests = {at: replace(name, whole=name.stem, repeat="", is_worded=False) for at, name in names.items()}
    else:
        rests = {at: rest for at, name in names.items() if (rest := without_replicate(name))}
        if not (rests or APART in accepted):
            rests = _twins(table, names, people_recur)
        is_counted = people_recur or _count_samples(rests)
        is_plain = any(words.mentions(names[at].whole, words_of_samples.DUPLICATE) for at in rests)
        if APART in accepted or not (rests and (is_counted or is_plain)):
            return names, {column: column for column in columns}
    names = {**names, **rests}
    return names, _firsts(names)


def _firsts(names: Names) -> dict[int, int]:
    firsts: dict[tuple[str, ...], int] = {}
    return {at: firsts.setdefault(words.tokens(name.whole), at) for at, name in names.items()}


def _count_samples(names: Names) -> bool:
    series = by_stem({at: names[at] for at in _firsts(names).values()}).values()
    return any(are_repeats(names[at] for at in one) for one in series)


def _twins(table: Table, names: Names, people_recur: bool) -> dict[int, Name]:
    """Columns such as V1a and V1b, or Hg_1_1 and Hg_1_2, are asked about if they hold nearly the same."""
    rests = {at: without_last_index(name) for at, name in names.items()}
    pairs = [(first, at) for at, first in _firsts(rests).items() if names[at].whole != names[first].whole]
    is_asked_later = people_recur and all(name.is_worded for name in names.values())
    if _NO_TWINS in table.options.accept or is_asked_later:
        return {}
    close = [pair for pair in pairs if _nearly_equal(table, pair)]
    keys = {rests[first].key for first, _ in close}
    rests = {at: rest for at, rest in rests.items() if rest.key in keys}
    if 2 * len(close) <= sum(first in rests for first, _ in pairs):
        return {}
    if TWINS not in table.options.accept and (people_recur or _count_samples(rests)):
        first, second = (table.names[at] for at in close[0])
        table.findings.ask(
            "twins",
            f'"{first}" and "{second}" hold nearly the same numbers. Are they results of the same sample?',
            accepting("Yes, laboratory duplicates: use their mean", TWINS),
            accepting("No, different samples or chemicals", _NO_TWINS),
        )
    return rests


def _nearly_equal(table: Table, pair: tuple[int, int]) -> bool:
    cells = table.body.take(columns=list(pair))
    logs = np.log(cells.values[((cells.kinds >= NUMBER) & (cells.values > 0)).all(axis=1)])
    return len(logs) >= _FEWEST_PAIRS and bool(logs.var(axis=1, ddof=1).mean() < VERY_CLOSE * logs.var())


def apart(table: Table, names: Names) -> Groups:
    """Each column by itself."""
    is_distinct = len({name.whole for name in names.values()}) == len(names)
    return {name.whole if is_distinct else table.names[at]: [at] for at, name in names.items()}


def by_stem(names: Names) -> Groups:
    """BPA_1 and BPA_2 together, as BPA."""
    stems: dict[tuple[str, ...], str] = {}
    groups: Groups = {}
    for column, name in names.items():
        groups.setdefault(stems.setdefault(name.key, name.stem), []).append(column)
    return groups


def chemical_columns(table: Table, names: Names, people_recur: bool) -> Groups:
    """Columns are repeats where their names say so, and chemicals where each person has several rows."""
    accepted, groups, columns = table.options.accept, by_stem(names), list(names)
    is_worded = all(name.is_worded for name in names.values())
    if len(columns) == 1 or APART in accepted or (people_recur and not is_worded):
        return apart(table, names)
    if _ONE in accepted:
        return {
            max(groups, key=lambda stem: len(groups[stem])) if len(groups) < len(columns) else "": columns
        }
    families = {stem: group for stem, group in groups.items() if len(group) > 1}
    is_plain = bool(families) and all(are_repeats(names[at] for at in one) for one in families.values())
    if _BY_NAME in accepted or (is_plain and (len(families) > 1 or len(groups) == 1)):
        return groups
    answers = [accepting("Repeat samples of one chemical", _ONE)]
    if families and len(groups) > 1:
        answers.append(accepting(f"Repeat samples of {listed(list(filter(None, groups)), 4)}", _BY_NAME))
    table.findings.ask(
        "columns",
        f"What do the columns {listed([table.names[column] for column in columns], 5)} hold?",
        *answers,
        accepting("A different chemical each", APART),
    )
    return groups


def for_each_repeat(table: Table, values: Names, group: Sequence[int]) -> list[int]:
    """The position in a covariate's `group` of the column that goes with each value column."""
    if len(group) == 1:
        return [0] * len(values)
    repeats = [name_of(table, column).repeat for column in group]
    for value, name in values.items():
        if repeats.count(name.repeat) != 1:
            raise InputError(
                f"It is not clear which of {listed([table.names[column] for column in group])} goes with "
                f'"{table.names[value]}". Number them alike, or leave them out.'
            )
    return [repeats.index(name.repeat) for name in values.values()]
