"""Each form with the one interval to report, for these raters and for raters in general."""

import math
from dataclasses import dataclass, replace

import numpy as np

from icc_core.reliability.choice import CLAIMS, Claim
from icc_core.reliability.forms import Recipe, reliability
from icc_core.reliability.intervals import Inference
from icc_core.reliability.measurement import MDC95, coefficient_of_variation, mean_margin
from icc_core.reliability.models import FittedModel
from icc_core.reliability.result import Form, IntervalMethod, Reason
from icc_core.reliability.widening import Widening, unseen_error, widening
from icc_core.tables.ratings.data import Ratings
from icc_core.values import Interval
from icc_core.variance.strata import Components


@dataclass(frozen=True)
class _Limits:
    icc: Interval
    error: Interval  # of the square of the SEM
    method: IntervalMethod
    icc_reason: Reason | None = None
    error_reason: Reason | None = None


def reported_forms(
    model: FittedModel, one_way: FittedModel, ratings: Ratings, confidence: float, null: float
) -> dict[Claim, dict[str, Form]]:
    """The forms of one model under each claim."""
    # Where fitting the raters leaves few residuals, the one-way model must show the shape of the data.
    shape = one_way if model.profiled else model
    mean, margin = model.cells.centre, mean_margin(ratings, model.cells, model.components, confidence)
    inferences = model.infer(confidence, null)
    forms: dict[Claim, dict[str, Form]] = {claim: {} for claim in CLAIMS}
    for recipe in model.recipes:
        inference = inferences[recipe.key]
        wider = _widening(shape, recipe, confidence)
        method: IntervalMethod = "profile-likelihood" if model.profiled else "textbook"
        these = _Limits(inference.ci, inference.error_ci, method)
        if recipe.error(model.components) == 0:
            these, wider = _at_exact_agreement(these, model, recipe, ratings, confidence), None
        these = _widened(these, model.components, recipe, wider)
        for_these = for_others = _form(model, recipe, inference, these, mean, margin)
        if inference.ci_new_raters and inference.error_ci_new_raters:
            pivot = _Limits(inference.ci_new_raters, inference.error_ci_new_raters, "generalised-pivot")
            others = _no_narrower(_widened(pivot, model.components, recipe, wider), these)
            for_others = _form(model, recipe, inference, others, mean, margin)
        forms["these-raters"][recipe.key], forms["other-raters"][recipe.key] = for_these, for_others
    return forms


def _widening(model: FittedModel, recipe: Recipe, confidence: float) -> Widening | None:
    if model.jackknife is None:
        return None
    return widening(model.jackknife, model.components, model.fit.strata.trials, recipe, confidence)


def _widened(plain: _Limits, parts: Components, recipe: Recipe, wider: Widening | None) -> _Limits:
    if wider is None:
        return plain
    # The pivot and the profile likelihood take the raters for a sample, and the jackknife does not.
    error, add = recipe.error(parts), plain.method != "textbook"
    icc = wider.widen_icc(recipe.signal(parts) / error, plain.icc, add=add)
    if icc or wider.reason == "clusters":
        plain = replace(plain, icc=icc or plain.icc, method="jackknife", icc_reason=wider.reason)
    if errors := wider.error.widen(error, plain.error, add=add):
        plain = replace(plain, error=errors, error_reason=wider.reason)
    return plain


def _no_narrower(others: _Limits, these: _Limits) -> _Limits:
    """The larger claim never has the narrower interval. An undefined limit lies below every other."""

    def outer(one: Interval, other: Interval) -> Interval:
        return Interval(float(np.minimum(one.low, other.low)), float(np.fmax(one.high, other.high)))

    return _Limits(
        outer(others.icc, these.icc),
        outer(others.error, these.error),
        these.method if these.icc_reason else others.method,
        these.icc_reason or others.icc_reason,
        these.error_reason or others.error_reason,
    )


def _at_exact_agreement(
    plain: _Limits, model: FittedModel, recipe: Recipe, ratings: Ratings, confidence: float
) -> _Limits:
    design, signal = model.design, recipe.signal(model.components)
    compared = design.subjects - design.rated_once or design.subjects
    most = recipe.residual * unseen_error(
        ratings.score, min(design.clusters or compared, compared), design.k, confidence
    )
    if not (most and signal > 0):
        return plain
    icc, error = Interval(reliability(signal, most), 1.0), Interval(0.0, most)
    return _Limits(icc, error, "binomial", "exact-agreement", "exact-agreement")


def _form(
    model: FittedModel, recipe: Recipe, inference: Inference, limits: _Limits, mean: float, margin: float
) -> Form:
    estimate = recipe.estimate(model.components)
    error = max(recipe.error(model.components), 0.0)
    sem, sem_ci = math.sqrt(error), Interval(*map(math.sqrt, _around(error, limits.error, True)))
    cv, cv_ci = coefficient_of_variation(sem, sem_ci, mean, margin)
    return Form(
        estimate=estimate,
        ci=_around(estimate, inference.ci, model.is_reml),
        ci_new_raters=inference.ci_new_raters and _around(estimate, inference.ci_new_raters, model.is_reml),
        ci_reported=_around(estimate, limits.icc, model.is_reml),
        ci_method=limits.method,
        widened_for=limits.icc_reason,
        sem_widened_for=limits.error_reason,
        **inference.test._asdict(),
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
