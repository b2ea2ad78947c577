"""How often the 95% intervals hold the truth, on synthetic studies.

python -m benchmarks.coverage [--studies 2000] [--processes 2] [--part crossed|one-way|trials|sparse|psych]...
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import astuple
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.peers import run_r
from benchmarks.studies import Plan, long_frame, simulate, true_model_forms
from icc_core.reliability.analysis import fit_ratings
from icc_core.reliability.result import Form, RatingDesign
from icc_core.tables.ratings.data import Ratings

REFERENCE = Path(__file__).parents[1] / "tests" / "data" / "reference" / "coverage.csv"
LEAST_COVERAGE, MOST_WIDTH, MOST_WIDENING, LEAST_KEPT = 0.935, 1.1, 1.05, 0.7
MEAN = 20.0
WIDTHS = {"C,1": "width_consistency", "A,1": "width_agreement", "A,1 new": "width_agreement_new_raters"}
SUMMARIES = ("Width", "Kept", "Wider", "SEM", "CV", "Reach", "size")

ONE_WAY = [
    Plan(subjects, 0, fewest, most, share, 0, round(1 - share, 2))
    for subjects, fewest, most in [(30, 2, 2), (15, 2, 4), (50, 1, 6), (20, 1, 20)]
    for share in (0.2, 0.8)
]
TRIALS = [
    Plan(*design, *variances, *trials)
    for design, trials in [((30, 2, 2, 2), (2, 2)), ((20, 3, 3, 3), (3, 3)), ((40, 8, 2, 2), (2, 2)),
                           ((20, 4, 2, 4), (1, 3)), ((30, 0, 1, 3), (1, 3))]
    for variances in [(0.6, 0.1, 0.2, 0.1), (0.8, 0.05, 0.14, 0.01)]
]  # fmt: skip
SPARSE = [Plan(40, 60, 2, 2, 0.6, 0.1, 0.3), Plan(40, 60, 2, 2, 0.3, 0.2, 0.5)]
BESIDE_PSYCH = [
    Plan(*design, 0.6, 0.1, 0.3) for design in [(30, 3, 3, 3), (40, 8, 2, 2), (50, 6, 1, 6), (100, 30, 2, 2)]
]
PSYCH = """
result <- do.call(rbind, lapply(split(data, data$study), function(study) {
  wide <- tapply(study$score, study[c("subject", "rater")], mean)
  found <- suppressWarnings(suppressMessages(psych::ICC(wide, missing = FALSE, lmer = TRUE)))$results
  data.frame(study = study$study[1], form = found$type, low = found$"lower bound", high = found$"upper bound")
}))
"""


def reference_plans() -> list[tuple[Plan, dict[str, float]]]:
    """The designs of the reference table, with the median widths listed for each."""
    rows = pd.read_csv(REFERENCE).to_dict("records")
    return [(Plan(*list(row.values())[:7]), {k: row[name] for k, name in WIDTHS.items()}) for row in rows]


def true_errors(plan: Plan, design: RatingDesign) -> dict[str, float]:
    """Each form's true error variance, for the numbers of raters and trials that the study drew."""
    rater, own = plan.var_rater, plan.var_interaction + plan.var_residual
    own_mean = (plan.var_interaction + plan.var_residual / design.trials) / design.k
    errors = {"intra": plan.var_residual}
    if not plan.raters:
        return errors | {"1,1": rater + own, "1,k": rater / design.k + own_mean}
    return errors | {
        "A,1": rater + own,
        "A,k": rater / design.k + own_mean,
        "C,1": own,
        "C,k": own_mean,
        "Q,1": design.q * rater + own,
        "Q,k": design.q * rater + own_mean,
    }


def true_icc(plan: Plan, name: str, error: float) -> float:
    signal = plan.var_subject
    if name == "intra":
        # Where each subject has raters of their own, leniency cannot be told from the interaction.
        signal += plan.var_interaction + (0 if plan.raters else plan.var_rater)
    return signal / (signal + error)


def studies(plan: Plan, count: int, *, these_raters: bool) -> Iterator[Ratings]:
    """The seed is the plan itself, so that a row's result depends on nothing that could be picked."""
    rng = np.random.default_rng([*(round(1000 * value) for value in astuple(plan)), these_raters])
    return (simulate(plan, rng, these_raters=these_raters, mean=MEAN) for _ in range(count))


def measure(plan: Plan, count: int) -> dict[str, float]:
    """Coverage under each form's name, and the figures of `_outcomes` beside it."""
    seen: dict[str, list[float]] = defaultdict(list)
    own = plan.var_interaction + plan.var_residual
    passes = [(True, "A,1", plan.var_rater + own), (False, "C,1", own)]
    for these_raters, tested, error in passes if plan.raters else [(False, "1,1", plan.var_rater + own)]:
        new_raters = bool(plan.raters) and not these_raters
        for ratings in studies(plan, count, these_raters=these_raters):
            null = true_icc(plan, tested, error)
            design, by_claim = true_model_forms(ratings, two_way=bool(plan.raters), null=null)
            forms = by_claim["other-raters" if new_raters else "these-raters"]
            seen[f"size {tested}"].append(forms[f"ICC({tested})"].p < 0.05)
            for name, value in _outcomes(plan, design, forms, new_raters=new_raters):
                seen[name].append(value)
    summaries = {"width": np.median, "reported": np.median, "reach": lambda values: np.quantile(values, 0.95)}
    return {name: float(summaries.get(name.split()[0], np.mean)(values)) for name, values in seen.items()}


def _outcomes(
    plan: Plan, design: RatingDesign, forms: dict[str, Form], *, new_raters: bool
) -> Iterator[tuple[str, float]]:
    for name, error in true_errors(plan, design).items():
        form = forms.get(f"ICC({name})")
        plain = form and (form.ci_new_raters if new_raters else form.ci)
        if form is None or plain is None:
            continue
        label = f"{name} new" if new_raters else name
        # A limit past the pole stands for minus infinity, which is read as zero.
        low, high = np.fmax(form.ci_reported, 0)
        yield label, low <= true_icc(plan, name, error) <= high
        yield f"width {label}", np.ptp(np.fmax(plain, 0))
        yield f"SEM {label}", form.sem_ci.low <= error**0.5 <= form.sem_ci.high
        if not new_raters:
            yield f"reported {label}", high - low
            yield f"kept {label}", form.widened_for is None
            yield f"reach {label}", form.sem_ci.high / form.sem if form.sem else np.inf
            yield f"CV {label}", form.cv_ci.low <= error**0.5 / MEAN <= form.cv_ci.high


def measure_psych(plan: Plan, count: int) -> dict[str, float]:
    """psych::ICC and Intraclass on the same studies."""
    drawn = list(studies(plan, count, these_raters=True))
    fits = [fit_ratings(ratings) for ratings in drawn]
    found = run_r(PSYCH, pd.concat(long_frame(r).assign(study=i) for i, r in enumerate(drawn)))
    shares = {}
    for theirs, name in [("ICC2", "A,1"), ("ICC3", "C,1"), ("ICC2k", "A,k")]:
        truth = np.array([true_icc(plan, name, true_errors(plan, fit.design)[name]) for fit in fits])
        ours = np.array([fit.forms[f"ICC({name})"].ci_reported for fit in fits])
        peer = found[found["form"] == theirs].sort_values("study")[["low", "high"]].to_numpy()
        for label, limits in [(name, ours), (f"psych {name}", peer)]:
            shares[label] = float(np.mean(~(limits[:, 0] > truth) & (truth <= limits[:, 1])))
    return shares


def _span(low: int, high: int) -> str:
    return f"{low}" if low == high else f"{low}-{high}"


def _line(plan: Plan, found: dict[str, float], widths: dict[str, float]) -> dict[str, str]:
    """One row of a table. A figure that misses its target is in bold."""
    design = f"{plan.subjects} x {_span(plan.min_ratings, plan.max_ratings)}"
    design += f" of {plan.raters}" * bool(plan.raters)
    design += f" x {_span(plan.min_trials, plan.max_trials)}" * (plan.max_trials > 1)
    variances = [plan.var_subject, plan.var_rater, plan.var_interaction, plan.var_residual]
    line = {"Design": design, "Variances": ", ".join(f"{value:g}" for value in variances if value)}

    def of(kind: str) -> dict[str, float]:
        return {
            name.removeprefix(f"{kind} "): value for name, value in found.items() if name.split()[0] == kind
        }

    def shown(value: float, digits: int, is_met: bool) -> str:
        return f"{value:.{digits}f}" if is_met else f"**{value:.{digits + 1}f}**"

    for name, share in found.items():
        if name.split()[0] not in ("SEM", "CV", "size", "width", "reported", "kept", "reach"):
            line[name] = shown(100 * share, 1, share >= LEAST_COVERAGE)
    if ratios := [found[f"width {name}"] / listed for name, listed in widths.items()]:
        line["Width"] = " ".join(shown(ratio, 2, ratio <= MOST_WIDTH) for ratio in ratios)
    if kept := of("kept").values():
        widening = max(width / found[f"width {name}"] for name, width in of("reported").items())
        line["Kept"] = shown(100 * min(kept), 0, min(kept) >= LEAST_KEPT or plan.subjects < 30)
        line["Wider"] = shown(widening, 2, widening <= MOST_WIDENING)
        line["SEM"], line["CV"] = (f"{100 * min(of(kind).values()):.1f}" for kind in ("SEM", "CV"))
        line["Reach"], line["size"] = (
            f"{max(of('reach').values()):.2f}",
            f"{100 * max(of('size').values()):.1f}",
        )
    return line


def main() -> None:
    parts = {
        "crossed": reference_plans(),
        "one-way": [(plan, {}) for plan in ONE_WAY],
        "trials": [(plan, {}) for plan in TRIALS],
        "sparse": [(plan, {}) for plan in SPARSE],
        "psych": [(plan, {}) for plan in BESIDE_PSYCH],
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--part", action="append", choices=parts)
    options = parser.parse_args()
    for part in options.part or parts:
        run = measure_psych if part == "psych" else measure
        with Pool(options.processes) as pool:
            found = pool.starmap(run, [(plan, options.studies) for plan, _ in parts[part]], chunksize=1)
        lines = [_line(plan, row, widths) for (plan, widths), row in zip(parts[part], found, strict=True)]
        table = pd.DataFrame(lines).fillna("")
        table = table[sorted(table, key=lambda name: name in SUMMARIES)]
        print(f"\n{part}\n\n{table.to_markdown(index=False, disable_numparse=True)}", flush=True)


if __name__ == "__main__":
    main()
