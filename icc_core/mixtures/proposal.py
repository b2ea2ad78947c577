"""Propose the model's columns, and have the user confirm them once if any is in doubt."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from icc_core.messages import InputError, counted
from icc_core.mixtures.column_rules import MOST_CODES, Measure, PanelRules, may_be_codes
from icc_core.mixtures.panel import MOST_COVARIATES, MOST_EXPOSURES
from icc_core.tables.laboratory.companions import names_another
from icc_core.tables.laboratory.limits import is_named_as_limit
from icc_core.tables.options import IGNORE, Role
from icc_core.tables.roles import words, words_of_exposures
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.roles.picking import ask_with_picker, role_line
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.resolver import Verdict, choose, resolve
from icc_core.tables.roles.subjects import Rows, find_subject, is_written_as_ids
from icc_core.tables.structure.findings import accepting, answer
from icc_core.tables.structure.questions import Picker
from icc_core.tables.structure.table import Table

OUTCOME, EXPOSURE, COVARIATE, CATEGORY, LIMIT = "outcome", "exposure", "covariate", "category", "limit"
PANEL_ROLES = (
    Role(OUTCOME, "Outcome", "the continuous health outcome"),
    Role(EXPOSURE, "Exposure", "one exposure of the mixture"),
    Role(COVARIATE, "Covariate", "a column to adjust for: numbers, or categories in words"),
    Role(CATEGORY, "Covariate (categories)", "a covariate whose numbers stand for categories", COVARIATE),
    Role(LIMIT, "Detection limit", "each row's limit, for the column that it is named after"),
)
MOST_COLUMNS_JUDGED = 2 * (MOST_EXPOSURES + MOST_COVARIATES)
_OUTCOMES_OFFERED = 3
_MOST_IDS = 4


class Guess(NamedTuple):
    role: str
    reason: str
    is_settled: bool = True


def named_roles(table: Table) -> Roles:
    """The user's choices, and any column of limits, which is named after its exposure."""
    roles = Roles(table, PANEL_ROLES)
    for column in (ColumnProfile(table, at) for at in roles.free):
        if is_named_as_limit(column) and _holds_limits(column) and names_another(table, column.index):
            roles.propose(column.index, LIMIT, "is named like a limit")
    return roles


def _holds_limits(column: ColumnProfile) -> bool:
    """Under such a name, 0 and 1, 1 and 2, or 1 and blanks mark the results below detection."""
    is_coded = np.isin(np.nan_to_num(column.values), (0, 1, 2)).all() and np.ptp(column.labels.codes) > 0
    return column.is_numeric and not (is_coded or 0 in column.values or "<" in column.title)


def propose_roles(table: Table) -> Roles:
    """Naming a column for a role rules out the unnamed for that role."""
    roles = named_roles(table)
    open_roles = [role for role in (EXPOSURE, COVARIATE) if not roles.columns(role)]
    if not open_roles and roles.columns(OUTCOME):
        return roles
    if len(roles.free) > MOST_COLUMNS_JUDGED:
        raise InputError(
            f"There are {len(roles.free):,} columns, too many to propose a model from. Name the outcome, the "
            "exposures and the covariates (--outcome, --exposure, --covariate)."
        )
    columns = [ColumnProfile(table, column) for column in range(len(table.names))]
    free = [columns[column] for column in roles.free]
    outcome = next((columns[column] for column in roles.columns(OUTCOME)), None)
    guesses: dict[ColumnProfile, Guess] = {}
    offered: list[ColumnProfile] = []
    if outcome is None:
        rules = PanelRules(free)
        choice = choose(free, rules.outcome)
        if not choice.is_settled:
            named = [choice.column, *choice.rivals] if choice.column else []
            offered = named or _possible_outcomes(free, rules)
        outcome = offered[0] if offered else choice.column
        if outcome is None:
            raise roles.lacking(OUTCOME)
        guesses[outcome] = Guess(
            OUTCOME, "is a guess at the outcome" if offered else choice.reason, not offered
        )
        free.remove(outcome)
    given = [columns[column] for column in roles.columns(EXPOSURE)]
    guesses |= _guesses(free, PanelRules([*free, *given], outcome), open_roles)
    if not all(guess.is_settled for guess in guesses.values()):
        _ask(table, roles, columns, guesses, offered)
    for column, guess in guesses.items():
        roles.propose(column.index, guess.role, guess.reason)
    return roles


def _possible_outcomes(columns: Sequence[ColumnProfile], rules: PanelRules) -> list[ColumnProfile]:
    """Measurements, and first those that look least like anything else."""
    usable = resolve(columns, rules.usable)

    def rank(column: ColumnProfile) -> tuple[bool, ...]:
        one, verdict = rules.of[column], usable[column]
        is_named = one.is_named_as_pollutant or one.is_named_as_confounder
        return not verdict.fits, one.is_categorical, is_named, one.is_like_concentration

    possible = (one for one in columns if usable[one].fits or not usable[one].is_settled)
    return sorted((one for one in possible if one.is_numeric), key=rank)


def _guesses(
    columns: Sequence[ColumnProfile], rules: PanelRules, open_roles: Sequence[str]
) -> dict[ColumnProfile, Guess]:
    if not open_roles:
        return {}
    usable, exposure, covariate = (
        resolve(columns, found) for found in (rules.usable, rules.exposure, rules.covariate)
    )
    return {
        column: _guess(
            rules.of[column],
            usable[column],
            {EXPOSURE: exposure[column], COVARIATE: covariate[column]},
            open_roles,
        )
        for column in columns
    }


def _guess(
    one: Measure, usable: Verdict, verdicts: Mapping[str, Verdict], open_roles: Sequence[str]
) -> Guess:
    if usable.is_settled and not usable.fits:
        return Guess(IGNORE, usable.reason)
    fitting = [role for role, verdict in verdicts.items() if verdict.fits]
    role = max(fitting, key=lambda role: (verdicts[role].is_settled, role == COVARIATE), default=IGNORE)
    if role != IGNORE and role not in open_roles and (verdicts[role].is_settled or role == EXPOSURE):
        return Guess(IGNORE, f"is not among the {role}s that you chose")
    if all(verdicts[one].is_settled and not verdicts[one].fits for one in open_roles):
        return Guess(IGNORE, verdicts[open_roles[0]].reason)
    verdict = verdicts[role if fitting else EXPOSURE if verdicts[COVARIATE].is_settled else COVARIATE]
    if role not in open_roles or not usable.fits:
        role = IGNORE
    is_nominal = one.distinct <= MOST_CODES and one.mentions(words_of_exposures.NOMINAL)
    if role == COVARIATE and may_be_codes(one) and not is_nominal:
        role = CATEGORY
    if not usable.is_settled:
        return Guess(role, usable.reason, False)
    return Guess(role, verdict.reason, verdict.is_settled)


def _ask(
    table: Table,
    roles: Roles,
    columns: Sequence[ColumnProfile],
    guesses: Mapping[ColumnProfile, Guess],
    outcomes: Sequence[ColumnProfile],
) -> None:
    """Every column that was judged has a line, so the answer leaves nothing to propose."""
    outcome, exposure, covariate, category, _ = PANEL_ROLES
    menu = [covariate, category, exposure, *([] if roles.columns(OUTCOME) else [outcome])]
    lines = (
        role_line(column, menu, guess.role, "" if guess.is_settled else guess.reason)
        for column in columns
        if column.index in roles.free and (guess := guesses.get(column, Guess(IGNORE, "")))
    )
    shortcuts = (
        answer(f"The outcome is {one.name}", roles={one.name: OUTCOME})
        for one in outcomes[:_OUTCOMES_OFFERED]
    )
    code, text = (
        ("outcome", "Which column is the health outcome, and what are the others?")
        if outcomes
        else ("model-columns", "Which columns belong in the model?")
    )
    ask_with_picker(table.findings, code, text, Picker(tuple(lines)), *shortcuts)


def find_ids(table: Table, roles: Roles) -> list[ColumnProfile]:
    """The unused columns that may say who a row is, the likeliest first."""
    unused = [ColumnProfile(table, at) for at in range(len(table.names)) if roles.of(at)[0] == IGNORE]
    choice = find_subject(unused, Rows.ANY)
    return [choice.column, *choice.rivals] if choice.column else []


def id_columns(table: Table, roles: Roles) -> list[int]:
    """What is exported beside each person's values. It may take two columns, as household and member do."""
    unused = [at for at in range(len(table.names)) if roles.of(at)[0] == IGNORE]
    named = [at for at in unused if table.is_index(at) or words.names_subjects(table.names[at])]
    likeliest = [one.index for one in find_ids(table, roles)]
    return sorted(list(dict.fromkeys([*likeliest, *named]))[:_MOST_IDS])


def ask_about_repeats(table: Table, roles: Roles) -> None:
    """Every method takes the rows to be different people."""
    found = find_ids(table, roles)
    ids = [one for one in found if words.names_subjects(one.title) or is_written_as_ids(one)]
    # A sample's ID or a row number is distinct even where people recur.
    of_people = (
        [one for one in ids if one.mentions(words_of_exposures.PERSON)]
        or [one for one in ids if not one.means(words.COUNTER)]
        or ids
    )
    if of_people and all(one.repeats for one in of_people) and "repeated-ids" not in table.options.accept:
        fact = (
            f'In "{of_people[0].name}", {counted(of_people[0].repeats, "row")} repeat an ID. '
            "These methods need one row for each person, or their intervals are too narrow."
        )
        table.findings.ask(
            "repeated-ids",
            f"{fact} Keep one visit (--where), or average each person's rows first.",
            accepting("Every row is a different person", "repeated-ids"),
            in_frame=("repeated-ids", fact),
        )
