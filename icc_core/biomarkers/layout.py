"""Which column is which in a table of biomarker values."""

from collections.abc import Sequence
from functools import partial

from icc_core.biomarkers import sample_rules, value_rules
from icc_core.biomarkers.columns import ARRANGEMENTS
from icc_core.tables.options import IGNORE, Role
from icc_core.tables.roles import words_of_samples, words_of_time
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.proposal import Proposal
from icc_core.tables.roles.resolver import Rule, resolve
from icc_core.tables.roles.within import Subjects, find_followed, gathers_rows
from icc_core.tables.structure.table import Table

SUBJECT, VALUE, CHEMICAL, VISIT, LIMIT, FLAG, UNIT = (
    "subject",
    "value",
    "analyte",
    "visit",
    "limit",
    "flag",
    "unit",
)
REPLICATE = "replicate"
COVARIATE, LOG_COVARIATE, CATEGORY = ADJUSTERS = "covariate", "log-covariate", "category"

SPOT_ROLES = (
    Role(SUBJECT, "Person", "who gave the sample"),
    Role(VALUE, "Value", "concentrations: a column for each chemical, or for each repeat"),
    Role(CHEMICAL, "Chemical name", "which chemical a row is for"),
    Role(LIMIT, "Detection limit", "each sample's limit of detection"),
    Role(FLAG, "Detection flag", "whether each value is below detection"),
    Role(UNIT, "Unit", "each value's unit, which must not vary within a chemical"),
    Role(REPLICATE, "Laboratory duplicate", "numbers the results of one sample, which are averaged"),
)
REPEAT_ROLES = (
    *SPOT_ROLES,
    Role(VISIT, "Visit", "tells a person's samples apart, so that a row entered twice is noticed"),
    Role(COVARIATE, "Covariate", "a number or a word to adjust for, such as age or season"),
    Role(LOG_COVARIATE, "Covariate (log)", "a number to adjust for on a log scale, such as creatinine"),
    Role(CATEGORY, "Covariate (groups)", "numbers that stand for groups, such as seasons 1 to 4"),
)

_FEWEST_DECIMALS = 5
_WHAT = "What does each column hold?"
# Each usual covariate's role, its names, and what its cells must be like.
_USUAL_COVARIATES = (
    (COVARIATE, words_of_time.AGE, sample_rules.holds_ages),
    (COVARIATE, words_of_samples.BMI, sample_rules.holds_bmi),
    (COVARIATE, words_of_samples.GRAVITY, sample_rules.holds_gravity),
    (COVARIATE, words_of_samples.SMOKING, sample_rules.holds_habit),
    (CATEGORY, words_of_time.SEX | words_of_samples.SEASON, sample_rules.holds_kinds),
    (LOG_COVARIATE, words_of_samples.CREATININE, sample_rules.holds_dilution),
)


def propose_repeats(table: Table) -> Roles:
    return _propose(Proposal(table, REPEAT_ROLES))


def propose_spot(table: Table) -> Roles:
    return _propose(Proposal(table, SPOT_ROLES))


def _propose(proposal: Proposal) -> Roles:
    """A role that the user gave to one column is not proposed for others."""
    if not proposal.is_chosen(SUBJECT):
        _propose_person(proposal)
    people = Subjects.of(proposal.having(SUBJECT), proposal.table.row_count)
    # An overlooked flag would turn limits into measurements, so flags are always sought.
    _propose_role(proposal, FLAG, sample_rules.flags, is_wanted=True)
    for role, rule in ((LIMIT, sample_rules.limits), (UNIT, sample_rules.units)):
        _propose_role(proposal, role, rule, not proposal.is_chosen(role))
    _propose_role(proposal, REPLICATE, partial(sample_rules.replicates, people), is_wanted=True)
    _propose_covariates(proposal, people)
    _propose_role(proposal, VISIT, partial(sample_rules.visits, people), not proposal.is_chosen(VISIT))
    if not proposal.is_chosen(CHEMICAL):
        _propose_role(proposal, CHEMICAL, partial(sample_rules.chemical_names, people), is_wanted=True)
    if not proposal.is_chosen(VALUE):
        _propose_values(proposal, people)
    return proposal.finish(_can_play)


def _propose_person(proposal: Proposal) -> None:
    """A row for each person needs no ID, so only one that gathers rows is worth a question."""
    columns = proposal.free
    measured = [column for column in columns if column.is_numeric]
    if len(measured) == 1 and not proposal.is_chosen(VALUE):
        columns.remove(measured[0])
    choice = find_followed(columns)
    if choice.column is None:
        return
    if choice.rivals and not any(map(gathers_rows, (choice.column, *choice.rivals))):
        proposal.give(choice.column, SUBJECT, choice.reason)
    elif choice.is_settled or choice.rivals or (proposal.roles.knows(VISIT) and gathers_rows(choice.column)):
        proposal.take_choice(choice, SUBJECT, "Which column names the people?")


def _propose_role(proposal: Proposal, role: str, rule: Rule, is_wanted: bool) -> None:
    """Columns that plainly have a role which is not wanted are left out, lest they pass for values."""
    verdicts = sample_rules.judged(proposal.free, rule)
    if is_wanted and proposal.roles.knows(role):
        proposal.take_verdicts(verdicts, role, _WHAT)
    for column, verdict in verdicts.items():
        if verdict.fits and verdict.is_settled:
            proposal.give(column, IGNORE, "is not needed")


def _propose_covariates(proposal: Proposal, people: Subjects) -> None:
    for role, names, bears_out in _USUAL_COVARIATES:
        rule = partial(sample_rules.covariates, names, partial(bears_out, people))
        if role != LOG_COVARIATE or _has_other_values(proposal, people, rule):
            _propose_role(proposal, role, rule, not proposal.is_chosen(*ADJUSTERS))
    if proposal.roles.knows(COVARIATE) and not proposal.is_chosen(*ADJUSTERS, VALUE):
        _propose_role(proposal, COVARIATE, partial(sample_rules.unnamed_covariates, people), is_wanted=True)


def _has_other_values(proposal: Proposal, people: Subjects, rule: Rule) -> bool:
    """Creatinine by itself is the biomarker."""
    taken = {
        *sample_rules.judged(proposal.free, rule),
        *sample_rules.judged(proposal.free, partial(sample_rules.visits, people)),
    }
    others = [column for column in proposal.free if column not in taken]
    verdicts = resolve(_numeric(others), value_rules.rules(people, is_arranged=False))
    return proposal.is_chosen(VALUE) or any(one.fits or not one.is_settled for one in verdicts.values())


def _propose_values(proposal: Proposal, people: Subjects) -> None:
    is_arranged = not (proposal.roles.knows(VISIT) and ARRANGEMENTS.isdisjoint(proposal.table.options.accept))
    verdicts = resolve(_numeric(proposal.free), value_rules.rules(people, is_arranged))
    proposal.take_verdicts(verdicts, VALUE, "Which columns hold concentrations?")
    for column, verdict in verdicts.items():
        proposal.give(column, IGNORE, verdict.reason)


def _numeric(columns: Sequence[ColumnProfile]) -> list[ColumnProfile]:
    """With those whose measurements stand beside one word, such as "n.n.", that fills most of the rows."""
    return [
        column for column in columns if column.is_numeric or (column.values % 1 > 0).sum() >= _FEWEST_DECIMALS
    ]


def _can_play(column: ColumnProfile, role: str) -> bool:
    if role in (VALUE, LIMIT, LOG_COVARIATE):
        return column.is_numeric or column.may_hide_scores
    return role in (COVARIATE, VISIT) or column.can_label
