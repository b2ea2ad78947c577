"""Values, or times, in two units that the file does not state."""

import numpy as np

from icc_core.display import number
from icc_core.messages import counted, listed
from icc_core.tables.formats.cells import Mask
from icc_core.tables.structure.findings import accepting
from icc_core.tables.structure.table import Table
from icc_core.tables.values.factor import Factor
from icc_core.tables.values.labels import joint_codes
from icc_core.trends.entries import Entries
from icc_core.values import Codes, Floats, span

_VALUES, _TIMES = "one-scale", "one-clock"
_CLEAR_GAP = 2  # SDs of the logarithms within the two bands
_CHANCE_GAP = 24  # over the number of subjects: the further SDs by which a few may stand apart
_FEWEST_VALUES, _FEWEST_SUBJECTS = 5, 3  # in a band; the values must differ, as those at a floor do not
_UNIT_RATIO = 2  # pounds to kilograms is 2.2
_EFFECT_RATIO = 5  # up to which growth, or a diagnosis, may well part the values
_JUMP_RATIO = 1.5  # between one visit and the next
_CLEAR_JUMP = 10  # SDs of the ordinary steps
_LIKE_JUMPS = 1.5  # their SD, over that of the ordinary steps
_CUSTOMARY = np.log([2.2046, 2.54])  # pounds in a kilogram, and centimetres in an inch
_DRIFT = 0.02  # the real change that may come with such a jump
_FEWEST_JUMPING = 5  # subjects, for any other ratio
_CLOCK_RATIO = 4  # weeks to months is 4.3


def ask_about_scales(table: Table, entries: Entries, subject: Factor, groups: Factor, lines: Codes) -> None:
    if _VALUES not in table.options.accept and entries.value.min() >= 0:
        kept = entries.value > 0
        positive, group = entries.take(kept), groups.codes[subject.codes[kept]]
        bands = _bands(table, positive, group, len(subject.names))
        if fact := bands or _jumps(table, positive, group, lines[kept]):
            table.findings.ask(
                _VALUES,
                f"{fact} If they are in different units, convert them in the file.",
                accepting("They are all in one unit", _VALUES),
                in_frame=("two-scales", f"{fact} Check that they are in one unit."),
            )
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


def _bands(table: Table, entries: Entries, group: Codes, subjects: int) -> str | None:
    value, time = entries.value, entries.time
    if (is_high := _upper_band(value, subjects, _FEWEST_VALUES, _UNIT_RATIO)) is None:
        return None
    low, high = value[~is_high], value[is_high]
    by_time = time[is_high].min() > time[~is_high].max() or time[is_high].max() < time[~is_high].min()
    by_group = not np.isin(group[is_high], group[~is_high]).any()
    ratio = float(np.median(high) / np.median(low))
    is_effect = (by_time or by_group) and ratio < _EFFECT_RATIO
    if is_effect or min(len(np.unique(low)), len(np.unique(high))) < _FEWEST_VALUES:
        return None
    row = entries.rows[is_high if len(high) < len(low) else ~is_high][0]
    return (
        f"{len(low):,} values lie from {span(low)}, and {len(high):,} from {span(high)}, about "
        f"{number(ratio, 2)} times as high, with none between (see {table.body.row_name(row)})."
    )


def _jumps(table: Table, entries: Entries, group: Codes, lines: Codes) -> str | None:
    """Pounds overlap kilograms among subjects, but a subject's own values jump by one ratio between them."""
    order = np.lexsort((entries.time, lines))
    turns = np.arange(len(order)) - np.searchsorted(lines[order], lines[order])
    before, after, turns = order[:-1][turns[1:] > 0], order[turns > 0], turns[turns > 0]
    steps = np.log(entries.value[after] / entries.value[before])
    is_jump = _upper_band(np.exp(np.abs(steps)), len(steps), 1, _JUMP_RATIO)
    if is_jump is None:
        return None
    sizes, usual = np.abs(steps[is_jump]), np.quantile(np.abs(steps[~is_jump]), 0.9) / 1.645  # an SD
    size = np.median(sizes)
    # Flares differ in size. Titres and small counts do not, but otherwise do not move at all.
    if np.std(sizes) >= _LIKE_JUMPS * usual or usual > size / _CLEAR_JUMP:
        return None
    # Growth or a treatment acts in one direction, and on most of a group at the same visit.
    occasions = joint_codes([group[after], turns])
    is_shared = (np.bincount(occasions, is_jump)[occasions] > np.bincount(occasions)[occasions] / 2)[is_jump]
    is_effect = is_shared.mean() > 0.5 and not np.ptp(np.sign(steps[is_jump]))
    is_few = len(np.unique(lines[after[is_jump]])) < _FEWEST_JUMPING
    if (is_effect or is_few) and np.abs(size - _CUSTOMARY).min() > 2 * usual / np.sqrt(len(sizes)) + _DRIFT:
        return None
    first, second = before[is_jump][0], after[is_jump][0]
    return (
        f"From one visit to the next, values make {counted(len(sizes), 'jump')} by a factor of about "
        f"{number(np.exp(size), 2)}, as from {entries.value[first]:.6g} to {entries.value[second]:.6g} (see "
        f"{table.body.row_name(entries.rows[second])}), and otherwise change little."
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
        f"Follow-up lasts {span(lengths[is_odd])} for {counted(len(names), 'subject')} ({listed(names)}), "
        f"and {span(lengths[~is_odd])} for the others, over about as many visits."
    )
    table.findings.ask(
        _TIMES,
        f"{fact} If their times are in different units, convert them in the file.",
        accepting("The times are all in one unit", _TIMES),
        in_frame=("two-clocks", f"{fact} Check that their times are in one unit."),
    )
