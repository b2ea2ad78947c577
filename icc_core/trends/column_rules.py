"""Evidence on which column holds the time, the value, a side or the groups."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from icc_core.tables.formats.cells import is_unit
from icc_core.tables.ratings.misfits import holds_units
from icc_core.tables.roles import words, words_of_time
from icc_core.tables.roles.evidence import Evidence, Kind, Strength, opposing, supporting
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.resolver import Candidates, Choice, Found, choose
from icc_core.tables.roles.within import BEYOND_CHANCE, MOST, Subjects
from icc_core.tables.structure.findings import Findings
from icc_core.tables.values.dates import read_dates
from icc_core.trends.packed_dates import unpacked
from icc_core.trends.sides import are_sides, side_by_side
from icc_core.trends.time_labels import COUNT, says_when, unit_in
from icc_core.trends.times import label_units, states_real_time
from icc_core.trends.visits import MOST_GROUPS
from icc_core.values import Floats

_SAME_TIME = 0.95  # the cosine between two clocks' steps
_PAIRED = 0.25  # share of the rows that repeat a subject's time
_FEW_GROUPS = 3
_MOST_UNITS = 8
_MOST_SIDE_LABELS = 8
_FEWEST_IDS_PER_ROW = 0.25
_LIKE_A_DATE = re.compile(r"\d{1,4}([-/._ ]\d{1,4}){1,2}")
_NOT_GROUPS = (
    words.BACKGROUND | words.REMARK | words.RATER | words.IDENTIFIER | words_of_time.PAIRED_PART
) | words_of_time.SEX


def numbers_rows(column: ColumnProfile) -> bool:
    if says_when(column.title) or _holds_dates(column):
        return False
    is_unnamed_first = column.index == 0 and bool(column.table.header) and not column.heading.written
    is_id = words.names_subjects(column.title) and column.can_label and not column.repeats
    return is_unnamed_first or is_id or (column.is_counter and column.table.row_count > MOST_GROUPS)


def tells_rows_apart(column: ColumnProfile) -> bool:
    return column.distinct > _FEWEST_IDS_PER_ROW * column.table.row_count


def states_units(column: ColumnProfile) -> bool:
    """Of the values, or of the times. A hospital has units too, so the labels must bear the heading out."""
    if column.is_numeric or not 0 < column.distinct <= _MOST_UNITS:
        return False
    names = column.labels.names
    if all(words.tokens(name) and words.means(name, words_of_time.TIME_UNITS) for name in names):
        return not any(map(str.isdigit, "".join(names)))
    return holds_units(column) or (
        column.mentions(words.UNIT) and any(is_unit(one) or "/" in one for one in names)
    )


def names_sides(column: ColumnProfile) -> bool:
    return column.means(words_of_time.PAIRED_PART) or are_sides(column.labels.names)


def may_be_side(subjects: Subjects, column: ColumnProfile) -> bool:
    """A few labels within subjects, under a side's name or reading left and right."""
    is_few = 1 < column.distinct <= _MOST_SIDE_LABELS and (column.distinct == 2 or not column.is_numeric)
    return is_few and names_sides(column) and subjects.varies(column)


def is_surely_side(subjects: Subjects, column: ColumnProfile, others: Sequence[ColumnProfile]) -> bool:
    """Left and right at different visits may only say which arm gave the blood."""
    if column.mentions(words_of_time.PAIRED_PART):
        return True
    return not subjects.ties(column) or any(
        subjects.ties(one) > _PAIRED > subjects.ties(one, column) for one in others if one is not column
    )


def other_side(column: ColumnProfile, others: Sequence[ColumnProfile]) -> ColumnProfile | None:
    fellows = (one for one in others if side_by_side([column.heading.written, one.heading.written]))
    return next((one for one in fellows if one.is_numeric), None)


def names_groups(column: ColumnProfile) -> bool:
    return any(
        words.mentions(label, words_of_time.GROUP_LABEL) for label in column.labels.names[:MOST_GROUPS]
    )


def only_counts(subjects: Subjects, column: ColumnProfile) -> bool:
    return not _has_unit(column) and not _holds_dates(column) and _counts_visits(subjects, column)


def may_say_when(column: ColumnProfile) -> bool:
    """Dates in a spelling that is not read, such as 03/18, are still better than a visit's number."""
    like_dates = sum(bool(_LIKE_A_DATE.fullmatch(text)) for text in column.first_cells)
    is_written_so = not column.is_numeric and like_dates > MOST * len(column.first_cells)
    return is_written_so or column.mentions(words_of_time.DATE) or _has_unit(column)


def _holds_dates(column: ColumnProfile) -> bool:
    return column.table.date_share(column.index) > 0.5 or unpacked(column.values) is not None


def _is_clock(column: ColumnProfile) -> bool:
    return _holds_dates(column) or says_when(column.title)


def _names_elapsed_time(column: ColumnProfile) -> bool:
    """Not an age or a visit's number. A bare "year" or "day" beside a date may be a piece of that date."""
    is_piece = words.tokens(column.title) in (("year",), ("month",), ("day",))
    is_other = column.mentions(words_of_time.AGE | words_of_time.DATE | words_of_time.UNITS["visit"])
    return says_when(column.title) and not (is_piece or is_other)


def _has_unit(column: ColumnProfile) -> bool:
    return _is_clock(column) and unit_in(column.title) not in ("", COUNT)


def _counts_visits(subjects: Subjects, column: ColumnProfile) -> bool:
    return column.means(words_of_time.UNITS["visit"]) or subjects.counts_rows(column)


def times(subjects: Subjects, candidates: Candidates) -> Found:
    """Time since the start is best, then dates, then age, and last a visit's number."""
    columns = candidates.remaining
    counters = [one for one in columns if not _holds_dates(one) and _counts_visits(subjects, one)]
    clocks = [one for one in columns if _is_clock(one) and one not in counters]
    ordered = [one for one in columns if subjects.rises(one)]
    labelled = {one: units for one in columns if (units := _visit_labels(subjects, one))}
    # An age in whole years cannot part the visits of one year, as their labels do.
    most_ties = min(map(subjects.ties, labelled), default=1) + _PAIRED
    is_timed = any(
        _holds_dates(one) or (one in ordered and one not in labelled and subjects.ties(one) < most_ties)
        for one in clocks
    )
    for column in columns:
        if _holds_dates(column):
            yield column, supporting(Kind.STRUCTURE, Strength.DECISIVE, "holds the date of each visit")
            continue
        if column in labelled and not is_timed:
            if states_real_time(labelled[column]):
                yield column, supporting(Kind.STRUCTURE, Strength.DECISIVE, "says when each visit was")
                yield column, supporting(Kind.NAME, Strength.WEAK, "counts from the start")
                continue
            if COUNT in labelled[column] and not any(one in ordered for one in counters):
                yield column, supporting(Kind.STRUCTURE, Strength.STRONG, "numbers the visits")
        if column in ordered:
            yield column, supporting(Kind.NUMBERS, Strength.STRONG, "rises from visit to visit")
            # Growth rises too, and 0, 1, 2 under "Year" is a time though it also counts the visits.
            if not _is_clock(column) and any(one in clocks or _has_unit(one) for one in ordered):
                reason = "rises with a column that is named as a time"
                yield column, opposing(Kind.NAME, Strength.WEAK, reason)
        elif _is_clock(column):
            yield column, supporting(Kind.STRUCTURE, Strength.WEAK, "changes from visit to visit")
            if ordered:
                yield column, opposing(Kind.NUMBERS, Strength.STRONG, "does not rise, as another column does")
        if _is_clock(column):
            yield column, supporting(Kind.NAME, Strength.STRONG, "is named like a time")
            if not _names_elapsed_time(column):
                yield column, opposing(Kind.NAME, Strength.WEAK, "does not count from the start")
            elif column not in counters or unit_in(column.title):
                yield column, supporting(Kind.NAME, Strength.WEAK, "counts from the start")
        if column in counters and _is_outdone(subjects, column, clocks, ordered, list(labelled)):
            yield column, opposing(Kind.NUMBERS, Strength.DECISIVE, "only numbers the visits")


def _visit_labels(subjects: Subjects, column: ColumnProfile) -> set[str]:
    """As `label_units`, but "400 m" may be a measurement, and an odd "6 months" a remark."""
    units = label_units(column) if column.labels.present.mean() > MOST else set()
    is_measured = (
        column.is_numeric and len(units) == 1 and (tells_rows_apart(column) or not subjects.rises(column))
    )
    return set() if is_measured else units


def _is_outdone(
    subjects: Subjects,
    counter: ColumnProfile,
    clocks: list[ColumnProfile],
    ordered: list[ColumnProfile],
    labelled: list[ColumnProfile],
) -> bool:
    """Weeks 1, 2, 3 are real times if the dates agree."""
    if any(states_real_time(label_units(one)) for one in labelled if one is not counter):
        return not _has_unit(counter)
    real = [
        one
        for one in clocks
        if _holds_dates(one) or one in ordered or (one.is_numeric and counter not in ordered)
    ]
    has_unit = unit_in(counter.title) not in ("", "visit")
    return any(
        not has_unit or (_holds_dates(one) and not keep_same_time(subjects, counter, one)) for one in real
    )


def keep_same_time(subjects: Subjects, one: ColumnProfile, other: ColumnProfile) -> bool:
    """Whether two clocks differ in little but their unit and origin."""
    if not (_is_clock(one) and _is_clock(other)) or (_holds_dates(one) and _holds_dates(other)):
        return False
    first, second = _as_numbers(one), _as_numbers(other)
    first, second = subjects.steps(first + 0 * second), subjects.steps(second + 0 * first)
    return bool(first @ second > _SAME_TIME * np.linalg.norm(first) * np.linalg.norm(second))


def _as_numbers(column: ColumnProfile) -> Floats:
    if column.is_numeric or not _holds_dates(column):
        return column.values if (dates := unpacked(column.values)) is None else dates
    return read_dates(column.table.body.take(columns=[column.index]), column.table.options, Findings())


def values(subjects: Subjects, candidates: Candidates) -> Found:
    """Of several measurements, one is followed unasked only if its name and its numbers both speak for it."""
    columns = candidates.remaining
    is_sorted = any(map(subjects.rises, columns))
    clocks = [one for one in columns if _is_clock(one) and (subjects.rises(one) or not is_sorted)]
    measured = [
        one
        for one in columns
        if one not in clocks and not (subjects.counts_rows(one) and subjects.rises(one))
    ]
    measured = measured or columns
    personal = [one for one in measured if subjects.chance_of_levels(one) < BEYOND_CHANCE]
    for column in measured:
        yield column, supporting(Kind.NUMBERS, Strength.WEAK, "changes from visit to visit")
        if column in personal:
            yield column, supporting(Kind.NUMBERS, Strength.WEAK, "has a level for each subject")
        if column.means(words.SCORE) and (column in personal or not personal):
            is_exact = words.tokens(column.title) == ("value",)
            strength = Strength.STRONG if is_exact else Strength.WEAK
            yield column, supporting(Kind.NAME, strength, "is named like the value")
        elif column.mentions(words_of_time.SETTING) and personal and column not in personal:
            yield column, opposing(Kind.NAME, Strength.WEAK, "is named like a circumstance of the visit")


def choose_group(subjects: Subjects, columns: Sequence[ColumnProfile]) -> Choice:
    """That a column sorts the subjects is no proof that its kinds are to be compared."""
    choice = choose([one for one in columns if one.distinct > 1], [partial(_groups, subjects)])
    is_vouched_for = choice.column is not None and bool(_group_names(choice.column))
    return replace(choice, is_settled=choice.is_settled and is_vouched_for)


def _group_names(column: ColumnProfile) -> list[Evidence]:
    found = []
    if column.mentions(words_of_time.GROUP):
        found.append(supporting(Kind.NAME, Strength.STRONG, "is named like a group"))
    elif names_groups(column):
        found.append(supporting(Kind.NAME, Strength.WEAK, "names groups"))
    elif not (column.table.header or column.is_numeric):
        found.append(supporting(Kind.STRUCTURE, Strength.WEAK, "sorts the subjects, and has no heading"))
    return found


def _groups(subjects: Subjects, candidates: Candidates) -> Found:
    for column in candidates.remaining:
        is_named = column.means(words_of_time.GROUP)
        if _holds_dates(column) or states_units(column) or (subjects.varies(column) and not is_named):
            continue
        is_few = column.can_label and column.distinct <= min(
            MOST_GROUPS, max(subjects.count / 2, _FEW_GROUPS)
        )
        if not (is_few or is_named):
            continue
        is_rare = len(np.unique(subjects.codes[column.labels.present])) < MOST * subjects.count
        is_aside = is_rare or column.mentions(_NOT_GROUPS) or words_of_time.are_sexes(column.labels.names)
        if is_aside and not column.mentions(words_of_time.GROUP):
            continue
        yield from ((column, evidence) for evidence in _group_names(column))
        if is_few or not column.is_numeric:
            yield column, supporting(Kind.STRUCTURE, Strength.WEAK, "sorts the subjects into a few kinds")
