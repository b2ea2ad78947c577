"""Which column is which in a table of biomarker values."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from icc_core.biomarkers import names
from icc_core.biomarkers.names import Name, read_name, vocabulary
from icc_core.tables.options import IGNORE, Role
from icc_core.tables.roles import words
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.structure.table import Table
from icc_core.values import Codes

SUBJECT, VALUE, CHEMICAL, VISIT, LIMIT, FLAG, UNIT = (
    "subject",
    "value",
    "analyte",
    "visit",
    "limit",
    "flag",
    "unit",
)
COVARIATE, LOG_COVARIATE, CATEGORY = ADJUSTERS = "covariate", "log-covariate", "category"

SPOT_ROLES = (
    Role(SUBJECT, "Person", "who gave the sample"),
    Role(VALUE, "Value", "concentrations: a column for each chemical, or for each repeat"),
    Role(CHEMICAL, "Chemical name", "which chemical a row is for"),
    Role(LIMIT, "Detection limit", "each sample's limit of detection"),
    Role(FLAG, "Detection flag", "whether each value is below detection"),
    Role(UNIT, "Unit", "each value's unit, which must not vary within a chemical"),
)
REPEAT_ROLES = (
    *SPOT_ROLES,
    Role(VISIT, "Visit", "tells a person's samples apart, so that a row entered twice is noticed"),
    Role(COVARIATE, "Covariate", "a number or a word to adjust for, such as age or season"),
    Role(LOG_COVARIATE, "Covariate (log)", "a number to adjust for on a log scale, such as creatinine"),
    Role(CATEGORY, "Covariate (groups)", "numbers that stand for groups, such as seasons 1 to 4"),
)

_PEOPLE = vocabulary("seqn woman mother worker donor individual resident man")
_SAMPLES = vocabulary("sample specimen record lab tube vial probe")
_CHEMICALS = vocabulary(
    "chemical analyte compound biomarker metabolite substance parameter congener marker matrix medium"
)
VALUE_WORDS = words.SCORE | vocabulary("concentration conc level konzentration")
_QUALIFIERS = vocabulary(
    "urine urinary u serum dl l mmol specific status sampling collection enrolment current"
)
_ADJUSTERS = {
    LOG_COVARIATE: vocabulary("creatinine creat cre crea kreatinin osmolality"),
    CATEGORY: vocabulary("season sex gender geschlecht"),
    COVARIATE: vocabulary("age alter bmi gravity sg smoking smoker"),
}
_BACKGROUND = (
    words.BACKGROUND
    | words.REMARK
    | words.SUMMARY
    | words.PART
    | vocabulary("plate income education parity volume dilution gm gsd geomean sd cv wt fasting hour hours")
)


def propose_repeats(table: Table) -> Roles:
    return _propose(table, Roles(table, REPEAT_ROLES), repeats=True)


def propose_spot(table: Table) -> Roles:
    return _propose(table, Roles(table, SPOT_ROLES), repeats=False)


def _propose(table: Table, roles: Roles, repeats: bool) -> Roles:
    """A role that the user gave to one column is not proposed for others."""
    chosen = {roles.of(column)[0] for column in range(len(table.names))}
    if chosen & set(ADJUSTERS) or not repeats:
        chosen |= set(ADJUSTERS)
    chosen.discard(FLAG)  # an overlooked flag would turn limits into measurements
    if SUBJECT not in chosen and (
        person := _person([ColumnProfile(table, at) for at in roles.free], repeats)
    ):
        roles.propose(person.index, SUBJECT, "it names the people")
    named = {at: _by_name(ColumnProfile(table, at), read_name(table.headings[at])) for at in roles.free}
    has_values = VALUE in chosen or any(not named[at][0] and table.number_share(at) >= 0.5 for at in named)
    for column, (role, reason) in named.items():
        if role == LOG_COVARIATE and not has_values:
            continue  # creatinine is then the biomarker
        if role and (role not in chosen or role == IGNORE) and (repeats or role != VISIT):
            roles.propose(column, role, reason)
        elif role:
            roles.propose(column, IGNORE, "not needed")
    if VALUE not in chosen:
        _propose_values(table, roles)
    return roles


def _person(columns: Sequence[ColumnProfile], repeats: bool) -> ColumnProfile | None:
    """Of several IDs, the person's is the one that recurs, and is not the sample's or the row's."""
    named = [one for one in columns if words.names_subjects(one.title) or one.means(_PEOPLE)]
    named = [one for one in named if one.can_label and not one.mentions(_BACKGROUND | _CHEMICALS)]
    named = [one for one in named if not (one.mentions(_SAMPLES) and one.repeats)] or named

    def rank(one: ColumnProfile) -> tuple[bool, bool]:
        is_person = one.mentions(words.SUBJECT | _PEOPLE) and not one.mentions(_SAMPLES)
        return is_person, repeats and one.repeats > 0

    if named:
        return max(named, key=rank)
    if len(columns) > 2 and columns[0].table.is_index(columns[0].index) and not columns[0].title:
        is_followed_by_ids = columns[1].can_label and 2 * columns[1].repeats >= columns[1].table.row_count
        if is_followed_by_ids and not columns[0].repeats:
            columns = columns[1:]  # the index names the samples
    first = columns[0] if len(columns) > 1 else None
    if (
        first is None
        or not first.can_label
        or _by_name(first, read_name(first.table.headings[first.index]))[0]
    ):
        return None
    in_order = first.is_numeric and bool((np.diff(first.values[np.isfinite(first.values)]) >= 0).all())
    return first if in_order or not first.is_numeric else None


def _by_name(column: ColumnProfile, name: Name) -> tuple[str, str]:
    is_limit = words.mentions(name.whole, names.LIMIT_WORDS)
    is_binary = bool(np.isin(column.values[np.isfinite(column.values)], (0, 1)).all())
    is_flag = words.mentions(name.whole, names.FLAG_WORDS) or (
        is_limit and (0 in column.values or "<" in name.whole)
    )
    if (is_flag or (is_limit and not column.is_numeric)) and is_binary:
        return FLAG, "its name speaks of detection"
    if is_limit and not is_flag:
        return LIMIT, "its name speaks of a limit"
    if column.means(_CHEMICALS) and not column.is_numeric:
        is_needless = column.distinct == 1 and column.means(vocabulary("matrix medium"))
        return (IGNORE, "it never varies") if is_needless else (CHEMICAL, "it says what was measured")
    if column.means(vocabulary("unit einheit")):
        return UNIT, "it holds units"
    for role, known in _ADJUSTERS.items():
        if words.mentions(name.stem, known) and words.means(name.stem, known | _QUALIFIERS):
            return role, "a usual covariate"
    is_occasion = column.means(names.OCCASION | {"date", "collection"}) and not column.means(VALUE_WORDS)
    if is_occasion or column.table.date_share(column.index) > 0.5:
        return VISIT, "it tells the samples apart"
    if words.names_subjects(column.title) and column.can_label:
        return IGNORE, "another ID"
    if column.mentions(_BACKGROUND - {"year", "total", "sum", "level"}) and not column.means(VALUE_WORDS):
        return IGNORE, "not a concentration, by its name"
    return "", ""


def _propose_values(table: Table, roles: Roles) -> None:
    numeric = [ColumnProfile(table, at) for at in roles.free if table.number_share(at) >= 0.5]
    numeric = [one for one in numeric if not (table.is_index(one.index) or table.has_dtype(one.index, "b"))]
    people = [ColumnProfile(table, at).labels for at in roles.columns(SUBJECT)]
    is_long = len(people) == 1 and 2 * len(people[0].names) <= table.row_count
    named = [one for one in numeric if one.means(VALUE_WORDS)]
    for column in numeric:
        known = column.values[np.isfinite(column.values)]
        is_measured = len(known) < table.filled_count(column.index) or len(numeric) == 1
        if len(named) == 1 and column is not named[0] and is_long:
            roles.propose(column.index, IGNORE, f'the values are in "{named[0].name}"')
        elif names.is_logged(column.title) and not all(names.is_logged(one.title) for one in numeric):
            roles.propose(column.index, IGNORE, "it holds logarithms, by its name")
        elif not is_measured and is_long and _counts_visits(column, people[0].codes):
            roles.propose(column.index, IGNORE, "it numbers each person's samples")
        elif not is_measured and (column.is_counter or np.isin(known, (0, 1)).all()):
            roles.propose(column.index, IGNORE, "it holds row numbers, or only 0 and 1")
        elif not is_measured and is_long and column.is_fixed_within(people[0].codes):
            roles.propose(column.index, IGNORE, "it is the same in all of a person's samples")
        else:
            roles.propose(column.index, VALUE, "it holds measurements")


def _counts_visits(column: ColumnProfile, person: Codes) -> bool:
    """Whether it is 1 in each person's first row, 2 in their second, and so on, bar missed visits."""
    counts = pd.Series(person).groupby(person).cumcount().to_numpy() + 1
    return bool(np.mean(column.values == counts) > 0.7)
