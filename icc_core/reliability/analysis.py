"""From ratings to every ICC that they allow."""

import math
from dataclasses import replace
from typing import Any

from icc_core.messages import InputError, Note
from icc_core.reliability import notes
from icc_core.reliability.checks import assumption_notes
from icc_core.reliability.choice import Choice, Model, Type, Unit
from icc_core.reliability.design import (
    as_analysed,
    check_estimable,
    describe_design,
    why_one_way,
)
from icc_core.reliability.forms import TWO_WAY_KEYS, Recipe
from icc_core.reliability.intervals import Inference
from icc_core.reliability.measurement import MDC95, coefficient_of_variation, mean_margin
from icc_core.reliability.models import FittedModel, fit_models
from icc_core.reliability.result import Form, IccFit, IccResult
from icc_core.tables.ratings import Ratings
from icc_core.values import Interval, check_confidence
from icc_core.variance.strata import Components


def icc(
    table: Any,
    *,
    subject: str | None = None,
    rater: str | None = None,
    score: str | None = None,
    trial: str | None = None,
    model: Model | None = None,
    unit: Unit = "single",
    type: Type = "agreement",
    confidence: float = 0.95,
    null: float = 0.0,
) -> IccResult:
    """The intraclass correlation of a table of ratings, with its interval and every other form.

    `table` is wide (a DataFrame or 2-D array of subjects by raters, NaN where not rated), or long, with its
    columns named by `subject`, `rater`, `score` and `trial`. `model` is two-way-random unless the data allow
    only one-way. Each form is tested against ICC = `null`. Data that give no ICC raise `InputError`.

    >>> result = icc([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
    >>> result.chosen, round(result.estimate, 2), [round(limit, 2) for limit in result.ci]
    ('ICC(A,1)', 0.29, [0.02, 0.76])
    """
    if not isinstance(table, Ratings):
        from icc_core.tables.frames import ratings_from_frame

        table = ratings_from_frame(table, subject=subject, rater=rater, score=score, trial=trial)
    fit = fit_ratings(table, confidence, null)
    return fit.choose(default_choice(fit, model, unit, type))


def default_choice(
    fit: IccFit, model: Model | None = None, unit: Unit = "single", type: Type = "agreement"
) -> Choice:
    """Fill in an unstated model. When that has to be one-way, the fit's notes say why."""
    if model is None:
        # Consistency exists only in two-way models, so choosing it is refused with the data's own reason.
        model = "one-way" if fit.two_way is None and type != "consistency" else "two-way-random"
    return Choice(model, unit, type)


def fit_ratings(ratings: Ratings, confidence: float = 0.95, null: float = 0.0) -> IccFit:
    """Every form that the ratings allow, with intervals, tests and measurement error."""
    _check_settings(confidence, null)
    design, used = describe_design(ratings), as_analysed(ratings)
    check_estimable(design)
    models = fit_models(used, design)
    forms: dict[str, Form] = {}
    for model in models:
        forms |= model_forms(model, used, confidence, null)

    one_way, two_way = models[0].describe(), models[1].describe() if len(models) > 1 else None
    if two_way and models[1].profiled:
        # Fitting the raters would force nearly every residual to zero.
        two_way = replace(two_way, residuals=one_way.residuals)
    said = [
        *ratings.notes,
        *notes.spread_notes(used, forms["ICC(C,1)" if two_way else "ICC(1,1)"]),
        *([] if two_way else [Note("one-way-only", why_one_way(design))]),
        *notes.design_notes(ratings, design),
        *notes.variance_notes((two_way or one_way).variance, reml=models[-1].is_reml),
        *notes.undefined_notes(forms),
        *([notes.SPARSE] if models[-1].profiled else []),
    ]
    fit = IccFit(
        design=design,
        method="reml" if models[-1].is_reml else "anova",
        mean=float(used.score.mean()),
        one_way=one_way,
        two_way=two_way,
        forms=forms,
        unavailable={} if two_way else dict.fromkeys(TWO_WAY_KEYS, why_one_way(design)),
        confidence=confidence,
        null=null,
        notes=tuple(said),
        intervals="profile-likelihood" if models[-1].profiled else "mean-squares",
        form_notes={key: tuple(notes.form_notes(key, form, design)) for key, form in forms.items()},
    )
    return replace(fit, notes=(*fit.notes, *assumption_notes(used, fit)))


def estimates(ratings: Ratings) -> dict[str, float]:
    """The point estimates of `fit_ratings`, without the cost of intervals, residuals or notes."""
    design = describe_design(ratings)
    check_estimable(design)
    models = fit_models(as_analysed(ratings), design)
    return {recipe.key: recipe.estimate(model.components) for model in models for recipe in model.recipes}


def model_forms(model: FittedModel, ratings: Ratings, confidence: float, null: float) -> dict[str, Form]:
    """The forms of one fitted model."""
    parts, said = model.components, model.infer(confidence, null)
    mean, margin = float(ratings.score.mean()), mean_margin(ratings, parts, confidence)
    return {r.key: _form(parts, r, said[r.key], mean, margin, model.is_reml) for r in model.recipes}


def _check_settings(confidence: float, null: float) -> None:
    check_confidence(confidence)
    if not 0 <= null < 1:
        raise InputError(f"The null value must be at least 0 and below 1, not {null:g}.")


def _form(parts: Components, recipe: Recipe, said: Inference, mean: float, margin: float, reml: bool) -> Form:
    estimate = recipe.estimate(parts)
    error = max(recipe.error(parts), 0.0)
    sem, sem_ci = math.sqrt(error), Interval(*map(math.sqrt, _around(error, said.error_ci, True)))
    cv, cv_ci = coefficient_of_variation(sem, sem_ci, mean, margin)
    return Form(
        estimate=estimate,
        ci=_around(estimate, said.ci, reml),
        ci_new_raters=said.ci_new_raters and _around(estimate, said.ci_new_raters, reml),
        **said.test._asdict(),
        sem=sem,
        sem_ci=sem_ci,
        mdc=MDC95 * sem,
        mdc_ci=Interval(MDC95 * sem_ci.low, MDC95 * sem_ci.high),
        cv=cv,
        cv_ci=cv_ci,
    )


def _around(estimate: float, limits: Interval, cut_at_zero: bool) -> Interval:
    """Limits that contain their estimate. Where the estimate cannot be negative, neither can they."""
    if math.isnan(estimate):
        return Interval(math.nan, limits.high)
    low = 0.0 if cut_at_zero and not limits.low > 0 else limits.low
    return Interval(estimate if low > estimate else low, limits.high if limits.high > estimate else estimate)
