"""Visits from a table with a row, or a column, for each visit."""

from dataclasses import replace
from functools import partial

import numpy as np

from icc_core.messages import InputError, counted
from icc_core.tables.entrance import TableLike
from icc_core.tables.formats.cells import ERASED, Mask
from icc_core.tables.options import ReadOptions
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.roles.presenting import build_reading
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.structure.findings import accepting, answer
from icc_core.tables.structure.opening import open_table
from icc_core.tables.structure.reading import Reading
from icc_core.tables.structure.table import Table
from icc_core.tables.values.factor import Factor
from icc_core.tables.values.labels import Labels, joint_codes, joint_labels
from icc_core.trends import columns
from icc_core.trends.column_rules import names_sides
from icc_core.trends.columns import CLUSTER, GROUP, SUBJECT, TIME, VISIT
from icc_core.trends.covariates import read_covariates
from icc_core.trends.entries import Entries, read_entries
from icc_core.trends.nesting import Nesting, clusters_of, one_in_each_group, read_nesting
from icc_core.trends.packed_dates import PACKED
from icc_core.trends.pasted_rows import sheet_columns
from icc_core.trends.scale_checks import ask_about_scales
from icc_core.trends.sides import OWNER, one_spelling, split_sides
from icc_core.trends.time_checks import ask_about_repeats, ask_about_strays
from icc_core.trends.times import date_order
from icc_core.trends.visits import SheetLayout, Visits, one_group, subject_groups
from icc_core.values import Codes

IDS_RESTART, _PAIRED = "ids-restart", "paired-groups"
_FEWEST_RESTARTED = 3  # IDs


def read_visits(source: TableLike, options: ReadOptions | None = None) -> Reading[Visits]:
    """Read a table with a row for each visit, or a column for each.

    Parameters
    ----------
    source : path, Source, DataFrame, dict of columns or 2-D array
        Times are numbers, dates, labels such as "Month 6" or, in a DataFrame, timedeltas. Dates and
        timedeltas become years.
    options : ReadOptions, optional
        Choices that overrule the proposed reading. The roles are "subject", "time", "value", "group",
        "visit", "cluster", "covariate", "category" and "ignore".

    Returns
    -------
    Reading
        Its `require()` gives the `Visits`, or raises `InputError` with the open questions and bad cells.

    Raises
    ------
    InputError
        If there is no table to show: the file is missing, damaged or empty.

    Examples
    --------
    >>> read_visits({"patient": list("aabb"), "month": [0, 6, 0, 7], "eGFR": [88, 85, 71, 64]}).summary
    '2 subjects, 4 visits'
    """
    return build_reading(open_table(source, options), columns.propose_roles, _extract)


def require_visits(source: TableLike, options: ReadOptions, find_group: bool) -> Visits:
    """`read_visits` for an analysis, which may rule out a group that was not named."""
    propose = partial(columns.propose_roles, find_group=find_group)
    return build_reading(open_table(source, options), propose, _extract).require(python=True)


def _extract(table: Table, roles: Roles) -> tuple[Visits, str]:
    if not any(map(roles.columns, (SUBJECT, TIME, VISIT))):
        table.stop_if_blocked()
    is_wide = bool(roles.columns(VISIT))
    if not is_wide:
        columns.require_repeats(table, roles)
    ids, group, cluster = roles.columns(SUBJECT), roles.optional(GROUP), roles.optional(CLUSTER)
    keys = [*ids, *roles.columns(GROUP), *roles.columns(CLUSTER)]
    table.drop_erased(keys if is_wide else keys + roles.columns(TIME))
    entries = _timed(table, read_entries(table, roles))
    rows = entries.filled(table)
    nesting = read_nesting(table, ids, cluster, rows) if ids else _row_by_row(table, cluster, rows)
    table.stop_if_blocked()
    if not rows.any():
        names = table.names[(roles.columns(VISIT) or roles.columns(columns.VALUE))[0]]
        raise InputError(f'There are no numbers in "{names}".')
    table.mark_left_out(table.body, np.flatnonzero(~rows), "no value")
    is_paired = group is not None and bool(ids) and _is_paired(ColumnProfile(table, group))
    if group is not None and is_paired:
        nesting = one_in_each_group(
            nesting, [ColumnProfile(table, at) for at in ids], ColumnProfile(table, group)
        )
    subjects, groups = _subjects_and_groups(table, nesting.subjects, group, entries.rows, is_paired)
    subject = subjects.factor(entries.rows)
    sides = None if entries.is_left is None else Labels(entries.is_left.astype(np.intp), ("right", "left"))
    lines = subject.codes if sides is None else joint_codes([subject.codes, sides.codes])
    ask_about_repeats(table, roles, entries, subject, lines)
    ask_about_strays(table, roles, entries, lines)
    ask_about_scales(table, entries, subject, groups, lines)
    positions = np.full(len(subjects.names) + 1, -1)
    positions[subjects.codes[entries.rows]] = subject.codes
    covariates = read_covariates(table, roles, entries, positions[subjects.codes], subject)
    table.stop_if_blocked()
    owners = nesting.owners
    if (
        owners
        and cluster is None
        and not is_paired
        and IDS_RESTART in table.options.accept
        and group is not None
    ):
        owners = joint_labels([table.filled_labels(roles.one(GROUP)), owners])
    clusters = clusters_of(owners, subject, entries.rows)
    visits = Visits(
        *(entries.time, entries.value, subject, groups, entries.dated, entries.time_unit),
        *(entries.name, entries.unit, tuple(table.findings.notes), table.origin.file, clusters, covariates),
        subject_noun=nesting.subject_noun if clusters else "subject",
        cluster_noun=nesting.owner_noun,
        layout=_layout(table, roles, entries),
    )
    if sides:
        heading = table.names[(roles.columns(VISIT) or roles.columns(columns.VALUE))[0]]
        owner = OWNER if nesting.subject_noun == "subject" else nesting.subject_noun
        visits = split_sides(visits, sides, heading, owner)
    if covariates:
        visits = visits.of_subjects(
            np.asarray(np.isfinite([one.values for one in visits.covariates]).all(axis=0), bool)
        )
    sizes = [visits.headcount, counted(len(visits.time), "visit")]
    if group is not None:
        sizes.append(counted(len(groups.names), "group"))
    return visits, ", ".join(sizes)


def _timed(table: Table, entries: Entries) -> Entries:
    """A value needs a time. In a wide sheet, a date that was marked missing takes just its own value away."""
    is_erased = (entries.time_columns >= 0) & (table.body.kinds[entries.rows, entries.time_columns] == ERASED)
    if not table.findings.questions:
        lacks = np.isnan(entries.time) & ~is_erased
        reason = "there is a value but no time. Fill it in, or mark it missing to leave the visit out"
        table.findings.reject(table.body, entries.rows[lacks], entries.time_columns[lacks], reason)
    return entries.take(~is_erased)


def _row_by_row(table: Table, cluster: int | None, rows: Mask) -> Nesting:
    """A wide sheet needs no IDs."""
    names = tuple(map(table.body.row_name, range(table.row_count)))
    owners = None if cluster is None else table.identify([cluster], rows)
    return Nesting(Labels(np.arange(table.row_count), names), owners)


def _layout(table: Table, roles: Roles, entries: Entries) -> SheetLayout:
    given = table.options
    # A time given for a label is in the commonest unit of all the labels, which a few rows may not show.
    levels = given.levels if roles.columns(VISIT) or not entries.time_unit else {}
    packed = (PACKED,) if any(note.code == PACKED for note in table.findings.notes) else ()
    options = ReadOptions(decimal=given.decimal, levels=levels, accept=(*given.accept, *packed))
    own = range(len(table.names) - table.added_columns)
    return SheetLayout(
        sheet_columns(table, [roles.of(column)[0] for column in own]),
        replace(options, date_order=date_order(table, roles.columns(TIME))),
    )


def _is_paired(group: ColumnProfile) -> bool:
    """Whether one ID in two groups is one individual, with a side or a period in each."""
    return _PAIRED in group.table.options.accept or names_sides(group)


def _subjects_and_groups(
    table: Table, subjects: Labels, column: int | None, rows: Codes, is_paired: bool
) -> tuple[Labels, Factor]:
    """Each row's subject, and the group of each that has a value. It may be written on any of their rows."""
    if column is None:
        return subjects, one_group(subjects.factor(rows))
    groups = table.typed_categories(column)
    # Only a name that heads its whole group may pass from one subject to the next.
    if table.is_written_once(column) and groups.present.sum() == len(groups.names):
        groups = table.filled_labels(column)
        table.findings.note(
            "filled-down", f'Blank cells in "{table.names[column]}" were given the entry above them.'
        )
    groups = one_spelling(groups)
    is_split = (
        is_paired
        and subject_groups(subjects.codes + 1, np.where(subjects.present, groups.codes, -1))[1].any()
    )
    if is_split or IDS_RESTART in table.options.accept:
        subjects = joint_labels([groups, subjects])
    # Slot 0 gathers the rows that have no subject.
    own, conflicts = subject_groups(subjects.codes + 1, np.where(subjects.present, groups.codes, -1))
    if conflicts.any():
        _report_conflicts(table, subjects, groups, column)
    by_row = own[subjects.codes + 1]
    reason = "this subject has no group. Fill it in, or mark it missing to leave the row out"
    table.findings.reject(table.body, np.unique(rows[by_row[rows] < 0]), column, reason)
    table.stop_if_blocked()
    subject, group = subjects.factor(rows), Labels(by_row, groups.names).factor(rows)
    return subjects, Factor(subject_groups(subject.codes, group.codes)[0], group.names)


def _report_conflicts(table: Table, subjects: Labels, groups: Labels, column: int) -> None:
    """A few conflicts are slips. Many mean that each group numbers its subjects afresh."""
    stated = np.flatnonzero(subjects.present & groups.present)
    pairs = joint_codes([subjects.codes[stated], groups.codes[stated]])
    commonest_first = stated[np.argsort(-np.bincount(pairs)[pairs], kind="stable")]
    is_odd = subject_groups(subjects.codes[commonest_first], groups.codes[commonest_first])[1]
    rows = np.sort(commonest_first[is_odd])
    twice = np.unique(subjects.codes[rows])
    if len(twice) < _FEWEST_RESTARTED or len(rows) < 2 * len(twice):
        reason = "this subject is in another group on other rows. A subject keeps one group throughout"
        table.findings.reject(table.body, rows, column, reason)
        return
    name = table.names[column]
    table.findings.ask(
        IDS_RESTART,
        f'{counted(len(twice), "ID")} appear under more than one "{name}", such as '
        f'"{subjects.names[twice[0]]}". Are they different subjects who share a number?',
        accepting("Yes, different subjects", IDS_RESTART),
        accepting("No: one individual, with a side or a period in each group", _PAIRED),
        answer(f'No: analyse them without "{name}"', roles={name: "ignore"}),
    )
