"""Which column of limits, flags or units goes with each column of values."""

from collections.abc import Iterable, Sequence

from icc_core.messages import InputError, listed
from icc_core.tables.laboratory.names import name_of
from icc_core.tables.roles import words, words_of_samples
from icc_core.tables.structure.table import Table


def companions(table: Table, values: Sequence[int], others: Sequence[int], is_shared: bool) -> dict[int, int]:
    """The limit, flag or unit column of each value column. A bare "LOD" serves all only if `is_shared`."""
    if not others:
        return {}
    left_out = _names_in(table, set(range(len(table.names))) - {*others}) - _names_in(table, values) - {()}
    wanted = {other: tokens for other in others if (tokens := _naming_words(table, other)) not in left_out}
    if len(values) == len(wanted) == 1:
        return dict(zip(values, wanted, strict=True))
    pairs = {}
    for value in values:
        name = name_of(table, value)
        fits = {_without_companion_words(name.whole), _without_companion_words(name.stem)}
        fits |= {(), (name.repeat,)} if is_shared else set()
        if fitting := [other for other, tokens in wanted.items() if tokens in fits]:
            pairs[value] = max(fitting, key=lambda other: len(wanted[other]))
    if not pairs and len(values) == len(wanted) and all(wanted.values()):
        pairs = dict(zip(values, wanted, strict=True))
        shown = [f'"{table.names[other]}" with "{table.names[value]}"' for value, other in pairs.items()]
        table.findings.note("paired-columns", f"Paired by their order: {listed(shown, 30)}.")
    if lost := [table.names[other] for other in wanted if other not in pairs.values()]:
        raise InputError(
            f'It is not clear which values "{lost[0]}" belongs to. Name it after its column, as in '
            f'"{table.names[values[0]]} {lost[0]}", or leave it out.'
        )
    return pairs


def is_bare(table: Table, column: int) -> bool:
    """Whether its name says only what kind of companion it is, as "LOD" does."""
    return not _naming_words(table, column)


def names_another(table: Table, column: int) -> bool:
    """Whether the rest of its name is another column's, as with "Lead LOD" beside "Lead (µg/dL)"."""
    others = _names_in(table, set(range(len(table.names))) - {column})
    return not is_bare(table, column) and _naming_words(table, column) in others


def _names_in(table: Table, columns: Iterable[int]) -> set[tuple[str, ...]]:
    found = [name_of(table, column) for column in columns]
    return {words.tokens(text) for name in found for text in (name.whole, name.stem)}


def _naming_words(table: Table, column: int) -> tuple[str, ...]:
    return _without_companion_words(name_of(table, column).whole)


def _without_companion_words(text: str) -> tuple[str, ...]:
    return tuple(token for token in words.tokens(text) if token not in words_of_samples.BESIDE_CHEMICAL)
