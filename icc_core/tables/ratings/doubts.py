"""Which numeric columns of a wide table are not raters, and which may not be.

A column is left out only on firm grounds: its name, or arithmetic. One that merely differs from the
others may be a biased or careless rater, so it raises a doubt, which the user settles.
"""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from icc_core.tables.ratings.names import find_facets
from icc_core.tables.roles import words
from icc_core.tables.structure.extra_rows import rounding, statistics_of
from icc_core.tables.structure.header import ColumnHeading
from icc_core.tables.values.missing_codes import suspect_codes
from icc_core.values import Floats

ROWS_JUDGED = 2_000
_COLUMNS_COMPARED = 60
_DEFAULT_STEMS = [(stem,) for stem in ("v", "x", "var", "col", "column")]  # as software names columns
_TOTALS = frozenset({"total", "sum"})
COUNTS_ROWS = "counts the rows"


@dataclass(frozen=True)
class Verdict:
    reason: str  # completes "This column ..."
    is_sure: bool


def judge_columns(headings: Sequence[ColumnHeading], values: Floats) -> dict[int, Verdict]:
    """Verdicts by position, for the columns that are not plainly raters."""
    values = values[:ROWS_JUDGED]
    codes = suspect_codes(values) + suspect_codes(values[:, 1:])  # IDs in the first column can hide a code
    values = np.where(np.isin(values, codes), np.nan, values)
    verdicts: dict[int, Verdict] = {}
    for rule in (_by_name, _counters, _worked_out, _outsiders, _unlike_the_rest):
        rest = [column for column in range(len(headings)) if column not in verdicts]
        if len(rest) > 1:
            with warnings.catch_warnings(action="ignore"):  # an empty column gives NaN, which fails each test
                found = rule([headings[column] for column in rest], values[:, rest])
            verdicts |= {rest[position]: verdict for position, verdict in found.items()}
    return verdicts


def _stem(heading: ColumnHeading) -> tuple[str, ...] | None:
    """The name without its number or letter, if it has one: Rater 1 and Rater B share a stem."""
    tokens = words.tokens(heading.written)
    stem = tuple(token.removesuffix("s") for token in tokens if not token.isdigit() and len(token) > 1)
    return stem if len(stem) < len(tokens) else None


def _in_family(headings: Sequence[ColumnHeading]) -> list[bool]:
    stems = [_stem(heading) for heading in headings]
    sizes = Counter(stems)
    return [stem is not None and sizes[stem] > 1 for stem in stems]


def _named_as_raters(headings: Sequence[ColumnHeading]) -> list[bool]:
    return [
        is_member and words.mentions(heading.written, words.RATER | words.TRIAL)
        for heading, is_member in zip(headings, _in_family(headings), strict=True)
    ]


def _mentions(heading: ColumnHeading, vocabulary: frozenset[str]) -> bool:
    return words.mentions(heading.written, vocabulary)


def _is_called(heading: ColumnHeading, vocabulary: frozenset[str]) -> bool:
    return words.means(heading.lowest, vocabulary)


def _by_name(headings: Sequence[ColumnHeading], values: Floats) -> dict[int, Verdict]:
    """Names such as age or mean, unless that is what every column is called."""
    tests = (
        (_mentions, words.SUMMARY, Verdict("is worked out from the scores", True)),
        (_is_called, words.BACKGROUND, Verdict("describes the subject", True)),
        (_mentions, words.TRUTH, Verdict("holds a true or agreed value", True)),
        (_mentions, words.REFERENCE, Verdict("may hold a reference value", False)),
    )
    in_family = _in_family(headings)
    is_background = [words.mentions(heading.written, words.BACKGROUND) for heading in headings]
    verdicts: dict[int, Verdict] = {}
    for test, vocabulary, verdict in tests:
        found = {column for column, heading in enumerate(headings) if test(heading, vocabulary)}
        if len(headings) - len(found | verdicts.keys()) >= 2:
            verdicts = dict.fromkeys(found, verdict) | verdicts
    for column, heading in enumerate(headings):
        if in_family[column] and words.mentions(heading.written, _TOTALS):
            verdicts.pop(column, None)  # each rater's total is an outcome like any other
        elif not in_family[column] and is_background[column] and not all(is_background):
            verdicts.setdefault(column, Verdict("may describe the subject", False))
    return verdicts


def is_counter(values: Floats) -> bool:
    """1, 2, 3 and so on from any start, allowing for the odd row that was deleted."""
    steps = np.diff(values)
    return len(values) > 2 and values[0] % 1 == 0 and bool((steps >= 1).all() and (steps == 1).mean() >= 0.8)


def _counters(headings: Sequence[ColumnHeading], values: Floats) -> dict[int, Verdict]:
    """A rater's scores can run 1, 2, 3 too: in a short table, or as ranks that the rows are sorted by."""
    verdicts = {}
    for column, is_rater in enumerate(_named_as_raters(headings)):
        if not is_rater and is_counter(own := values[:, column]):
            others = np.delete(values, column, axis=1)
            is_in_range = np.nanmin(others) - 1 <= own[0] and own[-1] <= np.nanmax(others) + 1
            may_be_scores = is_in_range and (len(own) < 10 or agreement(own, others) > 0.5)
            reason = "may only count the rows" if may_be_scores else COUNTS_ROWS
            verdicts[column] = Verdict(reason, not may_be_scores)
    return verdicts


def agreement(own: Floats, others: Floats) -> float:
    """The highest correlation of one column with any of the others, or 0 where none can be found."""
    table = np.column_stack([own[:ROWS_JUDGED], others[:ROWS_JUDGED, :_COLUMNS_COMPARED]])
    return float(np.nan_to_num(_correlations(table)[0]).max())


def _correlations(values: Floats) -> Floats:
    correlations = pd.DataFrame(values).corr(min_periods=4).to_numpy(copy=True)
    np.fill_diagonal(correlations, np.nan)
    return correlations


def _worked_out(headings: Sequence[ColumnHeading], values: Floats) -> dict[int, Verdict]:
    """Columns at the right that equal the mean, sum, spread or difference of all those before them."""
    is_rater = _named_as_raters(headings)
    for first in range(max(2, len(headings) - 5), len(headings)):
        tail = [column for column in range(first, len(headings)) if not is_rater[column]]
        if first not in tail:
            continue
        before = values[:100, :first]
        statistics = statistics_of(before, axis=1)
        for one, other in combinations(range(first if first <= 3 else 0), 2):
            difference = before[:, one] - before[:, other]
            statistics |= {f"{one}-{other}": difference, f"{other}-{one}": -difference}
            statistics[f"|{one}-{other}|"] = np.abs(difference)
        found = {column: _formula(values[:100, column], before, statistics) for column in tail}
        if found[first]:
            # A lenient rater can be the highest in every row, and a middling one the median.
            is_sure = found[first] not in ("min", "max", "median") and len(before) >= 8
            reason = "is worked out from the scores" if is_sure else "may be worked out from the scores"
            return {column: Verdict(reason, is_sure) for column, formula in found.items() if formula}
    return {}


def _formula(own: Floats, before: Floats, statistics: dict[str, Floats]) -> str:
    shown = np.isfinite(own) & np.isfinite(before).any(axis=1)
    if shown.sum() < 4 or np.ptp(own[shown]) == 0:
        return ""
    # Raters who agree to the last digit match their own mean, too.
    tolerance = float(rounding(own[shown]).min())
    if np.nanmedian(statistics["range"]) <= 4 * tolerance or (own[:, None] == before).all(axis=0).any():
        tolerance = 1e-9
        statistics = {name: one for name, one in statistics.items() if name not in ("min", "max", "median")}
    if (own[:, None] == before).all(axis=0).any():
        return ""
    matches = (name for name, one in statistics.items() if not (np.abs(one - own)[shown] > tolerance).any())
    return next((name for name in matches if np.isfinite(statistics[name][shown]).sum() >= 4), "")


def _outsiders(headings: Sequence[ColumnHeading], values: Floats) -> dict[int, Verdict]:
    """Columns whose names break the pattern of the others."""
    verdicts = {}
    in_family = _in_family(headings)
    names = Counter(words.label_key(heading.written) for heading in headings)
    is_mostly_named = 2 * names[""] < len(headings)
    for column, heading in enumerate(headings):
        if not heading.written:
            if is_mostly_named or names[""] == 1:
                verdicts[column] = Verdict("has no name", False)
        elif sum(in_family) > 1 and not in_family[column]:
            verdicts[column] = Verdict("is not named like the other raters", False)
        elif 1 < names[words.label_key(heading.written)] < len(headings) and heading.name.endswith(")"):
            verdicts[column] = Verdict("has the same name as another", False)
    return verdicts


def _unlike_the_rest(headings: Sequence[ColumnHeading], values: Floats) -> dict[int, Verdict]:
    """Columns on another scale than most others, or unrelated to columns that agree among themselves."""
    is_rater = _named_as_raters(headings)
    if all(is_rater) or find_facets(headings):
        return {}
    values = _without_slips(values[:, :_COLUMNS_COMPARED])
    correlations = _correlations(values)
    best = np.nanmax(correlations, axis=1)
    is_apart = _scales_differ(values, correlations).sum(axis=1) > (values.shape[1] - 1) / 2
    in_family, verdicts = _in_family(headings), {}
    for column in range(values.shape[1] if len(headings) > 2 else 1):
        own, others = values[:, column], np.delete(values, column, axis=1)
        usual = float(np.nanmedian(np.delete(best, column)))
        shortfall = np.arctanh(min(usual, 0.99)) - np.arctanh(np.clip(best[column], -0.99, 0.99))
        is_unrelated = best[column] < 0.4 and shortfall * np.sqrt(np.isfinite(own).sum() - 3) > 2.5
        # One of a series, scoring within the others' range, is a rater however poor.
        is_in_series = in_family[column] and words.tokens(headings[column].written)[:1] not in _DEFAULT_STEMS
        is_within = np.nanmin(others) <= np.nanmin(own) and np.nanmax(own) <= np.nanmax(others)
        if is_rater[column] or (is_in_series and is_within):
            continue
        if _may_be_ids(own, others) and not best[column] > 0.5:
            verdicts[column] = Verdict("may hold ID numbers", False)
        elif is_apart[column]:
            own_span, other_span = (f"{np.nanmin(part):g} to {np.nanmax(part):g}" for part in (own, others))
            verdicts[column] = Verdict(f"runs from {own_span}, and the others from {other_span}", False)
        elif is_unrelated and usual > 0.5:
            verdicts[column] = Verdict("is unrelated to the others, which agree among themselves", False)
    return verdicts


def _without_slips(values: Floats) -> Floats:
    """One wild cell is a fault of that cell, and says nothing of its column."""
    low, high = np.nanquantile(values, [0.15, 0.85], axis=0)
    is_wild = (np.maximum(values - high, low - values) > 4 * (high - low)) & (high > low)
    return np.where(is_wild, np.nan, values)


def _scales_differ(values: Floats, correlations: Floats) -> np.ndarray:
    """For each pair of columns. A rater who is far off but keeps in step with another is merely biased."""
    centre, spread, count = np.nanmean(values, 0), np.nanstd(values, 0), np.isfinite(values).sum(axis=0)
    wider, narrower = np.maximum.outer(spread, spread), np.minimum.outer(spread, spread)
    fewest = np.minimum.outer(count, count)
    slack = 1 + 40 / fewest**2  # a few values give only a rough spread
    is_shifted = np.abs(np.subtract.outer(centre, centre)) > 3.5 * slack * wider
    is_in_step = (correlations > 0.7) & (wider < 2 * narrower) & (fewest > 5)
    return np.asarray((fewest > 2) & ((is_shifted & ~is_in_step) | (wider > 3 * slack * narrower)))


def _may_be_ids(own: Floats, others: Floats) -> bool:
    """Whole numbers that never repeat, where the other columns have decimals or ties."""
    if len(own) < 6 or (own % 1 != 0).any() or len(np.unique(own)) < len(own):
        return False
    ties = np.mean(np.diff(np.sort(others, axis=0), axis=0) == 0)
    return bool(np.nanmean(others % 1 > 0) > 0.3 or ties * len(own) > 4 or (np.diff(own) > 0).all())
