"""Whether the levels of a column that tells a subject's rows apart are repeats of one measurement."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from icc_core.messages import listed
from icc_core.tables.options import IGNORE
from icc_core.tables.ratings.misfits import holds_units
from icc_core.tables.ratings.roles import BY, RATER, SUBJECT, TRIAL
from icc_core.tables.roles import words
from icc_core.tables.roles.assignment import CHOSEN, Roles
from icc_core.tables.roles.comparison import RELATED, Comparison, means_by_level
from icc_core.tables.roles.evidence import Evidence, Kind, Strength, opposing, supporting
from icc_core.tables.roles.profile import ColumnProfile, groups_of
from icc_core.tables.roles.resolver import Verdict, weigh
from icc_core.tables.structure.findings import answer

_MOST_LEVELS = 30
_MOST_SCORES = 12  # columns
_FEWEST_SUBJECTS = 5
_SHORT_SCALE = 11  # distinct values, on which a cautious rater hardly varies
_NEARLY_ALL = 0.9
_MEANINGS = {
    RATER: "The rater",
    TRIAL: "A repeat of the same rating",
    SUBJECT: "Part of the subject's ID, such as the side",
    BY: "A subgroup or outcome, to be analysed separately",
}


def judge_levels(
    key: ColumnProfile, named_role: str, subject: Sequence[ColumnProfile], scores: Sequence[ColumnProfile]
) -> Verdict:
    """Whether the levels may be pooled as raters or trials. `named_role` is what its name says, or ""."""
    evidence = [supporting(Kind.STRUCTURE, Strength.WEAK, "tells a subject's rows apart")]
    if 1 < key.distinct <= _MOST_LEVELS and scores:
        groupings = key.labels.codes, groups_of(subject)
        varying = [one for one in scores[:_MOST_SCORES] if not any(map(one.is_fixed_within, groupings))]
        with warnings.catch_warnings(action="ignore"):  # an empty level gives NaN, which fails each test
            found = [list(_differences(key, named_role, subject, one)) for one in varying]
        if found and 2 * sum(map(bool, found)) >= len(found):
            evidence += next(filter(None, found))
    return weigh(evidence)


def _differences(
    key: ColumnProfile, named_role: str, subject: Sequence[ColumnProfile], score: ColumnProfile
) -> Iterator[Evidence]:
    pairs = Comparison(means_by_level(score.values, groups_of(subject), key.labels.codes))
    is_rated = np.isfinite(pairs.values).astype(float)
    overlap = is_rated.T @ is_rated >= _FEWEST_SUBJECTS  # otherwise it may be the subjects who differ
    is_short_scale = len(np.unique(pairs.values[is_rated > 0])) <= _SHORT_SCALE
    if (pairs.scales_differ & overlap & (pairs.levels_differ | (not is_short_scale))).any():
        yield opposing(Kind.NUMBERS, Strength.STRONG, "has levels whose scores are on unlike scales", BY)
    # Raters may be careless, and numbered repeats unreliable.
    if named_role != RATER and _has_worded_levels(key):
        is_unrelated = overlap & (pairs.correlations < RELATED)
        if (is_unrelated if named_role else is_unrelated & pairs.levels_differ).any():
            yield opposing(Kind.NUMBERS, Strength.STRONG, "has levels whose scores are hardly related", BY)


def _has_worded_levels(key: ColumnProfile) -> bool:
    return not key.is_numeric and not any(
        len(label) == 1 or any(map(str.isdigit, label)) or words.mentions(label, words.TRIAL)
        for label in key.labels.names
    )


def ask_what_levels_are(roles: Roles, key: ColumnProfile, fact: str, first: str = "") -> None:
    offered = [role for role in _MEANINGS if role != RATER or not roles.columns(RATER)]
    roles.propose(key.index, IGNORE, "not yet settled")
    key.table.findings.ask(
        f"key:{key.name}",
        f'{fact} What does "{key.name}" ({listed(key.labels.names, 4)}) stand for?',
        *(
            answer(_MEANINGS[role], roles={key.name: role})
            for role in sorted(offered, key=lambda role: role != first)
        ),
    )


def ask_about_two_repeats(roles: Roles, earlier: ColumnProfile, later: ColumnProfile) -> None:
    """Trials within sessions are two facets, and only the user can say that they may count as one."""
    outer, inner = (later, earlier) if roles.of(earlier.index)[1] == CHOSEN else (earlier, later)
    roles.propose(later.index, TRIAL, "numbers the repeats")
    outer.table.findings.ask(
        f"key:{outer.name}",
        f'A subject\'s rows differ in both "{outer.name}" and "{inner.name}". How should they be treated?',
        answer(f'A separate result for each "{outer.name}"', roles={outer.name: BY}),
        answer("All alike, as repeats of the same rating", roles={outer.name: TRIAL, inner.name: TRIAL}),
    )


def ask_about_further_facets(
    roles: Roles, columns: Sequence[ColumnProfile], subject: Sequence[ColumnProfile], rater: ColumnProfile
) -> None:
    """The raters tell the rows apart already, yet another column is part of the design."""
    for column in columns[:_MOST_SCORES]:
        # The order in which raters took their turns is not what was measured.
        is_order = column.means(words.TRIAL - words.OCCASION - words.SCORE | words.COUNTER)
        if not is_order and not holds_units(column) and _is_further_facet(column, subject, rater):
            roles.propose(column.index, IGNORE, "not yet settled")
            column.table.findings.ask(
                f"key:{column.name}",
                f'Besides "{rater.name}", a subject\'s rows differ in "{column.name}" '
                f"({listed(column.labels.names, 4)}). Do they all measure the same thing?",
                answer("Yes, leave the column out", roles={column.name: IGNORE}),
                answer("No, analyse each separately", roles={column.name: BY}),
            )


def _is_further_facet(column: ColumnProfile, subject: Sequence[ColumnProfile], rater: ColumnProfile) -> bool:
    """Whether every subject passes through all its levels, as through the stations of an exam."""
    if not column.can_label or not 1 < column.distinct <= _MOST_LEVELS:
        return False
    count = len(np.unique(groups_of(subject)))

    def is_crossed(factor: ColumnProfile) -> bool:
        cells = len(np.unique(groups_of([*subject, factor])[factor.labels.present]))
        return cells >= _NEARLY_ALL * count * factor.distinct

    if count < _FEWEST_SUBJECTS or not is_crossed(column):
        return False
    # Scores on a short scale can show every level too, but not equally often.
    sizes = np.unique(groups_of([*subject, column]), return_counts=True)[1]
    is_even = (sizes == np.median(sizes)).mean() >= _NEARLY_ALL
    pairings = len(np.unique(groups_of([rater, column])[rater.labels.present]))
    describes_rater = pairings == rater.distinct and is_crossed(rater)
    return bool(is_even) and not describes_rater
