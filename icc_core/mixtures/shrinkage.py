"""The penalised solvers, for data from which the covariates have been projected out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from icc_core.messages import FitError
from icc_core.values import Codes, Floats

_MOST_STEPS = 100_000


class Residuals(NamedTuple):
    """The exposures and the outcome of some rows, each less its regression on the covariates."""

    x: Floats
    y: Floats


def elastic_net_paths(problems: Sequence[Residuals], penalties: Floats, alpha: float) -> Floats:
    """Minimise RSS/2n + penalty · Σ(α|b| + (1 − α)b²/2). The result is problems by exposures by penalties."""
    from sklearn.linear_model import enet_path

    settings = {"l1_ratio": alpha, "alphas": penalties, "tol": 1e-8, "max_iter": _MOST_STEPS}
    return np.array([enet_path(x, y, precompute=True, **settings)[1] for x, y in problems])


def group_lasso_paths(
    problems: Sequence[Residuals], penalties: Floats, weights: Floats, group_of: Codes
) -> Floats:
    """Minimise RSS/2n + penalty · Σ weight‖b_g‖, by accelerated proximal steps on every problem at once."""
    gram = np.array([x.T @ x / len(y) for x, y in problems])
    with_y = np.array([x.T @ y / len(y) for x, y in problems])[:, :, None]
    step = 1 / np.linalg.eigvalsh(gram)[:, -1, None, None].clip(1e-12)
    members = np.eye(len(weights))[:, group_of]
    threshold = step * np.outer(weights, penalties)
    b = ahead = np.zeros((*gram.shape[:2], len(penalties)))
    age = np.zeros((len(gram), 1, len(penalties)))
    for _ in range(_MOST_STEPS):
        moved = ahead - step * (gram @ ahead - with_y)
        lengths = np.sqrt(members @ moved**2)
        new = moved * (1 - threshold / np.maximum(lengths, threshold))[:, group_of]
        if np.abs(new - ahead).max() < 1e-9:
            return new
        # Momentum starts afresh wherever it has begun to point uphill.
        age = (age + 1) * (((ahead - new) * (new - b)).sum(axis=1, keepdims=True) <= 0)
        b, ahead = new, new + age / (age + 3) * (new - b)
    raise FitError("The group lasso did not converge. Leave out exposures that nearly duplicate others.")


def whitening(centred: Floats, group_of: Codes) -> Floats:
    """The matrix that makes each group's columns uncorrelated, with variance 1."""
    result = np.zeros((len(group_of), len(group_of)))
    for group in range(group_of.max() + 1):
        members = np.flatnonzero(group_of == group)
        values, vectors = np.linalg.eigh(centred[:, members].T @ centred[:, members] / len(centred))
        is_real = values > 1e-10 * values[-1]
        result[np.ix_(members, members[is_real])] = vectors[:, is_real] / np.sqrt(values[is_real])
    return result
