"""Which columns about the samples form the groups of replicates, and which name the scans or readers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from string import digits

import numpy as np
import pandas as pd

from icc_core.features.analysis import why_not_crossed
from icc_core.features.sheet import SampleSheet
from icc_core.messages import InputError, Note, counted, listed
from icc_core.tables.roles import words, words_of_features
from icc_core.tables.roles.evidence import Kind, Strength, opposing, supporting
from icc_core.tables.roles.profile import ColumnProfile, groups_of
from icc_core.tables.roles.resolver import Candidates, Found, choose
from icc_core.tables.roles.subjects import MOST_CANDIDATES, group_alike
from icc_core.tables.structure.opening import open_table
from icc_core.tables.values.factor import Factor
from icc_core.values import Codes

_REPEATED = 0.8  # the most distinct entries, per sample
_MOST_OFFERED = 8
_REPEATED_SCANS = "repeated-scans"
_BIOLOGICAL = words.vocabulary("bio biorep biological")

Joined = tuple[ColumnProfile, ...]  # columns that form the groups together


@dataclass(frozen=True)
class Grouping:
    name: str  # a column, or several joined by a plus
    groups: int
    examples: tuple[str, ...]


class GroupingQuestion(InputError):
    """The samples can be grouped in several ways, of which the likeliest is first."""

    def __init__(self, message: str, groupings: Sequence[Grouping] = ()) -> None:
        super().__init__(message)
        self.groupings = groupings


def repeating(details: SampleSheet) -> list[str]:
    """The columns whose entries recur, as those of groups do."""
    return [
        name
        for name, cells in details.columns.items()
        if _has_replicates(cells) and not words_of_features.DIAGNOSTICS.match(name)
    ][:MOST_CANDIDATES]


def _has_replicates(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells))
    return 2 <= len(set(filled)) <= _REPEATED * len(filled)


def groupings(details: SampleSheet, is_sheet: bool) -> list[Grouping]:
    """The likeliest first, and alone if nothing rivals it."""
    names = repeating(details)
    if not names:
        return []
    table = open_table(pd.DataFrame({name: details.columns[name] for name in names}).replace("", None))
    columns = [ColumnProfile(table, at) for at in range(len(names))]
    choice = choose(columns, (partial(_named, is_sheet), _only_completes), group_alike)
    if choice.column is None:
        return []

    def grouping(joined: Joined) -> Grouping:
        name = "+".join(names[one.index] for one in sorted(joined, key=lambda one: one.index))
        entries = tuple(dict.fromkeys(filter(None, details.entries(name))))
        return Grouping(name, len(entries), entries[:3])

    best = _completed(choice.column, columns)
    offered = [best, *(_completed(rival, columns) for rival in choice.rivals)]
    finer = [_with(best, one) for one in columns if _may_tell_apart(one) and _splits(best, one)]
    # One scan by each reader leaves nothing to explain, whatever else differs.
    is_explained = words.mentions(
        crossed_column(details, details.entries(grouping(best).name)), words_of_features.RECURRING
    )
    if not is_explained or choice.rivals:
        offered += finer
    distinct = {pd.factorize(groups_of(joined))[0].tobytes(): joined for joined in reversed(offered)}
    return [grouping(joined) for joined in dict.fromkeys(offered) if joined in distinct.values()]


def the_grouping(details: SampleSheet, is_sheet: bool) -> str:
    found = groupings(details, is_sheet)[:_MOST_OFFERED]
    if not found:
        raise InputError(
            f"None of the columns about the samples ({listed(list(details.columns))}) puts them into "
            "groups of replicates. Add one in which replicates have the same entry, or name one (--group)."
        )
    if len(found) > 1:
        ways = "; ".join(f'by "{one.name}", into {counted(one.groups, "group")}' for one in found)
        raise GroupingQuestion(
            f"Which samples are replicates of each other? They can be grouped {ways}. "
            'Say which under "Your study" (--group).',
            found,
        )
    group = found[0].name
    is_crossed = bool(crossed_column(details, details.entries(group)))
    for doubt in doubts_about(details, group, is_crossed):
        if doubt.code == _REPEATED_SCANS:
            raise GroupingQuestion(
                f'{doubt.message} If they are replicates, choose "{group}" under "Your study" (--group).',
                found,
            )
    return group


def _named(is_sheet: bool, candidates: Candidates) -> Found:
    """A sample sheet is there to compare groups, so a name only orders its columns."""
    subjects = [] if is_sheet else list(filter(_names_subjects, candidates.remaining))
    for column in candidates.remaining:
        yield column, supporting(Kind.STRUCTURE, Strength.WEAK, "has entries that recur")
        if _is_incidental(column):
            yield column, opposing(Kind.NAME, Strength.STRONG, "is named like a replicate or a trait")
        elif column in subjects:
            yield column, supporting(Kind.NAME, Strength.STRONG, "is named like the subjects")
        elif column.mentions(words_of_features.GROUP) and not subjects:
            yield column, supporting(Kind.NAME, Strength.WEAK, "is named like a group")


def _names_subjects(column: ColumnProfile) -> bool:
    is_file = column.means(words_of_features.FILE)
    return (column.means(words.OWNER) or words.names_subjects(column.title)) and not is_file


def _only_completes(candidates: Candidates) -> Found:
    """Lesion 1 of one patient is not lesion 1 of the next."""
    owners = [one for one in candidates.unopposed if not _is_piece(one)]
    for column in filter(_is_piece, candidates.remaining):
        if any(_splits((owner,), column) for owner in owners):
            yield column, opposing(Kind.STRUCTURE, Strength.DECISIVE, "tells a subject's parts apart")


def _is_piece(column: ColumnProfile) -> bool:
    return column.means(words_of_features.PIECE)


def _is_incidental(column: ColumnProfile) -> bool:
    is_technical = column.mentions(words_of_features.TECHNICAL | words.REMARK)
    is_trait = column.means(words_of_features.TRAIT)
    return is_trait or (is_technical and not column.mentions(words_of_features.GROUP))


def _may_tell_apart(column: ColumnProfile) -> bool:
    """Samples of two days, ages or animals may be replicates or not. Those of two lanes always are."""
    is_technical = _is_incidental(column) and not column.means(words_of_features.TRAIT - {"date"})
    return not is_technical or column.mentions(words.OCCASION | words.PART - {"batch"} | _BIOLOGICAL)


def _count(joined: Joined) -> int:
    return len(np.unique(groups_of(joined)))


def _splits(joined: Joined, column: ColumnProfile) -> bool:
    """Whether the column makes more groups, which still have replicates."""
    return _count(joined) < _count((*joined, column)) <= _REPEATED * column.table.row_count


def _with(joined: Joined, column: ColumnProfile) -> Joined:
    """A lesion that has an ID of its own needs no patient."""
    return (column,) if _count((column,)) == _count((*joined, column)) else (*joined, column)


def _completed(column: ColumnProfile, columns: Sequence[ColumnProfile]) -> Joined:
    joined: Joined = (column,)
    for piece in filter(_is_piece, columns):
        if _splits(joined, piece):
            joined = _with(joined, piece)
    return joined


def doubts_about(details: SampleSheet, group: str, has_replicate: bool) -> Iterator[Note]:
    """Signs that a group holds more than the replicates of one thing."""
    groups = details.entries(group)
    for name in repeating(details):
        pairs = Counter(pair for pair in zip(groups, details.columns[name], strict=True) if all(pair))
        if len(pairs) <= len({one for one, _ in pairs}):
            continue
        [((which, label), count)] = pairs.most_common(1)
        if words.means(name, words_of_features.PIECE) and len(pairs) <= _REPEATED * len(groups):
            yield Note(
                "merged-parts",
                f'Samples that differ in "{name}" count as replicates here. '
                f'To keep them apart, group by "{group}+{name}".',
                "warning",
            )
        elif words.means(name, words_of_features.IMAGING) and count > 1 and not has_replicate:
            yield Note(
                _REPEATED_SCANS,
                f'"{which}" has {count} samples whose "{name}" is "{label}", so there is no two-way ICC. '
                "If they are of different lesions, group by a further column that tells them apart.",
                "warning",
            )


def crossed_column(details: SampleSheet, groups: Sequence[str]) -> str:
    """A column whose entries recur across groups and never within one, or else scan and reader together."""
    names = repeating(details)
    recurring = [name for name in names if words.mentions(name, words_of_features.RECURRING)]
    together = map("+".join, combinations(recurring[:_MOST_OFFERED], 2))
    ranked = sorted(names, key=lambda name: not words.mentions(name, words_of_features.TECHNICAL))
    likeliest_first = dict.fromkeys([*recurring, *together, *ranked])
    return next((name for name in likeliest_first if are_crossed(groups, details.entries(name))), "")


def cluster_of(details: SampleSheet, rows: Codes, group: Factor) -> Factor | None:
    """The patient, donor or animal in each of `rows`, if each group has one, and some have several."""
    for name in repeating(details):
        labels = [details.columns[name][row] for row in rows]
        is_nested = len(set(zip(group.codes, labels, strict=True))) == len(group.names) > len(set(labels))
        if is_nested and all(labels) and words.means(name, words.OWNER):
            return factor_of(labels)
    return None


def are_crossed(groups: Sequence[str], labels: Sequence[str]) -> bool:
    pairs = [pair for pair in zip(groups, labels, strict=True) if pair[0]]
    if not pairs or not all(label for _, label in pairs):
        return False
    return not why_not_crossed(*map(factor_of, zip(*pairs, strict=True)))


def are_interchangeable(column: str, labels: Sequence[str]) -> bool:
    """Whether replicates are merely counted, so that the first of one group has no tie to that of the next.

    >>> are_interchangeable("", ["rep1", "rep2"]), are_interchangeable("Replicate", ["a", "b"])
    (True, True)
    >>> are_interchangeable("", ["pre", "post"]), are_interchangeable("Reader", ["1", "2"])
    (False, False)
    """
    are_scans = all(words.means(label.rstrip(digits), words_of_features.NUMBERED_SCAN) for label in labels)
    if are_scans or any(words.mentions(name, words_of_features.RECURRING) for name in (column, *labels)):
        return False
    if column and not words.mentions(column, words_of_features.INTERCHANGEABLE):
        return words.means(column, words_of_features.PIECE)
    wordings = {
        tuple(token for token in words.tokens(label) if len(token) > 1 and not token.isdigit())
        for label in labels
    }
    return len(wordings - {()}) < 2


def factor_of(labels: Sequence[str]) -> Factor:
    codes, names = pd.factorize(np.array(labels, object))
    return Factor(codes, tuple(names))
