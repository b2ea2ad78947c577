"""Metropolis-Hastings over λ and r alone.

Priors: λ is exponential with mean 10. Groups are active with a shared probability that is itself uniform. An
active group has one active exposure, any member alike, with 1/r uniform on (0, 100). To select exposures one
by one, make each its own group.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from icc_core.mixtures.bkmr.kernel import KernelModel
from icc_core.values import Codes, Floats

MEAN_SCALE = 10.0
LEAST_R = 0.01
_REPORT_EVERY = 100

# New r, with the log of its prior and proposal ratios. None leaves the chain where it is.
_Proposal = tuple[Floats, float] | None


@dataclass(frozen=True, eq=False)
class Chain:
    """A row for each iteration that was kept."""

    r: Floats
    scale: Floats  # λ
    variance: Floats  # σ²
    log_likelihood: Floats


def run_chain(
    model: KernelModel,
    group_of: Codes,
    iterations: int,
    discard: int,
    rng: np.random.Generator,
    reached: Callable[[int], None],
) -> Chain:
    """Starts from a draw of the prior, so that chains which agree have come from different places."""
    moves = _Moves(group_of, rng)
    r, scale = moves.start(), rng.exponential(MEAN_SCALE)
    products = model.products(r)
    now = model.evidence(products, scale)
    kept = iterations - discard
    kept_r, traces = np.empty((kept, len(r)), np.float32), np.empty((3, kept))
    for iteration in range(iterations):
        step = rng.normal(0, 1.5)
        new_scale = scale * math.exp(step)
        new = model.evidence(products, new_scale)
        log_ratio = step - (new_scale - scale) / MEAN_SCALE
        if new.log_likelihood - now.log_likelihood + log_ratio > -rng.exponential():
            scale, now = new_scale, new
        if proposal := moves.propose(r):
            new_r, log_ratio = proposal
            new_products = model.products(new_r)
            new = model.evidence(new_products, scale)
            if new.log_likelihood - now.log_likelihood + log_ratio > -rng.exponential():
                r, products, now = new_r, new_products, new
        if iteration >= discard:
            kept_r[iteration - discard] = r
            traces[:, iteration - discard] = scale, now.rate / rng.gamma(model.shape), now.log_likelihood
        if iteration % _REPORT_EVERY == 0:
            reached(iteration)
    return Chain(kept_r.astype(float), *traces)


class _Moves:
    """Each kind of move has a fixed chance whatever the state, so those chances cancel from every ratio."""

    def __init__(self, group_of: Codes, rng: np.random.Generator) -> None:
        self._group_of, self._rng = group_of, rng
        self._sizes = np.bincount(group_of)
        self._members = [np.flatnonzero(group_of == group) for group in range(len(self._sizes))]

    def start(self) -> Floats:
        r, share = np.zeros(len(self._group_of)), self._rng.random()
        for members in self._members:
            if self._rng.random() < share:
                r[self._any(members)] = self._prior_r()
        return r

    def propose(self, r: Floats) -> _Proposal:
        chance, active = self._rng.random(), np.flatnonzero(r)
        if chance < 0.45:
            return self._toggle(r.copy(), len(active))
        if not len(active):
            return None
        return self._swap(r.copy(), active) if chance < 0.8 else self._stretch(r.copy(), self._any(active))

    def _any(self, items: Codes) -> int:
        return int(items[self._rng.integers(len(items))])

    def _prior_r(self) -> float:
        return LEAST_R / (1 - self._rng.random())

    def _toggle(self, r: Floats, active: int) -> _Proposal:
        groups = len(self._members)
        members = self._members[self._rng.integers(groups)]
        if r[members].any():
            r[members] = 0
            return r, math.log((groups - active + 1) / active)
        r[self._any(members)] = self._prior_r()
        return r, math.log((active + 1) / (groups - active))

    def _swap(self, r: Floats, active: Codes) -> _Proposal:
        """Hand one r to a fellow member, or to an inactive group: correlated exposures trade places so."""
        old = self._any(active)
        is_taken = np.zeros(len(self._members), bool)
        is_taken[self._group_of[active[active != old]]] = True
        candidates = np.flatnonzero(~is_taken[self._group_of] & (r == 0))
        if not len(candidates):
            return None
        new = self._any(candidates)
        r[new], r[old] = r[old], 0
        return r, math.log(self._sizes[self._group_of[old]] / self._sizes[self._group_of[new]])

    def _stretch(self, r: Floats, exposure: int) -> _Proposal:
        """A step on log r, whose prior density is proportional to 1/r."""
        step = self._rng.normal()
        r[exposure] *= math.exp(step)
        return (r, -step) if r[exposure] >= LEAST_R else None
