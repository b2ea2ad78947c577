"""The detection limits that a user types, and the numbers that laboratories write for "not found"."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from icc_core.messages import InputError
from icc_core.tables.formats.cells import NUMBER, Mask, read_text
from icc_core.tables.structure.findings import accepting
from icc_core.tables.structure.table import Table
from icc_core.values import Floats

REAL = "stand-in:real"
# What to multiply a stand-in by, to get its limit back.
_STAND_INS = {
    "stand-in:limit": ("The detection limit itself", 1.0),
    "stand-in:root2": ("The limit divided by √2", math.sqrt(2)),
    "stand-in:half": ("Half the limit", 2.0),
    "stand-in:other": ("Something else below detection: I will state the limit", math.nan),
}
_FARTHEST_ABOVE = 3  # where some results are undetected, the lowest detected one is within this factor
_MOST_REPORTED_UNDER = 0.1  # of the detected results: a laboratory may report a few below its own limit


def typed_limits(
    entries: Sequence[str], chemicals: Mapping[str, tuple[Floats, Mask]], find: Callable[[str], str]
) -> dict[str, float]:
    """Each chemical's limit, from entries such as "BPA=0.4". `find` gives the name that a typed one means.

    A chemical is its values and which are below detection: those hold their limit, or NaN. Among several, a
    bare number is for the one that lacks a limit, if it fits, or for those whose detected values begin just
    above it.
    """
    limits: dict[str, float] = {}
    for entry in filter(str.strip, entries):
        typed, _, text = (part.strip() for part in entry.rpartition("="))
        kind, limit, _ = read_text(text)
        if kind < NUMBER or not 0 < limit < math.inf:
            raise InputError(f'"{entry}" is not a detection limit. Write a number above 0, or NAME=NUMBER.')
        if limits.setdefault(typed and find(typed), limit) != limit:
            if not typed:
                first = next(iter(chemicals), "NAME")
                raise InputError(f"Several limits have no chemical's name. Write each as in {first}=NUMBER.")
            raise InputError(f'"{entry}" contradicts an earlier limit. Write NAME=NUMBER, once for each.')
    bare, others = limits.pop("", None), {name: one for name, one in chemicals.items() if name not in limits}
    if bare is None or not others:
        return limits
    return dict.fromkeys(others if len(chemicals) == 1 else _served(bare, others), bare) | limits


def _served(limit: float, chemicals: Mapping[str, tuple[Floats, Mask]]) -> list[str]:
    def begins_above(values: Floats, below: Mask) -> bool:
        lowest = np.fmin.reduce(values[~below], initial=math.inf)
        return bool(limit <= lowest <= _FARTHEST_ABOVE * limit or lowest == math.inf)

    def is_mostly_above(values: Floats, below: Mask) -> bool:
        detected = values[~below & np.isfinite(values)]
        return bool((detected < limit).sum() <= _MOST_REPORTED_UNDER * len(detected))

    lacking = [name for name, (values, below) in chemicals.items() if np.isnan(values[below]).any()]
    fits = is_mostly_above if len(lacking) == 1 else begins_above
    served = [name for name in lacking if fits(*chemicals[name])]
    if not served and (lacking or any((values < limit).any() for values, _ in chemicals.values())):
        raise InputError(
            f"It is not clear which chemical the detection limit of {limit:g} is for. Write its name first, "
            f"as in {next(iter(lacking or chemicals))}={limit:g}."
        )
    return served


def under_highest_limit(values: Floats, below: Mask, is_written: Mask) -> Floats:
    """Results "<0.2" and "<0.6" with no number between them may be one assay's LOD and LOQ.

    Then "<0.6" also says "above 0.2", and read as it stands would pull the fit down. Counting both as below
    0.6 is right whichever was meant.

    >>> below = np.array([True, True, False])
    >>> under_highest_limit(np.array([0.2, 0.6, 0.9]), below, below).tolist()
    [0.6, 0.6, 0.9]
    """
    highest = np.fmax.reduce(values[is_written], initial=-math.inf)
    is_lower = values < highest
    return values if (is_lower & ~below).any() else np.where(is_lower, highest, values)


def piled_up(values: Floats, below: Mask) -> Mask:
    """The lowest number if it is far commoner than those after it, and then any such in the lower half."""
    is_open = ~below & (values > 0)
    distinct, counts = np.unique(values[is_open], return_counts=True)
    if len(distinct) < 6:
        return np.zeros_like(is_open)
    enough = max(5, 0.02 * counts.sum())
    common = np.flatnonzero(counts[: len(counts) // 2] >= enough)
    piles = [at for at in common if counts[at] >= 5 * np.median(counts[at + 1 : at + 9])]
    return is_open & np.isin(values, distinct[piles]) & (0 in piles)


def stand_in_factor(table: Table, described: str, may_be_real: bool = True) -> float | None:
    """What turns these stand-ins into their limits: NaN if nothing does, and None until that is answered."""
    if code := next((code for code in table.options.accept if code in _STAND_INS), None):
        table.findings.note("stand-ins", f"Read as below detection: {described}.")
        return _STAND_INS[code][1]
    answers = [accepting(label, code) for code, (label, _) in _STAND_INS.items()]
    table.findings.ask(
        "stand-in",
        f"These numbers seem to stand in for results below detection: {described}. What are they?",
        *answers,
        *([accepting("Real measurements", REAL)] if may_be_real else []),
    )
    return None
