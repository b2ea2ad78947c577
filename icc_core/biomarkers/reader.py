"""From a file or a DataFrame to each chemical's samples."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from icc_core.biomarkers import doubts, layout
from icc_core.biomarkers.blanks import BLANKS_ARE_BELOW, settle_blanks
from icc_core.biomarkers.columns import Groups, apart, chemical_columns, sample_names
from icc_core.biomarkers.covariates import Covariates
from icc_core.biomarkers.detection import EMPTY_IS_BELOW, Results, empty_below, read_flags, settle
from icc_core.biomarkers.dilution import dilution_covariates, find_dilutions
from icc_core.biomarkers.duplicates import Assays
from icc_core.biomarkers.samples import Samples
from icc_core.messages import InputError, counted
from icc_core.tables.entrance import TableLike
from icc_core.tables.formats.cells import BLANK, TEXT, Mask
from icc_core.tables.laboratory.companions import companions
from icc_core.tables.laboratory.controls import set_aside_controls
from icc_core.tables.laboratory.limits import cell_limits
from icc_core.tables.laboratory.names import name_of
from icc_core.tables.laboratory.wordings import read_wordings, unexplained_gaps
from icc_core.tables.options import ReadOptions
from icc_core.tables.roles import words, words_of_samples
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.roles.presenting import build_reading
from icc_core.tables.roles.within import Subjects
from icc_core.tables.roles.words_of_samples import concentration_key
from icc_core.tables.structure.opening import open_table
from icc_core.tables.structure.reading import Reading
from icc_core.tables.structure.table import Table
from icc_core.tables.values.labels import Labels, joint_codes
from icc_core.tables.values.stated_limits import StatedLimit, take_limit_rows
from icc_core.values import Floats

MOST_CHEMICALS = 500

Chemicals = tuple[Samples, ...]


def read_repeats(source: TableLike, options: ReadOptions | None = None) -> Reading[Chemicals]:
    """Read repeat measurements of one chemical or several.

    Parameters
    ----------
    source : path, Source, DataFrame, dict of columns or 2-D array
        A row for each sample, or for each person. Cells may hold "<0.5" or "ND".
    options : ReadOptions, optional
        Choices that overrule the proposed reading. The roles are "subject", "value", "analyte", "limit",
        "flag", "unit", "replicate", "visit", "covariate", "log-covariate", "category" and "ignore".

    Returns
    -------
    Reading
        Its `require()` gives one `Samples` for each chemical, or raises `InputError` with the open
        questions and bad cells.

    Raises
    ------
    InputError
        If there is no table to show: the file is missing, damaged or empty.

    Examples
    --------
    >>> read_repeats({"person": [1, 1, 2, 2], "BPA": [1.2, 2.0, 0.7, "<0.5"]}).summary
    '2 people, 4 values, 1 below detection'
    """
    return build_reading(set_aside_controls(open_table(source, options)), layout.propose_repeats, _repeats)


def read_spot(source: TableLike, options: ReadOptions | None = None) -> Reading[Chemicals]:
    """Read a survey with one value for each person and chemical.

    Parameters
    ----------
    source : path, Source, DataFrame, dict of columns or 2-D array
        A row for each person, or for each person and chemical.
    options : ReadOptions, optional
        Choices that overrule the proposed reading. The roles are "subject", "value", "analyte", "limit",
        "flag", "unit", "replicate" and "ignore".

    Returns
    -------
    Reading
        Its `require()` gives one `Samples` for each chemical, or raises `InputError` with the open
        questions and bad cells.

    Raises
    ------
    InputError
        If there is no table to show: the file is missing, damaged or empty.

    Examples
    --------
    >>> read_spot({"person": [1, 2, 3], "BPA": [1.2, 2.0, 0.7]}).summary
    '3 people, 3 values'
    """
    return build_reading(set_aside_controls(open_table(source, options)), layout.propose_spot, _survey)


def _repeats(table: Table, roles: Roles) -> tuple[Chemicals, str]:
    in_row = _drop_other_rows(table, roles)
    used, person, chemical = _identify(table, roles)
    replicates = [table.labels(column).codes for column in roles.columns(layout.REPLICATE)]
    people_recur = Subjects(joint_codes([person.codes, chemical.codes, *replicates])[used]).recur
    names, firsts = sample_names(table, roles.columns(layout.VALUE), people_recur)
    groups = chemical_columns(table, {first: names[first] for first in firsts.values()}, people_recur)
    table.stop_if_blocked()
    is_wide = any(len(columns) > 1 for columns in groups.values())
    if not (is_wide or roles.columns(layout.SUBJECT)):
        raise roles.lacking(layout.SUBJECT)
    doubts.ask_about_shared_ids(table, roles, person, used)
    table.stop_if_blocked()
    covariates = Covariates(table, roles, names, is_wide, person.codes)
    results = _results(table, roles, _with_duplicates(groups, firsts), person, chemical, in_row)
    assays = Assays(table, roles, person, chemical, used, results, firsts)
    results = assays.of_repeats(is_wide)
    dilutions = find_dilutions(assays, results)
    table.stop_if_blocked()
    data = [
        replace(
            _samples(table, one, person),
            covariates=(*covariates.at(one.rows, one.columns), *dilution_covariates(one, dilutions)),
        )
        for one in results
    ]
    return tuple(data), _summary(data, person, used)


def _survey(table: Table, roles: Roles) -> tuple[Chemicals, str]:
    in_row = _drop_other_rows(table, roles)
    used, person, chemical = _identify(table, roles)
    names, firsts = sample_names(table, roles.columns(layout.VALUE), people_recur=False)
    groups = apart(table, {first: names[first] for first in firsts.values()})
    results = _results(table, roles, _with_duplicates(groups, firsts), person, chemical, in_row)
    results = Assays(table, roles, person, chemical, used, results, firsts).of_survey()
    data = [_samples(table, one, person) for one in results]
    return tuple(data), _summary(data, person, used)


def _with_duplicates(groups: Groups, firsts: Mapping[int, int]) -> Groups:
    name_by_first = {first: name for name, columns in groups.items() for first in columns}
    whole: Groups = {name: [] for name in groups}
    for column, first in firsts.items():
        whole[name_by_first[first]].append(column)
    return whole


def _drop_other_rows(table: Table, roles: Roles) -> dict[int, list[StatedLimit]]:
    """Leave only the rows of samples. Returns the limits that another row gave."""
    subjects, values, chemicals = map(roles.columns, (layout.SUBJECT, layout.VALUE, layout.CHEMICAL))
    if not values:
        raise roles.lacking(layout.VALUE)
    table.drop_erased([*subjects, *chemicals])
    limits = take_limit_rows(table, subjects, values)
    doubts.drop_summaries(table, subjects)
    read_wordings(table, values)
    return limits


def _identify(table: Table, roles: Roles) -> tuple[Mask, Labels, Labels]:
    """Which rows hold results, whose they are, and of which chemical."""
    subjects, values, chemicals = map(roles.columns, (layout.SUBJECT, layout.VALUE, layout.CHEMICAL))
    kinds = table.body.kinds
    used: Mask = np.asarray((kinds[:, values] >= TEXT).any(axis=1))
    for flag in roles.columns(layout.FLAG):
        used |= read_flags(table, flag, np.zeros_like(used))
    if EMPTY_IS_BELOW in table.options.accept:
        used |= (kinds[:, roles.columns(layout.LIMIT)] >= TEXT).any(axis=1)
    if BLANKS_ARE_BELOW in table.options.accept:
        used |= (kinds[:, [*subjects, *chemicals]] >= TEXT).all(axis=1)
    if not used.any():
        raise InputError("There are no values: every cell in the value columns is empty or missing.")
    if empty := int((~used & (kinds > BLANK).any(axis=1)).sum()):
        table.findings.note("no-value", f"Left out (no value): {counted(empty, 'row')}.")
    rows = np.arange(table.row_count)
    person = table.identify(subjects, used) if subjects else Labels(rows, table.body.row_ids())
    return used, person, table.identify(chemicals, used) if chemicals else Labels(0 * rows, ("",))


def _results(
    table: Table,
    roles: Roles,
    groups: Groups,
    person: Labels,
    chemical: Labels,
    in_row: dict[int, list[StatedLimit]],
) -> list[Results]:
    if len(groups) * len(chemical.names) > MOST_CHEMICALS:
        raise InputError(f"The table has more than the limit of {MOST_CHEMICALS} chemicals. Choose fewer.")
    values = roles.columns(layout.VALUE)
    limits = cell_limits(table, values, roles.columns(layout.LIMIT), in_row, is_shared=len(groups) == 1)
    flags = companions(table, values, roles.columns(layout.FLAG), is_shared=len(groups) == 1)
    units = companions(table, values, roles.columns(layout.UNIT), is_shared=True)
    results = [
        one
        for stem, columns in groups.items()
        for one in _split(_cells(table, roles, stem, columns, limits, flags), chemical)
    ]
    results = [_with_unit(table, one, units) for one in settle_blanks(table, results, person.codes)]
    results = settle(table, results)
    table.stop_if_blocked()
    if len({one.name for one in results}) < len(results):
        raise InputError("Several columns hold the values of the same chemicals. Leave all but one out.")
    return results


def _cells(
    table: Table,
    roles: Roles,
    name: str,
    columns: list[int],
    limits: dict[int, Floats],
    flags: dict[int, int],
) -> Results:
    stated = [unit for column in columns if (unit := name_of(table, column).unit)]
    if len(set(map(concentration_key, stated))) > 1:
        raise InputError(
            f"The repeats of {name or 'the chemical'} are in different units. Convert them to one."
        )
    numbers = table.numbers(columns, allow_limits=True)
    limit = np.column_stack([limits[column] for column in columns])
    flagged, gaps = np.zeros((2, *limit.shape), bool)
    for at, column in enumerate(columns):
        if column in flags:
            flagged[:, at] = read_flags(table, flags[column], np.isfinite(numbers.values[:, at]))
        elif len(columns) == 1 and roles.columns(layout.LIMIT):
            flagged[:, at] = empty_below(table, column, numbers.values[:, at], limit[:, at])
        else:
            gaps[:, at] = unexplained_gaps(table, column)
    place = rows, across = np.nonzero(np.isfinite(numbers.values) | numbers.below_limit | flagged | gaps)
    cells = (numbers.values[place], numbers.below_limit[place], flagged[place], limit[place])
    return Results(name, numbers.unit or next(iter(stated), ""), rows, np.array(columns)[across], *cells)


def _split(results: Results, chemical: Labels) -> Iterator[Results]:
    says_nothing = words.means(results.name, words_of_samples.VALUE)
    for code, label in enumerate(chemical.names):
        name = label if label and says_nothing else f"{label} {results.name}".strip()
        yield replace(results.take(chemical.codes[results.rows] == code), name=name or "value")


def _with_unit(table: Table, results: Results, units: dict[int, int]) -> Results:
    """A value in another unit than the rest is reported, never converted."""
    column = units.get(int(results.columns[0])) if len(results.rows) else None
    if column is None:
        return results
    labels = table.labels(column)
    rows = results.rows[labels.present[results.rows]]
    if not len(rows):
        return results
    keys = [concentration_key(name) for name in labels.names]
    codes = np.array([keys.index(key) for key in keys])[labels.codes[rows]]
    usual = Counter(codes.tolist()).most_common(1)[0][0]
    reason = f"the other values of {results.name} are in {labels.names[usual]}"
    table.findings.reject(table.body, rows[codes != usual], column, reason)
    return replace(results, unit=labels.names[usual])


def _samples(table: Table, one: Results, person: Labels) -> Samples:
    cells, notes = table.body.cells(one.rows, one.columns), tuple(table.findings.notes)
    return Samples(
        one.value, one.below, person.factor(one.rows), (), one.name, one.unit, cells, notes, table.origin.file
    )


def _summary(data: Sequence[Samples], person: Labels, used: Mask) -> str:
    below = sum(int(samples.below.sum()) for samples in data)
    parts = [
        counted(len(np.unique(person.codes[used])), "person", "people"),
        counted(len(data), "chemical") if len(data) > 1 else "",
        counted(sum(len(samples.value) for samples in data), "value"),
        f"{below:,} below detection" if below else "",
    ]
    return ", ".join(filter(None, parts))
