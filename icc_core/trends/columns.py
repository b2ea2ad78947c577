"""Which columns hold the subject, the time, the value and the group, or each visit."""

from dataclasses import replace
from functools import partial

import numpy as np

from icc_core.messages import InputError
from icc_core.tables.options import Role
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.proposal import Proposal
from icc_core.tables.roles.resolver import Choice, choose
from icc_core.tables.roles.subjects import Rows, find_subject
from icc_core.tables.roles.within import Subjects, find_followed
from icc_core.tables.structure.findings import answer
from icc_core.tables.structure.table import Table
from icc_core.trends import column_rules, wide
from icc_core.trends.nesting import owner_among
from icc_core.trends.sides import side_by_side
from icc_core.trends.times import date_pieces

SUBJECT, TIME, VALUE, GROUP = "subject", "time", "value", "group"
VISIT, CLUSTER, COVARIATE, CATEGORY = "visit", "cluster", "covariate", "category"
VISIT_ROLES = (
    Role(
        SUBJECT,
        "Subject",
        "who was measured; give it twice for an ID in two columns, such as patient and eye",
    ),
    Role(TIME, "Time", "when: a number, a label such as Month 6, or the date of the visit"),
    Role(VALUE, "Value", "the measurement; give it twice for left and right, such as IOP OD and IOP OS"),
    Role(GROUP, "Group", "the subject's group, if there are groups"),
    Role(VISIT, "One visit", "the values of one visit, in a sheet with a column for each; repeat it"),
    Role(CLUSTER, "Cluster", "whose the subjects are, such as the patient behind two eyes"),
    Role(COVARIATE, "Covariate", "something to adjust baseline and slope for, such as age or sex; repeat it"),
    Role(CATEGORY, "Covariate (categories)", "a covariate whose numbers are codes for categories"),
)
ROW_PER_VISIT = (
    "Trends need a row for each visit, with columns for the subject, the time and the value, or else a "
    "column for each visit, with headings such as Baseline and Month 6."
)
_MOST_OFFERED = 12
_WHEN = "Which column says when each visit was?"


def propose_roles(table: Table, find_group: bool = True) -> Roles:
    proposal = Proposal(table, VISIT_ROLES)
    if table.options.transpose is None and not table.options.roles and wide.has_visits_down(proposal.free):
        table.findings.ask(
            "transpose",
            f'"{table.names[0]}" seems to list the visits. Is there a column for each subject?',
            answer("Yes: swap rows and columns", transpose=True),
            answer("No", transpose=False),
        )
        return proposal.roles
    is_wide = _propose_visits(proposal)
    if not proposal.is_chosen(SUBJECT):
        _propose_subject(proposal, is_wide, find_group and not proposal.is_chosen(GROUP))
    subjects = _subjects(proposal)
    if not proposal.is_chosen(CLUSTER) and (
        owner := owner_among(subjects, proposal.having(SUBJECT), proposal.free)
    ):
        proposal.give(owner, CLUSTER, "says whose the subjects are")
    if not is_wide and subjects.count < table.row_count:
        _propose_time_and_value(proposal, subjects)
    if (is_wide or subjects.count < table.row_count) and find_group and not proposal.having(GROUP):
        _propose_group(proposal, subjects)
    _doubt_both_sides(proposal)
    return proposal.finish(partial(_can_play, is_wide))


def _propose_visits(proposal: Proposal) -> bool:
    """Whether the sheet has a column for each visit."""
    if not proposal.is_chosen(VISIT, TIME, VALUE):
        found = wide.visit_series([*proposal.having(SUBJECT), *proposal.free])
        if len(found) > 1:
            choices = (
                answer(wide.described(series), roles={one.name: VISIT for one in series})
                for series in found[:_MOST_OFFERED]
            )
            proposal.table.findings.ask("measure", "Which measurement do you want to follow?", *choices)
        for column in found[0] if found else ():
            proposal.give(column, VISIT, "is named for a visit")
        for column in wide.look_alikes(found[0], proposal.free) if len(found) == 1 else ():
            if wide.when(column):
                proposal.give(column, VISIT, "holds values like the visits'")
            proposal.doubt(column, "holds values like the visits'", "Which columns are visits?")
    visits = proposal.having(VISIT)
    for column in wide.dates_of(visits, proposal.free) if visits and not proposal.is_chosen(TIME) else ():
        proposal.give(column, TIME, "says when one visit was")
    return bool(visits)


def propose_for_one_subject(table: Table) -> Roles:
    proposal = Proposal(table, VISIT_ROLES)
    if not proposal.is_chosen(VISIT):
        _propose_time_and_value(proposal, Subjects(np.zeros(table.row_count, np.intp)))
    return proposal.finish(partial(_can_play, False))


def _subjects(proposal: Proposal) -> Subjects:
    """Labels such as left and right name a subject only within a cluster."""
    ids = proposal.having(SUBJECT)
    sides = list(filter(column_rules.names_sides, proposal.having(GROUP)))
    return Subjects.of(ids and ids + proposal.having(CLUSTER) + sides, proposal.table.row_count)


def _propose_subject(proposal: Proposal, is_wide: bool, find_group: bool) -> None:
    choice = find_subject(proposal.free, Rows.ANY) if is_wide else find_followed(proposal.free)
    if is_wide and not choice.column and proposal.table.options.transpose and proposal.free:
        # The former headings, under a corner that names the visits.
        choice = Choice(proposal.free[0], "was the row of headings", is_settled=proposal.free[0].index == 0)
    if is_wide and choice.column and not column_rules.tells_rows_apart(choice.column):
        return
    proposal.take_choice(choice, SUBJECT, "Which column names the subjects?")
    subjects, others = _subjects(proposal), proposal.free
    has_groups = column_rules.choose_group(subjects, others).is_settled
    for column in others:
        if not column_rules.may_be_side(subjects, column):
            continue
        if find_group and not has_groups and column_rules.names_groups(column):
            proposal.give(column, GROUP, "puts a side in each group")
        else:
            proposal.give(column, SUBJECT, "names sides, and each has its own trend")
            if not column_rules.is_surely_side(subjects, column, others):
                proposal.doubt(column, "may name sides", "Does each side have its own trend?")


def _propose_time_and_value(proposal: Proposal, subjects: Subjects) -> None:
    def changing() -> list[ColumnProfile]:
        return [one for one in proposal.free if subjects.varies(one) and not column_rules.numbers_rows(one)]

    if not proposal.is_chosen(TIME) and (pieces := date_pieces(changing())):
        for column in pieces:
            proposal.give(column, TIME, "holds a part of the date")
    elif not proposal.is_chosen(TIME):
        rules = [partial(column_rules.times, subjects)]
        choice = choose(changing(), rules, partial(column_rules.keep_same_time, subjects))
        proposal.take_choice(choice, TIME, _WHEN)
    if not proposal.is_chosen(VALUE):
        choice = choose(
            [one for one in changing() if one.is_numeric], [partial(column_rules.values, subjects)]
        )
        fellow = column_rules.other_side(choice.column, changing()) if choice.column else None
        if fellow:
            rivals = tuple(one for one in choice.rivals if one is not fellow)
            choice = replace(choice, rivals=rivals, is_settled=not rivals)
            proposal.give(fellow, VALUE, "holds the other side, which has its own trend")
        proposal.take_choice(choice, VALUE, "Which measurement do you want to follow?")
    clocks = [] if proposal.is_chosen(TIME) else proposal.having(TIME)
    if len(clocks) == 1 and column_rules.only_counts(subjects, clocks[0]):
        for column in filter(column_rules.may_say_when, changing()):
            proposal.doubt(clocks[0], "only numbers the visits", _WHEN)
            proposal.doubt(column, "could be the time", _WHEN)


def _doubt_both_sides(proposal: Proposal) -> None:
    """Where a column names each subject's study eye, the other eye may not belong in the study."""
    followed = [] if proposal.is_chosen(VALUE, VISIT) else proposal.having(VISIT) or proposal.having(VALUE)
    if followed and side_by_side([one.heading.written for one in followed]):
        for named in filter(column_rules.names_sides, proposal.free):
            for column in followed:
                question = f'"{named.name}" names one side. Are both sides to be followed?'
                proposal.doubt(column, "holds one side", question)


def _propose_group(proposal: Proposal, subjects: Subjects) -> None:
    choice = column_rules.choose_group(subjects, proposal.free)
    proposal.take_choice(choice, GROUP, "Which column, if any, holds the groups to compare?")


def _can_play(is_wide: bool, column: ColumnProfile, role: str) -> bool:
    if role in (VALUE, VISIT):
        return (role == VISIT) == is_wide and (column.is_numeric or column.may_hide_scores)
    if role == CATEGORY:
        return column.is_numeric and column.can_label
    return role in (TIME, COVARIATE) or column.can_label


def require_repeats(table: Table, roles: Roles) -> None:
    """A wide sheet whose headings name no visits has no time or value column, so say what is wanted."""
    if not roles.columns(SUBJECT):
        raise InputError(f"{roles.lacking(SUBJECT)} {ROW_PER_VISIT}")
    subjects = Subjects.of(
        [ColumnProfile(table, column) for column in roles.columns(SUBJECT)], table.row_count
    )
    if subjects.count == (subjects.codes >= 0).sum():
        raise InputError(f"No subject has more than one row. {ROW_PER_VISIT}")
