"""Trends: speed and agreement beside nlme, or error rates in synthetic studies.

python -m benchmarks.trends [coverage | calibration | shapes] [STUDIES]
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import chdtrc, log_ndtr, ndtr, ndtri, stdtrit

from benchmarks.peers import run_r
from icc_app.assets import EXAMPLES
from icc_core.messages import FitError
from icc_core.tables.options import ReadOptions
from icc_core.tables.source import Source
from icc_core.tables.values.factor import Factor, Variable
from icc_core.trends.adjustment import adjustment_for
from icc_core.trends.analysis import fit_trends
from icc_core.trends.clock import natural_origin
from icc_core.trends.comparisons import compare_variances
from icc_core.trends.fit import contrasts, effects
from icc_core.trends.groups import GroupTrend, fit_groups
from icc_core.trends.lines import Lines, fit_lines
from icc_core.trends.reader import read_visits
from icc_core.trends.visits import Visits
from icc_core.values import Floats

Spreads = tuple[float, float, float, float]  # baseline SD, slope SD, correlation, error SD
Shape = Callable[[Floats], Floats]  # turns standard normal draws into others of mean 0 and SD 1

NORMAL, GLAUCOMA = (7, 0.4, -0.1, 1.6), (11, 1.2, -0.2, 1.6)
LIKE = (7, 1, 0, 1.6)
REPEATS = 5
NLME = f"""
library(nlme)
data$first <- as.numeric(data$group == data$group[1]); data$second <- 1 - data$first
fit <- function() lme(value ~ group * time, data = data, weights = varIdent(form = ~ 1 | group),
    random = list(subject = pdBlocked(list(~ 0 + first + first:time, ~ 0 + second + second:time))))
model <- fit()
seconds <- replicate({REPEATS}, sum(system.time(fit())[1:2]))
result <- data.frame(seconds = median(seconds), loglik = as.numeric(logLik(model)))
"""


def normal(draws: Floats) -> Floats:
    return draws


def skewed(draws: Floats) -> Floats:
    """Exponential, with the long tail below: skewness -2."""
    return 1 + log_ndtr(draws)


def long_tailed(draws: Floats) -> Floats:
    """Student's t on 5 df."""
    return stdtrit(5, ndtr(draws)) * 0.6**0.5


def few_fast(draws: Floats) -> Floats:
    """A tenth lie 5.8 SDs below the rest, and both parts are normal."""
    share = ndtr(draws)
    is_fast = share < 0.1
    within = ndtri(np.where(is_fast, share / 0.1, (share - 0.1) / 0.9))
    return within / 2 - (is_fast - 0.1) * (0.75 / 0.09) ** 0.5


def simulate(
    seed: int,
    sizes: Sequence[int],
    spreads: Sequence[Spreads],
    fewest_visits: int = 3,
    shapes: Sequence[Shape] = (normal, normal, normal),
) -> pd.DataFrame:
    """Groups whose mean line is 80 - time, seen about twice a year for up to 10 visits.

    `shapes` are those of the baselines, the slopes and the errors.
    """
    rng, parts = np.random.default_rng(seed), []
    for code, (size, (baseline, slope, correlation, error)) in enumerate(zip(sizes, spreads, strict=True)):
        subject = np.repeat(np.arange(size), rng.integers(fewest_visits, 11, size))
        visit = np.arange(len(subject)) - np.searchsorted(subject, subject)
        times = visit / 2 + (visit > 0) * rng.uniform(-0.15, 0.15, len(subject))
        counts = size, size, len(subject)
        first, second, noise = (
            shape(rng.standard_normal(n)) for shape, n in zip(shapes, counts, strict=True)
        )
        slopes = slope * (correlation * first + (1 - correlation**2) ** 0.5 * second) - 1
        values = 80 + baseline * first[subject] + slopes[subject] * times + error * noise
        names = subject + sum(sizes[:code])
        parts.append(pd.DataFrame({"subject": names, "group": f"g{code}", "time": times, "value": values}))
    return pd.concat(parts, ignore_index=True)


def full_model_loglik(table: pd.DataFrame) -> float:
    """From the data frame to the full model alone, which is the job that nlme is given."""
    visits = read_visits(
        table, ReadOptions(roles={name: name for name in ("subject", "time", "value", "group")})
    ).require()
    visits = visits.of_subjects(visits.counts > 0)
    lines = fit_lines(visits.time, visits.value, visits.subject.codes)
    return sum(model.loglik for model in fit_groups(visits.group.names, lines, visits.group.codes, 0.95)[1])


def cpu_seconds(work: Callable[[], object], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    return float(np.median(seconds))


def speed() -> None:
    table = pd.read_csv(EXAMPLES / "synthetic-nerve-fibre-thickness.csv")
    peer = run_r(NLME, table).iloc[0]
    print(f"REML log-likelihood: Intraclass {full_model_loglik(table):.5f}, nlme {peer.loglik:.5f}")
    print(f"160 subjects, CPU time: nlme's full model {peer.seconds * 1000:.0f} ms")
    jobs = {"full model": full_model_loglik, "whole analysis": lambda data: fit_trends(data, group="group")}
    for name, job in jobs.items():
        seconds = cpu_seconds(lambda job=job: job(table), REPEATS)
        print(f"  Intraclass's {name} {seconds * 1000:.1f} ms, {peer.seconds / seconds:.1f} times as fast")
    for subjects in (2_000, 20_000):
        large = simulate(1, [subjects // 2] * 2, [NORMAL, GLAUCOMA])
        source = Source("large.csv", large.round(2).to_csv(index=False).encode())
        timed = {name: cpu_seconds(lambda job=job, large=large: job(large), 1) for name, job in jobs.items()}
        timed["from CSV"] = cpu_seconds(lambda one=source: fit_trends(one, reference="g0"), 1)
        print(
            f"{subjects:,} subjects:", ", ".join(f"{name} {seconds:.2f} s" for name, seconds in timed.items())
        )


def two_eyes(seed: int, sizes: Sequence[int], shared: float = 0.8) -> pd.DataFrame:
    """Fellow eyes have the same visits, and `shared` of the variance of their lines."""
    table, rng = simulate(seed, sizes, [(0, 0, 0, 0)] * len(sizes)), np.random.default_rng([seed, 1])
    own, (baseline, slope, _, error) = rng.standard_normal((3, 2, sum(sizes))), LIKE
    eyes = []
    for side, name in enumerate(("left", "right")):
        level, rate = (shared**0.5 * own[2] + (1 - shared) ** 0.5 * own[side])[:, table.subject]
        values = table.value + baseline * level + slope * rate * table.time + rng.normal(0, error, len(table))
        eyes.append(
            table.assign(patient=table.subject, eye=name, subject=2 * table.subject + side, value=values)
        )
    return pd.concat(eyes, ignore_index=True)


def fellow_eyes(seed: int, patients: int) -> pd.DataFrame:
    """One eye of each patient is in each group."""
    return two_eyes(seed, [patients]).assign(group=lambda table: np.where(table.eye == "left", "g0", "g1"))


def by_age(seed: int, size: int) -> pd.DataFrame:
    """People enter at 40 to 80. Each falls by 1 a year, but an older entrant starts no lower."""
    table = simulate(seed, [size], [(7, 0.3, 0, 1.6)])
    return table.assign(
        time=table.time + np.random.default_rng([seed, 1]).uniform(40, 80, size)[table.subject]
    )


def confounded(seed: int, sizes: Sequence[int]) -> pd.DataFrame:
    """The second group is 10 years older, and each year of age adds -0.3 to baseline and -0.05 to slope."""
    table = simulate(seed, sizes, [LIKE] * len(sizes))
    age = np.random.default_rng([seed, 1]).normal(60, 10, sum(sizes))[table.subject] + 10 * (
        table.group == "g1"
    )
    return table.assign(age=age, value=table.value - (age - 60) * (0.3 + 0.05 * table.time))


def prepared(table: pd.DataFrame, origin: str | None = None) -> tuple[Visits, Lines]:
    """The visits and their lines, without the reader."""
    subjects = table.groupby("subject").first()

    def factor(labels: pd.Series) -> Factor:
        codes, names = pd.factorize(labels, sort=True)
        return Factor(codes, tuple(map(str, names)))

    visits = Visits(
        *(table.time.to_numpy(), table.value.to_numpy(), factor(table.subject), factor(subjects.group)),
        cluster=factor(subjects.patient) if "patient" in table else None,
        covariates=(Variable("age", subjects.age.to_numpy()),) if "age" in table else (),
    )
    visits = visits.counted_from(origin or natural_origin(visits)).of_subjects(visits.counts > 0)
    return visits, fit_lines(visits.time, visits.value, visits.subject.codes)


def _outcomes(table: pd.DataFrame, origin: str | None, with_ratios: bool) -> dict[str, float]:
    """For one study of like groups. It skips the fits that are not measured."""
    (visits, lines), subjects = prepared(table, origin), table.groupby("subject").first()
    adjustment = adjustment_for(visits, visits.covariates)
    groups, full = fit_groups(visits.group.names, lines, visits.group.codes, 0.95, adjustment)
    first, between = groups[0], contrasts(groups, full, adjustment)
    found = {f"p < 0.05: equal mean {key}": one.test.p < 0.05 for key, one in between.items()}
    if with_ratios:
        models = compare_variances(lines, groups, full, adjustment)[0]
        tested = {key: one for key, one in models.items() if key not in ("full", "no_slope_variance")}
        found["a simpler model not converged"] = not all(one.converged for one in models.values())
        found |= {f"p < 0.05: {key}": one.p < 0.05 for key, one in tested.items()}
        found["p < 0.05: mean of these five"] = np.mean([one.p < 0.05 for one in tested.values()])
        return (
            found
            | _spreads_covered(groups)
            | {
                "the same, uncorrected": np.mean(
                    [chdtrc(one.df, one.statistic) < 0.05 for one in tested.values()]
                )
            }
        )
    truth = -1 - 0.05 * (subjects.age.mean() - 60) if "age" in table else -1
    icc = LIKE[0] ** 2 / (LIKE[0] ** 2 + LIKE[3] ** 2)
    intervals = {"mean slope": (first.slope.ci, truth), "baseline ICC": (first.icc(0).ci, icc)}
    if len(groups) > 1 and "age" not in table:
        intervals["the other group's mean slope"] = groups[1].slope.ci, truth
    if "age" in table:
        intervals["age on slope"] = effects(full[0], adjustment, 0.95)["age"].slope.ci, -0.05
    found |= {
        f"covered: {key}": ci.low <= at <= ci.high for key, (ci, at) in intervals.items() if ci.low < ci.high
    }
    return found | {"bias of the slope, as a share of it": (first.slope.estimate - truth) / truth}


def _spreads_covered(groups: Sequence[GroupTrend]) -> dict[str, list[bool]]:
    """In each group that has intervals. Slope reliability is for six half-yearly visits."""
    (baseline, slope, _, error), squares, found = LIKE, 4.375, defaultdict(list)
    for group in (one for one in groups if not one.on_boundary):
        for key, (bounded, truth) in {
            "baseline SD": (group.sd_intercept, baseline),
            "slope SD": (group.sd_slope, slope),
            "error SD": (group.sd_error, error),
            "baseline ICC": (group.icc(0), baseline**2 / (baseline**2 + error**2)),
            "slope reliability": (
                group.slope_reliability(squares),
                slope**2 / (slope**2 + error**2 / squares),
            ),
            "mean baseline": (group.intercept, 80),
            "mean slope": (group.slope, -1),
        }.items():
            found[f"covered: {key}"].append(bounded.ci.low <= truth <= bounded.ci.high)
    return found


def _tally(
    name: str,
    draw: Callable[[int], pd.DataFrame],
    studies: int,
    origin: str | None = None,
    with_ratios: bool = False,
) -> None:
    seen, start = defaultdict(list), time.process_time()
    for seed in range(studies):
        try:
            outcomes = {"no result": False, **_outcomes(draw(seed), origin, with_ratios)}
        except FitError:
            outcomes = {"no result": True}
        for key, happened in outcomes.items():
            seen[key].extend(np.atleast_1d(happened))
    print(f"{name}, in {studies} synthetic studies ({time.process_time() - start:.0f} s)")
    for key, happened in seen.items():
        print(f"  {key}: {np.mean(happened):.1%} of {len(happened)}", flush=True)


def coverage(studies: int) -> None:
    few = studies // 4  # are enough to show what the allowance is worth
    _tally("Age as time, 60 people", lambda seed: by_age(seed, 60), studies)
    _tally("The same, from time 0", lambda seed: by_age(seed, 60), few, "zero")
    _tally("Two eyes, 30 + 30 patients", lambda seed: two_eyes(seed, [30, 30]), studies)
    _tally("The same, as independent", lambda seed: two_eyes(seed, [30, 30]).drop(columns="patient"), few)
    _tally("An eye in each group, 30 patients", lambda seed: fellow_eyes(seed, 30), 3 * studies)
    _tally("Two eyes, 10 patients", lambda seed: two_eyes(seed, [10]), studies)
    _tally("A covariate, 30 + 30", lambda seed: confounded(seed, [30, 30]), studies)
    _tally("The same, unadjusted", lambda seed: confounded(seed, [30, 30]).drop(columns="age"), few)


def calibration(studies: int) -> None:
    def small(seed: int) -> pd.DataFrame:
        return simulate(seed, [10, 20], [LIKE] * 2)

    _tally("10 + 20", small, studies, with_ratios=True)
    _tally("Two eyes, 15 + 15 patients", lambda seed: two_eyes(seed, [15, 15]), studies, with_ratios=True)
    _tally("10 + 20, means alone", small, 8 * studies)


def shapes(studies: int) -> None:
    irregular = skewed, skewed, long_tailed
    for name, sizes, own in (
        ("Normal", [30, 30], (normal,) * 3),
        ("Skewed, with t errors", [10, 20], irregular),
        ("Skewed, with t errors", [30, 30], irregular),
        ("Skewed, with t errors", [100, 100], irregular),
        ("A tenth fall fast", [30, 30], (normal, few_fast, normal)),
    ):
        draw = partial(simulate, sizes=sizes, spreads=[LIKE] * 2, shapes=own)
        _tally(f"{name}, {sizes[0]} + {sizes[1]}", draw, studies, with_ratios=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        jobs = {"coverage": (coverage, 800), "calibration": (calibration, 400), "shapes": (shapes, 500)}
        job, usual = jobs[sys.argv[1]]
        job(int(sys.argv[2]) if sys.argv[2:] else usual)
    else:
        speed()
