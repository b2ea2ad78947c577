"""Trends: speed and agreement beside nlme, or with `calibration`, error rates in synthetic studies.

python -m benchmarks.trends [calibration [STUDIES]]
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from benchmarks.peers import run_r
from icc_app.assets import EXAMPLES
from icc_core.messages import FitError
from icc_core.tables.options import ReadOptions
from icc_core.tables.source import Source
from icc_core.trends.analysis import fit_trends
from icc_core.trends.groups import fit_group
from icc_core.trends.lines import fit_lines
from icc_core.trends.reader import read_visits

Spreads = tuple[float, float, float, float]  # baseline SD, slope SD, correlation, error SD

NORMAL, GLAUCOMA = (7, 0.4, -0.1, 1.6), (11, 1.2, -0.2, 1.6)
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


def simulate(
    seed: int, sizes: Sequence[int], spreads: Sequence[Spreads], fewest_visits: int = 3
) -> pd.DataFrame:
    """Groups whose mean line is 80 - time, seen about twice a year for up to 10 visits."""
    rng, parts = np.random.default_rng(seed), []
    for code, (size, (baseline, slope, correlation, error)) in enumerate(zip(sizes, spreads, strict=True)):
        subject = np.repeat(np.arange(size), rng.integers(fewest_visits, 11, size))
        visit = np.arange(len(subject)) - np.searchsorted(subject, subject)
        times = visit / 2 + (visit > 0) * rng.uniform(-0.15, 0.15, len(subject))
        first, second = rng.standard_normal((2, size))
        slopes = slope * (correlation * first + (1 - correlation**2) ** 0.5 * second) - 1
        values = 80 + baseline * first[subject] + slopes[subject] * times + rng.normal(0, error, len(subject))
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
    groups = enumerate(visits.group.names)
    return sum(fit_group(name, lines, visits.group.codes == code, 0.95).model.loglik for code, name in groups)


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
        timed["from CSV"] = cpu_seconds(
            lambda one=source: fit_trends(read_visits(one, ReadOptions()).require()), 1
        )
        print(
            f"{subjects:,} subjects:", ", ".join(f"{name} {seconds:.2f} s" for name, seconds in timed.items())
        )


def _outcomes(table: pd.DataFrame, truth: Spreads) -> dict[str, bool]:
    """For one study with two like groups: which true hypotheses were rejected, and which limits missed."""
    fit = fit_trends(table, group="group").fit
    first, (baseline, slope, correlation, error) = fit.groups[0], truth
    tests = [key for key in fit.models if key.startswith("common")]
    tests += ["no_correlation"] * (correlation == 0) + ["no_slope_variance"] * (slope == 0)
    intervals = {
        "mean slope": (first.slope.ci, -1),
        "slope SD": (first.sd_slope.ci, slope),
        "baseline ICC": (first.icc(0).ci, baseline**2 / (baseline**2 + error**2)),
    }
    return {
        "a group on a boundary": any(group.on_boundary for group in fit.groups),
        "a simpler model not converged": not all(model.converged for model in fit.models.values()),
        **{f"p < 0.05: equal mean {key}": one.test.p < 0.05 for key, one in fit.contrasts.items()},
        **{f"p < 0.05: {key}": fit.models[key].p < 0.05 for key in tests},
        **{
            f"95% CI missed: {key}": not ci.low <= value <= ci.high
            for key, (ci, value) in intervals.items()
            if np.isfinite(ci.low)
        },
    }


def calibration(studies: int) -> None:
    cases = {
        "30 + 30": ([30, 30], (7, 1, 0, 1.6)),
        "30 + 30, slope SD 0": ([30, 30], (7, 0, 0, 1.6)),
        "30 + 30, correlation 1": ([30, 30], (7, 1, 1, 1.6)),
        "10 + 20": ([10, 20], (7, 1, 0, 1.6)),
    }
    for name, (sizes, truth) in cases.items():
        seen = defaultdict(list)
        for seed in range(studies):
            try:
                outcomes = {"no result": False, **_outcomes(simulate(seed, sizes, [truth] * 2), truth)}
            except FitError:
                outcomes = {"no result": True}
            for key, happened in outcomes.items():
                seen[key].append(happened)
        print(f"{name}, in {studies} synthetic studies")
        for key, happened in seen.items():
            print(f"  {key}: {np.mean(happened):.1%} of {len(happened)}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["calibration"]:
        calibration(int(sys.argv[2]) if sys.argv[2:] else 200)
    else:
        speed()
