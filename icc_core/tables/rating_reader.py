"""From a file or a DataFrame to ratings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from icc_core.messages import InputError, counted, listed
from icc_core.tables.entrance import TableLike
from icc_core.tables.formats.addresses import CellPositions
from icc_core.tables.formats.cells import Mask
from icc_core.tables.options import ReadOptions
from icc_core.tables.ratings.clusters import IdColumn, Identity, identify
from icc_core.tables.ratings.data import Ratings
from icc_core.tables.ratings.layout import named_roles, propose_roles
from icc_core.tables.ratings.levels import ask_what_levels_are
from icc_core.tables.ratings.misfits import ask_about_stray_raters, ask_about_unit_columns
from icc_core.tables.ratings.names import OUTCOME, Facet, read_facets
from icc_core.tables.ratings.orientation import oriented
from icc_core.tables.ratings.pairs import CellRaters, cell_raters
from icc_core.tables.ratings.repeats import (
    ask_about_misspelt_raters,
    ask_about_misspelt_subjects,
    settle_repeats,
)
from icc_core.tables.ratings.roles import BY, CLUSTER, RATER, RATINGS, SCORE, SUBJECT, TRIAL
from icc_core.tables.ratings.shortcut import plain_ratings
from icc_core.tables.ratings.study_kind import kind_of_study
from icc_core.tables.roles import words
from icc_core.tables.roles.assignment import CHOSEN, Roles
from icc_core.tables.roles.presenting import build_reading
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.source import Source
from icc_core.tables.structure.findings import accepting
from icc_core.tables.structure.opening import open_table
from icc_core.tables.structure.reading import Reading
from icc_core.tables.structure.table import Table
from icc_core.tables.values.factor import Factor
from icc_core.tables.values.labels import Labels, joint_labels
from icc_core.tables.values.missing_codes import ask_about_slips
from icc_core.tables.values.numbers import Numbers, unit_key
from icc_core.values import Codes

MOST_RESULTS = 500


def read_ratings(source: TableLike, options: ReadOptions | None = None) -> Reading[tuple[Ratings, ...]]:
    """Read a table of ratings, wide or long.

    Parameters
    ----------
    source : path, Source, DataFrame, dict of columns or 2-D array
        The table. Every column of an array is a rater.
    options : ReadOptions, optional
        Choices that overrule the proposed reading. The roles are "subject", "ratings", "rater", "trial",
        "score", "cluster", "by" and "ignore".

    Returns
    -------
    Reading
        Its `require()` gives one `Ratings` for each outcome and subgroup, or raises `InputError` with the
        open questions and bad cells.

    Raises
    ------
    InputError
        If there is no table to show: the file is missing, damaged or empty.

    Examples
    --------
    >>> reading = read_ratings({"id": [7, 3, 9], "Ann": [1, 4, 6], "Bo": [2, 4, None]})
    >>> reading.summary
    '3 subjects, 2 raters, 5 ratings'
    >>> reading.require()[0].subject.names
    ('7', '3', '9')
    """
    return build_reading(oriented(open_table(source, options)), propose_roles, _extract)


def require_ratings(
    table: Source | pd.DataFrame, options: ReadOptions, named_only: bool
) -> tuple[Ratings, ...]:
    """`read_ratings` for an analysis. With `named_only`, no column is taken for a rater or a trial."""
    if not named_only:
        return read_ratings(table, options).require(python=True)
    if not isinstance(table, Source) and (ratings := plain_ratings(table, options)):
        return (ratings,)
    return build_reading(open_table(table, options), named_roles, _extract).require(python=True)


@dataclass(frozen=True)
class _Outcome:
    """The columns that measure one thing, and the rater and trial that their names give."""

    name: str
    columns: list[int]
    numbers: Numbers
    across: dict[str, Labels]
    by_cell: CellRaters | None = None


def _extract(table: Table, roles: Roles) -> tuple[tuple[Ratings, ...], str]:
    _check_roles(table, roles)
    table.drop_erased(
        [column for role in (SUBJECT, CLUSTER, RATER, TRIAL, BY) for column in roles.columns(role)]
    )
    outcomes = list(_outcomes(table, roles))
    rows: Mask = np.any([np.isfinite(one.numbers.values).any(axis=1) for one in outcomes], axis=0)
    identity = _identity(table, roles, rows)
    down = _row_labels(table, roles, identity.subject, rows)
    table.stop_if_blocked()
    if not rows.any():
        raise InputError("There are no scores: every score cell is empty or missing.")
    table.mark_left_out(table.body, np.flatnonzero(~rows), "no scores")
    groups = _subgroups(down.get(BY), rows)
    ask_about_unit_columns(table, roles, groups)
    table.stop_if_blocked()
    if len(groups) * len(outcomes) > MOST_RESULTS:
        raise InputError(
            f"That makes more than {MOST_RESULTS} separate analyses. Choose fewer outcomes or subgroups."
        )
    results = []
    for outcome in outcomes:
        for group, members in groups.items():
            measured = outcome.name if len(outcomes) > 1 else ""
            name = ", ".join(filter(None, [measured, group]))
            ratings = _ratings(table, roles, outcome, identity, down, members)
            if len(ratings.score):
                results.append(_named(ratings, name, measured, _title(table, roles, BY), group))
            else:
                table.findings.note("left-out-rows", f"Left out (no scores): {name}.")
    notes = tuple(table.findings.notes)
    return tuple(replace(one, notes=notes, file=table.origin.file) for one in results), _summary(results)


def _title(table: Table, roles: Roles, role: str) -> str:
    return ", ".join(table.names[column] for column in roles.columns(role))


def _named(ratings: Ratings, name: str, measured: str, split_by: str, group: str) -> Ratings:
    if group and not words.means(split_by, words.OUTCOME):
        return replace(ratings, name=name, measured=measured, subgroup=f"{split_by}: {group}")
    return replace(ratings, name=name, measured=name)


def _check_roles(table: Table, roles: Roles) -> None:
    wide, long = roles.columns(RATINGS), roles.columns(SCORE)
    if wide and long:
        raise InputError(
            "Scores are in a column for each rater (--ratings) or in one column with a row for each "
            f'rating (--score), but "{table.names[wide[0]]}" and "{table.names[long[0]]}" are one of each.'
        )
    if not wide and not long:
        raise InputError(
            f"No scores were found among {listed(table.names, 20)}. "
            "Say which columns hold the scores (--ratings for each rater, or --score in a long table)."
        )
    if len(wide) == 1 and not (roles.columns(RATER) or roles.columns(TRIAL)):
        raise InputError(
            f'Only one rater was found, "{table.names[wide[0]]}". An ICC needs at least two ratings '
            "of a subject: a column for each rater, or a row for each rating."
        )
    if not _has_pairs(roles):
        roles.optional(RATER)
    if (long or len(roles.columns(RATER)) == 1 or roles.columns(TRIAL)) and not roles.columns(SUBJECT):
        raise roles.lacking(SUBJECT)


def _has_pairs(roles: Roles) -> bool:
    return len(roles.columns(RATER)) > 1 and len(roles.columns(RATINGS)) > 1


def _outcomes(table: Table, roles: Roles) -> Iterator[_Outcome]:
    wide = roles.columns(RATINGS)
    if len(wide) <= 1:
        for column in wide or roles.columns(SCORE):
            yield _Outcome(table.names[column], [column], _scores(table, [column]), {})
        return
    if _has_pairs(roles):
        numbers = _scores(table, wide)
        yield _Outcome("", wide, numbers, {}, cell_raters(table, roles, np.isfinite(numbers.values)))
        return
    profiles = [ColumnProfile(table, column) for column in wide]
    facets = read_facets(profiles, bool(roles.columns(RATER)), table.options.accept, table.findings)
    for column in roles.columns(TRIAL) if TRIAL in facets else ():
        if roles.of(column)[1] != CHOSEN:
            fact = "There are repeats both across the columns and down the rows."
            ask_what_levels_are(roles, ColumnProfile(table, column), fact, first=BY)
    table.stop_if_blocked()
    outcome = facets.pop(OUTCOME, Facet(("",) * len(wide)))
    for name in outcome.levels:
        positions = [position for position, label in enumerate(outcome.labels) if label == name]
        columns = [wide[position] for position in positions]
        across = {meaning: facet.as_labels(positions) for meaning, facet in facets.items()}
        yield _Outcome(name, columns, _scores(table, columns), across)


def _scores(table: Table, columns: list[int]) -> Numbers:
    _ask_about_units(table, columns)
    numbers = table.numbers(columns)
    ask_about_slips(table.body.take(columns=columns), numbers.values, table.options, table.findings)
    return numbers


def _ask_about_units(table: Table, columns: list[int]) -> None:
    stated = {
        unit_key(heading.unit): heading for column in columns if (heading := table.headings[column]).unit
    }
    if len(stated) > 1 and "same-unit" not in table.options.accept:
        units = listed([f'"{heading.name}" is in {heading.unit}' for heading in stated.values()])
        table.findings.ask(
            "units",
            f"{units}, and units are never converted. Convert the scores in the file, or leave columns out. "
            "Or is it only a heading that is wrong?",
            accepting("All the scores are in the same unit", "same-unit"),
            in_frame=("different-units", f"{units}. The scores were used as they are."),
        )


def _identity(table: Table, roles: Roles, rows: Mask) -> Identity:
    subject, cluster = (
        [
            IdColumn(table.headings[column].lowest, table.identify([column], rows))
            for column in roles.columns(role)
        ]
        for role in (SUBJECT, CLUSTER)
    )
    if len(subject) > 1:
        parts = listed([f'"{table.names[column]}"' for column in roles.columns(SUBJECT)])
        table.findings.note("subject-id", f"Each combination of {parts} is one subject.")
    if not subject:
        subject = [IdColumn("", Labels(np.arange(table.row_count), table.body.row_ids()))]
    return identify(subject, cluster)


def _row_labels(table: Table, roles: Roles, subject: Labels, rows: Mask) -> dict[str, Labels]:
    """The subject, rater, trial and subgroup of each row, as far as columns give them."""
    given = [role for role in (RATER, TRIAL, BY) if roles.columns(role)]
    if _has_pairs(roles):
        given.remove(RATER)
    down = {SUBJECT: subject} | {role: table.identify(roles.columns(role), rows) for role in given}
    if not roles.columns(SUBJECT):
        return down
    if RATER in down:
        ask_about_misspelt_raters(table, roles.one(RATER), down[RATER], down[SUBJECT])
        ask_about_stray_raters(table, roles.one(RATER), down[RATER], len(subject.names))
        if len(roles.columns(SUBJECT)) == 1 and not roles.columns(CLUSTER):
            ask_about_misspelt_subjects(table, roles.one(SUBJECT), down[SUBJECT], down[RATER])
    if roles.columns(RATINGS) or RATER in down or TRIAL in down:
        is_complete = rows & np.all([labels.present for labels in down.values()], axis=0)
        if numbered := settle_repeats(table, roles, list(down.values()), is_complete):
            down[TRIAL] = numbered
    return down


def _subgroups(by: Labels | None, rows: Mask) -> dict[str, Codes]:
    used = np.flatnonzero(rows)
    if by is None:
        return {"": used}
    groups = by.factor(used)
    ends = np.cumsum(np.bincount(groups.codes))[:-1]
    return dict(zip(groups.names, np.split(used[np.argsort(groups.codes, kind="stable")], ends), strict=True))


def _ratings(
    table: Table, roles: Roles, outcome: _Outcome, identity: Identity, down: dict[str, Labels], members: Codes
) -> Ratings:
    is_rated = np.isfinite(outcome.numbers.values)[members]

    # Spreading rows and columns over the mask needs no index arrays, which would double the memory.
    def by_row(codes: Codes) -> Codes:
        return np.broadcast_to(codes[members, None], is_rated.shape)[is_rated]

    def by_column(codes: Codes) -> Codes:
        return np.broadcast_to(codes, is_rated.shape)[is_rated]

    def factor(role: str) -> Factor | None:
        parts = [Labels(by_row(down[role].codes), down[role].names)] if role in down else []
        if role == RATER and outcome.by_cell:
            parts.append(Labels(outcome.by_cell.codes[members][is_rated], outcome.by_cell.names))
        if role in outcome.across:
            parts.append(Labels(by_column(outcome.across[role].codes), outcome.across[role].names))
        return joint_labels(parts).factor() if parts else None

    score = outcome.numbers.values[members][is_rated]
    subject = Labels(by_row(down[SUBJECT].codes), down[SUBJECT].names).factor()
    rater, trial, title = factor(RATER), factor(TRIAL), _title(table, roles, RATER)
    if trial is not None and (rater is None or len(rater.names) == 1):
        rater, trial = trial, None  # one rater's trials take the place of raters
        title = _title(table, roles, TRIAL)
    places = by_row(table.body.rows), by_column(table.body.columns[outcome.columns])
    return Ratings(
        score,
        subject,
        rater,
        trial if trial is not None and len(trial.names) > 1 else None,
        CellPositions(places[1], places[0])
        if table.body.turned
        else CellPositions(*places, table.frame, table.body.stack),
        unit=outcome.numbers.unit,
        study=kind_of_study(title, rater.names if rater else ()),
        clusters=identity.clusters(by_row(np.arange(table.row_count)), subject) if identity.cluster else None,
    )


def _summary(results: list[Ratings]) -> str:
    subjects = (
        {name for one in results for name in one.subject.names} if results[1:] else results[0].subject.names
    )
    clusters = {name for one in results if one.clusters for name in one.clusters.of_subject.names}
    parts = [counted(len(subjects), "subject")]
    if 1 < len(clusters) < len(subjects):
        parts[0] += f" in {counted(len(clusters), 'cluster')}"
    for noun, factors in (
        ("rater", [one.rater for one in results]),
        ("trial", [one.trial for one in results]),
    ):
        if names := {name for factor in factors if factor for name in factor.names}:
            parts.append(counted(len(names), noun))
    parts.append(counted(sum(len(one.score) for one in results), "rating"))
    several = f" in {len(results)} separate analyses: {listed([one.name for one in results])}"
    return ", ".join(parts) + (several if len(results) > 1 else "")
