"""Does a planned study succeed as often as promised? Simulate tables of ratings and analyse them with `icc`.

python -m benchmarks.planning [studies per plan]
"""

import sys
import time

import numpy as np

from icc_core import icc
from icc_core.reliability.planning.plan import plan_study
from icc_core.reliability.planning.study import Study
from icc_core.values import Floats, Interval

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
    Study(0.9, 4, lower=0.7, rater_bias=0.2, interval="other-raters"),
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


def meets_goal(study: Study, interval: Interval) -> bool:
    return interval.high - interval.low <= study.width if study.width else interval.low > study.lower


def reported_interval(study: Study, table: Floats) -> Interval:
    form = icc(table, confidence=study.confidence).fit.forms[study.form]
    return form.ci_new_raters if study.claim == "other-raters" else form.ci


def main(count: int) -> None:
    print("Interval | ICC | Raters | Bias | Goal | Subjects | Promised | Simulated | CPU s: plan, simulation")
    for study in STUDIES:
        start = time.process_time()
        size = plan_study(study).size
        planned = time.process_time()
        tables = simulated_tables(study, size.subjects, count)
        share = np.mean([meets_goal(study, reported_interval(study, table)) for table in tables])
        goal = f"width {study.width}" if study.width else f"lower {study.lower}"
        design = (study.claim, study.icc, study.raters, study.rater_bias, goal, size.subjects)
        times = f"{planned - start:.2f}, {time.process_time() - planned:.0f}"
        print(*design, f"{size.chance:.1%}", f"{share:.1%}", times, sep=" | ", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5000)
