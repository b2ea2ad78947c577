"""How often the reported 95% interval holds the truth, on synthetic data that break the textbook's terms.

python -m benchmarks.coverage_irregular [--studies 2000] [--processes 2]
"""

import argparse
import sys
from collections import defaultdict
from itertools import product
from multiprocessing import Pool

import numpy as np
import pandas as pd

from benchmarks.irregular import KINDS, irregular_study, true_components
from benchmarks.studies import true_model_forms
from icc_core.values import Interval

SIZES = ((30, 2), (60, 2), (30, 4), (150, 3))
LEAST_IN_A_ROW, LEAST_MEAN = 90, 93


def _holds(limits: Interval, truth: float) -> bool:
    return not limits.low > truth and truth <= limits.high


def _width(limits: Interval) -> float:
    return float(np.ptp(np.fmax(limits, 0)))


def measure(name: str, size: tuple[int, int], missing: float, count: int) -> list[dict[str, object]]:
    """A row for agreement and one for consistency. The seed is the design itself."""
    rng = np.random.default_rng([list(KINDS).index(name), *size, round(100 * missing)])
    parts = true_components(KINDS[name], size[1])
    seen: dict[str, list[list[float]]] = defaultdict(list)
    for _ in range(count):
        design, by_claim = true_model_forms(irregular_study(KINDS[name], *size, missing, rng), two_way=True)
        forms = by_claim["these-raters"]
        for kind, form, share in (
            ("agreement", forms["ICC(A,1)"], 1),
            ("consistency", forms["ICC(Q,1)" if design.q else "ICC(C,1)"], design.q),
        ):
            error = share * parts.rater + parts.residual
            truth = parts.subject / (parts.subject + error)
            covered = (
                _holds(form.ci_reported, truth),
                _holds(form.ci, truth),
                _holds(form.sem_ci, error**0.5),
            )
            seen[kind].append(
                [*covered, form.ci_method != "textbook", _width(form.ci_reported), _width(form.ci)]
            )
    design_row = {"Data": name, "Size": "{} x {}".format(*size), "Missing": missing}
    rows: list[dict[str, object]] = []
    for kind, values in seen.items():
        shares, widths = 100 * np.mean(values, axis=0)[:4], np.median(values, axis=0)[4:]
        measured = dict(zip(("Reported", "Textbook", "SEM", "Widened"), shares, strict=True))
        rows.append({**design_row, "Type": kind, **measured, "Width": widths[0] / widths[1]})
    return rows


def _markdown(table: pd.DataFrame) -> str:
    """A line for each kind and size: coverage in its four rows, then their means of the other figures."""
    table = table.assign(Row=table["Type"].str[0].str.upper() + np.where(table["Missing"], ", gaps", ""))
    lines = table.pivot_table("Reported", ["Data", "Size"], "Row", sort=False).map("{:.1f}".format)
    means = table.groupby(["Data", "Size"], sort=False)[["Textbook", "Widened", "Width", "SEM"]].mean()
    for name, digits in zip(means, (1, 0, 2, 1), strict=True):
        lines[name] = means[name].map(f"{{:.{digits}f}}".format)
    return lines.reset_index().to_markdown(index=False, disable_numparse=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--processes", type=int, default=2)
    options = parser.parse_args()
    with Pool(options.processes) as pool:
        found = pool.starmap(measure, product(KINDS, SIZES, (0.0, 0.2), [options.studies]), chunksize=1)
    table = pd.DataFrame([row for rows in found for row in rows])
    print(_markdown(table), end="\n\n")
    for name in ("Reported", "Textbook", "SEM"):
        print(f"{name}: mean {table[name].mean():.1f}, lowest {table[name].min():.1f}")
    return 0 if table["Reported"].min() >= LEAST_IN_A_ROW and table["Reported"].mean() >= LEAST_MEAN else 1


if __name__ == "__main__":
    sys.exit(main())
