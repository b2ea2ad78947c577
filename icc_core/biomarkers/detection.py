"""The ways in which a laboratory writes that it found nothing, and the questions that they raise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from icc_core.messages import counted, listed
from icc_core.tables.formats.cells import BELOW_LIMIT, TEXT, Mask
from icc_core.tables.options import IGNORE
from icc_core.tables.roles import words, words_of_samples
from icc_core.tables.roles.words import vocabulary
from icc_core.tables.structure.findings import accepting, answer
from icc_core.tables.structure.table import Table
from icc_core.tables.values.detection_limits import REAL, piled_up, stand_in_factor, under_highest_limit
from icc_core.values import Codes, Floats

_BELOW = vocabulary("< ≤ u uj below under censored undetected belowlimit belowdetection")
_FOUND = vocabulary("= > j d detect detected measured observed above ok >lod >=lod ≥lod uncensored")
_NO = vocabulary("0 0.0 no n false f nein")


@dataclass(frozen=True, eq=False)
class Results:
    """One chemical's cells, before it is settled which are below detection."""

    name: str
    unit: str
    rows: Codes
    columns: Codes
    value: Floats
    written_below: Mask  # <0.5 or ND
    flagged: Mask
    limit: Floats  # from a column or a heading

    def take(self, kept: Mask) -> "Results":
        arrays: dict[str, Any] = {
            name: array[kept] for name, array in vars(self).items() if isinstance(array, np.ndarray)
        }
        return replace(self, **arrays)

    @property
    def below(self) -> Mask:
        return self.written_below | self.flagged | (self.value < self.limit)


def read_flags(table: Table, column: int, has_value: Mask) -> Mask:
    """Which rows a flag column marks as below detection."""
    texts, kinds = (
        np.array([words.label_key(text) for text in table.text(column)]),
        table.body.kinds[:, column],
    )
    is_blank = kinds < TEXT
    is_below = (kinds == BELOW_LIMIT) | np.isin(texts, list(_BELOW))
    yes, no = (np.isin(texts, list(spellings)) for spellings in (words_of_samples.YES, _NO))
    is_unknown = ~(is_blank | is_below | yes | no | np.isin(texts, list(_FOUND)))
    reason = "this flag is not understood. Write < for below detection and = for detected"
    table.findings.reject(table.body, np.flatnonzero(is_unknown), column, reason)
    if not (yes | no).any() or _yes_means_below(table, column):
        return is_below | yes
    reason = "this does not say whether the value was detected"
    table.findings.reject(table.body, np.flatnonzero(is_blank & has_value), column, reason)
    return is_below | no


def _yes_means_below(table: Table, column: int) -> bool:
    name, accepted = table.names[column], table.options.accept
    if words.mentions(name, words_of_samples.BELOW) or "<" in name:
        return True
    if words.mentions(name, words_of_samples.DETECTED) or ">" in name:
        return False
    if "flag:below" not in accepted and "flag:detected" not in accepted:
        table.findings.ask(
            "flag",
            f'What does 1, or yes, mean in "{name}"?',
            accepting("Below detection", "flag:below"),
            accepting("Detected", "flag:detected"),
            answer("Neither: leave the column out", roles={name: IGNORE}),
        )
    return "flag:detected" not in accepted


EMPTY_IS_BELOW = "empty:below"


def empty_below(table: Table, column: int, value: Floats, limit: Floats) -> Mask:
    """A sample with a limit but no value may have been lost, or be this laboratory's way of writing ND."""
    is_empty, accepted = (table.body.kinds[:, column] < TEXT) & np.isfinite(limit), table.options.accept
    is_marked_otherwise = (table.body.kinds[:, column] == BELOW_LIMIT) | (value <= limit)
    if not is_empty.any() or is_marked_otherwise.any() or "empty:missing" in accepted:
        return np.zeros_like(is_empty)
    first = int(is_empty.argmax())
    places = f"{counted(int(is_empty.sum()), 'cell')}, from {table.body.place(first, column)} on"
    if EMPTY_IS_BELOW in accepted:
        table.findings.note("empty-below", f"Empty values count as below detection ({places}).")
        return is_empty
    table.findings.ask(
        "empty",
        f"Some samples have a detection limit but no value ({places}). What does that mean?",
        accepting("Below detection", EMPTY_IS_BELOW),
        accepting("Missing", "empty:missing"),
    )
    return np.zeros_like(is_empty)


def settle(table: Table, chemicals: Sequence[Results]) -> list[Results]:
    """Leave `value` holding the limit wherever a result is below detection, or NaN if none is known."""
    chemicals = _settle_nonpositive(table, chemicals)
    chemicals = _settle_stand_ins(table, chemicals)
    under = [(one.value < one.limit) & ~one.flagged & ~one.written_below for one in chemicals]
    if any(mask.any() for mask in under):
        places = _places(table, chemicals, under)
        table.findings.note("under-limit", f"Numbers under their limit count as below detection ({places}).")
    settled = [replace(one, value=_limits_filled_in(one), flagged=one.below) for one in chemicals]
    return [_with_highest_limit(table, one) for one in settled]


def _with_highest_limit(table: Table, one: Results) -> Results:
    is_written = one.written_below & np.isfinite(one.value) & ~(one.value <= one.limit)
    value = under_highest_limit(one.value, one.below, is_written)
    if not (is_raised := value > one.value).any():
        return one
    highest = value[is_raised][0]
    message = f"No number for {one.name} is under {highest:g}, so lower limits count as {highest:g} too."
    table.findings.note("highest-limit", message)
    return replace(one, value=value)


def _limits_filled_in(one: Results) -> Floats:
    # A flagged number yields to a known limit, but "<1" may be a limit of quantification above it.
    own = np.where(one.flagged & ~one.written_below & np.isfinite(one.limit), np.nan, one.value)
    return np.where(one.below, np.fmax(own, one.limit), one.value)


def _places(table: Table, chemicals: Sequence[Results], masks: Sequence[Mask]) -> str:
    one, mask = next((one, mask) for one, mask in zip(chemicals, masks, strict=True) if mask.any())
    first = table.body.place(one.rows[mask][0], one.columns[mask][0])
    return f"{counted(sum(int(mask.sum()) for mask in masks), 'cell')}, from {first} on"


def _settle_nonpositive(table: Table, chemicals: Sequence[Results]) -> list[Results]:
    accepted = table.options.accept
    if "zero:real" in accepted:
        return list(chemicals)
    masks = [(one.value <= 0) & ~one.flagged & ~one.written_below for one in chemicals]
    if any(mask.any() for mask in masks):
        places = _places(table, chemicals, masks)
        if "zero:missing" in accepted:
            table.findings.note("zero-missing", f"Zero and negative values were read as missing ({places}).")
            chemicals = [one.take(~mask) for one, mask in zip(chemicals, masks, strict=True)]
        elif "zero:below" in accepted:
            table.findings.note(
                "zero-below", f"Zero and negative values count as below detection ({places})."
            )
        else:
            table.findings.ask(
                "zero",
                f"Some values are zero or negative ({places}), and have no logarithm. What do they mean?",
                accepting("Below detection", "zero:below"),
                accepting("Missing", "zero:missing"),
                accepting("They are real, and I will turn off the log scale", "zero:real"),
            )
    return [
        replace(one, value=np.where(one.value > 0, one.value, np.nan), flagged=one.flagged | (one.value <= 0))
        for one in chemicals
    ]


def _settle_stand_ins(table: Table, chemicals: Sequence[Results]) -> list[Results]:
    """Files often arrive with LOD / sqrt(2) already filled in, flagged or not."""
    are_real = REAL in table.options.accept
    piles = [np.zeros_like(one.flagged) if are_real else piled_up(one.value, one.below) for one in chemicals]
    masks = [pile | _doubtfully_flagged(one) for one, pile in zip(chemicals, piles, strict=True)]
    if not any(mask.any() for mask in masks):
        return list(chemicals)
    pairs = list(zip(chemicals, masks, strict=True))
    shown = [f"{value:g} in {one.name}" for one, mask in pairs for value in np.unique(one.value[mask])[:9]]
    described = f"{listed(shown, 6)} ({_places(table, chemicals, masks)})"
    factor = stand_in_factor(table, described, may_be_real=any(pile.any() for pile in piles))
    if factor is None:
        return list(chemicals)
    return [
        replace(one, value=one.value * np.where(mask, factor, 1), flagged=one.flagged | mask)
        for one, mask in pairs
    ]


def _doubtfully_flagged(one: Results) -> Mask:
    """A flagged number is plainly the limit only if detected values begin just above it."""
    numbered = one.flagged & ~one.written_below & np.isnan(one.limit) & (one.value > 0)
    detected = one.value[~one.below]
    if not numbered.any() or not len(detected):
        return np.zeros_like(numbered)
    return numbered & (detected.min() >= 1.3 * one.value[numbered].min())
