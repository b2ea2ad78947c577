"""Whether chains agree: split R-hat and effective sample size, after Vehtari et al. (2021)."""

import math
from dataclasses import dataclass

import numpy as np

from icc_core.ranks import mid_ranks, normal_scores
from icc_core.values import Floats

MOST_RHAT, FEWEST_EFFECTIVE, MOST_PIP_ERROR = 1.05, 200, 0.025


@dataclass(frozen=True)
class Convergence:
    """Both figures are NaN for a quantity that never changed."""

    rhat: float
    ess: float
    mixed: bool


def convergence_of(draws: Floats) -> Convergence:
    """For a continuous quantity, as chains by draws. R-hat is the worse of those for location and spread."""
    halves = _split(draws)
    rhat, ess = _rhat_and_ess(_rank_normalised(halves))
    spread, _ = _rhat_and_ess(_rank_normalised(np.abs(halves - np.median(halves))))
    rhat = float(np.fmax(rhat, spread))
    return Convergence(rhat, ess, rhat <= MOST_RHAT and ess >= FEWEST_EFFECTIVE)


def inclusion_convergence(included: np.ndarray) -> Convergence:
    """For an indicator. One near 0 or 1 changes too seldom for a large ESS, so its error is judged."""
    rhat, ess = _rhat_and_ess(_split(included).astype(float))
    if math.isnan(ess):
        return Convergence(rhat, ess, True)
    share = float(included.mean())
    is_settled = max(share, 1 - share) > 0.98 or rhat <= MOST_RHAT
    return Convergence(rhat, ess, is_settled and math.sqrt(share * (1 - share) / ess) <= MOST_PIP_ERROR)


def _split(draws: Floats) -> Floats:
    half = draws.shape[1] // 2
    return np.vstack([draws[:, :half], draws[:, -half:]])


def _rank_normalised(draws: Floats) -> Floats:
    return normal_scores(mid_ranks(draws), draws.size)


def _rhat_and_ess(draws: Floats) -> tuple[float, float]:
    if not np.ptp(draws):
        return math.nan, math.nan
    length, means = draws.shape[1], draws.mean(axis=1)
    power = np.abs(np.fft.rfft(draws - means[:, None], 2 * length)) ** 2
    autocovariance = np.fft.irfft(power.mean(axis=0))[:length] / length
    within = autocovariance[0] * length / (length - 1)
    total = autocovariance[0] + means.var(ddof=1)
    correlation = np.r_[1, 1 - (within - autocovariance[1:]) / total]
    # Geyer's rule: sums of neighbouring lags count while they stay positive and keep falling.
    pairs = correlation[: length // 2 * 2].reshape(-1, 2).sum(axis=1)
    time = 2 * np.minimum.accumulate(pairs).clip(0).sum() - 1
    return math.sqrt(total / within) if within > 0 else math.inf, float(draws.size / max(time, 1))
