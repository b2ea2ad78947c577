"""The evidence on whether a column of a panel is the outcome, an exposure, a covariate or none of them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from icc_core.mixtures.panel import MOST_LEVELS
from icc_core.mixtures.sums import sums_of_others
from icc_core.tables.formats.cells import BELOW_LIMIT, TEXT
from icc_core.tables.laboratory.lower_tail import is_cut_off
from icc_core.tables.roles import words, words_of_exposures
from icc_core.tables.roles.evidence import Kind, Strength, opposing, supporting
from icc_core.tables.roles.profile import ROWS_JUDGED, ColumnProfile
from icc_core.tables.roles.resolver import Candidates, Found, Rule
from icc_core.tables.roles.series import series_of
from icc_core.tables.roles.subjects import is_written_as_ids
from icc_core.values import Floats

MOST_CODES = 12  # distinct values of a column of categories
MOST_ORDINAL_CODES = 6
MOSTLY = 0.5
MANY_GAPS = 0.2  # share of the rows
_SKEWED = 0.5
_WIDE = 0.3  # standard deviations of logarithms
_NARROW = 0.1
_RELATED = 0.4  # rank correlations
_LIKE_THE_OUTCOME = 0.6
_NEARLY_THE_OUTCOME = 0.85
_SECOND_ASSAY = 0.8
_SAME_ORDER = 0.999
_BEYOND_CHANCE = 3  # standard errors of a correlation
_FEWEST_IN_SERIES = 3
_CODE_DIGITS = 4
_MOST_WORDS = 3
_UNIT = re.compile(r"[(\[].*|\b(?:per|pro)\b.*|/.*")
_LABORATORY_CODE = re.compile(r"[A-Z].*[A-Z]|[A-Za-z][ _-]?\d")


class Measure:
    """What one column's name and numbers suggest."""

    def __init__(self, column: ColumnProfile) -> None:
        self.column = column
        # In "Lead (µg/g creatinine)" the unit says nothing of what was measured.
        self.title = _UNIT.sub("", column.title).strip() or column.title
        self.values = column.values[:ROWS_JUDGED]
        self.known = self.values[np.isfinite(self.values)]
        numbers = len(np.unique(self.known))
        # Many different numbers beside one word, such as "n.n.", which may well fill most of the rows.
        self.is_worded = not column.is_numeric and numbers > MOST_CODES and _words_in(column) <= _MOST_WORDS
        self.distinct = numbers if column.is_numeric or self.is_worded else column.distinct
        self.is_whole = not (self.known % 1).any()
        self.has_limits = bool((column.table.body.kinds[:ROWS_JUDGED, column.index] == BELOW_LIMIT).any())
        self.gaps = column.table.row_count - column.table.filled_count(column.index)

    def mentions(self, wanted: frozenset[str]) -> bool:
        return words.mentions(self.title, wanted)

    @cached_property
    def is_categorical(self) -> bool:
        is_coded = self.is_whole and self.distinct <= MOST_CODES and not self.has_limits
        return is_coded or not (self.column.is_numeric or self.is_worded)

    @cached_property
    def log_spread(self) -> float:
        positive = self.known[self.known > 0]
        return float(np.log(positive).std()) if len(positive) and self.known.min() >= 0 else np.nan

    @cached_property
    def is_like_concentration(self) -> bool:
        is_skewed = pd.Series(self.known).skew() > _SKEWED
        return self.has_limits or bool(not self.is_categorical and is_skewed and self.log_spread > _WIDE)

    @cached_property
    def is_named_as_pollutant(self) -> bool:
        return self.mentions(words_of_exposures.EXPOSURE) or bool(
            words_of_exposures.POLLUTANT_FORM.search(self.title.casefold())
        )

    @cached_property
    def has_blank_nondetects(self) -> bool:
        """The reader asks about these itself."""
        is_unmarked = self.is_named_as_pollutant and not self.has_limits and self.column.number_share == 1
        return is_unmarked and is_cut_off(self.known, len(self.values) - len(self.known))

    @cached_property
    def is_named_as_confounder(self) -> bool:
        return self.mentions(words_of_exposures.CONFOUNDER) or words.tokens(self.title)[:2] == (
            "body",
            "mass",
        )

    @cached_property
    def scores(self) -> Floats:
        """Standardised ranks, with 0 for a gap."""
        ranks = pd.Series(self.values).rank()
        return np.nan_to_num(((ranks - ranks.mean()) / ranks.std(ddof=0)).to_numpy())


def _words_in(column: ColumnProfile) -> int:
    body = column.table.body
    return len(np.unique(body.codes[body.kinds[:, column.index] == TEXT, column.index]))


def _correlation(one: Floats, other: Floats) -> float:
    size = np.linalg.norm(one) * np.linalg.norm(other)
    return float(one @ other / size) if size else 0.0


class PanelRules:
    """The rules for each role. They compare columns with the outcome, and with the likely exposures."""

    def __init__(self, columns: Sequence[ColumnProfile], outcome: ColumnProfile | None = None) -> None:
        self.of = {column: Measure(column) for column in columns}
        self._outcome = None if outcome is None else Measure(outcome).scores
        self._families = [
            one for one in words_of_exposures.OUTCOME_FAMILIES if outcome and outcome.mentions(one)
        ]

    @property
    def outcome(self) -> tuple[Rule, ...]:
        return (self._named_as_outcome,)

    @property
    def usable(self) -> tuple[Rule, ...]:
        """Whether a column may belong in the model at all."""
        return (
            self._identifiers,
            self._unusable,
            self._clerical,
            self._gaps,
            self._restated,
            self._totals,
            self._outcomes_kin,
        )

    @property
    def exposure(self) -> tuple[Rule, ...]:
        return self._named_as_exposure, self._concentrations

    @property
    def covariate(self) -> tuple[Rule, ...]:
        return self._named_as_covariate, self._traits, self._second_outcomes

    def _each(self, candidates: Candidates) -> list[tuple[ColumnProfile, Measure]]:
        return [(column, self.of[column]) for column in candidates.remaining]

    @cached_property
    def _concentration_scores(self) -> Floats:
        scores = [one.scores for one in self.of.values() if one.is_like_concentration]
        return np.asarray(np.sum(scores, axis=0))

    def _with_exposures(self, one: Measure) -> float:
        others = self._concentration_scores - one.scores * one.is_like_concentration
        return _correlation(one.scores, others)

    def _with_outcome(self, one: Measure) -> float:
        return 0 if self._outcome is None else abs(_correlation(one.scores, self._outcome))

    def _named_as_outcome(self, candidates: Candidates) -> Found:
        for column, one in self._each(candidates):
            is_named = column.mentions(words_of_exposures.HEALTH_OUTCOME) or words.tokens(one.title)[:1] == (
                "y",
            )
            if is_named and column.is_numeric and one.distinct > 1 and not words.names_subjects(one.title):
                yield column, supporting(Kind.NAME, Strength.STRONG, "is named like an outcome")
                if not one.is_categorical:
                    yield column, supporting(Kind.NUMBERS, Strength.WEAK, "holds measured numbers")

    def _unusable(self, candidates: Candidates) -> Found:
        for column, one in self._each(candidates):
            most_labels = min(MOST_LEVELS, max(MOSTLY * column.table.row_count, MOST_CODES))
            if column.distinct < 2:
                yield column, opposing(Kind.STRUCTURE, Strength.DECISIVE, "is empty, or never varies")
            elif column.table.date_share(column.index) > MOSTLY:
                yield column, opposing(Kind.STRUCTURE, Strength.DECISIVE, "holds dates")
            elif one.is_categorical and one.distinct > most_labels:
                is_spoilt = column.may_hide_scores and not is_written_as_ids(column)
                strength = Strength.STRONG if is_spoilt or one.is_named_as_pollutant else Strength.DECISIVE
                yield column, opposing(Kind.STRUCTURE, strength, "is mostly text")
            else:
                yield column, supporting(Kind.STRUCTURE, Strength.WEAK, "varies")

    def _identifiers(self, candidates: Candidates) -> Found:
        for column, one in self._each(candidates):
            is_named = words.names_subjects(column.title)
            is_distinct = column.can_label and not column.repeats
            if column.is_counter:
                yield column, opposing(Kind.STRUCTURE, Strength.DECISIVE, "counts the rows")
            elif column.table.is_index(column.index) or (
                is_distinct and column.index == 0 and is_written_as_ids(column)
            ):
                strength = (
                    Strength.STRONG if one.is_like_concentration and not is_named else Strength.DECISIVE
                )
                yield column, opposing(Kind.STRUCTURE, strength, "is written as IDs are")
            elif is_named:
                yield column, opposing(Kind.NAME, Strength.STRONG, "is named like an ID")
                says_who = column.mentions(words.SUBJECT | words.IDENTIFIER) and one.distinct > MOST_CODES
                if is_distinct or is_written_as_ids(column) or (column.can_label and says_who):
                    yield column, opposing(Kind.STRUCTURE, Strength.WEAK, "holds labels")

    def _clerical(self, candidates: Candidates) -> Found:
        for column, one in self._each(candidates):
            if one.mentions(words.REMARK):
                yield column, opposing(Kind.NAME, Strength.STRONG, "is named like a remark")
                if not column.is_numeric:
                    yield column, opposing(Kind.STRUCTURE, Strength.WEAK, "holds text")
            elif one.mentions(words_of_exposures.CONTACT):
                yield column, opposing(Kind.NAME, Strength.STRONG, "is named like an address")
                if one.is_whole and one.distinct > MOST_CODES:
                    yield column, opposing(Kind.STRUCTURE, Strength.WEAK, "holds many codes")
            elif one.mentions(words_of_exposures.HANDLING) and not one.is_named_as_pollutant:
                yield column, opposing(Kind.NAME, Strength.STRONG, "is named like a detail of handling")
                related = max(abs(self._with_exposures(one)), self._with_outcome(one))
                if column.is_numeric and related * np.sqrt(len(one.known)) < _BEYOND_CHANCE:
                    yield column, opposing(Kind.NUMBERS, Strength.WEAK, "is unrelated to the rest")
                elif column.is_numeric:
                    yield column, supporting(Kind.NUMBERS, Strength.STRONG, "is related to the rest")
            elif words_of_exposures.SURVEY_DESIGN.search(column.title.casefold()):
                yield column, opposing(Kind.NAME, Strength.STRONG, "is named like part of a survey's design")
            elif _has_fixed_width(one):
                yield column, opposing(Kind.STRUCTURE, Strength.STRONG, "holds numbers that look like codes")

    def _gaps(self, candidates: Candidates) -> Found:
        for column, one in self._each(candidates):
            rows = column.table.row_count
            if (
                one.gaps > MANY_GAPS * rows
                and column in candidates.unopposed
                and not one.has_blank_nondetects
            ):
                reason = f"is blank in {one.gaps:,} of {rows:,} rows, which the model would lose"
                yield column, opposing(Kind.STRUCTURE, Strength.STRONG, reason)
                if one.gaps < MOSTLY * rows:
                    yield column, supporting(Kind.STRUCTURE, Strength.STRONG, "is mostly filled")

    def _restated(self, candidates: Candidates) -> Found:
        """A logarithm, a corrected value or a banding, beside the column that it was made from."""
        found = [(column, self.of[column]) for column in candidates.unopposed]
        symbols = words_of_exposures.ELEMENTS
        names = [Counter(symbols.get(word, word) for word in words.tokens(one.title)) for _, one in found]
        for at, (column, one) in enumerate(found):
            for other_at, (other, two) in enumerate(found):
                is_longer = names[other_at] and names[other_at] < names[at]
                is_twin = other_at < at and (
                    names[other_at] == names[at] or abs(_correlation(one.scores, two.scores)) > _SAME_ORDER
                )
                # "PCB 153" is no kind of "PCB", but "Lead 2" that follows "Lead" closely is a second assay.
                is_numbered = (names[at] - names[other_at]).keys() <= _digits(names[at])
                if is_twin or (
                    is_longer and (not is_numbered or _correlation(one.scores, two.scores) > _SECOND_ASSAY)
                ):
                    yield column, opposing(Kind.STRUCTURE, Strength.STRONG, f'may restate "{other.name}"')
                    break

    def _totals(self, candidates: Candidates) -> Found:
        found = [one for one in candidates.unopposed if self.of[one].is_like_concentration]
        for at in sums_of_others([self.of[one].values for one in found]):
            yield found[at], opposing(Kind.STRUCTURE, Strength.STRONG, "seems to be a sum of other columns")

    def _outcomes_kin(self, candidates: Candidates) -> Found:
        for column, one in self._each(candidates):
            # MBP is a phthalate, or else a mean blood pressure.
            if not one.is_like_concentration and any(map(one.mentions, self._families)):
                yield column, opposing(Kind.NAME, Strength.STRONG, "is named like a second outcome")

    def _named_as_exposure(self, candidates: Candidates) -> Found:
        series = series_of(list(self.of)).values()
        numbered = {column for members in series if len(members) >= _FEWEST_IN_SERIES for column in members}
        for column, one in self._each(candidates):
            if one.is_named_as_confounder or one.mentions(
                words_of_exposures.CLINICAL | words_of_exposures.HEALTH_OUTCOME
            ):
                yield column, opposing(Kind.NAME, Strength.STRONG, "is named like a trait of the person")
            elif one.mentions(words_of_exposures.QUALIFIER):
                yield column, opposing(Kind.NAME, Strength.STRONG, "may be a total, a limit or a time")
            elif one.is_named_as_pollutant:
                yield column, supporting(Kind.NAME, Strength.STRONG, "is named like an exposure")
            elif not (one.is_like_concentration and (column in numbered or self._is_of_the_panel(one))):
                yield column, opposing(Kind.NAME, Strength.WEAK, "has a name that does not tell its part")

    def _is_of_the_panel(self, one: Measure) -> bool:
        """Lipids and creatinine keep in step with pollutants too, so the laboratory must have left a mark."""
        title = one.column.title
        is_marked = (
            one.has_limits
            or _LABORATORY_CODE.search(one.title)
            or words_of_exposures.TRACE_UNIT.search(title.casefold())
        )
        return bool(is_marked) and self._with_exposures(one) > _RELATED

    def _concentrations(self, candidates: Candidates) -> Found:
        for column, one in self._each(candidates):
            if one.is_like_concentration:
                yield column, supporting(Kind.NUMBERS, Strength.STRONG, "is skewed as concentrations are")
            elif one.is_categorical:
                yield column, opposing(Kind.STRUCTURE, Strength.STRONG, "holds a few categories")
            elif one.is_named_as_pollutant and not one.log_spread < _NARROW:
                yield column, supporting(Kind.NUMBERS, Strength.WEAK, "holds measured numbers")
            else:
                yield column, opposing(Kind.NUMBERS, Strength.STRONG, "is not spread as concentrations are")

    def _named_as_covariate(self, candidates: Candidates) -> Found:
        for column, one in self._each(candidates):
            if one.is_named_as_pollutant or column.mentions(words_of_exposures.HEALTH_OUTCOME):
                yield column, opposing(Kind.NAME, Strength.STRONG, "is named like an exposure or an outcome")
            elif one.is_named_as_confounder:
                yield column, supporting(Kind.NAME, Strength.STRONG, "is named like a covariate")
            elif one.mentions(words_of_exposures.CLINICAL):
                yield column, supporting(Kind.NAME, Strength.STRONG, "is named like a clinical measure")
                yield column, opposing(Kind.NAME, Strength.WEAK, "may or may not be one to adjust for")
            else:
                yield column, opposing(Kind.NAME, Strength.WEAK, "has a name that does not tell its part")

    def _traits(self, candidates: Candidates) -> Found:
        for column, one in self._each(candidates):
            if one.is_like_concentration or (not one.is_whole and one.log_spread > _WIDE):
                yield column, opposing(Kind.NUMBERS, Strength.STRONG, "is spread as concentrations are")
                if one.mentions(words_of_exposures.CONFOUNDER | words_of_exposures.CLINICAL):
                    yield column, supporting(Kind.NUMBERS, Strength.STRONG, "holds measured numbers")
                continue
            reason = "holds categories" if one.is_categorical else "is spread as traits are"
            yield column, supporting(Kind.STRUCTURE, Strength.STRONG, reason)
            if may_be_codes(one) and not one.mentions(words_of_exposures.NOMINAL):
                yield (
                    column,
                    opposing(Kind.NAME, Strength.WEAK, "may hold a quantity, or codes for categories"),
                )

    def _second_outcomes(self, candidates: Candidates) -> Found:
        for column, one in self._each(candidates):
            most = _NEARLY_THE_OUTCOME if one.is_named_as_confounder else _LIKE_THE_OUTCOME
            if self._with_outcome(one) > most:
                reason = "follows the outcome so closely that it may be a second outcome"
                yield column, opposing(Kind.NUMBERS, Strength.STRONG, reason)


def may_be_codes(one: Measure) -> bool:
    """With two values, a quantity and categories give the same model."""
    return one.column.is_numeric and one.is_whole and 2 < one.distinct <= MOST_ORDINAL_CODES


def _has_fixed_width(one: Measure) -> bool:
    if not (one.column.is_numeric and one.is_whole and len(one.known)) or one.known.min() <= 0:
        return False
    low, high = (len(f"{end:.0f}") for end in (one.known.min(), one.known.max()))
    return low == high > _CODE_DIGITS


def _digits(tokens: Counter[str]) -> set[str]:
    return {token for token in tokens if token.isdigit()}
