"""Trends: how often the checks speak up, on synthetic studies with and without the fault that they look for.

python -m benchmarks.trend_checks [curves | slips] [STUDIES]
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.trends import LIKE, long_tailed, prepared, simulate, skewed, two_eyes
from icc_core.tables.options import ReadOptions
from icc_core.tables.source import Source
from icc_core.trends.curvature import CURVED_P, curvatures
from icc_core.trends.groups import fit_groups
from icc_core.trends.reader import read_visits

Draw = Callable[[int], pd.DataFrame]

POUNDS = 2.2046
HALF_YEARLY, YEARLY, TAPERED = np.arange(6) / 2, np.arange(5.0), np.array([0, 1, 3, 6, 12, 24]) / 12


def bent(seed: int, mean: Callable[[pd.Series], pd.Series]) -> pd.DataFrame:
    """This mean trend takes the place of the straight one."""
    table = simulate(seed, [30], [LIKE])
    return table.assign(value=table.value + table.time + mean(table.time))


def leaving_when_low(seed: int) -> pd.DataFrame:
    table = simulate(seed, [60], [LIKE])
    fall = table.groupby("subject").value.transform("first") - table.value
    return table[(fall > 5).groupby(table.subject).cumsum() <= (fall > 5)]


def curvature_p(table: pd.DataFrame) -> list[float]:
    visits, lines = prepared(table)
    groups = fit_groups(visits.group.names, lines, visits.group.codes, 0.95)[0]
    return [one.p if one else 1 for one in curvatures(visits, lines, groups)]


def curves(studies: int) -> None:
    irregular = skewed, skewed, long_tailed
    draws: dict[str, Draw] = {
        "Straight, 12 subjects": lambda seed: simulate(seed, [12], [LIKE]),
        "Straight, skewed, t errors": lambda seed: simulate(seed, [30], [LIKE], shapes=irregular),
        "Straight, two eyes of 15": lambda seed: two_eyes(seed, [15]),
        "Straight, leaving after a fall of 5": leaving_when_low,
        "A fall of 5 to a plateau": lambda seed: bent(seed, lambda time: 5 * np.exp(-time / 0.7)),
        "A first visit 3 too low": lambda seed: bent(seed, lambda time: -time - 3 * (time == 0)),
    }
    for name, draw in draws.items():
        p = np.array([curvature_p(draw(seed)) for seed in range(studies)])
        print(f"{name}: p < 0.05 in {(p < 0.05).mean():.1%}, p < {CURVED_P} in {(p < CURVED_P).mean():.1%}")


def weights(seed: int, schedule: np.ndarray = HALF_YEARLY, missed: float = 0) -> pd.DataFrame:
    """Of 10 to 80 adults in kg, to within 2%, at visits that are about two weeks from their plan."""
    rng = np.random.default_rng(seed)
    count = rng.integers(10, 81)
    subject, years = np.repeat(np.arange(count), len(schedule)), np.tile(schedule, count)
    level, slope = rng.normal([[4.35], [0]], [[0.22], [0.03]], (2, count))[:, subject]
    days = rng.uniform(0, 1500, count)[subject] + 365.25 * years + rng.uniform(-14, 14, len(years))
    dates = pd.Timestamp("2012-01-01") + pd.to_timedelta(days.round(), "D")
    values = np.exp(level + slope * years + rng.normal(0, 0.02, len(years))).round(1)
    table = pd.DataFrame({"subject": subject + 1, "time": dates, "value": values})
    return table[rng.random(len(table)) >= missed].reset_index(drop=True)


def other_values(seed: int, kind: str) -> pd.DataFrame:
    table, rng = weights(seed), np.random.default_rng([seed, 1])
    turn, count = table.groupby("subject").cumcount(), len(table)
    values = {
        "long tails": table.value * np.exp(0.1 * rng.standard_t(3, count)),
        "titres": 10 * 2 ** (4 * np.log(table.value / 40) + rng.normal(0, 0.4, count)).round(),
        "counts": rng.poisson(table.value / 20),
        "halved by treatment": table.value * np.where((turn > 0) & (table.subject % 2 > 0), 0.5, 1),
        "flares": table.value * np.exp((rng.random(count) < 0.05) * rng.exponential(0.7, count)),
    }
    return table.assign(value=np.round(values[kind], 1), group=table.subject % 2)


def unplanned(seed: int) -> pd.DataFrame:
    """Gaps between visits are log-normal, with a median of half a year."""
    table = weights(seed)
    gaps = pd.Series(np.random.default_rng([seed, 1]).lognormal(np.log(183), 0.6, len(table)).round())
    days = pd.to_timedelta(gaps.groupby(table.subject).cumsum(), "D")
    return table.assign(time=table.groupby("subject").time.transform("first") + days)


def in_pounds(seed: int, share: float) -> pd.DataFrame:
    table = weights(seed)
    rows = table.sample(max(round(share * len(table)), 2), random_state=seed).index
    return table.assign(value=table.value.mask(table.index.isin(rows), (POUNDS * table.value).round(1)))


def wrong_year(seed: int, schedule: np.ndarray = HALF_YEARLY, missed: float = 0) -> pd.DataFrame:
    """One subject's first visit is a year early, or their last a year late."""
    table = weights(seed, schedule, missed)
    row, years = (0, -1) if seed % 2 else (len(table) - 1, 1)
    table.loc[row, "time"] += pd.DateOffset(years=years)
    return table


def questions(table: pd.DataFrame) -> set[str]:
    source = Source("visits.csv", table.to_csv(index=False).encode())
    roles = {name: name for name in table.columns}
    return {question.code for question in read_visits(source, ReadOptions(roles=roles)).questions}


def slips(studies: int) -> None:
    draws: dict[str, Draw] = {
        "Clean, half-yearly, 1% missed": lambda seed: weights(seed, HALF_YEARLY, 0.01),
        "Clean, half-yearly, 15% missed": lambda seed: weights(seed, HALF_YEARLY, 0.15),
        "Clean, yearly, 2% missed": lambda seed: weights(seed, YEARLY, 0.02),
        "Clean, tapered, 2% missed": lambda seed: weights(seed, TAPERED, 0.02),
        "Clean, unplanned visits": unplanned,
        **{
            f"Clean, {kind}": lambda seed, kind=kind: other_values(seed, kind)
            for kind in ("long tails", "titres", "counts", "halved by treatment", "flares")
        },
        "3% of values in lb": lambda seed: in_pounds(seed, 0.03),
        "30% of values in lb": lambda seed: in_pounds(seed, 0.3),
        "A wrong year, half-yearly": wrong_year,
        "A wrong year, half-yearly, 5% missed": lambda seed: wrong_year(seed, HALF_YEARLY, 0.05),
        "A wrong year, yearly": lambda seed: wrong_year(seed, YEARLY),
    }
    for name, draw in draws.items():
        asked = [questions(draw(seed)) for seed in range(studies)]
        units, years = (sum(code in one for one in asked) for code in ("one-scale", "stray-times"))
        print(f"{name}: of {studies} files, {units} asked about units and {years} about a year", flush=True)


if __name__ == "__main__":
    job, usual = {"curves": (curves, 1000), "slips": (slips, 300)}[sys.argv[1]]
    job(int(sys.argv[2]) if sys.argv[2:] else usual)
