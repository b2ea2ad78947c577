"""Tell timed scores, such as 6:42 for a run, from the time of day at which something else was scored."""

import numpy as np

from icc_core.tables.formats.cells import DURATION
from icc_core.tables.options import IGNORE
from icc_core.tables.roles import words
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.structure.findings import accepting, answer
from icc_core.tables.structure.table import Table
from icc_core.tables.values.durations import with_durations

_MOST_CATEGORIES = 12
_CLOCK = frozenset(
    {"start", "begin", "end", "finish", "appointment", "arrival", "clock", "timestamp", "day", "uhrzeit"}
    | {"beginn", "ende", "heure", "debut", "fin", "hora", "inicio"}
)
_TIME = frozenset({"time", "zeit", "temps", "tiempo"})


def count_durations_as_numbers(table: Table, free: list[int]) -> None:
    """Only where no other column could hold the scores."""
    dated = [column for column in free if table.date_share(column) > 0.5]
    if not dated:
        return
    kinds = with_durations(table.body, dated).kinds
    timed = [
        column for column in dated if 2 * (kinds[:, column] == DURATION).sum() > table.filled_count(column)
    ]
    titles = {column: table.headings[column].lowest for column in timed}
    timed = [column for column in timed if not _names_clock(titles[column])]
    if len(timed) > 2:  # alone, "Time" is the score of a long table
        timed = [column for column in timed if not words.means(titles[column], _TIME)]
    others = [ColumnProfile(table, column) for column in free if column not in dated]
    first = ColumnProfile(table, 0)
    rivals = [column for column in others if _may_hold_scores(column, first)]
    if len(timed) > len(rivals) and not any(column.is_numeric for column in rivals):
        table.body = with_durations(table.body, _without_doubtful(table, timed))


def _without_doubtful(table: Table, timed: list[int]) -> list[int]:
    """Ask about a column that is mostly longer or shorter than the others, as a time of day would be."""
    if len(timed) < 3:
        return timed
    block = with_durations(table.body, timed).take(columns=timed)
    values = np.where(block.kinds == DURATION, block.values, np.nan)
    low, high = np.nanquantile(values, [0.05, 0.95], axis=0)
    kept = []
    for column, middle in zip(timed, np.nanmedian(values, axis=0), strict=True):
        name = table.names[column]
        if np.median(low) <= middle <= np.median(high) or f"rater:{name}" in table.options.accept:
            kept.append(column)
        else:
            table.findings.ask(
                f"rater:{name}",
                f'"{name}" is unlike the other durations, and may hold times of day. '
                "Does it hold a rater's scores?",
                answer("No, leave it out", roles={name: IGNORE}),
                accepting("Yes, it holds ratings", f"rater:{name}"),
            )
    return kept


def _names_clock(title: str) -> bool:
    """True of "Start time" and "Time of day", but not of "Day 2"."""
    return words.mentions(title, _CLOCK) and not any(token.isdigit() for token in words.tokens(title))


def _may_hold_scores(column: ColumnProfile, first: ColumnProfile) -> bool:
    if words.names_subjects(column.title) or column.is_counter or column.mentions(words.REMARK):
        return False
    if column.means(words.RATER | words.TRIAL) and first.repeats:
        return False
    if column.means(words.BACKGROUND):
        return column.is_numeric and not column.is_fixed_within(first.labels.codes)
    return column.is_numeric or (column.index > 0 and 0 < column.distinct <= _MOST_CATEGORIES)
