"""Who rated is taken from the file wherever the file says it."""

import numpy as np
import pandas as pd
import pytest

from icc_core import InputError, icc
from icc_core.tables.options import ReadOptions
from icc_core.tables.rating_reader import read_ratings
from icc_core.tables.source import Source

RNG = np.random.default_rng(8)
WHO = np.array([RNG.choice(6, 2, replace=False) for _ in range(30)])
SCORES = (RNG.normal(50, 9, (30, 1)) + 2 * WHO + RNG.normal(0, 2, (30, 2))).round(1)
NAMES = np.array(["Ann", "Bob", "Cy", "Di", "Ed", "Flo"])


def read(frame, **options):
    return read_ratings(
        Source("a.csv", frame.to_csv(index=False).encode()), ReadOptions(**options)
    ).require()[0]


def paired(who):
    columns = {"Reader 1": who[:, 0], "Score 1": SCORES[:, 0], "Reader 2": who[:, 1], "Score 2": SCORES[:, 1]}
    return pd.DataFrame({"Scan ID": [f"S{at}" for at in range(30)], **columns})


@pytest.mark.parametrize(
    "frame",
    [
        paired(NAMES[WHO]),
        paired(WHO + 1),
        paired(NAMES[WHO]).iloc[:, [0, 1, 3, 2, 4]],
        paired(NAMES[WHO]).iloc[:, 1:],
        paired(NAMES[WHO]).assign(**{"Reader 2": np.char.upper(NAMES[WHO[:, 1]])}),
    ],
)
def test_a_name_beside_each_score_equals_the_long_table(frame):
    long = pd.DataFrame({"s": np.repeat(range(30), 2), "r": WHO.ravel(), "y": SCORES.ravel()})
    result = icc(read(frame))
    assert result.fit.design.raters == 6
    assert result.estimate == pytest.approx(icc(long, subject="s", rater="r", score="y").estimate)


def test_a_rater_named_twice_in_a_row_or_not_at_all_is_reported():
    frame = paired(NAMES[WHO])
    frame.loc[3, "Reader 2"], frame.loc[5, "Reader 1"] = frame.loc[3, "Reader 1"], ""
    with pytest.raises(InputError, match=r"(?s)(?=.*D5.*named twice)(?=.*B7)"):
        read(frame)


@pytest.mark.parametrize("raters", [[f"listener {at}" for at in range(60)], range(60)])
def test_a_different_rater_for_every_rating_is_seen_as_such(raters):
    frame = pd.DataFrame({"child": np.repeat(range(30), 2), "listener": raters, "accuracy": SCORES.ravel()})
    design = icc(read(frame)).fit.design
    assert (design.subjects, design.raters, design.nested) == (30, 60, True)


def test_columns_in_different_units_are_asked_about():
    frame = pd.DataFrame(SCORES, columns=["Ann (mm)", "Bob (cm)"])
    with pytest.raises(InputError, match="--accept same-unit"):
        read(frame)
    assert len(read(frame, accept=("same-unit",)).score) == 60


@pytest.mark.parametrize("scans", [[f"Scan {at}" for at in range(30)], range(30)])
def test_a_column_of_many_scans_names_subjects_and_not_trials(scans):
    frame = pd.DataFrame({"Scan": np.repeat(scans, 2), "Reader": NAMES[WHO].ravel(), "Size": SCORES.ravel()})
    design = icc(read(frame)).fit.design
    assert (design.subjects, design.raters, design.ratings) == (30, 6, 60)
