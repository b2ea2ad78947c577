"""Subjects who change unusually fast, and how well a schedule of visits measures change."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from icc_core.display import ShortRepr
from icc_core.messages import InputError
from icc_core.tables.formats.cells import NUMBER, Mask, read_text
from icc_core.trends.groups import Bounded, GroupTrend
from icc_core.trends.lines import Lines
from icc_core.values import Codes, Floats

Direction = Literal["down", "up"]


@dataclass(frozen=True, eq=False)
class Progression(ShortRepr):
    percentile: float
    direction: Direction
    cutoff: float
    subjects: Codes  # those beyond the cut-off, the fastest first
    counts: tuple[tuple[int, int], ...]  # by group: how many are beyond it, of how many with a slope

    def is_beyond(self, slope: float) -> bool:
        return bool(_beyond(np.array(slope), self.cutoff, self.direction))


@dataclass(frozen=True, eq=False)
class Schedule(ShortRepr):
    """How well these visit times measure one subject's slope, with an entry for each group."""

    times: Floats
    slope_se: tuple[float, ...]
    reliability: tuple[Bounded, ...]


def find_progression(
    lines: Lines, groups: Sequence[GroupTrend], percentile: float, direction: Direction
) -> Progression:
    """`percentile` is the share of the reference group's own slopes that lies beyond the cut-off."""
    if not 0 < percentile <= 50:
        raise InputError(
            f"The percentile must be above 0 and at most 50, not {percentile:g}. "
            'For the steepest rises, give 10 with the direction "up".'
        )
    if direction not in ("down", "up"):
        raise InputError(f'The direction must be "down" or "up", not "{direction}".')
    sign, has_slope = 1 if direction == "down" else -1, np.isfinite(lines.slope)
    cutoff = sign * float(np.percentile(sign * lines.slope[groups[0].members & has_slope], percentile))
    is_beyond = _beyond(lines.slope, cutoff, direction)
    subjects = np.flatnonzero(is_beyond)
    counts = [(int(is_beyond[group.members].sum()), int(has_slope[group.members].sum())) for group in groups]
    fastest_first = subjects[np.argsort(sign * lines.slope[subjects], kind="stable")]
    return Progression(percentile, direction, cutoff, fastest_first, tuple(counts))


def _beyond(slopes: Floats, cutoff: float, direction: Direction) -> Mask:
    """A slope that equals the cut-off but for rounding is not beyond it."""
    return (cutoff - slopes if direction == "down" else slopes - cutoff) > 1e-9 * abs(cutoff)


def judge_schedule(groups: Sequence[GroupTrend], times: Floats) -> Schedule:
    if not np.isfinite(times).all() or len(np.unique(times)) < 2:
        raise InputError("A schedule needs visits at two or more times, such as 0 0.5 1 1.5 2.")
    squares = float(times.var() * len(times))
    errors = tuple(group.sd_error.estimate / squares**0.5 for group in groups)
    return Schedule(np.sort(times), errors, tuple(group.slope_reliability(squares) for group in groups))


def typical_schedule(lines: Lines) -> Floats:
    """The median number of visits, evenly spread over the median follow-up."""
    followed = lines.follow_up > 0
    return np.linspace(0, np.median(lines.follow_up[followed]), int(np.median(lines.visits[followed])))


def longer_and_shorter(groups: Sequence[GroupTrend], schedule: Schedule) -> list[Schedule]:
    """Even schedules with this one's mean gap, from two visits to twice its length."""
    gaps = len(schedule.times) - 1
    gap = np.ptp(schedule.times) / gaps
    counts = np.unique(np.linspace(2, max(2 * gaps, 6) + 1, 40).round())
    return [judge_schedule(groups, gap * np.arange(count)) for count in counts]


def read_schedule(text: str) -> Floats:
    """Times parted by spaces or semicolons, or else by commas.

    >>> [read_schedule(text).tolist() for text in ("0, 0.5, 1", "0 0,5 1", "0,6,12")]
    [[0.0, 0.5, 1.0], [0.0, 0.5, 1.0], [0.0, 6.0, 12.0]]
    """
    entries = re.split(r",?[\s;]+", text.strip(" ,;"))
    times = []
    for entry in entries if len(entries) > 1 else entries[0].split(","):
        kind, time, unit = read_text(entry)
        if kind < NUMBER or unit:
            raise InputError(f'"{entry}" in the schedule is not a plain number. Write it as 0 0.5 1 1.5 2.')
        times.append(time)
    return np.array(times)
