"""How often the readers ask about gaps and about a batch in another unit, on synthetic DataFrames.

python -m benchmarks.laboratory_files [mixtures] [biomarkers]

A mixture has six exposures. A false alarm is a question about a table that has no such fault.
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats

from icc_core import ReadOptions, read_panel, read_repeats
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
    """Whether even a DataFrame is asked about its gaps, and whether there is a doubt about a unit."""
    reading = read_panel(table, OPTIONS)
    codes = [one.code for one in (*reading.questions, *reading.notes)]
    return "blanks" in codes, "two-scales" in codes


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


def repeats(random: np.random.Generator) -> None:
    """Three samples from each person, at an ICC near 0.5. Some drop out and others miss a visit."""

    def is_asked(values: Floats) -> tuple[bool, bool]:
        """Of a DataFrame, and of a file, which is asked wherever a DataFrame is warned too."""
        reading = read_repeats(pd.DataFrame(values, columns=["Hg_1", "Hg_2", "Hg_3"]))
        of_frame = any(question.code == "blanks" for question in reading.questions)
        return of_frame, of_frame or any(note.code == "blanks-as-missing" for note in reading.notes)

    for shape in SHAPES:
        for people in (30, 100, 300):
            found = []
            for _ in range(TABLES):
                values = draw(shape, people, 0.5, random).to_numpy()[:, :3]
                is_lost = random.random((people, 3)) < random.uniform(0.05, 0.25)
                is_lost[random.random(people) < 0.15, 1:] = True
                is_low = values < np.quantile(values, 0.3)
                found.append([is_asked(np.where(gaps, np.nan, values)) for gaps in (is_lost, is_low)])
            false, true = np.sum(found, axis=0)
            print(f"{TABLES} DataFrames and files, {shape}, {people} x 3: false alarms {false}, found {true}")


if __name__ == "__main__":
    if "mixtures" in (sys.argv[1:] or ["mixtures"]):
        false_alarms(np.random.default_rng(0))
        faults(np.random.default_rng(1))
    if "biomarkers" in (sys.argv[1:] or ["biomarkers"]):
        repeats(np.random.default_rng(2))
