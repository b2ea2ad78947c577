"""How value columns group into chemicals, and which limit, flag or covariate column goes with each."""

from collections.abc import Mapping, Sequence

from icc_core.biomarkers import names
from icc_core.biomarkers.names import Name, are_repeats, read_name
from icc_core.messages import InputError, listed
from icc_core.tables import words
from icc_core.tables.findings import accepting, answer
from icc_core.tables.options import IGNORE
from icc_core.tables.table import Table

Groups = dict[str, list[int]]  # a name, and its columns

_ONE, _BY_NAME, _APART = "columns:one-chemical", "columns:by-name", "columns:chemicals"
_COMPANION_WORDS = names.LIMIT_WORDS | names.FLAG_WORDS | {"of", "detection", "is", "value", "unit", "units"}


def name_of(table: Table, column: int) -> Name:
    return read_name(table.headings[column])


def apart(table: Table, columns: Sequence[int]) -> Groups:
    """Each column by itself."""
    short = [name_of(table, column).whole for column in columns]
    is_distinct = len(set(short)) == len(short)
    return {name if is_distinct else table.names[at]: [at] for name, at in zip(short, columns, strict=True)}


def by_stem(table: Table, columns: Sequence[int]) -> Groups:
    """BPA_1 and BPA_2 together, as BPA."""
    stems: dict[tuple[str, ...], str] = {}
    groups: Groups = {}
    for column in columns:
        name = name_of(table, column)
        groups.setdefault(stems.setdefault(name.key, name.stem), []).append(column)
    return groups


def chemical_columns(table: Table, columns: Sequence[int], people_recur: bool) -> Groups:
    """Columns are repeats where their names say so, and chemicals where each person has several rows."""
    accepted, groups = table.options.accept, by_stem(table, columns)
    is_worded = all(name_of(table, column).is_worded for column in columns)
    if len(columns) == 1 or _APART in accepted or (people_recur and not is_worded):
        return apart(table, columns)
    if _ONE in accepted:
        return {
            max(groups, key=lambda stem: len(groups[stem])) if len(groups) < len(columns) else "": [*columns]
        }
    families = {stem: group for stem, group in groups.items() if len(group) > 1}
    is_plain = bool(families) and all(
        are_repeats(name_of(table, at) for at in one) for one in families.values()
    )
    lone = [table.names[group[0]] for group in groups.values() if len(group) == 1]
    if _BY_NAME in accepted or (is_plain and (len(families) > 1 or not lone)):
        return groups
    if is_plain:
        table.findings.ask(
            "columns",
            f"{listed([table.names[at] for at in next(iter(families.values()))], 4)} are repeat samples. "
            f"Does the same go for {listed(lone)}?",
            answer("No: leave out", roles=dict.fromkeys(lone, IGNORE)),
            accepting("Yes: all are samples of one chemical", _ONE),
        )
        return groups
    table.findings.ask(
        "columns",
        f"What do the columns {listed([table.names[column] for column in columns], 5)} hold?",
        accepting("Repeat samples of one chemical", _ONE),
        *[accepting(f"Repeat samples of {listed(list(families), 4)}", _BY_NAME)] * (len(families) > 1),
        accepting("A different chemical each", _APART),
    )
    return groups


def companions(table: Table, values: Sequence[int], others: Sequence[int], is_shared: bool) -> dict[int, int]:
    """The limit, flag or unit column of each value column. A bare "LOD" serves all only if `is_shared`."""
    if len(values) == len(others) == 1:
        return {values[0]: others[0]}
    wanted = {other: _naming_words(table, other) for other in others}
    pairs = {}
    for value in values:
        name, own = name_of(table, value), _naming_words(table, value)
        fitting = [
            other
            for other, tokens in wanted.items()
            if tokens == own
            or tokens == _without_companion_words(name.stem)
            or (is_shared and not tokens)
            or (is_shared and tokens == (name.repeat,))
        ]
        if fitting:
            pairs[value] = max(fitting, key=lambda other: len(wanted[other]))
    if not pairs and len(values) == len(others) and all(wanted.values()):
        pairs = dict(zip(values, others, strict=True))
        shown = [f'"{table.names[other]}" with "{table.names[value]}"' for value, other in pairs.items()]
        table.findings.note("paired-columns", f"Paired by their order: {listed(shown, 30)}.")
    _check_none_is_lost(table, pairs, wanted, values)
    return pairs


def _check_none_is_lost(
    table: Table, pairs: Mapping[int, int], wanted: Mapping[int, tuple[str, ...]], values: Sequence[int]
) -> None:
    """A column that goes with no value is harmless only if it names a chemical that was left out."""
    unused = [_naming_words(table, at) for at in range(len(table.names)) if at not in (*values, *wanted)]
    for other, tokens in wanted.items():
        if other not in pairs.values() and not (
            tokens and any(name[: len(tokens)] == tokens for name in unused)
        ):
            raise InputError(
                f'It is not clear which values "{table.names[other]}" belongs to. Name it after its column, '
                f'as in "{table.names[values[0]]} {table.names[other]}", or leave it out.'
            )


def _naming_words(table: Table, column: int) -> tuple[str, ...]:
    return _without_companion_words(name_of(table, column).whole)


def _without_companion_words(text: str) -> tuple[str, ...]:
    return tuple(token for token in words.tokens(text) if token not in _COMPANION_WORDS)


def for_each_repeat(table: Table, values: Sequence[int], group: Sequence[int]) -> list[int]:
    """The position in a covariate's `group` of the column that goes with each value column."""
    if len(group) == 1:
        return [0] * len(values)
    repeats = [name_of(table, column).repeat for column in group]
    for value in values:
        if repeats.count(name_of(table, value).repeat) != 1:
            raise InputError(
                f"It is not clear which of {listed([table.names[column] for column in group])} goes with "
                f'"{table.names[value]}". Number them alike, or leave them out.'
            )
    return [repeats.index(name_of(table, value).repeat) for value in values]
