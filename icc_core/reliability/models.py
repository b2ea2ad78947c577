"""Fit the one-way and two-way models by the route that the design calls for."""

import math

import numpy as np

from icc_core.reliability.intervals import f_test
from icc_core.reliability.result import AnovaRow, Design, Model, Source, Variance
from icc_core.tables.ratings import Ratings
from icc_core.variance.anova import VarianceFit, balanced_anova
from icc_core.variance.cells import CellMeans, cell_means
from icc_core.variance.strata import MeanSquare, Strata


def rating_cells(ratings: Ratings) -> CellMeans:
    rater = ratings.rater.codes if ratings.rater else None
    return cell_means(ratings.score, ratings.subject.codes, rater, repeated=ratings.trial is not None)


def uses_anova(design: Design) -> bool:
    return design.complete or (design.nested and design.balanced)


def fit_model(cells: CellMeans, design: Design, *, two_way: bool) -> VarianceFit:
    if uses_anova(design):
        return balanced_anova(cells, raters=two_way)
    from icc_core.messages import InputError

    raise InputError("This table has gaps, which cannot be analysed yet.")


def describe_model(fit: VarianceFit, cells: CellMeans) -> Model:
    parts, strata = fit.components, fit.strata
    variance = Variance(
        parts.subject,
        parts.residual,
        parts.rater if strata.rater else None,
        parts.interaction if strata.repeat else None,
    )
    residuals = fit.residuals if cells.repeat_residuals is None else cells.repeat_residuals
    spread = math.sqrt((strata.repeat or strata.error).value)
    scaled = residuals / spread if spread > 0 else np.full(len(residuals), np.nan)
    return Model(variance, _anova_table(strata), scaled, fit.subject_means + cells.centre)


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


def _row(source: Source, square: MeanSquare, against: MeanSquare | None) -> AnovaRow:
    test = f_test(square, against) if against and against.df > 0 else None
    f, p = (test.f, test.p) if test else (None, None)
    return AnovaRow(source, square.df, square.value * square.df, square.value, f, p)
