"""Durations such as 6:42 or 1:06:42. They look like times of day, so only their use makes them numbers."""

import re
from dataclasses import replace

import numpy as np

from icc_core.tables.formats.cells import DATE, DURATION, Lexicon
from icc_core.tables.formats.grid import Grid
from icc_core.tables.structure.findings import Findings
from icc_core.values import Floats

_DURATION = re.compile(r"(\d+):(?:([0-5]\d):)?([0-5]\d(?:[.,]\d+)?)")
_HOURS, _MINUTES = ("h", "hr", "hour"), ("min", "minute")


def seconds(text: str) -> float:
    """
    >>> seconds("6:42"), seconds("1:06:42.5"), seconds("6:42 pm")
    (402.0, 4002.5, nan)
    """
    match = _DURATION.fullmatch(text)
    parts = [float(part.replace(",", ".")) for part in match.groups() if part] if match else [np.nan]
    return float(sum(part * 60**place for place, part in enumerate(reversed(parts))))


def with_durations(grid: Grid, columns: list[int]) -> Grid:
    """The grid with the durations in these columns as numbers of seconds."""
    is_date = np.zeros(grid.codes.shape, bool)
    is_date[:, columns] = grid.kinds[:, columns] == DATE
    entries, positions = np.unique(grid.codes[is_date], return_inverse=True)
    texts = grid.lexicon.texts(entries)
    values = np.array([seconds(text) for text in texts.tolist()])
    if np.isnan(values).all():
        return grid
    added = Lexicon(texts, np.full(len(texts), DURATION, np.uint8), values, np.zeros(len(texts), bool))
    codes = grid.codes.copy()
    codes[is_date] = np.where(np.isnan(values), entries, len(grid.lexicon.kind) + np.arange(len(texts)))[
        positions
    ]
    return replace(grid, codes=codes, lexicon=Lexicon.joined([grid.lexicon, added]))


def settle_durations(block: Grid, values: Floats, stated_unit: str, findings: Findings) -> str:
    """Put the durations among `values` in the heading's unit or else in seconds, and return that unit."""
    is_duration = block.kinds == DURATION
    is_plain = np.isfinite(values) & ~is_duration
    findings.reject_where(block, is_plain, "the other values are durations. Write it like them, as in 6:42")
    texts, lengths = block.lexicon.texts(block.codes[is_duration]), values[is_duration]
    has_hours = np.strings.count(texts, ":") == 2
    if stated_unit in _HOURS:
        lengths[~has_hours] *= 60
    # A spreadsheet takes a typed 25:30 for hours and minutes, and makes it 25:30:00.
    may_be_padded = has_hours & np.strings.endswith(texts, ":00")
    if not may_be_padded.all():
        is_padded = np.zeros(values.shape, bool)
        is_padded[is_duration] = may_be_padded & (lengths > 15 * np.median(lengths[~may_be_padded]))
        reason = (
            "this is in hours, unlike the other durations. For minutes and seconds, write it as in 0:25:30"
        )
        findings.reject_where(block, is_padded, reason)
    unit, size = (
        ("h", 3600) if stated_unit in _HOURS else ("min", 60) if stated_unit in _MINUTES else ("s", 1)
    )
    values[is_duration] = lengths / size
    example = int(np.argmin(has_hours))
    short_form = "hours and minutes" if unit == "h" else "minutes and seconds"
    form = "hours, minutes and seconds" if has_hours[example] else short_form
    findings.note(
        "durations",
        f'Durations were read as {form}: "{texts[example]}" is {lengths[example] / size:.10g} {unit}.',
    )
    return unit
