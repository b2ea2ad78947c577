"""Whether the intervals of biomarkers hold on synthetic data whose logs are not normal.

python -m benchmarks.biomarkers_irregular [plain] [adjusted] [censored] [spot]
"""

import sys
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.biomarkers import with_covariate
from icc_core.biomarkers.analysis import biomarker_icc
from icc_core.biomarkers.estimators import Partition
from icc_core.biomarkers.samples import Samples
from icc_core.biomarkers.spot import SpotResult, spot_levels
from icc_core.biomarkers.survey import Survey
from icc_core.tables.values.factor import Factor
from icc_core.values import Floats

Draw = Callable[[np.random.Generator, int], Floats]  # with a variance of 1

SIZES = (30, 150)
STUDIES = {"plain": 1000, "adjusted": 1000, "censored": 500}
SURVEYS, UNDETECTED = 200, 0.3


def normal(random: np.random.Generator, count: int) -> Floats:
    return random.normal(size=count)


def heavy(random: np.random.Generator, count: int) -> Floats:
    return random.standard_t(5, count) * 0.6**0.5


def skewed(random: np.random.Generator, count: int) -> Floats:
    return (random.gamma(2, size=count) - 2) / 2**0.5


def shifted(share: float, distance: float) -> Draw:
    """Normal, but with this share raised by so many SDs."""
    sd = (1 + share * (1 - share) * distance**2) ** 0.5
    return lambda random, count: (random.normal(size=count) + distance * (random.random(count) < share)) / sd


# The people's levels, the errors, and the true ICC.
KINDS: dict[str, tuple[Draw, Draw, float]] = {
    "Log-normal": (normal, normal, 0.5),
    "Heavy-tailed levels": (heavy, normal, 0.7),
    "Heavy-tailed errors": (normal, heavy, 0.5),
    "Skewed levels": (skewed, normal, 0.7),
    "Skewed errors": (normal, skewed, 0.5),
    "Both skewed": (skewed, skewed, 0.3),
    "Two modes": (shifted(0.2, 4), normal, 0.8),
    "Contaminated samples": (normal, shifted(0.03, 5), 0.5),
}


def irregular_samples(kind: str, people: int, seed: int) -> Samples:
    """Each person has 2 to 4 samples."""
    levels, errors, icc = KINDS[kind]
    random = np.random.default_rng([seed, people])
    person = np.repeat(np.arange(people), random.integers(2, 5, people))
    logs = icc**0.5 * levels(random, people)[person] + (1 - icc) ** 0.5 * errors(random, len(person))
    return Samples(np.exp(logs), np.zeros(len(logs), bool), Factor(person, tuple(map(str, range(people)))))


def fitted(fit: str, samples: Samples, seed: int) -> Partition:
    if fit == "adjusted":
        adjusted = biomarker_icc(with_covariate(samples, seed)).adjusted
        assert adjusted is not None
        return adjusted.partition
    lod = float(np.quantile(samples.value, UNDETECTED)) if fit == "censored" else None
    return biomarker_icc(samples, lod=lod).partition


def report(fit: str, kind: str, people: int) -> None:
    icc = KINDS[kind][2]
    fits = [fitted(fit, irregular_samples(kind, people, seed), seed) for seed in range(STUDIES[fit])]
    low, high = np.array([(one.textbook_ci, one.ci) for one in fits]).T
    textbook, reported = np.mean((low <= icc) & (icc <= high), axis=1)
    widths = np.median(high - low, axis=1)
    print(
        f"{fit}, {kind}, {people} people: covers {reported:.1%}, textbook {textbook:.1%}; "
        f"widened in {np.mean([bool(one.widened_for) for one in fits]):.0%}, median width "
        f"{widths[1] / widths[0]:.2f} times; bias {np.mean([one.icc for one in fits]) - icc:+.3f}",
        flush=True,
    )


def spot_survey(kind: str, people: int, seed: int) -> tuple[Samples, Floats]:
    """One sample from each person, and the logs of their long-term geometric means."""
    levels, errors, icc = KINDS[kind]
    random = np.random.default_rng([seed, people, 1])
    truth = icc**0.5 * levels(random, people)
    logs = truth + (1 - icc) ** 0.5 * errors(random, people)
    person = Factor(np.arange(people), tuple(map(str, range(people))))
    mean_error = (1 - icc) ** 0.5 * errors(np.random.default_rng(0), 10**5).mean()
    return Samples(np.exp(logs), np.zeros(people, bool), person), truth + mean_error


def report_spot(kind: str, people: int, undetected: float) -> None:
    """The share above a limit, which is truly 5%, its coverage, and that of the top tenth's own levels.

    The borrowed ICC has a standard error of 0.07 on Fisher's scale.
    """
    limit, found = float(np.exp(np.quantile(spot_survey(kind, 400_000, 0)[1], 0.95))), []
    for seed in range(SURVEYS):
        samples, truth = spot_survey(kind, people, seed)
        z = np.arctanh(KINDS[kind][2]) + 0.07 * np.random.default_rng([seed, 2]).normal()
        icc, low, high = np.tanh(z + 0.07 * np.array([0, -1.96, 1.96])).tolist()
        survey = Survey.of_samples(
            samples, float(np.quantile(samples.value, undetected)) if undetected else None
        )
        result = spot_levels(survey, icc, (low, high), limit=limit)
        summary = Survey.of_summary(survey.gm, survey.gsd, people)
        top = np.argsort(samples.value)[-people // 10 :: people // 100]
        fits = result, replace(result, survey=summary)
        found.append([_spot_outcomes(one, samples.value[top], np.exp(truth[top])) for one in fits])
    own, lognormal = (", ".join(f"{one:.1%}" for one in row) for row in np.mean(found, axis=0))
    print(
        f"spot, {kind}, {people} people, {undetected:.0%} undetected: {own}; as lognormal {lognormal}",
        flush=True,
    )


def _spot_outcomes(result: SpotResult, spots: Floats, levels: Floats) -> tuple[float, ...]:
    share, own = result.shares_above()["long_term"], result.long_term(spots)
    is_held = (own.low <= levels) & (levels <= own.high)
    return share.estimate, share.ci.low <= 0.05 <= share.ci.high, float(is_held.mean())


if __name__ == "__main__":
    for name in sys.argv[1:] or [*STUDIES, "spot"]:
        for each in KINDS:
            if name == "spot":
                for size, hidden in ((200, 0), (2000, 0), (2000, UNDETECTED)):
                    report_spot(each, size, hidden)
            else:
                for size in SIZES:
                    report(name, each, size)
