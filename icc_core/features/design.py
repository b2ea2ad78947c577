"""Which samples are replicates of which: from a sample sheet, the matrix's own columns, or the names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np

from icc_core.display import ShortRepr
from icc_core.features.analysis import FeatureForm, why_not_crossed
from icc_core.features.grouping import (
    are_crossed,
    are_interchangeable,
    cluster_of,
    crossed_column,
    doubts_about,
    factor_of,
    repeating,
    the_grouping,
)
from icc_core.features.matrix import Matrix
from icc_core.features.names import split_names
from icc_core.features.non_samples import controls, features_compared, summaries
from icc_core.features.sheet import SampleSheet, match_names
from icc_core.messages import InputError, Note, counted, listed
from icc_core.tables.roles import words, words_of_features
from icc_core.tables.values.factor import Factor
from icc_core.values import Codes

Axis = Literal["columns", "rows"]

_MOST_NAMED = 60


@dataclass(frozen=True)
class Columns:
    """The columns that describe the samples. Each is found from the data unless it is named.

    A plus joins several, as in "Patient+Lesion".
    """

    sample: str = ""
    group: str = ""
    replicate: str = ""


@dataclass(frozen=True, eq=False)
class ReplicateDesign(ShortRepr):
    samples: tuple[str, ...]
    positions: Codes  # among the matrix's samples
    samples_in_rows: bool
    group: Factor
    replicate: Factor | None
    columns: Columns  # empty where the groups come from the names
    notes: tuple[Note, ...]
    replicate_was_named: bool = False
    cluster: Factor | None = None  # the patient, where the groups are lesions

    @property
    def objection_to_two_way(self) -> str:
        if self.replicate is None:
            return (
                "Nothing says which scan or reader each sample is. Add a column for it to the sample sheet."
            )
        return why_not_crossed(self.group, self.replicate)

    @property
    def likely_form(self) -> FeatureForm:
        """The one-way form would take an offset between scans or readers for noise."""
        if self.replicate is None or self.objection_to_two_way:
            return "one-way"
        are_counted = are_interchangeable(self.columns.replicate, self.replicate.names)
        return "one-way" if are_counted and not self.replicate_was_named else "agreement"

    @property
    def is_imaging(self) -> bool:
        names = (self.columns.replicate, *(self.replicate.names if self.replicate else ()))
        return any(words.mentions(name, words_of_features.IMAGING) for name in names)


def find_design(
    matrix: Matrix, sheet: SampleSheet | None, wanted: Columns, samples_in: Axis | None
) -> ReplicateDesign:
    if samples_in:
        matrix = matrix.with_samples_in(samples_in == "rows")
    if sheet:
        return _from_sheet(matrix, sheet, wanted, may_turn=samples_in is None)
    own = SampleSheet(matrix.about_samples)
    candidates = repeating(own)
    is_named = any(words.mentions(name, words_of_features.GROUP) for name in candidates)
    if (own.columns and wanted.group) or is_named or (candidates and split_names(matrix.samples) is None):
        return _from_details(matrix, np.arange(len(matrix.samples)), own, replace(wanted, sample=""), [])
    if wanted != Columns():
        raise InputError(
            "A column of the sample sheet is named, but there is no sample sheet (--samples FILE)."
        )
    return _from_names(matrix)


def _from_names(matrix: Matrix) -> ReplicateDesign:
    splits = split_names(matrix.samples)
    if splits is None:
        raise InputError(
            f"The sample names ({listed(matrix.samples, 4)}) do not show which are replicates. Add a sample "
            "sheet with a column of names and a column of groups (--samples FILE). If these are features, "
            f"say that the samples are in {'columns' if matrix.samples_in_rows else 'rows'} (--samples-in)."
        )
    groups, labels = zip(*splits, strict=True)
    first = next(group for group in groups if group and groups.count(group) > 1)
    members = [name for name, group in zip(matrix.samples, groups, strict=True) if group == first]
    message = (
        f"Groups were read from the sample names: {first} is {listed(members, 4)}, and so on. Check them."
    )
    positions = np.arange(len(groups))
    return _design(matrix, positions, groups, labels, Columns(), [Note("groups-from-names", message)])


def _from_sheet(matrix: Matrix, sheet: SampleSheet, wanted: Columns, may_turn: bool) -> ReplicateDesign:
    notes = list(sheet.notes)
    names = [sheet.column(wanted.sample)] if wanted.sample else list(sheet.columns)
    column, rows = _best_match(matrix.samples, sheet, names)
    if may_turn and 2 * (rows >= 0).sum() <= len(matrix.samples):
        other = _best_match(matrix.features, sheet, names)
        if (other[1] >= 0).sum() > (rows >= 0).sum():
            matrix, (column, rows) = matrix.with_samples_in(not matrix.samples_in_rows), other
            axis = "rows" if matrix.samples_in_rows else "columns"
            notes.append(Note("turned", f"The sample sheet shows that the samples are the matrix's {axis}."))
    entries, positions = sheet.entries(column), np.flatnonzero(rows >= 0)
    if len(positions) < 3:
        starts = "; ".join(f'"{name}" has {listed(sheet.entries(name), 2)}' for name in names[:4])
        raise InputError(
            f"No column of the sample sheet holds the matrix's sample names ({listed(matrix.samples, 3)}): "
            f"{starts}. Write the names alike in both files."
        )
    notes += _matching_notes(matrix.samples, entries, rows)
    details = {name: tuple(cells[row] for row in rows[positions]) for name, cells in sheet.columns.items()}
    design = _from_details(matrix, positions, SampleSheet(details), replace(wanted, sample=column), notes)
    _refuse_contradictions(
        entries, sheet.entries(design.columns.group), {entries[row] for row in rows[positions]}
    )
    return design


def _best_match(samples: Sequence[str], sheet: SampleSheet, names: list[str]) -> tuple[str, Codes]:
    """A column that counts the rows may match numbered samples too, so a tie goes by the column's name."""
    matches = {name: match_names(samples, sheet.entries(name)) for name in names}
    most = max((rows >= 0).sum() for rows in matches.values())
    best = [name for name, rows in matches.items() if (rows >= 0).sum() == most]
    best = [name for name in best if words.mentions(name, frozenset({"sample"}))] or best
    if most > 2 and any((matches[name] != matches[best[0]]).any() for name in best):
        raise InputError(
            f"The sample names match the sheet's columns {listed(best)}, in different orders. "
            "Say which holds the names (--sample-column)."
        )
    return best[0], matches[best[0]]


def _matching_notes(samples: Sequence[str], entries: Sequence[str], rows: Codes) -> list[Note]:
    notes = []
    pairs = [(name, entries[row]) for name, row in zip(samples, rows, strict=True) if row >= 0]
    if loose := [f'"{name}" as "{entry}"' for name, entry in pairs if name != entry]:
        notes.append(
            Note("loose-matches", f"Found in the sample sheet despite the spelling: {listed(loose, 3)}.")
        )
    if lost := [name for name, row in zip(samples, rows, strict=True) if row < 0]:
        message = f"Left out, as they are not in the sample sheet: {listed(lost, _MOST_NAMED)}."
        notes.append(Note("unmatched-samples", message, "warning"))
    used = {"", *(entry for _, entry in pairs)}
    if spare := [entry for entry in dict.fromkeys(entries) if entry not in used]:
        message = f"In the sample sheet, but not in the matrix: {listed(spare, _MOST_NAMED)}."
        notes.append(Note("absent-samples", message, "warning"))
    return notes


def _refuse_contradictions(entries: Sequence[str], groups: Sequence[str], used: set[str]) -> None:
    first: dict[str, str] = {}
    for entry, group in zip(entries, groups, strict=True):
        if entry in used and first.setdefault(entry, group) != group:
            raise InputError(
                f'The sample sheet lists "{entry}" in both "{first[entry]}" and "{group}". Keep one row.'
            )


def _from_details(
    matrix: Matrix, positions: Codes, details: SampleSheet, wanted: Columns, notes: list[Note]
) -> ReplicateDesign:
    """`details` has a row for each of `positions`."""
    if wanted.group:
        group = details.column(wanted.group)
    else:
        group = the_grouping(details, is_sheet=bool(wanted.sample))
        notes = [
            *notes,
            Note("group-proposed", f'Samples with the same "{group}" were taken for replicates.'),
        ]
    groups = details.entries(group)
    replicate = details.column(wanted.replicate) if wanted.replicate else crossed_column(details, groups)
    labels = details.entries(replicate) if replicate else _scans_in_names(matrix, positions, groups)
    notes = [*notes, *doubts_about(details, group, bool(labels))]
    design = _design(matrix, positions, groups, labels, Columns(wanted.sample, group, replicate), notes)
    cluster = cluster_of(details, np.searchsorted(positions, design.positions), design.group)
    return replace(design, replicate_was_named=bool(wanted.replicate), cluster=cluster)


def _scans_in_names(matrix: Matrix, positions: Codes, groups: Sequence[str]) -> Sequence[str] | None:
    """A sheet may give only the patient of P7_scan and P7_rescan."""
    labels = [label for _, label in split_names([matrix.samples[at] for at in positions]) or ()]
    return labels if labels and are_crossed(groups, labels) and not are_interchangeable("", labels) else None


def _design(
    matrix: Matrix,
    positions: Codes,
    groups: Sequence[str],
    labels: Sequence[str] | None,
    columns: Columns,
    notes: list[Note],
) -> ReplicateDesign:
    has_group = np.array([bool(group) for group in groups])
    has_values = ~np.isnan(np.fmax.reduce(matrix.by_sample, axis=1)[positions])
    samples, is_kept = [matrix.samples[at] for at in positions], np.ones(len(positions), bool)
    is_summary = summaries(features_compared(matrix.by_sample)[positions], samples, groups)
    for code, why, is_out in (
        ("ungrouped-samples", "have no group", ~has_group),
        ("empty-samples", "have no values", ~has_values),
        ("summary-samples", "are worked out from their group's samples", is_summary),
        ("control-samples", "are named as blanks or quality controls", controls(groups)),
    ):
        if names := list(compress(samples, is_out & is_kept)):
            notes = [*notes, Note(code, f"Left out, as they {why}: {listed(names, _MOST_NAMED)}.", "warning")]
        is_kept &= ~is_out
    kept = np.flatnonzero(is_kept).tolist()
    if len(kept) < 3:
        raise InputError(
            f"Only {counted(len(kept), 'sample')} had both a group and values. At least 3 are needed."
        )
    marks = [labels[at] for at in kept] if labels else [""]
    return ReplicateDesign(
        tuple(matrix.samples[at] for at in positions[kept]),
        positions[kept],
        matrix.samples_in_rows,
        factor_of([groups[at] for at in kept]),
        factor_of(marks) if all(marks) else None,
        columns,
        tuple(notes),
    )
