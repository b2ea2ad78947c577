"""Fit the one-way and two-way models by the route that the design calls for."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from icc_core.messages import InputError
from icc_core.reliability.design import MOST_LEVELS, MOST_LEVELS_TO_PROFILE, implied_model
from icc_core.reliability.forms import recipes
from icc_core.reliability.intervals import Inference, f_test, infer_from_strata
from icc_core.reliability.new_raters import new_rater_limits
from icc_core.reliability.profile import infer_from_profile
from icc_core.reliability.result import AnovaRow, AnovaSource, ModelSummary, RatingDesign, Variance
from icc_core.reliability.scores import cluster_codes
from icc_core.tables.ratings.data import Ratings
from icc_core.variance.anova import VarianceFit, balanced_anova
from icc_core.variance.cells import CellMeans, cell_means
from icc_core.variance.jackknife import CellJackknife, Jackknife
from icc_core.variance.reml import maximise, reml_fit
from icc_core.variance.strata import Components, MeanSquare, Strata


class FittedModel:
    """The estimates of one model. All else is computed when it is asked for."""

    def __init__(self, ratings: Ratings, cells: CellMeans, design: RatingDesign, *, two_way: bool) -> None:
        self._ratings, self.cells, self.design, self._two_way = ratings, cells, design, two_way
        self.is_reml = not (design.complete or (design.nested and design.balanced))
        self._optimum = maximise(cells, raters=two_way) if self.is_reml else None
        self.components: Components = (self._optimum or self.fit).components
        self.profiled = (
            two_way
            and self.is_reml
            and _is_sparse(cells, design)
            and _levels(design) <= MOST_LEVELS_TO_PROFILE
        )
        fullest = two_way or implied_model(design) == "one-way"
        self.recipes = recipes(design, two_way=two_way, intra=fullest and cells.repeat is not None)

    @cached_property
    def fit(self) -> VarianceFit:
        return reml_fit(self._optimum) if self._optimum else balanced_anova(self.cells, raters=self._two_way)

    @cached_property
    def jackknife(self) -> Jackknife | None:
        """None where the fit leaves no residuals."""
        if not self.fit.strata.error.df:
            return None
        return CellJackknife(self.cells, self.fit, self._ratings.subject.codes, cluster_codes(self._ratings))

    def infer(self, confidence: float, null: float) -> dict[str, Inference]:
        if self.profiled and self._optimum:
            return {r.key: infer_from_profile(self._optimum, r, confidence, null) for r in self.recipes}
        strata = self.fit.strata
        found = {recipe.key: infer_from_strata(strata, recipe, confidence, null) for recipe in self.recipes}
        if with_offsets := [recipe for recipe in self.recipes if recipe.rater]:
            for key, limits in new_rater_limits(strata, with_offsets, confidence).items():
                found[key] = replace(found[key], ci_new_raters=limits)
        return found

    def describe(self) -> ModelSummary:
        parts, strata, cells = self.components, self.fit.strata, self.cells
        variance = Variance(
            parts.subject,
            parts.residual,
            parts.rater if strata.rater else None,
            parts.interaction if strata.repeat else None,
        )
        residuals = self.fit.residuals if cells.repeat_residuals is None else cells.repeat_residuals
        spread = math.sqrt((strata.repeat or strata.error).value)
        scaled = residuals / spread if spread > 0 else np.full(len(residuals), np.nan)
        return ModelSummary(variance, _anova_table(strata), scaled, self.fit.subject_means + cells.centre)


def fit_models(ratings: Ratings, design: RatingDesign) -> list[FittedModel]:
    """The one-way model, then the two-way one if the design has one."""
    cells = rating_cells(ratings)
    if implied_model(design) == "one-way":
        return [FittedModel(ratings, cells, design, two_way=False)]
    _check_size(design)
    return [FittedModel(ratings, cells, design, two_way=two_way) for two_way in (False, True)]


def rating_cells(ratings: Ratings) -> CellMeans:
    rater = ratings.rater.codes if ratings.rater else None
    return cell_means(ratings.score, ratings.subject.codes, rater, repeated=ratings.trial is not None)


def _levels(design: RatingDesign) -> int:
    return min(design.subjects, design.raters)


def _is_sparse(cells: CellMeans, design: RatingDesign) -> bool:
    """Whether fixing the raters, as mean squares do, would use up most of what the ratings say."""
    within, between = len(cells.mean) - design.subjects, design.subjects - 1
    return design.error_df < within / 5 or design.panels - 1 > between / 2


def _check_size(design: RatingDesign) -> None:
    if not design.complete and _levels(design) > MOST_LEVELS:
        raise InputError(
            f"These data have {design.subjects:,} subjects and {design.raters:,} raters. A table with gaps "
            f"can be analysed when either number is at most {MOST_LEVELS:,}. Analyse a part of the data, or "
            "leave out the rater column to get the one-way forms, which have no such limit."
        )


def _anova_table(strata: Strata) -> tuple[AnovaRow, ...]:
    def per_rating(square: MeanSquare) -> MeanSquare:
        return MeanSquare(square.value * strata.trials, square.df)

    error = per_rating(strata.error)
    rows = [_row("subject", per_rating(strata.subject), error)]
    if strata.rater:
        rows.append(_row("rater", per_rating(strata.rater), error))
        rows.append(_row("interaction" if strata.repeat else "residual", error, strata.repeat))
    else:
        rows.append(_row("within", error, strata.repeat))
    if strata.repeat:
        rows.append(_row("residual", strata.repeat, None))
    return tuple(row for row in rows if row.df > 0)


def _row(source: AnovaSource, square: MeanSquare, against: MeanSquare | None) -> AnovaRow:
    test = f_test(square, against) if against and against.df > 0 else None
    f, p = (test.f, test.p) if test else (None, None)
    return AnovaRow(source, square.df, square.value * square.df, square.value, f, p)
