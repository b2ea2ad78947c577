"""Whose the subjects are: the patient behind two eyes, or the family behind its members."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from icc_core.tables.formats.cells import Mask
from icc_core.tables.roles import words, words_of_samples, words_of_time
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.within import Subjects
from icc_core.tables.structure.table import Table
from icc_core.tables.values.factor import Factor
from icc_core.tables.values.labels import Labels, joint_labels
from icc_core.trends.sides import OWNER, one_spelling, owners_in
from icc_core.trends.visits import subject_groups
from icc_core.values import Codes

_OWNERS = words_of_samples.PERSON | words.FAMILY | {"cluster", "cage"}
_PARTS = words.BODY_PART | words_of_time.PAIRED_PART
_PLACES = words.PLACE | words_of_time.GROUP | {"site"}
_RECORD_KEEPERS = (("hospital",), ("clinic",))  # whose "number" is a patient's


@dataclass(frozen=True, eq=False)
class Nesting:
    """`owners` has a label for each row, or is None where the subjects stand alone."""

    subjects: Labels
    owners: Labels | None = None
    subject_noun: str = "subject"
    owner_noun: str = "cluster"


def owner_among(
    subjects: Subjects, ids: Sequence[ColumnProfile], columns: Sequence[ColumnProfile]
) -> ColumnProfile | None:
    """The widest column that is named for people or families, and holds several subjects under a label."""
    are_sides = len(ids) == 1 and ids[0].mentions(words_of_time.PAIRED_PART)

    def pairs_them(one: ColumnProfile) -> bool:  # "Hospital number" beside "Eye ID"
        is_id = one.mentions(words.IDENTIFIER | words.COUNTER | words.PERSONAL_NAME)
        return are_sides and is_id and 2 * one.distinct >= subjects.count

    owners = [
        one
        for one in columns
        if (one.means(_OWNERS) or pairs_them(one))
        and 2 < one.distinct < subjects.count
        and not subjects.varies(one)
    ]
    return min(owners, key=lambda one: one.distinct, default=None)


def read_nesting(table: Table, ids: list[int], cluster: int | None, rows: Mask) -> Nesting:
    subjects = joint_labels([one_spelling(table.identify([column], rows)) for column in ids])
    columns = [ColumnProfile(table, column) for column in ids]
    part = _part(columns)
    noun = _noun(part or columns[-1], "subject")
    unnamed = OWNER if (part or columns[-1]).mentions(words_of_time.PAIRED_PART) else "cluster"
    if cluster is not None:
        owners = table.identify([cluster], rows)
        subjects = _within(table, subjects, owners, cluster)
        return Nesting(subjects, owners, noun, _noun(ColumnProfile(table, cluster), unnamed))
    if part:
        wholes = [one for one in columns if one is not part]
        owner = _noun(wholes[-1], unnamed)
        return Nesting(subjects, joint_labels([one.labels for one in wholes]), noun, owner)
    if stems := owners_in(subjects, columns[-1].title):
        return Nesting(subjects, stems, noun if noun in _PARTS else "side", "person")
    return Nesting(subjects, subject_noun=noun)


def one_in_each_group(nesting: Nesting, ids: Sequence[ColumnProfile], group: ColumnProfile) -> Nesting:
    """Each ID has a part in each group, such as a treated eye and its fellow."""
    if nesting.owners:
        return nesting
    noun = _noun(group, "subject") if group.mentions(words.BODY_PART) else "subject"
    return Nesting(nesting.subjects, nesting.subjects, noun, _noun(ids[-1], OWNER))


def _part(columns: Sequence[ColumnProfile]) -> ColumnProfile | None:
    """Of the columns of one ID, the one that tells an owner's parts apart. A centre only completes the ID."""
    if len(columns) < 2:
        return None
    if named := [one for one in columns if one.mentions(_PARTS)]:
        return named[-1]
    rest = [one for one in columns if not one.mentions(_PLACES | words.PERSONAL_NAME)]
    return min(rest, key=lambda one: (one.means(words.FAMILY), one.distinct)) if len(rest) > 1 else None


def _noun(column: ColumnProfile, otherwise: str) -> str:
    nouns = (word for token in words.tokens(column.title) for word in (token, words.stem(token)))
    is_record = words.tokens(column.title)[:1] in _RECORD_KEEPERS and column.mentions(words.COUNTER)
    return next((word for word in nouns if word in words.NOUN and not is_record), otherwise)


def _within(table: Table, subjects: Labels, owners: Labels, column: int) -> Labels:
    """Labels such as left and right start afresh in each cluster. One ID in two clusters is a slip."""
    conflicts = subject_groups(subjects.codes + 1, np.where(subjects.present, owners.codes, -1))[1]
    if 2 * len(np.unique(subjects.codes[conflicts])) > len(subjects.names):
        return joint_labels([owners, subjects])
    reason = f'this subject has another "{table.names[column]}" on earlier rows'
    table.findings.reject(table.body, np.flatnonzero(conflicts), column, reason)
    return subjects


def clusters_of(owners: Labels | None, subject: Factor, rows: Codes) -> Factor | None:
    """Each subject's cluster, or None if no two share one."""
    if owners is None:
        return None
    own = owners.factor(rows)
    is_shared = len(own.names) < len(subject.names)
    return Factor(subject_groups(subject.codes, own.codes)[0], own.names) if is_shared else None
