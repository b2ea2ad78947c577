"""Values below detection, drawn from chained censored regressions.

Each column that has such values is regressed on the other columns. A sweep draws each regression's
parameters from their posterior, and then its undetected values from the normal distribution cut off at their
limits. A column whose values are all positive takes part by its logarithm. Where the detected values allow
another shape than the normal, the draws are then stretched from their limits, to lie as deep as it implies.
"""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack
from scipy.special import log_ndtr, ndtri_exp

from icc_core.messages import FitError, InputError, Progress, listed
from icc_core.mixtures.tail_shapes import Tail, fit_tail
from icc_core.ranks import midpoints
from icc_core.tables.formats.cells import Mask
from icc_core.values import Floats

IMPUTATIONS = 30
FEWEST_DETECTED, MOST_BELOW = 10, 0.9
_UNLIKELY = 0.05  # as the posterior probability of a log-normal shape
_WARM_UP = 8  # imputations' worth of sweeps
_DETECTED_PER_TERM = 3
# The prior SD of a predictor's effect over its whole range, in residual SDs. It matters only where the data
# set no bound, as in a category with no detected value.
_PRIOR_SD = 10


@dataclass(frozen=True, eq=False)
class Censored:
    """Rows by columns, as modelled. Where `below` is set, the value is the limit."""

    values: Floats
    below: Mask
    logged: Mask  # the columns that hold logarithms

    @property
    def needs_log(self) -> Mask:
        return np.asarray(~self.logged & (self.values > 0).all(axis=0))

    @cached_property
    def tails(self) -> dict[int, Tail]:
        """By column. Unlogged concentrations are held between 0 and the limit, and need none."""
        columns = np.flatnonzero(self.below.any(axis=0) & ~self.needs_log).tolist()
        return {at: fit_tail(self.values[:, at], self.below[:, at]) for at in columns}


def check_detected(names: Sequence[str], data: Censored) -> None:
    sparse = [
        f"{name} ({(~under).sum():,} of {len(under):,})"
        for name, column, under in zip(names, data.values.T, data.below.T, strict=True)
        if under.any()
        and ((~under).sum() < FEWEST_DETECTED or under.mean() > MOST_BELOW or not np.ptp(column[~under]))
    ]
    if sparse:
        raise InputError(
            f"Too few values were detected to model the rest: {listed(sparse, 30)}. A column needs "
            f"{FEWEST_DETECTED} detected values that vary, in at least {1 - MOST_BELOW:.0%} of its rows. "
            "Leave such columns out, or check their limits."
        )


def not_log_normal(names: Sequence[str], data: Censored) -> list[str]:
    return [names[column] for column, tail in data.tails.items() if np.isnan(tail.depths).mean() < _UNLIKELY]


def expected_values(data: Censored, basis: Floats, progress: Progress) -> Floats:
    """With the posterior mean in place of each limit. `basis` spans the intercept and covariates."""
    chain = _Chain(data, basis, None)
    total, sweeps = np.zeros(data.below.sum()), IMPUTATIONS * chain.spacing
    for sweep in range(sweeps):
        progress(sweep / sweeps, "values below detection")
        total += chain.sweep(1).drawn()
    filled = data.values.copy()
    filled[data.below] = _stretched(total[None] / sweeps, data)[0]
    return filled


def draw_imputations(data: Censored, basis: Floats, outcome: Floats, progress: Progress) -> Floats:
    """A row of `values[below]` for each imputation. Without the outcome, draws would dilute every slope."""
    if not data.below.any():
        return np.empty((0, 0))
    chain, draws = _Chain(data, basis, outcome), np.empty((IMPUTATIONS, data.below.sum()))
    for done in range(IMPUTATIONS):
        progress(done / IMPUTATIONS, "imputing values below detection")
        draws[done] = chain.sweep(chain.spacing).drawn()
    return _stretched(draws, data)


def _stretched(draws: Floats, data: Censored) -> Floats:
    """Each row takes its own quantile of the stretch: one takes the median, and many carry the doubt."""
    limits, column_of = data.values[data.below], np.nonzero(data.below)[1]
    rng = np.random.default_rng(0)
    for column, tail in data.tails.items():
        cells = column_of == column
        drawn = limits[cells] - draws[:, cells]
        stretches = np.quantile(np.nan_to_num(tail.depths / drawn.mean(), nan=1), midpoints(len(draws)))
        draws[:, cells] = limits[cells] - rng.permutation(stretches)[:, None] * drawn
    return draws


class _Chain:
    def __init__(self, data: Censored, basis: Floats, outcome: Floats | None) -> None:
        values, below, needs_log = data.values, data.below, data.needs_log
        # The same data give the same values, so that every method sees the same, whatever its seed.
        self._rng = np.random.default_rng(zlib.crc32(below.tobytes()))
        self._cells = np.nonzero(below)
        self._needs_exp = needs_log[self._cells[1]]
        start = np.log(values, out=values.copy(), where=needs_log)
        self._centre, self._scale = start.mean(axis=0), start.std(axis=0)
        limits = (start - self._centre) / np.where(self._scale > 0, self._scale, 1)
        ends = [] if outcome is None else [(outcome - outcome.mean()) / outcome.std()]
        # What parts two modes says little of who lies lowest within one, so the upper has its own intercept.
        dips = {at: tail.dip for at, tail in data.tails.items() if tail.dip < np.inf}
        modes = [~below[:, at] & (values[:, at] > dip) for at, dip in dips.items()]
        # A row for each variable. The intercept and any outcome come last.
        self._data = np.vstack([(limits - below).T, *modes, basis.T[::-1] * len(basis) ** 0.5, *ends])
        self._gram = self._data @ self._data.T
        prior = (np.ptp(self._data, axis=1) / _PRIOR_SD) ** 2 + 1e-9
        self._regressions = []
        for column in np.flatnonzero(below.any(axis=0)).tolist():
            rows = np.flatnonzero(below[:, column])
            terms = self._terms(column, len(values) - len(rows), always=1 + len(ends))
            block = np.ix_([*terms, column], [*terms, column])
            ridge = np.diag(np.append(prior[terms], 1e-9))
            self._regressions.append((column, rows, limits[rows, column], terms, block, ridge))
        # The sweeps between nearly independent draws, which grow with the share of information that is lost.
        self.spacing = math.ceil(2 / (1 - below.mean(axis=0).max()) ** 1.5)
        self.sweep(_WARM_UP * self.spacing)

    def _terms(self, column: int, detected: int, always: int) -> np.ndarray:
        """Every other variable or, where few values were detected, those most correlated with this one."""
        sums = self._data.sum(axis=1)
        centred = self._gram - np.outer(sums, sums) / self._data.shape[1]
        strength = np.abs(centred[column]) / np.sqrt(centred.diagonal().clip(1e-9))
        strength[-always:], strength[column] = np.inf, -1
        room = min(detected // _DETECTED_PER_TERM, len(strength) - 1)
        return np.sort(np.argsort(-strength, kind="stable")[:room])

    def sweep(self, count: int) -> "_Chain":
        data, gram, rng = self._data, self._gram, self._rng
        for _ in range(count):
            for column, rows, limits, terms, block, ridge in self._regressions:
                # The factor's last row holds the rotated fit, and the root of the residual sum of squares.
                root, failed = lapack.dpotrf(gram[block] + ridge, lower=1)
                if failed:
                    raise FitError("Undetected values cannot be modelled. Leave out duplicate columns.")
                # Only detected values pay for the terms. Charging the drawn ones too would widen the next
                # draws at every sweep, and flatten slopes by 8% with 20 exposures in 200 people.
                df = data.shape[1] - len(terms) * (1 - len(rows) / data.shape[1])
                sd = root[-1, -1] / math.sqrt(rng.chisquare(df))
                rotated = root[-1, :-1] + sd * rng.standard_normal(len(terms))
                slopes = np.zeros(len(data))
                slopes[terms] = lapack.dtrtrs(root[:-1, :-1], rotated, lower=1, trans=1)[0]
                mean = (slopes @ data)[rows]
                log_share = log_ndtr((limits - mean) / sd) - rng.standard_exponential(len(rows))
                data[column, rows] = mean + sd * ndtri_exp(log_share)
                gram[column] = gram[:, column] = data @ data[column]
        return self

    def drawn(self) -> Floats:
        rows, columns = self._cells
        values = self._centre[columns] + self._scale[columns] * self._data[columns, rows]
        return np.exp(values, out=values, where=self._needs_exp)
