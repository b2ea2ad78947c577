import numpy as np
import pandas as pd
import pytest

from icc_core.messages import InputError
from icc_core.tables.ratings.frames import ratings_from_frame
from tests.support.sheets import ids, long_rows, matrix, scores

X = scores()
WIDE = pd.DataFrame(X, columns=["Ann", "Bob", "Cy"])
LONG = pd.DataFrame(long_rows(None, X), columns=["who", "by", "y"])
NAMED = {"subject": "who", "rater": "by", "score": "y"}
SHUFFLED = np.random.default_rng(0).permutation(900)[:20]


@pytest.mark.parametrize(
    "table",
    [
        X,
        X.tolist(),
        WIDE.astype("Float64"),
        WIDE.astype(str),
        WIDE.assign(patient=SHUFFLED),
        WIDE.assign(who=ids(), age=SHUFFLED),
        WIDE.assign(juokseva=range(20), mean=X.mean(axis=1)),
    ],
)
def test_wide_tables(table):
    np.testing.assert_array_equal(matrix(ratings_from_frame(table)), X)


def test_a_long_table_with_gaps_and_spellings():
    frame = LONG.copy()
    frame.loc[0, "y"], frame.loc[4, "by"] = np.nan, "BOB "
    ratings = ratings_from_frame(frame, **NAMED)
    np.testing.assert_array_equal(matrix(ratings).ravel(), [np.nan, *X.ravel()[1:]])
    assert {note.code for note in ratings.notes} == {"left-out-rows", "merged-spellings"}


def test_two_levels_of_column_names_give_trials():
    columns = pd.MultiIndex.from_product([["Rater A", "Rater B"], [1, 2]])
    ratings = ratings_from_frame(pd.DataFrame(scores(raters=4), columns=columns))
    assert (ratings.rater.names, ratings.trial.names) == (("Rater A", "Rater B"), ("1", "2"))


@pytest.mark.parametrize(
    ("table", "arguments", "cause"),
    [
        (WIDE.assign(potilas=SHUFFLED), {}, "potilas"),
        (np.c_[np.arange(20), X], {}, "counts the rows"),
        (WIDE.assign(Bob=[*X[1:, 1], "4o.5"]), {}, "4o.5"),
        (WIDE.assign(Bob=np.inf), {}, "inf"),
        (pd.DataFrame(scores(raters=4), columns=["flex_A", "flex_B", "ext_A", "ext_B"]), {}, "one outcome"),
        (LONG, {}, "subject=, rater= and score="),
        (LONG, {**NAMED, "score": "z"}, "who, by and y"),
        (pd.concat([LONG, LONG[:1]]), NAMED, "S001, Ann"),
        (LONG.assign(who=[None, *LONG.who[1:]]), NAMED, "index 0"),
        (X[:, 0], {}, "2-D"),
        (X * np.nan, {}, "no scores"),
    ],
)
def test_refusals(table, arguments, cause):
    with pytest.raises(InputError, match=cause):
        ratings_from_frame(table, **arguments)
