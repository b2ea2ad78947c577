"""The outcome regressed on clusters or scores, with the covariates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from icc_core.inference import FTest
from icc_core.messages import InputError
from icc_core.mixtures.design import DesignMatrices
from icc_core.values import Floats, Interval


@dataclass(frozen=True)
class OutcomeEffect:
    """In the outcome's units, after any log."""

    beta: float
    se: float
    ci: Interval
    p: float


def regress_outcome(
    design: DesignMatrices, names: Sequence[str], terms: Floats, confidence: float
) -> tuple[dict[str, OutcomeEffect], FTest]:
    """The effect of each term, and the F test that all are zero."""
    from statsmodels.regression.linear_model import OLS

    columns = np.column_stack([terms, design.basis])
    if np.linalg.matrix_rank(columns, rtol=1e-9) < columns.shape[1] or len(columns) < columns.shape[1] + 5:
        raise InputError(
            "The health model cannot tell the clusters or scores from the covariates. "
            "Ask for fewer of them, or leave a covariate out."
        )
    fit = OLS(design.y, columns).fit()
    limits = fit.conf_int(1 - confidence).tolist()
    effects = {
        name: OutcomeEffect(
            float(fit.params[at]), float(fit.bse[at]), Interval(*limits[at]), float(fit.pvalues[at])
        )
        for at, name in enumerate(names)
    }
    test = fit.f_test(np.eye(len(names), columns.shape[1]))
    return effects, FTest(float(test.fvalue), len(names), int(fit.df_resid), float(test.pvalue))
