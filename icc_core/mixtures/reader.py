"""A table with a row for each person, read as an outcome, exposures and covariates."""

from dataclasses import replace

import numpy as np

from icc_core.messages import counted, listed
from icc_core.mixtures.batches import ask_about_batches
from icc_core.mixtures.column_rules import MOST_CODES, MOST_ORDINAL_CODES, MOSTLY, Measure
from icc_core.mixtures.detection import ask_about_undetected, read_concentration, read_exposures
from icc_core.mixtures.panel import ExposurePanel, check_size
from icc_core.mixtures.proposal import (
    CATEGORY,
    COVARIATE,
    EXPOSURE,
    LIMIT,
    OUTCOME,
    ask_about_repeats,
    id_columns,
    named_roles,
    propose_roles,
)
from icc_core.mixtures.scales import ask_about_strays, ask_about_unit_columns
from icc_core.tables.entrance import TableLike
from icc_core.tables.formats.cells import BELOW_LIMIT
from icc_core.tables.laboratory.controls import set_aside_controls
from icc_core.tables.laboratory.limits import cell_limits
from icc_core.tables.laboratory.wordings import read_wordings
from icc_core.tables.options import ReadOptions
from icc_core.tables.roles import words, words_of_exposures
from icc_core.tables.roles.assignment import CHOSEN, Roles
from icc_core.tables.roles.presenting import build_reading
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.structure.opening import open_table
from icc_core.tables.structure.reading import Reading
from icc_core.tables.structure.table import Table
from icc_core.tables.values.factor import Variable
from icc_core.tables.values.stated_limits import take_limit_rows
from icc_core.values import Floats


def read_panel(source: TableLike, options: ReadOptions | None = None) -> Reading[ExposurePanel]:
    """Read an outcome, exposures and covariates.

    Parameters
    ----------
    source : path, Source, DataFrame, dict of columns or 2-D array
        A row for each person. An exposure's cells may hold "<0.5" or "ND".
    options : ReadOptions, optional
        Choices that overrule the proposed reading. The roles are "outcome", "exposure", "covariate",
        "category", "limit" and "ignore".

    Returns
    -------
    Reading
        Its `require()` gives the `ExposurePanel`, or raises `InputError` with the open questions and bad
        cells.

    Raises
    ------
    InputError
        If there is no table to show: the file is missing, damaged or empty.

    Examples
    --------
    >>> values = np.random.default_rng(0).lognormal(size=(3, 40))
    >>> table = dict(zip(["bp", "lead", "zinc"], values))
    >>> read_panel(table, ReadOptions(roles={"bp": "outcome"})).summary
    'Outcome bp, 2 exposures, 0 covariates, 40 complete rows of 40'
    """
    return build_reading(_open(source, options), propose_roles, _extract)


def require_panel(source: TableLike, options: ReadOptions, named_only: bool) -> ExposurePanel:
    """`read_panel` for an analysis. With `named_only` no role is proposed, and the caller's order is kept."""
    if not named_only:
        return read_panel(source, options).require(python=True)
    table = _open(source, options)
    panel = build_reading(table, named_roles, _extract).require(python=True)
    rank = {table.names[table.column(name)]: at for at, name in enumerate(options.roles)}
    exposures = tuple(sorted(panel.exposures, key=lambda one: rank[one.name]))
    covariates = tuple(sorted(panel.covariates, key=lambda one: rank[one.name]))
    return replace(panel, exposures=exposures, covariates=covariates)


def _open(source: TableLike, options: ReadOptions | None) -> Table:
    return set_aside_controls(open_table(source, options), has_outcome=True)


def _extract(table: Table, roles: Roles) -> tuple[ExposurePanel, str]:
    adjusted = sorted([*roles.columns(COVARIATE), *roles.columns(CATEGORY)])
    check_size(table.row_count, len(roles.columns(EXPOSURE)), len(adjusted))
    ids = id_columns(table, roles)
    in_row = take_limit_rows(table, ids, roles.columns(EXPOSURE))
    levels = [
        at for at in roles.columns(COVARIATE) if Measure(ColumnProfile(table, at)).is_like_concentration
    ]
    read_wordings(table, [*roles.columns(EXPOSURE), *levels])
    limits = cell_limits(table, [*roles.columns(EXPOSURE), *adjusted], roles.columns(LIMIT), in_row, False)
    outcome = Variable(table.names[roles.one(OUTCOME)], table.numbers([roles.one(OUTCOME)]).values[:, 0])
    read = read_exposures(table, roles, limits)
    covariates = tuple(_covariate(table, column, *roles.of(column), limits[column]) for column in adjusted)
    ask_about_repeats(table, roles)
    ask_about_unit_columns(table)
    table.stop_if_blocked()
    for column, one in zip([roles.one(OUTCOME), *roles.columns(EXPOSURE)], [outcome, *read], strict=True):
        ask_about_strays(table, column, one)
    ask_about_batches(table, read)
    for column, one in zip(adjusted, covariates, strict=True):
        ask_about_strays(table, column, one, may_have_two_modes=True)  # as cotinine has
    table.stop_if_blocked()
    for role in (EXPOSURE, COVARIATE, LIMIT):
        if guessed := [table.names[at] for at in roles.columns(role) if roles.of(at)[1] != CHOSEN]:
            table.findings.note(f"proposed-{role}s", f"Taken as {role}s: {listed(guessed, 30)}.")
    rows = tuple(table.body.row_name(row) for row in range(table.row_count))
    panel = ExposurePanel(
        outcome,
        read,
        covariates,
        rows,
        tuple(table.findings.notes),
        table.origin.file,
        {table.names[column]: tuple(table.text(column)) for column in ids},
    )
    counts = [counted(len(read), "exposure"), counted(len(covariates), "covariate")]
    if below := sum(int(one.below.sum()) for one in read):
        counts.append(f"{counted(below, 'value')} below detection")
    complete = f"{panel.complete.sum():,} complete rows of {len(rows):,}"
    return panel, f"Outcome {outcome.name}, {', '.join(counts)}, {complete}"


def _covariate(table: Table, column: int, role: str, reason: str, limits: Floats) -> Variable:
    """The type of a DataFrame's column says what it is, once the caller has named it as a covariate."""
    name, as_categories = table.names[column], role == CATEGORY
    is_few = len(table.labels(column).names) <= MOST_CODES
    is_nominal = is_few and words.mentions(name, words_of_exposures.NOMINAL)
    is_text = table.number_share(column) <= MOSTLY
    # Among a few labels, <25 is a band and no detection limit.
    if not (as_categories or is_few or is_text) and (table.body.kinds[:, column] == BELOW_LIMIT).any():
        ask_about_undetected(table, column)
        return read_concentration(table, column, limits)
    if table.frame and reason == CHOSEN:
        is_text = not table.has_dtype(column, "biuf")
        if is_nominal and not (as_categories or is_text):
            message = f'"{name}" was read as a quantity. If it holds categories, use astype("category").'
            table.findings.warn("codes-as-numbers", message)
            return Variable(name, table.numbers([column]).values[:, 0])
    if as_categories or is_nominal or is_text:
        labels = table.typed_categories(column)
        if is_nominal and not (as_categories or is_text):
            table.findings.note("coded-categories", f'The numbers in "{name}" were read as categories.')
        return Variable(name, np.where(labels.present, labels.codes, np.nan), labels.names)
    values = table.numbers([column]).values[:, 0]
    codes = np.unique(values[np.isfinite(values)])
    if 2 < len(codes) <= MOST_ORDINAL_CODES and (codes == codes.round()).all():
        table.findings.note(
            "codes-as-numbers",
            f'"{name}" was read as a quantity. If its numbers stand for categories, give it the role '
            '"Covariate (categories)" (--category).',
        )
    return Variable(name, values)
