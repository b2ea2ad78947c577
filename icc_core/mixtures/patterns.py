"""Patterns of exposure: principal components and exploratory factor analysis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from icc_core.display import ShortRepr
from icc_core.inference import FTest
from icc_core.messages import FitError, InputError, Note, Progress, counted, listed
from icc_core.mixtures.design import DesignMatrices, z_scores
from icc_core.mixtures.outcome_regression import OutcomeEffect, regress_outcome
from icc_core.mixtures.tuning import Tuning
from icc_core.values import Floats

WANTED_SHARE = 0.75
_LEAST_UNIQUENESS, _MOST_SCANNED, _PROMAX_POWER = 0.005, 8, 4


@dataclass(frozen=True, eq=False)
class PrincipalComponents(ShortRepr):
    """Each component's loadings have length 1 and a positive sum. Scores are not rescaled."""

    components: int
    cumulative_share: float
    eigenvalues: Floats
    shares: Floats
    loadings: dict[str, dict[str, float]]
    health: dict[str, OutcomeEffect]
    joint_test: FTest
    scores: Floats = field(repr=False)
    notes: tuple[Note, ...] = field(default=(), repr=False)


@dataclass(frozen=True, eq=False)
class Factors(ShortRepr):
    """Factors run from the most variance explained to the least. Each one's loadings have a positive sum."""

    factors: int
    variance_explained: float
    bic: dict[int, float]
    uniqueness: dict[str, float]
    loadings: dict[str, dict[str, float]]
    correlations: Floats
    health: dict[str, OutcomeEffect]
    joint_test: FTest
    scores: Floats = field(repr=False)
    notes: tuple[Note, ...] = field(repr=False)


def pca(design: DesignMatrices, tuning: Tuning, progress: Progress) -> PrincipalComponents:
    values, vectors = np.linalg.eigh(design.correlation)
    eigenvalues = values[::-1].clip(0)[: len(design.y)]
    shares = eigenvalues / values.sum()
    count = tuning.components or int(np.searchsorted(shares.cumsum(), WANTED_SHARE)) + 1
    if count > (available := int((shares > 1e-12).sum())):
        raise InputError(f"These exposures have only {counted(available, 'component')}. Ask for fewer.")
    loadings = vectors[:, : -count - 1 : -1] * _signs(vectors[:, : -count - 1 : -1])
    names = [f"PC{number}" for number in range(1, count + 1)]
    return PrincipalComponents(
        count,
        float(shares[:count].sum()),
        eigenvalues,
        shares,
        _by_pattern(design, names, loadings),
        *_health(design, names, loadings, tuning),
        design.z @ loadings,
    )


def efa(design: DesignMatrices, tuning: Tuning, progress: Progress) -> Factors:
    correlation = design.correlation
    solutions = {k: _minimum_residual(correlation, k) for k in _counts_to_try(correlation, tuning.factors)}
    bic = {k: _empirical_bic(correlation, loadings, len(design.y)) for k, loadings in solutions.items()}
    count = tuning.factors or min(bic, key=bic.__getitem__)
    if np.linalg.matrix_rank(solutions[count], rtol=1e-4) < count:
        raise InputError(f"The correlations do not support {counted(count, 'factor')}. Ask for fewer.")
    communality = (solutions[count] ** 2).sum(axis=1)
    pattern, among = _promax(solutions[count])
    names = [f"FA{number}" for number in range(1, count + 1)]
    weights = np.linalg.solve(correlation, pattern @ among).astype(float)
    uniqueness = design.named(1 - communality)
    return Factors(
        count,
        float(communality.mean()),
        bic,
        uniqueness,
        _by_pattern(design, names, pattern),
        among,
        *_health(design, names, weights, tuning),
        design.z @ weights,
        tuple(_factor_notes(uniqueness)),
    )


def _health(
    design: DesignMatrices, names: Sequence[str], weights: Floats, tuning: Tuning
) -> tuple[dict[str, OutcomeEffect], FTest]:
    scores = (z_scores(x) @ weights for x in design.completed())
    return regress_outcome(design, names, scores, tuning.confidence)


def _by_pattern(
    design: DesignMatrices, names: Sequence[str], loadings: Floats
) -> dict[str, dict[str, float]]:
    return dict(zip(names, map(design.named, loadings.T), strict=True))


def _signs(loadings: Floats) -> Floats:
    return np.where(loadings.sum(axis=0) < 0, -1.0, 1.0)


def _degrees_of_freedom(exposures: int, factors: int) -> int:
    return ((exposures - factors) ** 2 - exposures - factors) // 2


def _counts_to_try(correlation: Floats, asked: int | None) -> range:
    size = len(correlation)
    most = sum(_degrees_of_freedom(size, k) >= 0 for k in range(1, size))
    if not most:
        raise InputError("Factor analysis needs at least three exposures. Use PCA.")
    if asked and asked > most:
        raise InputError(f"{size} exposures can identify at most {counted(most, 'factor')}. Ask for fewer.")
    if np.linalg.eigvalsh(correlation)[0] < 1e-8:
        raise InputError(
            "Factor analysis needs more rows than exposures, and no exposure that the others determine, "
            "such as their sum. Leave some out, or use PCA."
        )
    return range(1, min(most, max(_MOST_SCANNED, asked or 0)) + 1)


def _minimum_residual(correlation: Floats, count: int) -> Floats:
    """Loadings at the uniquenesses that leave the least sum of squared residual correlations."""
    from scipy.optimize import minimize

    def loadings_at(uniqueness: Floats) -> Floats:
        values, vectors = np.linalg.eigh(correlation - np.diag(uniqueness))
        return vectors[:, : -count - 1 : -1] * np.sqrt(values[: -count - 1 : -1].clip(0))

    def misfit(uniqueness: Floats) -> tuple[float, Floats]:
        loadings = loadings_at(uniqueness)
        residual = correlation - np.diag(uniqueness) - loadings @ loadings.T
        return float((residual**2).sum()), -2 * residual.diagonal()

    start = (1 / np.linalg.inv(correlation).diagonal()).clip(_LEAST_UNIQUENESS)
    bounds = [(_LEAST_UNIQUENESS, 1)] * len(start)
    best = minimize(misfit, start, jac=True, bounds=bounds, options={"ftol": 1e-14, "gtol": 1e-8})
    if np.abs((best.x - best.jac).clip(_LEAST_UNIQUENESS, 1) - best.x).max() > 1e-4:
        raise FitError(f"Factor analysis did not converge with {counted(count, 'factor')}. Use PCA.")
    return loadings_at(best.x)


def _empirical_bic(correlation: Floats, loadings: Floats, rows: int) -> float:
    residual = correlation - loadings @ loadings.T
    np.fill_diagonal(residual, 0)
    return float(rows * (residual**2).sum() - _degrees_of_freedom(*loadings.shape) * np.log(rows))


def _promax(loadings: Floats) -> tuple[Floats, Floats]:
    """The oblique pattern and the factors' correlations. Rows are rotated at length 1, as Kaiser advised."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True).clip(1e-12)
    upright = _varimax(loadings / lengths)
    turn = np.linalg.lstsq(upright, upright * np.abs(upright) ** (_PROMAX_POWER - 1))[0]
    turn *= np.sqrt(np.linalg.inv(turn.T @ turn).diagonal())
    turn *= _signs(upright @ turn * lengths)
    pattern, among = upright @ turn * lengths, np.linalg.inv(turn.T @ turn)
    order = np.argsort(-(among @ pattern.T @ pattern).diagonal())
    return pattern[:, order], among[np.ix_(order, order)]


def _varimax(loadings: Floats) -> Floats:
    """Kaiser's turns of two factors at a time, each by its exact best angle."""
    turned = loadings.copy()
    for _ in range(1_000):
        largest = 0.0
        for first, second in zip(*np.triu_indices(turned.shape[1], 1), strict=True):
            plane = turned[:, first] + 1j * turned[:, second]
            angle = float(np.angle((plane**4).mean() - (plane**2).mean() ** 2)) / 4
            plane *= np.exp(-1j * angle)
            turned[:, first], turned[:, second] = plane.real, plane.imag
            largest = max(largest, abs(angle))
        if largest < 1e-9:
            break
    return turned


def _factor_notes(uniqueness: dict[str, float]) -> Iterator[Note]:
    if whole := [name for name, share in uniqueness.items() if share <= _LEAST_UNIQUENESS + 1e-6]:
        yield Note(
            "heywood-case",
            f"The factors leave {listed(whole)} no variance of its own (a Heywood case), which can mean too "
            "many factors. Read those loadings with caution.",
            "warning",
        )
    if min(uniqueness.values()) > 0.7 or np.mean(list(uniqueness.values())) > 0.75:
        yield Note(
            "weak-factors", "The exposures share little variance, so the factors mean little.", "warning"
        )
