"""Values, or times, in two units that the file does not state."""

import numpy as np

from icc_core.display import number
from icc_core.messages import counted, listed
from icc_core.tables.formats.cells import Mask
from icc_core.tables.structure.findings import accepting
from icc_core.tables.structure.table import Table
from icc_core.tables.values.factor import Factor
from icc_core.trends.entries import Entries
from icc_core.values import Codes, Floats

_VALUES, _TIMES = "one-scale", "one-clock"
_CLEAR_GAP = 2  # SDs of the logarithms within the two bands
_CHANCE_GAP = 24  # over the number of subjects: the further SDs by which a few may stand apart
_FEWEST_VALUES, _FEWEST_SUBJECTS = 5, 3  # in a band; the values must differ, as those at a floor do not
_UNIT_RATIO = 2  # pounds to kilograms is 2.2
_EFFECT_RATIO = 5  # up to which growth, or a diagnosis, may well part the values
_CLOCK_RATIO = 4  # weeks to months is 4.3


def ask_about_scales(table: Table, entries: Entries, subject: Factor, groups: Factor) -> None:
    if _VALUES not in table.options.accept:
        _ask_about_values(table, entries, groups.codes[subject.codes], len(subject.names))
    if _TIMES not in table.options.accept and not entries.dated and entries.time_columns.min() >= 0:
        _ask_about_times(table, entries.time, subject)


def _upper_band(numbers: Floats, subjects: int, fewest: int, ratio: float) -> Mask | None:
    """Of positive numbers, those above a clear gap, if they are this many times those below it."""
    logs = np.sort(np.log(numbers))
    gaps = np.diff(logs)[fewest - 1 : len(logs) - fewest]
    if not gaps.any():
        return None
    low, high = np.split(logs, [int(gaps.argmax()) + fewest])
    spread = np.concatenate([low - low.mean(), high - high.mean()]).std()
    is_wide = gaps.max() > (_CLEAR_GAP + _CHANCE_GAP / subjects) * spread
    is_clear = is_wide and np.median(high) - np.median(low) >= np.log(ratio)
    return np.log(numbers) > (low[-1] + high[0]) / 2 if is_clear else None


def _span(numbers: Floats) -> str:
    return " to ".join(dict.fromkeys(f"{end:.6g}" for end in (numbers.min(), numbers.max())))


def _ask_about_values(table: Table, entries: Entries, group: Codes, subjects: int) -> None:
    if entries.value.min() < 0:
        return
    group, entries = group[entries.value > 0], entries.take(entries.value > 0)
    value, time = entries.value, entries.time
    if (is_high := _upper_band(value, subjects, _FEWEST_VALUES, _UNIT_RATIO)) is None:
        return
    low, high = value[~is_high], value[is_high]
    by_time = time[is_high].min() > time[~is_high].max() or time[is_high].max() < time[~is_high].min()
    by_group = not np.isin(group[is_high], group[~is_high]).any()
    ratio = float(np.median(high) / np.median(low))
    is_effect = (by_time or by_group) and ratio < _EFFECT_RATIO
    if is_effect or min(len(np.unique(low)), len(np.unique(high))) < _FEWEST_VALUES:
        return
    row = entries.rows[is_high if len(high) < len(low) else ~is_high][0]
    fact = (
        f"{len(low):,} values lie from {_span(low)}, and {len(high):,} from {_span(high)}, about "
        f"{number(ratio, 2)} times as high, with none between (see {table.body.row_name(row)})."
    )
    table.findings.ask(
        _VALUES,
        f"{fact} If they are in different units, convert them in the file.",
        accepting("They are all in one unit", _VALUES),
        in_frame=("two-scales", f"{fact} Check that they are in one unit."),
    )


def _ask_about_times(table: Table, time: Floats, subject: Factor) -> None:
    """Those who drop out have a short follow-up too, but fewer visits in it."""
    first, last = np.full(len(subject.names), np.inf), np.full(len(subject.names), -np.inf)
    np.minimum.at(first, subject.codes, time)
    np.maximum.at(last, subject.codes, time)
    followed = np.flatnonzero(last > first)
    lengths, visits = (last - first)[followed], np.bincount(subject.codes)[followed]
    is_long = _upper_band(lengths, len(lengths), _FEWEST_SUBJECTS, _CLOCK_RATIO)
    if is_long is None or visits[~is_long].mean() <= visits[is_long].mean() - 1:
        return
    is_odd = is_long if 2 * is_long.sum() < len(is_long) else ~is_long
    names = [subject.names[at] for at in followed[is_odd]]
    fact = (
        f"Follow-up lasts {_span(lengths[is_odd])} for {counted(len(names), 'subject')} ({listed(names)}), "
        f"and {_span(lengths[~is_odd])} for the others, over about as many visits."
    )
    table.findings.ask(
        _TIMES,
        f"{fact} If their times are in different units, convert them in the file.",
        accepting("The times are all in one unit", _TIMES),
        in_frame=("two-clocks", f"{fact} Check that their times are in one unit."),
    )
