"""Which columns hold the subject, the time, the value and the group."""

import numpy as np

from icc_core.messages import InputError
from icc_core.tables.options import IGNORE, Role
from icc_core.tables.roles import words
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.structure.findings import answer
from icc_core.tables.structure.table import Table
from icc_core.tables.values.labels import joint_labels
from icc_core.trends.visits import MOST_GROUPS, subject_groups
from icc_core.values import Codes

SUBJECT, TIME, VALUE, GROUP = "subject", "time", "value", "group"
VISIT_ROLES = (
    Role(
        SUBJECT,
        "Subject",
        "who was measured; give it twice for an ID in two columns, such as patient and eye",
    ),
    Role(TIME, "Time", "when: a number, or the date of the visit"),
    Role(VALUE, "Value", "the measurement"),
    Role(GROUP, "Group", "the subject's group, if there are groups"),
)
ROW_PER_VISIT = "Trends need a row for each visit, with columns for the subject, the time and the value."

_UNIT_SPELLINGS = {
    "year": "year yr yrs jahr jahre jahren annee ano anno anni jaar",
    "month": "month mo monat monate monaten mois mes meses mese mesi maand",
    "week": "week wk wks woche wochen semaine semana settimana",
    "day": "day tag tage tagen jour dia giorno giorni dag",
    "hour": "hour hr hrs stunde stunden heure hora",
    "visit": "visit session occasion wave timepoint besuch visite visita",
}
_UNITS = {unit: frozenset(text.split()) for unit, text in _UNIT_SPELLINGS.items()}
_ELAPSED, _AGE, DATE_WORDS, _ASIDES, _GROUPS, _SIDES = (
    frozenset(text.split())
    for text in (
        "time t follow followup elapsed zeit temps tiempo tempo tijd",
        "age alter edad eta idade leeftijd",
        "date datum fecha",
        "up fu since from after on first start study point exam diagnosis calendar",
        "group grp arm treatment diagnosis dx cohort status condition gruppe groupe grupo",
        "eye side ear limb leg knee hip hand foot laterality auge seite oeil cote ojo lado",
    )
)


def time_unit(text: str) -> str:
    """
    >>> time_unit("Follow-up (months)"), time_unit("time")
    ('month', '')
    """
    return next((unit for unit, spellings in _UNITS.items() if words.mentions(text, spellings)), "")


def propose_roles(table: Table, find_group: bool = True) -> Roles:
    roles = Roles(table, VISIT_ROLES)
    if not roles.columns(SUBJECT):
        _propose_subject(table, roles)
    if not roles.columns(SUBJECT):
        return roles
    subject = _subjects(table, roles)
    propose_time_and_value(table, roles, subject)
    if find_group and not roles.columns(GROUP):
        _propose_group(table, roles, subject)
    return roles


def propose_time_and_value(table: Table, roles: Roles, subject: Codes) -> None:
    changing = [column for column in roles.free if _changes_within(table, column, subject)]
    numeric = [
        column for column in changing if table.number_share(column) > 0.5 and not _is_counter(table, column)
    ]
    if not roles.columns(TIME):
        ranks = {column: rank for column in changing if (rank := _time_rank(table, column))}
        best = [column for column in ranks if ranks[column] == max(ranks.values())]
        rising = [column for column in numeric if _only_rises(table, column, subject)]
        reason = "it tells the time of each visit" if best else "it rises from visit to visit"
        _choose(table, roles, best or rising, TIME, "Which column says when each visit was?", reason)
    if not roles.columns(VALUE) and not table.findings.questions:
        left = [column for column in numeric if column in roles.free]
        left = [column for column in left if not _is_plain_time(table.names[column])] or left
        named = [column for column in left if words.means(table.names[column], words.SCORE)]
        reason = "its name" if named else "the numbers that change from visit to visit"
        _choose(table, roles, named or left, VALUE, "Which measurement do you want to follow?", reason)


def _choose(table: Table, roles: Roles, columns: list[int], role: str, question: str, reason: str) -> None:
    if len(columns) == 1:
        roles.propose(columns[0], role, reason)
    elif columns:
        names = [table.names[column] for column in columns[:30]]
        table.findings.ask(f"which-{role}", question, *(answer(name, roles={name: role}) for name in names))


def _subjects(table: Table, roles: Roles) -> Codes:
    return joint_labels([table.filled_labels(column) for column in roles.columns(SUBJECT)]).codes + 1


def _propose_subject(table: Table, roles: Roles) -> None:
    def recurs(column: int) -> bool:
        return 1 < len(table.labels(column).names) < table.row_count

    named = [
        column
        for column in roles.free
        if words.names_subjects(table.names[column]) and not _time_rank(table, column)
    ]
    unnamed = [
        column
        for column in roles.free
        if not _time_rank(table, column) and (column == 0 or table.number_share(column) < 0.5)
    ]
    candidates = list(filter(recurs, named)) or ([] if named else list(filter(recurs, unnamed))) or named
    if not candidates:
        return
    # Surnames and groups recur too, but they tell fewer subjects apart than an ID does.
    chosen = max(candidates, key=lambda column: len(table.labels(column).names))
    roles.propose(chosen, SUBJECT, "its name" if named else "its entries recur")
    for column in roles.free:
        is_side = words.means(table.names[column], _SIDES) and len(table.labels(column).names) == 2
        if is_side and _changes_within(table, column, _subjects(table, roles)):
            roles.propose(column, SUBJECT, "each side has its own trend")


def _propose_group(table: Table, roles: Roles, subject: Codes) -> None:
    named, others = [], []
    for column in roles.free:
        name, count = table.names[column], len(table.labels(column).names)
        if count > 1 and words.means(name, _GROUPS):
            named.append(column)
        elif 1 < count <= MOST_GROUPS and not _changes_within(table, column, subject):
            is_worded = table.number_share(column) < 0.5 and not table.date_share(column)
            is_aside = words.mentions(
                name, words.BACKGROUND | words.REMARK | words.RATER | words.IDENTIFIER | _SIDES
            )
            if words.mentions(name, _GROUPS):
                named.append(column)
            elif is_worded and not is_aside and 2 * count <= subject.max():
                others.append(column)
    candidates = named or others
    if len(candidates) > 1:
        names = [table.names[column] for column in candidates]
        choices = [answer(name, roles={name: GROUP}) for name in names]
        none = answer("None", roles={table.names[column]: IGNORE for column in named + others})
        table.findings.ask("which-group", "Which column holds the groups to compare?", *choices, none)
    elif candidates:
        roles.propose(candidates[0], GROUP, "its name" if named else "it sorts the subjects into a few kinds")


def _time_rank(table: Table, column: int) -> int:
    """Higher for what measures time better: time since the start, then dates, age, and a visit's number."""
    name = table.names[column]
    if table.date_share(column) > 0.5:
        return 3
    if not _is_plain_time(name):
        return 0
    if time_unit(name) == "visit" or words.mentions(name, DATE_WORDS):
        return 1
    # A bare "year" or "day" beside a date is a piece of that date.
    return 2 if words.mentions(name, _AGE) or words.tokens(name) in (("year",), ("month",), ("day",)) else 4


def _is_plain_time(name: str) -> bool:
    """Whether a name speaks of time alone, as "Years since baseline" does and "Reaction time" does not."""
    vocabulary = _ELAPSED.union(_AGE, DATE_WORDS, *_UNITS.values())
    return words.mentions(name, vocabulary) and words.means(name, vocabulary | _ASIDES)


def _changes_within(table: Table, column: int, subject: Codes) -> bool:
    return bool(subject_groups(subject, table.labels(column).codes)[1].any())


def _is_counter(table: Table, column: int) -> bool:
    name = table.names[column]
    is_unnamed_first = column == 0 and bool(table.header) and not table.headings[column].written
    return is_unnamed_first or (words.names_subjects(name) and not _is_plain_time(name))


def _only_rises(table: Table, column: int, subject: Codes) -> bool:
    order = np.argsort(subject, kind="stable")
    steps = np.diff(table.body.take(columns=[column]).values[order, 0])
    return not (steps[np.diff(subject[order]) == 0] < 0).any()


def require_repeats(table: Table, roles: Roles) -> None:
    """A table with a column per visit has neither a time nor a value column, so say what is wanted."""
    if not roles.columns(SUBJECT):
        raise InputError(f"{roles.lacking(SUBJECT)} {ROW_PER_VISIT}")
    if np.bincount(_subjects(table, roles))[1:].max(initial=0) < 2:
        raise InputError(f"No subject has more than one row. {ROW_PER_VISIT}")
