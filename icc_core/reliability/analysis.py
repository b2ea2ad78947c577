"""From ratings to every ICC that they allow."""

from dataclasses import replace
from typing import Any, Literal

from icc_core.messages import InputError, Note
from icc_core.reliability import notes
from icc_core.reliability.checks import assumption_notes
from icc_core.reliability.choice import CLAIMS, Choice, Claim, Model, Type, Unit
from icc_core.reliability.design import as_analysed, check_estimable, describe_design, why_one_way
from icc_core.reliability.forms import TWO_WAY_KEYS
from icc_core.reliability.models import fit_models
from icc_core.reliability.reported import reported_forms
from icc_core.reliability.result import Form, IccFit, IccResult
from icc_core.tables.ratings import Ratings, Study
from icc_core.values import check_confidence


def icc(
    table: Any,
    *,
    subject: str | list[str] | None = None,
    rater: str | None = None,
    score: str | None = None,
    trial: str | None = None,
    cluster: str | list[str] | Literal[False] | None = None,
    model: Model | None = None,
    unit: Unit = "single",
    type: Type = "agreement",
    claim: Claim = "these-raters",
    study: Study | None = None,
    confidence: float = 0.95,
    null: float = 0.0,
) -> IccResult:
    """The intraclass correlation of a table of ratings, with its interval and every other form.

    `table` is wide (a DataFrame or 2-D array of subjects by raters, NaN where not rated), or long, with its
    columns named by `subject`, `rater`, `score` and `trial`. `model` is two-way-random unless the data allow
    only one-way. Each form is tested against ICC = `null`. Data that give no ICC raise `InputError`.

    `cluster` names the column that groups the subjects, such as the patient when eyes are rated. Clusters are
    seen in the data unless it is False. `claim` says whose ratings the interval is to hold for. It can be
    "other-raters" only where raters are compared, which `study` states if the column names mislead.

    >>> result = icc([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
    >>> result.chosen, round(result.estimate, 2), [round(limit, 2) for limit in result.ci]
    ('ICC(A,1)', 0.29, [0.02, 0.76])
    """
    if not isinstance(table, Ratings):
        from icc_core.tables.frames import ratings_from_frame

        table = ratings_from_frame(
            table, subject=subject, rater=rater, score=score, trial=trial, cluster=cluster
        )
    elif cluster:
        raise InputError(
            "These ratings are already read. Give the cluster's column its role when reading them."
        )
    fit = fit_ratings(replace(table, clusters=None) if cluster is False else table, confidence, null)
    return fit.choose(default_choice(fit, model, unit, type, claim, study))


def default_choice(
    fit: IccFit,
    model: Model | None = None,
    unit: Unit = "single",
    type: Type = "agreement",
    claim: Claim = "these-raters",
    study: Study | None = None,
) -> Choice:
    """Fill in an unstated model. When that has to be one-way, the fit's notes say why."""
    if model is None:
        # Consistency exists only in two-way models, so choosing it is refused with the data's own reason.
        model = "one-way" if fit.two_way is None and type != "consistency" else "two-way-random"
    if claim == "other-raters" and (compared := fit.design.kind_of_study(study)) != "raters":
        raise InputError(
            f"This study compares {compared}, which are no sample of raters, so it supports no claim about "
            "other raters. Leave the claim out or, if these are raters, set the kind of study to raters."
        )
    return Choice(model, unit, type, claim)


def fit_ratings(ratings: Ratings, confidence: float = 0.95, null: float = 0.0) -> IccFit:
    """Every form that the ratings allow, with intervals, tests and measurement error."""
    _check_settings(confidence, null)
    design, used = describe_design(ratings), as_analysed(ratings)
    check_estimable(design)
    models = fit_models(used, design)
    by_claim: dict[Claim, dict[str, Form]] = {claim: {} for claim in CLAIMS}
    for model in models:
        for claim, found in reported_forms(model, models[0], used, confidence, null).items():
            by_claim[claim] |= found
    forms = by_claim["these-raters"]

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
        forms_by_claim=by_claim,
        unavailable={} if two_way else dict.fromkeys(TWO_WAY_KEYS, why_one_way(design)),
        confidence=confidence,
        null=null,
        notes=tuple(said),
        intervals="profile-likelihood" if models[-1].profiled else "mean-squares",
        form_notes={
            (claim, key): tuple(notes.form_notes(key, form, design))
            for claim, found in by_claim.items()
            for key, form in found.items()
        },
    )
    return replace(fit, notes=(*fit.notes, *assumption_notes(used, fit)))


def estimates(ratings: Ratings) -> dict[str, float]:
    """The point estimates of `fit_ratings`, without the cost of intervals, residuals or notes."""
    design = describe_design(ratings)
    check_estimable(design)
    models = fit_models(as_analysed(ratings), design)
    return {recipe.key: recipe.estimate(model.components) for model in models for recipe in model.recipes}


def _check_settings(confidence: float, null: float) -> None:
    check_confidence(confidence)
    if not 0 <= null < 1:
        raise InputError(f"The null value must be at least 0 and below 1, not {null:g}.")
