"""The model's likelihood, with h, the covariates' coefficients and the residual variance integrated out.

With knots, h(z) = k(z)ᵀw and w ~ N(0, λσ²Q⁻¹), where k(z) is the kernel between z and the knots and Q is the
knots' own. Write A for k at the data and project the covariates out of A and y. Then, for M = Q + λAAᵀ and
S = yᵀy − λ(Ay)ᵀM⁻¹(Ay),

    p(y | r, λ) ∝ (|Q| / |M|)^½ · (b + S/2)^−(a + (n − p)/2),

and nothing larger than knots by knots is ever factorised.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from icc_core.messages import FitError
from icc_core.values import Floats

NUGGET = 0.001
PRECISION_PRIOR = 0.001  # the shape a and the rate b of the gamma prior on 1/σ²


def gaussian_kernel(first: Floats, second: Floats, r: Floats, precision: type = np.float64) -> Floats:
    """exp(−Σ r (z − z′)²) between the rows of two matrices, with the whole exponent in one product."""
    active = np.flatnonzero(r)
    root = np.sqrt(r[active])
    a, b = first[:, active] * root, second[:, active] * root
    left = np.column_stack([2 * a, -(a * a).sum(axis=1), np.ones(len(a))])
    right = np.column_stack([b, np.ones(len(b)), -(b * b).sum(axis=1)])
    exponent = left @ right.T
    return np.exp(exponent, out=exponent, dtype=precision)


def spread_knots(z: Floats, count: int) -> Floats:
    """Rows that fill the space: the most central, then always the one farthest from those taken."""
    taken = [int((z**2).sum(axis=1).argmin())]
    distance = np.full(len(z), np.inf)
    while len(taken) < count:
        distance = np.minimum(distance, ((z - z[taken[-1]]) ** 2).sum(axis=1))
        if not distance.any():
            break
        taken.append(int(distance.argmax()))
    return z[taken]


class Products(NamedTuple):
    """All that depends on r and not on λ."""

    q: Floats
    half_log_det_q: float
    gram: Floats  # AAᵀ
    with_y: Floats  # Ay
    with_covariates: Floats


class Evidence(NamedTuple):
    log_likelihood: float
    root: Floats  # the Cholesky factor of M
    solved: Floats  # root⁻¹Ay
    rate: float  # of the gamma posterior of 1/σ²


class KernelModel:
    def __init__(self, z: Floats, y: Floats, basis: Floats, knots: Floats) -> None:
        """`basis` is orthonormal, and spans the covariates."""
        self.z, self.y, self.basis, self.knots = z, y, basis, knots
        self.shape = PRECISION_PRIOR + (len(y) - basis.shape[1]) / 2
        residual = y - basis @ (basis.T @ y)
        self._total = float(residual @ residual)
        self._targets = np.column_stack([residual, basis])
        self._points = np.vstack([knots, z])
        self._nugget = NUGGET * np.eye(len(knots))

    def products(self, r: Floats) -> Products:
        # Exponentials are three times as fast in single precision, and its error is far below the nugget.
        kernel = gaussian_kernel(self._points, self.knots, r, np.float32)
        q, a = kernel[: len(self.knots)].T + self._nugget, kernel[len(self.knots) :].T
        crossed = a @ self._targets
        with_y, with_covariates = crossed[:, 0], crossed[:, 1:]
        gram = (a @ a.T - with_covariates @ with_covariates.T).T  # in the memory order that LAPACK wants
        return Products(q, _half_log_det(_cholesky(q)), gram, with_y, with_covariates)

    def evidence(self, products: Products, scale: float) -> Evidence:
        """`scale` is λ."""
        root = _cholesky(products.q + scale * products.gram)
        solved = blas.dtrsv(root, products.with_y, lower=1)
        rate = PRECISION_PRIOR + max(self._total - scale * solved @ solved, 0) / 2
        log_likelihood = products.half_log_det_q - _half_log_det(root) - self.shape * np.log(rate)
        return Evidence(float(log_likelihood), root, solved, float(rate))


def _cholesky(matrix: Floats) -> Floats:
    root, failed = lapack.dpotrf(matrix, lower=1, clean=0)
    if failed:
        raise FitError("BKMR broke down numerically. Check whether the outcome was computed from exposures.")
    return root


def _half_log_det(root: Floats) -> float:
    return float(np.log(root.diagonal()).sum())
