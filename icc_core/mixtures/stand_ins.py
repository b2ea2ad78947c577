"""Numbers such as LOD/√2 that were filled in already, which bias slopes as they would if we did it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from icc_core.messages import Note, counted, listed
from icc_core.mixtures.names import is_named_as_logarithm
from icc_core.mixtures.panel import Concentration
from icc_core.tables.formats.cells import Mask
from icc_core.tables.structure.table import Table
from icc_core.tables.values.detection_limits import REAL, piled_up, stand_in_factor
from icc_core.values import span

_CLEAR_PILE = 3  # times as common as the next number. Coarse rounding alone gives less.


def with_stand_ins_read(
    table: Table, exposures: Sequence[Concentration], flagged: Sequence[Mask]
) -> tuple[Concentration, ...]:
    """A file is asked what they are, as the answer gives the limit. A DataFrame's clear ones are marked."""
    piles = {
        one: pile
        for one, rows in zip(exposures, flagged, strict=True)
        if (pile := _stand_ins(one, rows)).any()
    }
    if not piles or REAL in table.options.accept:
        return tuple(exposures)
    is_answered = any(code.startswith("stand-in:") for code in table.options.accept)
    if table.frame and not is_answered and all(_is_clear(*pair) for pair in piles.items()):
        return tuple(replace(one, stand_ins=piles.get(one)) for one in exposures)
    if (factor := stand_in_factor(table, _described(piles))) is None:
        return tuple(exposures)
    return tuple(_at_limits(one, piles[one], factor) if one in piles else one for one in exposures)


def _stand_ins(one: Concentration, flagged: Mask) -> Mask:
    if is_named_as_logarithm(one.name):
        return clear_pile(one)
    return piled_up(one.values, one.below) | (flagged & ~one.below & (one.values > 0))


def _at_limits(one: Concentration, pile: Mask, factor: float) -> Concentration:
    if is_named_as_logarithm(one.name):  # to an unknown base, so the factor is of no use
        return _below_the_rest(one, pile)
    return replace(one, values=one.values * np.where(pile, factor, 1), below=one.below | pile)


def clear_pile(one: Concentration) -> Mask:
    """The lowest number, if it is far too common to have been measured."""
    lowest = np.fmin.reduce(one.values[~one.below], initial=np.inf)
    positive = one.values - lowest + 1
    pile = piled_up(positive, one.below) & (positive == 1)
    return pile & bool(pile.any() and _is_clear(one, pile))


def _is_clear(one: Concentration, pile: Mask) -> bool:
    rest = one.values[~pile & ~one.below & (one.values != 0)]
    following = np.fmin.reduce(rest, initial=np.inf)
    return bool(
        one.values[pile].max() < following < np.inf and pile.sum() >= _CLEAR_PILE * sum(rest == following)
    )


def settle_stand_ins(
    columns: Sequence[Concentration], substitute: bool
) -> tuple[list[Concentration], list[Note]]:
    """Those that no stated limit covers lie below the next lowest value, unless the user wants them kept."""
    piles = {
        one: pile
        for one in columns
        if one.stand_ins is not None and (pile := one.stand_ins & ~one.below).any()
    }
    if not piles:
        return list(columns), []
    fact = f"These seem to stand in for results below detection: {_described(piles)}."
    if substitute:
        text = f"{fact} They were used as they are, which biases slopes."
        return list(columns), [Note("stand-ins-as-values", text, "warning")]
    text = (
        f"{fact} They were modelled as below the next lowest value. "
        "To use them as they are, pass substitute=True."
    )
    settled = [_below_the_rest(one, piles[one]) if one in piles else one for one in columns]
    return settled, [Note("stand-ins", text, "warning")]


def _below_the_rest(one: Concentration, pile: Mask) -> Concentration:
    limit = one.values[~one.below & (one.values > one.values[pile].max())].min()
    return replace(one, values=np.where(pile, limit, one.values), below=one.below | pile)


def _described(piles: dict[Concentration, Mask]) -> str:
    shown = [
        f"{span(one.values[pile])} in {one.name} ({counted(pile.sum(), 'cell')})"
        for one, pile in piles.items()
    ]
    return listed(shown, 6)
