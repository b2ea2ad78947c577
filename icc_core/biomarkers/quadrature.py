"""The chance that all of a person's undetected values lie below their limits.

It is the integral over z of phi(z) * product of Phi(gap_j - slope * z), where z is the person's level in
standard units. For someone with no detected value at a high ICC the slope is large, and the integrand is a
bell cut off by a cliff. Gauss-Hermite rules, adaptive or not, step over that cliff. Here the part before it
is a normal probability, and Gauss-Legendre nodes cover only the rest. The log integrand is concave, so
Newton's method finds its peak and both its ends from one side, without overshooting.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import erfcx, log_ndtr

from icc_core.values import Codes, Floats

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(36)
_DROP = 25.0  # the integrand ends where its log is this far below the peak
_CERTAIN = 6.5  # Phi is 1 from here on, to 4e-11
_MOST_STEPS = 60
_LOG_ROOT_2PI = math.log(2 * math.pi) / 2


@dataclass(frozen=True, eq=False)
class Chances:
    log: Floats  # for each person
    by_gap: Floats  # its derivative, for each value
    by_slope: Floats  # and for each person


def chance_all_below(gaps: Floats, person: Codes, slopes: Floats) -> Chances:
    """`person` numbers the gaps from 0, in order. Each person has one slope, of at least 0.

    >>> float(np.exp(chance_all_below(np.zeros(2), np.zeros(2, int), np.ones(1)).log[0]).round(9))
    0.333333333
    """
    firsts = np.flatnonzero(np.diff(person, prepend=-1))
    low, high = _ends(gaps, person, slopes)
    cliff = (np.minimum.reduceat(gaps, firsts) - _CERTAIN) / np.maximum(slopes, 1e-100)
    start = np.clip(cliff, low, high)
    half = np.maximum(high - start, 1e-300)[:, None] / 2
    z = start[:, None] + half * (1 + _NODES)
    margins = gaps[:, None] - (slopes[:, None] * z)[person]
    terms = np.add.reduceat(log_ndtr(margins), firsts) - z**2 / 2 + np.log(half) + np.log(_WEIGHTS)
    peak = terms.max(axis=1)
    rest = peak + np.log(np.exp(terms - peak[:, None]).sum(axis=1)) - _LOG_ROOT_2PI
    log = np.logaddexp(rest, log_ndtr(cliff))
    pulls = np.exp(terms - (log + _LOG_ROOT_2PI)[:, None])[person] * _mills(margins)
    return Chances(log, pulls.sum(axis=1), -np.add.reduceat((pulls * z[person]).sum(axis=1), firsts))


def _mills(x: Floats) -> Floats:
    """phi / Phi, accurate far into either tail."""
    return math.sqrt(2 / math.pi) / erfcx(-x / math.sqrt(2))


def _ends(gaps: Floats, person: Codes, slopes: Floats) -> tuple[Floats, Floats]:
    def margins(z: Floats) -> Floats:
        return gaps - (slopes * z)[person]

    def height(z: Floats) -> Floats:
        return np.bincount(person, log_ndtr(margins(z))) - z**2 / 2

    def rise(z: Floats, ratios: Floats) -> Floats:
        return -z - slopes * np.bincount(person, ratios)

    peak = np.zeros(len(slopes))
    for _ in range(_MOST_STEPS):
        ratios = _mills(at := margins(peak))
        bend = 1 + slopes**2 * np.bincount(person, np.clip(ratios * (ratios + at), 0, 1))
        step = rise(peak, ratios) / bend
        peak += step
        if np.max(step**2 * bend) < 1e-3:
            break

    # The bend is at least 1 everywhere and grows to the right, so both starts lie beyond their ends.
    floor = height(peak) - _DROP
    ends = [peak - math.sqrt(2 * _DROP), peak + np.sqrt(2 * _DROP / bend)]
    for end in ends:
        for _ in range(_MOST_STEPS):
            excess = np.maximum(floor - height(end), 0)
            if excess.max() < 3:
                break
            end += excess / rise(end, _mills(margins(end)))
    return ends[0], ends[1]
