"""How many fitted SDs hold 95% of new differences. In a small study that is more than 1.96."""

import math

from icc_core.inference import t_quantile
from icc_core.methods.pairs import Pairs
from icc_core.reliability.bland_altman import design_effect
from icc_core.values import Floats

SHARE_HELD = 0.95


def independent_pairs(pairs: Pairs, scores: Floats) -> float:
    """How many would give the mean and the SD of the standardised differences as precisely."""
    effect = max(design_effect(one, pairs.group) for one in (scores, scores**2))
    return max(len(pairs) / effect, pairs.groups)


def prediction_reach(pairs: float, terms: int) -> float:
    """From so many independent pairs, where the bias and the SD each have so many terms.

    One term gives the textbook's prediction limits. At an average size, a line is half as precise as a
    constant, which halves the pairs behind the bias and the df behind the SD. It is rounded as it is
    printed, so that a reader can work out the same limits.

    >>> [prediction_reach(20, 1), prediction_reach(20, 2), prediction_reach(10_000, 2)]
    [2.14, 2.37, 1.96]
    """
    return round(float(t_quantile(pairs / terms - 1, SHARE_HELD)) * math.sqrt(1 + terms / pairs), 2)
