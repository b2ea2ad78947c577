"""Does a planned study succeed as often as promised? Simulate tables of ratings, and take their intervals.

python -m benchmarks.planning [studies per plan]
"""

import sys
import time
from collections.abc import Iterator

import numpy as np

from icc_core import icc
from icc_core.reliability.forms import Recipe
from icc_core.reliability.intervals import infer_from_strata
from icc_core.reliability.new_raters import new_rater_limits
from icc_core.reliability.planning.plan import plan_study
from icc_core.reliability.planning.study import Study
from icc_core.values import Floats, Interval
from icc_core.variance.strata import Effect, MeanSquare, Strata

STUDIES = (
    Study(0.8, 2, lower=0.6),
    Study(0.8, 2, width=0.2),
    Study(0.9, 3, lower=0.75, assurance=0.9, interval="consistency", rater_bias=0.3),
    Study(0.8, 2, lower=0.6, interval="these-raters"),
    Study(0.8, 2, lower=0.6, rater_bias=0.1),
    Study(0.8, 2, width=0.2, rater_bias=0.1),
    Study(0.95, 3, lower=0.7, rater_bias=0.5),
    Study(0.6, 4, width=0.3, rater_bias=0.3, assurance=0.9, confidence=0.9),
    Study(0.8, 3, lower=0.6, interval="other-raters"),
    Study(0.9, 4, lower=0.7, rater_bias=0.1, interval="other-raters"),
    Study(0.8, 5, width=0.25, rater_bias=0.1, interval="other-raters"),
)


def simulated_tables(study: Study, subjects: int, count: int, seed: int = 1) -> Floats:
    """Synthetic ratings: `count` tables of subjects by raters."""
    random, k = np.random.default_rng(seed), study.raters
    bias = study.rater_bias if study.feels_bias else 0.0
    offsets = random.standard_normal((count, 1, k))
    if study.claim != "other-raters":
        offsets /= offsets.std(axis=2, ddof=1, keepdims=True)
    # Offsets come on top of the error of a consistency ICC, and a one-way design has none.
    offsets *= np.sqrt((1 - study.icc) * study.rater_bias * (study.claim != "one-way"))
    errors = random.normal(0, np.sqrt((1 - study.icc) * (1 - bias)), (count, subjects, k))
    return random.normal(0, np.sqrt(study.icc), (count, subjects, 1)) + offsets + errors


def intervals(study: Study, tables: Floats) -> Iterator[Interval]:
    """The analysis's intervals, from mean squares worked out for all tables at once."""
    _, n, k = tables.shape
    between = k * tables.mean(2).var(1, ddof=1)
    raters = n * tables.mean(1).var(1, ddof=1)
    within, df = tables.var(2, ddof=1).mean(1), n * (k - 1)
    if study.claim != "one-way":
        within, df = (n * within - raters) / (n - 1), df - (k - 1)
    form = Recipe(study.form, study.feels_bias, 1, 1)
    for r, c, e in zip(between, raters, within, strict=True):
        rater = Effect.balanced(c, k - 1, n) if study.feels_bias else None
        strata = Strata(Effect.balanced(r, n - 1, k), rater, MeanSquare(e, df), None, 1)
        if study.claim == "other-raters":
            yield new_rater_limits(strata, [form], study.confidence)[form.key]
        else:
            yield infer_from_strata(strata, form, study.confidence, 0).ci


def reported_interval(study: Study, table: Floats) -> Interval:
    form = icc(table, confidence=study.confidence).fit.forms[study.form]
    return form.ci_new_raters if study.claim == "other-raters" else form.ci


def share_meeting_goal(study: Study, subjects: int, count: int) -> float:
    tables = simulated_tables(study, subjects, count)
    found = np.array(list(intervals(study, tables)))
    # A full analysis of every table would be slow, so a few confirm that the short way gives its intervals.
    np.testing.assert_allclose(found[:10], [reported_interval(study, table) for table in tables[:10]])
    low, high = found.T
    return float(np.mean(high - low <= study.width if study.width else low > study.lower))


def main(count: int) -> None:
    print("Interval | ICC | Raters | Bias | Goal | Subjects | Promised | Simulated | CPU s: plan, simulation")
    for study in STUDIES:
        start = time.process_time()
        size = plan_study(study).size
        planned = time.process_time()
        share = share_meeting_goal(study, size.subjects, count)
        goal = f"width {study.width}" if study.width else f"lower {study.lower}"
        design = (study.claim, study.icc, study.raters, study.rater_bias, goal, size.subjects)
        times = f"{planned - start:.2f}, {time.process_time() - planned:.0f}"
        print(*design, f"{size.chance:.1%}", f"{share:.1%}", times, sep=" | ", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
