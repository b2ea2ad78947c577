"""How often Mixtures asks about NaNs and about a batch in another unit, on synthetic DataFrames.

python -m benchmarks.laboratory_files

Each table has six exposures. A false alarm is a question about a table that has no such fault.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats

from icc_core import ReadOptions, read_panel
from icc_core.values import Floats

NAMES = list("abcdef")
OPTIONS = ReadOptions(roles={"y": "outcome", "plate": "ignore"} | dict.fromkeys(NAMES, "exposure"))
SIZES, TABLES = (100, 300, 1000), 150
SHAPES: dict[str, Callable[[Floats, np.random.Generator], Floats]] = {
    "log-normal": lambda z, _: np.exp(z),
    "rounded": lambda z, _: (0.5 * np.exp(0.8 * z)).round(1).clip(0.1),
    "gamma": lambda z, _: stats.gamma.ppf(stats.norm.cdf(z), 2),
    "skewed logs": lambda z, _: np.exp(stats.gamma.ppf(stats.norm.cdf(z), 4) / 2),
    "two modes": lambda z, random: np.exp(0.6 * random.normal(size=z.shape) + 3 * (z > 0.84)),
}


def draw(shape: str, people: int, correlation: float, random: np.random.Generator) -> pd.DataFrame:
    shared, own = random.normal(size=(people, 1)), random.normal(size=(people, len(NAMES)))
    values = SHAPES[shape](correlation**0.5 * shared + (1 - correlation) ** 0.5 * own, random)
    table = pd.DataFrame(values, columns=NAMES)
    return table.assign(y=random.normal(size=people), plate=random.integers(5, size=people))


def asked(table: pd.DataFrame) -> tuple[bool, bool]:
    """About the gaps, and about a unit."""
    codes = [question.code for question in read_panel(table, OPTIONS).questions]
    if "blanks" in codes:
        return True, False
    return False, any(code.startswith("one-unit") for code in codes)


def false_alarms(random: np.random.Generator) -> None:
    """Two exposures have 5% to 40% of their values missing at random."""
    for shape in SHAPES:
        found = []
        for people in np.repeat(SIZES, TABLES):
            table = draw(shape, people, 0.4, random)
            for name in NAMES[:2]:
                table[name] = table[name].mask(random.random(people) < random.uniform(0.05, 0.4))
            found.append(asked(table))
        gaps, units = np.sum(found, axis=0)
        print(f"false alarms in {len(found)} tables, {shape}: gaps {gaps}, units {units}", flush=True)


def faults(random: np.random.Generator) -> None:
    """The lowest 30% of one exposure are NaN, or a fifth of its values are ten times too high."""
    for people in SIZES:
        for correlation in (0, 0.4):
            found = []
            for _ in range(TABLES):
                table = draw("log-normal", people, correlation, random)
                in_run = table.index // (people // 5) == random.integers(5)
                gaps = asked(table.assign(a=table.a.mask(table.a < table.a.quantile(0.3))))[0]
                batches = (
                    table.assign(a=table.a.mask(rows, 10 * table.a)) for rows in (in_run, table.plate == 0)
                )
                found.append((gaps, *(asked(one)[1] for one in batches)))
            gaps, run, plate = np.mean(found, axis=0)
            print(
                f"found with {people} people, correlation {correlation}: "
                f"gaps {gaps:.0%}, a run {run:.0%}, a plate {plate:.0%}",
                flush=True,
            )


if __name__ == "__main__":
    false_alarms(np.random.default_rng(0))
    faults(np.random.default_rng(1))
