"""How the differences behave: whether they grow or drift with size, and how far from normal they are."""

import math
from dataclasses import dataclass

import numpy as np

from icc_core.methods.pairs import Pairs
from icc_core.ranks import mid_ranks
from icc_core.reliability.bland_altman import design_effect
from icc_core.values import Codes, Floats

# Where the error is constant, twice the log likelihood ratio passes this in at most 5% of studies.
RATIO_EVIDENCE = 2.7
# Over a wider range than this factor, a wrong constant band does much harm, so it must earn its place.
WIDE_RANGE = 2.0  # from one SD below the mean of the log sizes to one above
WILD = 4.0  # mean absolute deviations, or about 3 SDs
# A departure must be beyond chance, and also large enough to matter: in a big study any is beyond chance.
CLEAR_Z, LIKELY_Z = 2.81, 1.96
DRIFT_CORRELATION = 0.35
SPREAD_FACTOR = 1.25  # between the lowest and the highest third
SKEWNESS, KURTOSIS = 1.0, 2.0
SKEWNESS_Z, KURTOSIS_Z = 3.0, 4.5  # sample kurtosis has a long upper tail
FEWEST_TO_JUDGE = 10
_NORMAL_DISPERSION = math.pi / 2 - 1  # the squared CV of the size of a normal error
_ROUNDING = 1e-11


@dataclass(frozen=True)
class Shape:
    drifts: bool = False  # the bias changes with size
    fans: bool = False  # the spread does
    is_far_from_normal: bool = False

    @property
    def follows_size(self) -> bool:
        return self.drifts or self.fans


def shape_of(pairs: Pairs, log: bool) -> Shape:
    differences = pairs.differences(log)
    size = np.log(pairs.x) + np.log(pairs.y) if log else pairs.size
    if _is_flat(differences, 1 if log else np.abs(size).max()) or _is_flat(size, np.abs(size).max()):
        return Shape()
    rank = mid_ranks(size)
    drift, drift_z = _correlation(mid_ranks(differences), rank, pairs.group)
    distance = _distances(differences, size)
    # Where ratios are impossible, this is the only test for error that grows.
    needed = CLEAR_Z if pairs.is_positive else LIKELY_Z
    thirds = np.quantile(rank, [1 / 3, 2 / 3])
    least, most = sorted([distance[rank <= thirds[0]].mean(), distance[rank >= thirds[1]].mean()])
    return Shape(
        drifts=abs(drift) > DRIFT_CORRELATION and drift_z > CLEAR_Z,
        fans=bool(most > SPREAD_FACTOR * least) and _correlation(distance, rank, pairs.group)[1] > needed,
        is_far_from_normal=is_far_from_normal(differences, pairs.group),
    )


def favours_ratios(pairs: Pairs) -> bool:
    """Whether limits in proportion to size fit better than constant ones: clearly so, in a narrow range."""
    return _lead_of_ratios(pairs) > 0 if _is_wide(pairs) else _evidence_of_growth(pairs) > RATIO_EVIDENCE


def calls_for_ratios(pairs: Pairs) -> bool:
    """The same, but over a wide range a doubt goes to the ratios, as a wrong constant band does more harm."""
    return _lead_of_ratios(pairs) > -RATIO_EVIDENCE if _is_wide(pairs) else favours_ratios(pairs)


def has_even_spread(pairs: Pairs) -> bool:
    """Around a line. Over a wide range the data must show that it has, since a mistake there costs more."""
    most = -RATIO_EVIDENCE if _is_wide(pairs) else RATIO_EVIDENCE
    return _evidence_of_growth(pairs) <= most and not shape_of(pairs, log=False).fans


def _is_wide(pairs: Pairs) -> bool:
    if not pairs.is_positive or pairs.groups < FEWEST_TO_JUDGE:
        return False
    return 2 * _tamed_sd(np.log(pairs.size)) > math.log(WIDE_RANGE)


def _lead_of_ratios(pairs: Pairs) -> float:
    """Twice the log likelihood ratio of the two bands as drawn. Lines fitted first would use up few pairs."""
    size, differences = pairs.size, pairs.differences()
    if _is_flat(differences, size.max()):
        return -math.inf
    if _is_flat(differences / size, 1):
        return math.inf
    gain = math.log(_tamed_sd(differences) / _tamed_sd(differences / size)) - np.log(size).mean()
    return float(2 * len(size) * gain)


def _evidence_of_growth(pairs: Pairs) -> float:
    """Twice the log likelihood ratio of an SD in proportion to size, over a constant one.

    The likelihood is that of absolute residuals, which one wild value sways less than it does squares.
    """
    size, differences = pairs.size, pairs.differences()
    if not pairs.is_positive or _is_flat(differences, size.max()) or _is_flat(size, size.max()):
        return -math.inf
    if _is_flat(differences / size, 1):
        return math.inf
    constant, relative = _distances(differences, size), _distances(differences / size, 1 / size)
    if constant.mean() <= _ROUNDING * size.max() or not relative.any():
        return -math.inf
    logs = np.log(size)
    gain = 2 * len(size) * (math.log(constant.mean() / relative.mean()) - logs.mean())
    relative /= relative.mean()
    effect = design_effect((relative - 1) * (logs - logs.mean()), pairs.group)
    return float(gain / (max(relative.var(), _NORMAL_DISPERSION) * effect))


def _tamed_sd(values: Floats) -> float:
    """With any wild value drawn in."""
    centred = values - np.median(values)
    most = WILD * np.abs(centred).mean()
    return float(np.clip(centred, -most, most).std(ddof=1))


def is_far_from_normal(values: Floats, group: Codes) -> bool:
    if not values.std():
        return False
    scores = (values - values.mean()) / values.std()
    n = len(scores) / design_effect(scores, group)
    is_skewed = abs(np.mean(scores**3)) > max(SKEWNESS, SKEWNESS_Z * math.sqrt(6 / n))
    return bool(is_skewed or np.mean(scores**4) - 3 > max(KURTOSIS, KURTOSIS_Z * math.sqrt(24 / n)))


def _is_flat(values: Floats, size: float) -> bool:
    return bool(np.ptp(values) <= _ROUNDING * size)


def _distances(values: Floats, along: Floats) -> Floats:
    """From the least-squares line, each enlarged for its own pull on that line."""
    offset = (along - along.mean()) / along.std()
    residuals = values - values.mean() - offset * np.mean(offset * values)
    return np.abs(residuals) / np.sqrt(np.maximum(1 - (1 + offset**2) / len(values), _ROUNDING))


def _correlation(a: Floats, b: Floats, group: Codes) -> tuple[float, float]:
    """With the size of its z statistic, allowing for repeated pairs."""
    if not (a.std() and b.std()):
        return 0.0, 0.0
    products = (a - a.mean()) * (b - b.mean()) / (a.std() * b.std())
    r = float(products.mean())
    return r, abs(r) * math.sqrt((len(a) - 1) / design_effect(products, group))
