"""The four kinds of limits of agreement, and the choice among them."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from icc_core.display import ShortRepr
from icc_core.messages import InputError, listed
from icc_core.methods.estimate import Estimate, estimate_of
from icc_core.methods.feasibility import check_positive
from icc_core.methods.pairs import Pairs, averaged
from icc_core.methods.percentiles import FEWEST_FOR_PERCENTILES, TAIL, pairs_for_intervals, percentile
from icc_core.methods.prediction import independent_pairs, prediction_reach
from icc_core.methods.shape import Shape, calls_for_ratios, is_far_from_normal, shape_of
from icc_core.methods.sloping import FEWEST_FOR_SLOPING, SlopingLimits, sloping_limits
from icc_core.reliability.bland_altman import REACH, Agreement, limits_of_agreement
from icc_core.values import Floats, plain

LimitKind = Literal["constant", "ratio", "regression", "percentile"]

ENOUGH_FOR_USUAL_REACH = 40  # independent pairs, from which 1.96 fitted SDs hold 94% of new differences


@dataclass(frozen=True, eq=False)
class Limits(ShortRepr):
    """Test minus reference or, as ratios, test over reference. Sloping ones are given at the median size."""

    kind: LimitKind
    are_ratios: bool
    bias: Estimate
    lower: Estimate
    upper: Estimate
    sd: float  # of single differences, or of the logarithms of ratios
    reach: float | None  # how many SDs lie between the bias and a limit, but for percentiles
    shape: Shape  # of what the limits leave unexplained
    median: Estimate | None = None  # beside percentile limits
    sloping: SlopingLimits | None = None
    size: float | None = None  # where sloping limits were read off

    def at(self, sizes: Floats) -> Floats:
        """By line (bias, lower, upper), then by estimate and confidence limit, then by size."""
        if self.sloping:
            return self.sloping.at(sizes)
        lines = np.array([[one.estimate, *one.ci] for one in (self.bias, self.lower, self.upper)])
        return np.repeat(lines[:, :, None], len(sizes), axis=2)

    def to_dict(self) -> dict[str, Any]:
        names = ("kind", "lower", "upper", "sd", "median", "size", "reach")
        equations = self.sloping.equations if self.sloping else None
        return plain({name: getattr(self, name) for name in names} | {"equations": equations})


def possible_kinds(pairs: Pairs) -> list[LimitKind]:
    can: dict[LimitKind, bool] = {
        "constant": True,
        "ratio": pairs.is_positive,
        "regression": pairs.groups >= FEWEST_FOR_SLOPING and bool(np.ptp(pairs.size) > 0),
        "percentile": len(pairs) >= FEWEST_FOR_PERCENTILES,
    }
    return [kind for kind, is_possible in can.items() if is_possible]


def fit_limits(pairs: Pairs, kind: LimitKind | None, log: bool, confidence: float) -> Limits:
    """With no `kind`, the simplest that fits.

    Constant limits are the convention's 1.96 SD out, and on a `log` scale they are ratios. Other ratios, like
    sloping limits, allow for a small study.
    """
    if log or kind == "ratio":
        check_positive(pairs)
    as_ratios = log or kind == "ratio"
    if kind is None:
        kind, as_ratios = _simplest(pairs, log)
    elif kind not in possible_kinds(pairs):
        raise InputError(_why_impossible(pairs, kind, confidence))
    if kind == "regression":
        return _sloping(pairs, confidence)
    found, back = normal_limits(pairs, as_ratios, confidence), np.exp if as_ratios else np.asarray
    bias, shape = Estimate(found.bias, found.bias_ci).mapped(back), shape_of(pairs, as_ratios)
    if kind == "percentile":
        lower, median, upper = (
            percentile(pairs, pairs.differences(as_ratios), share, confidence).mapped(back)
            for share in (TAIL, 0.5, 1 - TAIL)
        )
        return Limits(kind, as_ratios, bias, lower, upper, found.sd, None, shape, median)
    reach = _reach_of_ratios(pairs, found) if as_ratios and not log else REACH
    lower, upper = (
        estimate_of(limit, min(ci.low, limit), max(ci.high, limit)).mapped(back)
        for limit, ci in (
            (found.bias - reach * found.sd, found.low_ci),
            (found.bias + reach * found.sd, found.high_ci),
        )
    )
    return Limits("ratio" if as_ratios else "constant", as_ratios, bias, lower, upper, found.sd, reach, shape)


def _reach_of_ratios(pairs: Pairs, found: Agreement) -> float:
    independent = independent_pairs(pairs, pairs.differences(log=True) - found.bias)
    return REACH if independent >= ENOUGH_FOR_USUAL_REACH else prediction_reach(independent, terms=1)


def normal_limits(pairs: Pairs, log: bool, confidence: float) -> Agreement:
    if pairs.repeats == "replicates":
        (x, of_x), (y, of_y) = pairs.averaged("reference", log), pairs.averaged("test", log)
        return limits_of_agreement(y - x, [of_x, of_y], pairs.cluster, confidence)
    differences, repeats = averaged(pairs.differences(log), pairs.subject)
    return limits_of_agreement(differences, [repeats], pairs.cluster, confidence)


def _simplest(pairs: Pairs, log: bool) -> tuple[LimitKind, bool]:
    as_ratios, possible = log or calls_for_ratios(pairs), possible_kinds(pairs)
    shape = shape_of(pairs, as_ratios)
    if shape.follows_size and not log and "regression" in possible:
        return "regression", False
    return "percentile" if shape.is_far_from_normal and "percentile" in possible else "constant", as_ratios


def _sloping(pairs: Pairs, confidence: float) -> Limits:
    lines, middle = sloping_limits(pairs, confidence), float(np.median(pairs.size))
    bias, lower, upper = (estimate_of(*line) for line in lines.at(np.array([middle]))[:, :, 0])
    shape = Shape(is_far_from_normal=is_far_from_normal(lines.scores(pairs), pairs.group))
    sd = float(np.interp(middle, lines.span, lines.ends[0, 2:]))
    return Limits("regression", False, bias, lower, upper, sd, lines.reach, shape, sloping=lines, size=middle)


def _why_impossible(pairs: Pairs, kind: str, confidence: float) -> str:
    if kind == "percentile":
        return (
            f"Percentile limits need at least {FEWEST_FOR_PERCENTILES} pairs, and "
            f"{pairs_for_intervals(confidence)} for their intervals, but there are {len(pairs)}. "
            "Choose another kind of limits."
        )
    if kind == "regression":
        return (
            f"Limits that follow the size need at least {FEWEST_FOR_SLOPING} independent subjects of "
            f"different sizes, and there are {pairs.groups}. Choose another kind of limits."
        )
    return f'"{kind}" is no kind of limits. There are {listed(get_args(LimitKind))}.'


def residuals(pairs: Pairs, limits: Limits) -> Floats:
    """What normal limits take to be normal."""
    return limits.sloping.scores(pairs) if limits.sloping else pairs.differences(limits.are_ratios)
