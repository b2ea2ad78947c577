"""Column names that pack several things, as Obs1_trial2 and flexion_A do, or two header rows."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from icc_core.messages import listed
from icc_core.tables.ratings.roles import RATER, TRIAL
from icc_core.tables.roles import words
from icc_core.tables.roles.comparison import COLUMNS_COMPARED, IN_STEP, Comparison, sample_of
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.structure.findings import Findings, accepting
from icc_core.tables.structure.header import ColumnHeading
from icc_core.tables.values.labels import Labels

OUTCOME = "outcome"
_INDEX = "index"  # bare numbers or letters, which may count raters or trials
_LONGEST_NAME = 8  # words


@dataclass(frozen=True)
class Facet:
    """One thing that varies across the names."""

    labels: tuple[str, ...]  # for each column

    @property
    def levels(self) -> list[str]:
        return list(dict.fromkeys(self.labels))

    def as_labels(self, positions: Any = slice(None)) -> Labels:
        codes, names = pd.factorize(np.array(self.labels, object)[positions])
        return Labels(codes, tuple(names))

    @property
    def evident_meaning(self) -> str:
        meanings = {_meaning(level) for level in self.levels}
        is_sides = all(words.means(level, words.SIDE) for level in self.levels)
        return meanings.pop() if len(meanings) == 1 and not is_sides else ""


def _meaning(level: str) -> str:
    tokens = words.tokens(level)
    if len(tokens) == 1 and (tokens[0].isdigit() or len(tokens[0]) == 1):
        return _INDEX
    for token in reversed(tokens):
        # "Nurse" and "Doctor" are kinds of rater, so that Nurse 1 and Nurse 2 are two people.
        if words.mentions(token, words.RATER) and not words.means(level, words.RATER):
            return RATER
        if words.mentions(token, words.TRIAL):
            return TRIAL
    return {"r#": RATER, "t#": TRIAL}.get(words.shape("".join(tokens)), "")


def with_first_numbers(headings: Sequence[ColumnHeading]) -> list[ColumnHeading]:
    """Size, grade, size2, grade2: the first of each series goes without its number.

    The headings are unchanged unless they all follow that pattern.
    """
    names = [words.tokens(heading.written) for heading in headings]
    bare = {name for name in names if name and not name[-1].isdigit()}
    numbered = {name for name in names if name not in bare}
    numbers = {name[-1] for name in numbered if name}
    is_pattern = len(bare) > 1 and numbered == {(*name, number) for name in bare for number in numbers}
    # R and pandas number the second of a name 1.
    first = {1: "0", 2: "1"}.get(min(map(int, filter(str.isdecimal, numbers)), default=0))
    if not is_pattern or not first:
        return list(headings)
    return [
        replace(heading, name=f"{heading.name} {first}") if name in bare else heading
        for heading, name in zip(headings, names, strict=True)
    ]


def find_facets(headings: Sequence[ColumnHeading]) -> list[Facet]:
    """Two or three facets, or none when the names only tell the columns apart.

    >>> names = ["Obs1_SetA", "Obs1_SetB", "Obs2_SetA"]
    >>> [facet.levels for facet in find_facets([ColumnHeading(name, (name,)) for name in names])]
    [['Obs 1', 'Obs 2'], ['Set A', 'Set B']]
    """
    if not headings or not all(heading.written for heading in headings):
        return []
    headings = with_first_numbers(headings)
    rows = [_facet(labels) for labels in zip(*(heading.parts for heading in headings), strict=True)]
    rows = [row for row in rows if 1 < len(row.levels) < len(headings) or row is rows[-1]]
    is_distinct = len(set(zip(*(row.labels for row in rows), strict=True))) == len(headings)
    if len(rows) > 1 and is_distinct and len(rows[-1].levels) < len(headings):
        facets = [part for row in rows for part in _split(row.labels)]
    else:
        facets = _split([heading.name for heading in headings])
        if len(facets) == 1 and len(rows) > 1 and is_distinct:
            facets = rows
    return facets if 1 < len(facets) <= 3 else []


def _facet(labels: Sequence[str]) -> Facet:
    first: dict[str, str] = {}
    return Facet(tuple(first.setdefault(words.label_key(label), label) or "–" for label in labels))


def _split(labels: Sequence[str]) -> list[Facet]:
    """Cut the names in two where that leaves the fullest grid, and each half again."""
    names = [tuple(words.split_words(label)) for label in labels]
    longest = min(max(map(len, names)), _LONGEST_NAME)
    cuts = [
        (_facet([" ".join(name[:cut]) for name in names]), _facet([" ".join(name[cut:]) for name in names]))
        for cut in (*range(1, longest), *range(1 - longest, 0))
    ]
    count = len(_facet(labels).levels)
    cuts = [(left, right) for left, right in cuts if _form_grid(left, right, count)]
    if not cuts:
        return [_facet(labels)]
    left, right = min(cuts, key=lambda pair: len(pair[0].levels) * len(pair[1].levels))
    return _split(left.labels) + _split(right.labels)


def _form_grid(left: Facet, right: Facet, count: int) -> bool:
    pairs = set(zip(left.labels, right.labels, strict=True))
    if len(pairs) != count or not 1 < len(left.levels) < count or len(right.levels) < 2:
        return False
    filled = count / (len(left.levels) * len(right.levels))
    if filled == 1 or {left.evident_meaning, right.evident_meaning} == {RATER, TRIAL}:
        return True
    # GYN1 to GYN4 beside AA1 to AA6 are people, numbered within their professions.
    are_people = all(len(level) <= 3 or words.means(level, words.RATER) for level in left.levels)
    if are_people and all(level.isdigit() for level in right.levels):
        return False
    groups = sum(size > 1 for size in Counter(one for one, _ in pairs).values())
    return "–" not in left.levels and (filled > 0.6 or groups > 1)


def are_raters_and_trials(facets: Sequence[Facet]) -> bool:
    """Whether the words say so."""
    evident = tuple(facet.evident_meaning for facet in facets)
    return evident in ((RATER, TRIAL), (TRIAL, RATER), (RATER, _INDEX), (_INDEX, TRIAL), (TRIAL, _INDEX))


def _are_numbered_outcomes(facets: Sequence[Facet], columns: Sequence[ColumnProfile]) -> bool:
    """Whether names such as size2 and grade2 come with numbers that can only be different quantities."""
    evident = tuple(facet.evident_meaning for facet in facets)
    if evident not in (("", _INDEX), ("", RATER)) or len(columns) > COLUMNS_COMPARED:
        return False
    codes = facets[0].as_labels().codes
    is_same = np.equal.outer(codes, codes)
    with warnings.catch_warnings(action="ignore"):  # an empty column gives NaN, which fails each test
        pairs = Comparison(sample_of(columns))
        # Columns in step may be one quantity in two units.
        is_in_step = (pairs.correlations[~is_same] > IN_STEP).any()
        return bool((pairs.scales_differ != is_same).all() and not is_in_step)


def read_facets(
    columns: Sequence[ColumnProfile], has_rater_column: bool, accepted: Sequence[str], findings: Findings
) -> dict[str, Facet]:
    """Which rater, trial and outcome each column stands for. Asks unless there is no doubt."""
    headings = [column.heading for column in columns]
    single = TRIAL if has_rater_column else RATER
    whole = {single: Facet(tuple(heading.name for heading in headings))}
    facets = find_facets(headings)
    readings = _readings(facets, has_rater_column)
    if not readings:
        return whole
    codes = {f"names:{','.join(reading)}": dict(zip(reading, facets, strict=True)) for reading in readings}
    offered = {**codes, f"names:{single}s": whole}
    chosen = next((offered[code] for code in reversed(accepted) if code in offered), None)
    if chosen is None and are_raters_and_trials(facets) and not has_rater_column:
        chosen = next(reading for reading in codes.values() if OUTCOME not in reading)
    if chosen is None and not has_rater_column and _are_numbered_outcomes(facets, columns):
        chosen = dict(zip((OUTCOME, RATER), facets, strict=True))
    if chosen is None:
        findings.ask(
            "names",
            f"The names {listed([heading.name for heading in headings], 4)} seem to combine "
            f"{' with '.join(f'({listed(facet.levels, 3)})' for facet in facets)}. What do they stand for?",
            *(accepting(_described(reading), code) for code, reading in codes.items()),
            accepting(f"Each of the {len(headings)} columns is a different {single}", f"names:{single}s"),
        )
    elif chosen is not whole:
        findings.note("column-names", f"Read from the column names: {_described(chosen)}.")
    return chosen or whole


def _readings(facets: list[Facet], has_rater_column: bool) -> list[tuple[str, ...]]:
    """Each way to give the facets their meanings that the words allow, the likeliest first."""
    meanings = (OUTCOME, TRIAL) if has_rater_column else (OUTCOME, RATER, TRIAL)
    every = list(permutations(meanings, len(facets))) if facets else []
    allowed = [
        reading
        for reading in every
        if all(f.evident_meaning in (meaning, _INDEX, "") for f, meaning in zip(facets, reading, strict=True))
    ]
    if len(facets) == 2 and facets[1].evident_meaning == _INDEX and not facets[0].evident_meaning:
        return [reading for reading in allowed if reading[0] != TRIAL]
    return allowed or every


def _described(reading: dict[str, Facet]) -> str:
    return "; ".join(f"{listed(facet.levels, 4)} are {meaning}s" for meaning, facet in reading.items())
