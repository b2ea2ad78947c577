"""Bias and coverage with values below detection, on synthetic studies (about 3 minutes).

python -m benchmarks.mixtures_detection [--studies N]
python -m benchmarks.mixtures_detection --misfit       exposures that are not log-normal (about 10 minutes)
python -m benchmarks.mixtures_detection --confounder   a covariate with two modes (about a minute)
python -m benchmarks.mixtures_detection --bkmr         BKMR's intervals (about 6 minutes)

Each study is analysed three ways: with the model, with LOD/√2, and before anything was hidden.
"""

import argparse
import time
from collections import defaultdict
from dataclasses import replace
from itertools import product
from unittest import mock

import numpy as np
from scipy import stats
from scipy.special import ndtr, ndtri
from threadpoolctl import threadpool_limits

from icc_core.mixtures.analysis import fit_method
from icc_core.mixtures.bkmr import fit as chains
from icc_core.mixtures.design import build_design
from icc_core.mixtures.outcome_regression import regress_outcome
from icc_core.mixtures.panel import Concentration, ExposurePanel
from icc_core.mixtures.tuning import Tuning
from icc_core.tables.values.factor import Variable
from tests.support.mixture_studies import GROUPS, limit_for, study

QUICK_WQS = {"splits": 6, "bootstraps": 5}


def independent(seed, slope):
    """300 people, six independent exposures and no covariates."""
    *logs, noise = np.random.default_rng(seed).normal(size=(7, 300))
    return dict(zip(GROUPS, np.exp(logs), strict=True)), slope * logs[0] + noise, ()


def confounded(seed, slope):
    """300 people, six exposures in two correlated families, and age and sex."""
    table = study(seed, 300, lambda logs: slope * logs.a1)
    male = (table.sex == "male").to_numpy(float)
    covariates = (Variable("age", table.age.to_numpy()), Variable("sex", male, ("female", "male")))
    return {name: table[name].to_numpy() for name in GROUPS}, table.score.to_numpy(), covariates


def wide(seed, slope):
    """200 people, and twenty exposures correlated 0.5."""
    *own, shared, noise = np.random.default_rng(seed).normal(size=(22, 200))
    logs = (np.array(own) + shared) / 2**0.5
    return {f"a{at + 1}": np.exp(one) for at, one in enumerate(logs)}, slope * logs[0] + noise, ()


# The study, each exposure's share below detection, the slope on log a1, and the share of the studies to run.
SCENARIOS = (
    (independent, {"a1": 0.6}, 1, 1),
    (confounded, {"a1": 0.6}, 1, 0.8),
    (confounded, {"a1": 0.6, "a2": 0.6, "b1": 0.3}, 1, 0.6),
    (wide, {"a1": 0.6}, 1, 0.5),
    (confounded, {"a1": 0.6, "a2": 0.6}, 0, 0.2),
)


def panel_of(exposures, outcome, covariates, shares):
    def measured(name):
        values, limit = exposures[name], limit_for(shares.get(name, 0))
        return Concentration(name, np.maximum(values, limit), below=values < limit)

    rows = ("",) * len(outcome)
    return ExposurePanel(Variable("score", outcome), tuple(map(measured, exposures)), covariates, rows)


def measure(design, slope, with_methods):
    """The health model on all the log exposures, and least squares on what the lasso and BKMR use."""
    effects, test = regress_outcome(design, design.exposures, design.completed(), 0.95)
    on_expected = np.linalg.lstsq(np.column_stack([design.x, design.basis]), design.y)[0]
    own, other = effects["a1"], effects["a2"]
    found = {
        "slope": own.beta,
        "covers": own.ci.low <= slope <= own.ci.high,
        "a2's slope": other.beta,
        "a2 covers 0": other.ci.low <= 0 <= other.ci.high,
        "F test rejects": test.p < 0.05,
        "slope on expected values": on_expected[0],
    }
    if with_methods:
        index = fit_method(design, "wqs", Tuning(**QUICK_WQS))
        found |= {"WQS slope": index.beta, "WQS claims": index.found}
        found["PC1 slope"] = fit_method(design, "pca", Tuning(components=1)).health["PC1"].beta
    return found


def main(studies):
    for draw, shares, slope, portion in SCENARIOS:
        tally, start, count = defaultdict(list), time.process_time(), round(portion * studies)
        for seed in range(count):
            data = draw(seed, slope)
            designs = {
                "model": build_design(panel_of(*data, shares)),
                "LOD/√2": build_design(panel_of(*data, shares), substitute=True),
                "nothing hidden": build_design(panel_of(*data, {})),
            }
            for way, design in designs.items():
                for name, value in measure(design, slope, not slope or seed % 10 == 0).items():
                    tally[name, way].append(value)
        label = f"{draw.__name__}, {shares} below detection, slope {slope}"
        print(f"{label}: {count} studies, {time.process_time() - start:.0f} s of CPU")
        for (name, way), values in sorted(tally.items()):
            error = np.std(values) / len(values) ** 0.5
            print(f"  {name:<26}{way:<16}{np.mean(values):7.3f} ± {error:.3f} ({len(values)})", flush=True)


def reshaped(logs, shape):
    """The same ranks with another distribution, of SD 1."""
    values = shape(ndtr(logs))
    return (values - values.mean()) / values.std()


_TWO_MODES = np.random.default_rng(0).normal(size=20_000) + 4 * (np.arange(20_000) % 4 == 0)
# The quantile function of each log exposure.
SHAPES = {
    "log-normal": ndtri,
    "gamma, with a long lower tail in logs": lambda p: np.log(stats.gamma.ppf(p, 2)),
    "logs with a long upper tail": lambda p: stats.gamma.ppf(p, 8),
    "logs with two long tails": lambda p: stats.t.ppf(p, 5),
    "logs with no tails": lambda p: p,
    "a quarter are 4 SDs higher, as smokers are": lambda p: np.quantile(_TWO_MODES, p),
}


def shared_source(seed, count, correlation, shape=ndtri, share=0.6, people=300):
    """The first exposure has this shape and a slope of 1, and this share of it is hidden."""
    *own, shared, noise = np.random.default_rng(seed).normal(size=(count + 2, people))
    logs = (1 - correlation) ** 0.5 * np.array(own) + correlation**0.5 * shared
    logs[0] = reshaped(logs[0], shape)
    exposures = {f"a{at + 1}": np.exp(one) for at, one in enumerate(logs)}
    hidden = {"a1": ndtr(np.quantile(logs[0], share))} if share else {}
    return panel_of(exposures, logs[0] + noise, (), hidden), logs[0]


def misfit(studies=200):
    for people, (label, shape), share in product((300, 2000), SHAPES.items(), (0.3, 0.6)):
        tally = defaultdict(list)
        for seed in range(studies):
            panel = shared_source(seed, 6, 0.4, shape, share, people)[0]
            designs = {"model": build_design(panel), "LOD/√2": build_design(panel, substitute=True)}
            for way, design in designs.items():
                found = measure(design, 1, False)
                for name in ("slope", "covers"):
                    tally[f"{way} {name}"].append(found[name])
            if people == 300 and seed % 10 == 0:
                designs["nothing hidden"] = build_design(shared_source(seed, 6, 0.4, shape, 0)[0])
                for way, design in designs.items():
                    tally[f"{way} WQS"].append(fit_method(design, "wqs", Tuning(**QUICK_WQS)).beta)
        print_means(f"{people} people, {label}, {share:.0%} hidden", tally)


def confounder(studies=300):
    """600 people, a quarter of whom smoke. Cotinine raises the outcome, and an exposure of slope 0.3."""
    for share in (0.3, 0.6):
        tally = defaultdict(list)
        for seed in range(studies):
            rng = np.random.default_rng(seed)
            own, other, noise, cotinine = rng.normal(size=(4, 600))
            cotinine += 4 * (rng.random(600) < 0.25)
            logs, limit = 0.35 * cotinine + 0.7 * own, np.quantile(cotinine, share)
            covariate = Concentration("cotinine", np.exp(cotinine.clip(limit)), below=cotinine < limit)
            exposures = {"a1": np.exp(logs), "a2": np.exp(other)}
            panel = panel_of(exposures, 0.4 * cotinine + 0.3 * logs + noise, (covariate,), {})
            for way, substitute in (("model", False), ("LOD/√2", True)):
                found = measure(build_design(panel, log=["cotinine"], substitute=substitute), 0.3, False)
                for name in ("slope", "covers"):
                    tally[f"{way} {name}"].append(found[name])
        print_means(f"{share:.0%} of cotinine hidden", tally)


def bkmr_coverage(studies=100):
    """One short chain, so the check of mixing is waived."""
    judge = chains._judge
    normal, gamma, *_, two_modes = SHAPES
    for correlation, shape in ((0, normal), (0.5, normal), (0.5, gamma), (0.5, two_modes)):
        tally = defaultdict(list)
        for seed in range(studies):
            panel, logs = shared_source(seed, 4, correlation, SHAPES[shape])
            with (
                mock.patch.object(chains, "_judge", lambda *given: replace(judge(*given), mixed=True)),
                mock.patch.object(chains, "SUMMARY_DRAWS", 400),
            ):
                tuning = Tuning(seed=seed, chains=1, iterations=1500, knots=30)
                fit = fit_method(build_design(panel), "bkmr", tuning)
            surface, truth = fit.surface, stats.iqr(logs) / fit.outcome_sd
            overall, curve = surface.interquartile, surface.curves["a1"]
            line = (np.log(curve.x) - np.log(curve.x).mean()) / fit.outcome_sd
            named = [*surface.bends.values(), *surface.interactions.values()]
            tally["overall effect over the truth"].append(overall.estimate / truth)
            tally["covers"].append(overall.ci.low <= truth <= overall.ci.high)
            tally["band covers"].append(((curve.h.low <= line) & (line <= curve.h.high)).mean())
            tally["names a bend or an interaction"].append(any(one.found for one in named))
        print_means(f"{shape}, correlation {correlation}", tally)


def print_means(label, tally):
    print(f"{label}:", ", ".join(f"{name} {np.mean(one):.3f}" for name, one in tally.items()), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--misfit", dest="run", action="store_const", const=misfit)
    parser.add_argument("--confounder", dest="run", action="store_const", const=confounder)
    parser.add_argument("--bkmr", dest="run", action="store_const", const=bkmr_coverage)
    args = parser.parse_args()
    with threadpool_limits(1):
        args.run() if args.run else main(args.studies)
