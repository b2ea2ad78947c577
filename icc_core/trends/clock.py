"""Where a study's time starts, and the unit in which it is reported."""

from dataclasses import replace

import numpy as np

from icc_core.messages import InputError, Note, listed
from icc_core.trends.visits import PER_YEAR, Origin, Visits

# Both are shares of the typical follow-up.
_STAGGERED = 0.25  # the SD of the times of entry
_FAR = 0.5  # from time 0 to the typical first visit


def _follow_up(visits: Visits) -> float:
    lengths = visits.last_times - visits.first_times
    return float(np.median(lengths[lengths > 0])) if lengths.any() else np.inf


def enter_apart(visits: Visits) -> bool:
    """Whether subjects start at such different times that those differences would weigh on the slope."""
    first = visits.first_times
    if first.std() <= _STAGGERED * _follow_up(visits):
        return False
    # On one schedule that most kept from its start, the others missed their baseline.
    is_scheduled = len(np.unique(visits.time)) <= visits.counts.max()
    return not (is_scheduled and np.median(first) == first.min())


def start_far_from_zero(visits: Visits) -> bool:
    return bool(max(np.median(visits.first_times), -visits.time.max()) > _FAR * _follow_up(visits))


def natural_origin(visits: Visits) -> Origin:
    """Time 0 serves as the baseline only where the subjects start together, and near it."""
    is_own = visits.on_calendar or enter_apart(visits) or start_far_from_zero(visits)
    return "first-visit" if is_own else "zero"


def settle_units(visits: Visits, time_unit: str | None, per: str | None) -> tuple[Visits, str]:
    """The visits with the unit of their own times, and the unit to report.

    A file that states its unit is believed, so another `time_unit` can only be a wish for that unit.
    """
    own = visits.time_unit or ("year" if visits.on_calendar else "")
    wish = _singular(time_unit)
    if wish and not (visits.time_unit in PER_YEAR and wish in PER_YEAR):
        if visits.time_unit in PER_YEAR and wish == "visit":
            raise InputError(f"The file gives its times in {own}s, so they cannot count visits.")
        own = own if visits.dated else wish
    reported = _singular(per) or (wish if wish in PER_YEAR else own)
    if reported != own:
        if reported not in PER_YEAR:
            raise InputError(f'Change can be reported per {listed(list(PER_YEAR), 9)}, not per "{per}".')
        if own not in PER_YEAR:
            raise InputError(
                f"To report change per {reported}, say what unit the file's times are in, under "
                '"Your study" (--time-unit UNIT).'
            )
        note = Note("time-converted", f"The file's times are in {own}s, and were converted to {reported}s.")
        visits = replace(visits, notes=(note, *visits.notes))
    return replace(visits, time_unit=own), reported


def _singular(unit: str | None) -> str:
    plain = (unit or "").strip().lower().removesuffix("s")
    return plain if plain in PER_YEAR else unit or ""
