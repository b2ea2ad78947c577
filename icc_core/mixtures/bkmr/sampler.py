"""Metropolis-Hastings over λ and r alone.

Priors: λ is exponential with mean 10. Groups are active with a shared probability that is itself uniform. An
active group has one active exposure, any member alike, with 1/r uniform on (0, 100). To select exposures one
by one, make each its own group.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from icc_core.mixtures.bkmr.kernel import KernelModel
from icc_core.values import Codes, Floats

MEAN_SCALE = 10.0
LEAST_R = 0.01
_REPORT_EVERY = 100


class _State(NamedTuple):
    r: Floats
    scale: float


# A new state, with the log of its prior and proposal ratios. None leaves the chain where it is.
_Proposal = tuple[_State, float] | None


@dataclass(frozen=True, eq=False)
class Chain:
    """A row for each iteration that was kept."""

    r: Floats
    scale: Floats  # λ
    variance: Floats  # σ²
    log_likelihood: Floats


def joined(chains: Sequence[Chain]) -> Chain:
    return Chain(
        *(np.concatenate(parts) for parts in zip(*(vars(one).values() for one in chains), strict=True))
    )


class Sampler:
    """One chain. It starts from a draw of the prior, so chains that agree have come from different places."""

    def __init__(self, model: KernelModel, group_of: Codes, rng: np.random.Generator) -> None:
        self._model, self._rng, self._moves = model, rng, _Moves(group_of, rng)
        self._state = self._moves.start()

    def run(self, iterations: int, discard: int, reached: Callable[[int], None]) -> Chain:
        """Go on from where the last run stopped."""
        model, rng, state = self._model, self._rng, self._state
        products = model.products(state.r)
        now = model.evidence(products, state.scale)
        kept_r, traces = np.empty((iterations - discard, len(state.r))), np.empty((3, iterations - discard))
        for iteration in range(iterations):
            for move in (self._moves.of_scale, self._moves.of_r):
                if proposal := move(state):
                    new, log_ratio = proposal
                    new_products = products if new.r is state.r else model.products(new.r)
                    evidence = model.evidence(new_products, new.scale)
                    if evidence.log_likelihood - now.log_likelihood + log_ratio > -rng.exponential():
                        state, products, now = new, new_products, evidence
            if (kept := iteration - discard) >= 0:
                kept_r[kept] = state.r
                traces[:, kept] = state.scale, now.rate / rng.gamma(model.shape), now.log_likelihood
            if iteration % _REPORT_EVERY == 0:
                reached(iteration)
        self._state = state
        return Chain(kept_r, *traces)


class _Moves:
    """Each kind of move has a fixed chance whatever the state, so those chances cancel from every ratio."""

    def __init__(self, group_of: Codes, rng: np.random.Generator) -> None:
        self._group_of, self._rng = group_of, rng
        self._sizes = np.bincount(group_of)
        self._members = [np.flatnonzero(group_of == group) for group in range(len(self._sizes))]

    def start(self) -> _State:
        r, share = np.zeros(len(self._group_of)), self._rng.random()
        for members in self._members:
            if self._rng.random() < share:
                r[self._any(members)] = self._prior_r()
        return _State(r, self._rng.exponential(MEAN_SCALE))

    def of_scale(self, state: _State) -> _Proposal:
        return _rescaled(state.r, state.scale, self._rng.normal(0, 1.5), 0)

    def of_r(self, state: _State) -> _Proposal:
        chance, active = self._rng.random(), np.flatnonzero(state.r)
        if chance < 0.4:
            return self._toggle(state, len(active))
        if not len(active):
            return None
        if chance < 0.7:
            return self._swap(state, active)
        if chance < 0.85:
            return self._stretch(state, [self._any(active)], 0)
        # A smoother and taller surface fits much as well, so r and λ also move along that ridge together.
        return self._stretch(state, active.tolist(), self._rng.uniform(1, 2.5))

    def _any(self, items: Codes) -> int:
        return int(items[self._rng.integers(len(items))])

    def _prior_r(self) -> float:
        return LEAST_R / (1 - self._rng.random())

    def _toggle(self, state: _State, active: int) -> _Proposal:
        r, groups = state.r.copy(), len(self._members)
        members = self._members[self._rng.integers(groups)]
        if r[members].any():
            r[members] = 0
            return _State(r, state.scale), math.log((groups - active + 1) / active)
        r[self._any(members)] = self._prior_r()
        return _State(r, state.scale), math.log((active + 1) / (groups - active))

    def _swap(self, state: _State, active: Codes) -> _Proposal:
        """Hand one r to a fellow member, or to an inactive group: correlated exposures trade places so."""
        r, old = state.r.copy(), self._any(active)
        is_taken = np.zeros(len(self._members), bool)
        is_taken[self._group_of[active[active != old]]] = True
        candidates = np.flatnonzero(~is_taken[self._group_of] & (r == 0))
        if not len(candidates):
            return None
        new = self._any(candidates)
        r[new], r[old] = r[old], 0
        old_size, new_size = self._sizes[self._group_of[[old, new]]]
        return _State(r, state.scale), math.log(old_size / new_size)

    def _stretch(self, state: _State, exposures: list[int], slope: float) -> _Proposal:
        """A step on log r, whose prior density is proportional to 1/r. Log λ goes `slope` steps back."""
        r, step = state.r.copy(), self._rng.normal(0, 0.8 / len(exposures) ** 0.5)
        r[exposures] *= math.exp(step)
        if r[exposures].min() < LEAST_R:
            return None
        return _rescaled(r, state.scale, -slope * step, -step * len(exposures))


def _rescaled(r: Floats, scale: float, step: float, log_ratio: float) -> _Proposal:
    """A step on log λ, with its prior and Jacobian added to the ratio."""
    new_scale = scale * math.exp(step)
    return _State(r, new_scale), log_ratio + step - (new_scale - scale) / MEAN_SCALE
