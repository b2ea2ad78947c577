"""Tables as laboratories and colleagues hand them over: stand-ins, gaps, limits, qualifiers and controls."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from icc_core import InputError, ReadOptions, Source, analyse_mixture, read_panel
from icc_core.mixtures.outcome_regression import regress_outcome
from tests.support.mixture_studies import COVARIATES, GROUPS, limit_for, study

TABLE = study(1, 150, lambda logs: logs.a1).round(4)
LIMIT = limit_for(0.3)
UNDER = TABLE.a1 < LIMIT
FILLED_IN = TABLE.assign(a1=TABLE.a1.mask(UNDER, LIMIT / 2**0.5))
OUTCOME = ReadOptions(roles={"score": "outcome"})


def source(table):
    return Source("study.csv", table.to_csv(index=False).encode())


def design(table, exposures=GROUPS, **choices):
    return analyse_mixture(table, "score", list(exposures), COVARIATES, methods=(), **choices).design


def written_below(limits, under=UNDER):
    return design(
        TABLE.assign(a1=np.where(under, "<" + pd.Series(limits, TABLE.index).astype(str), TABLE.a1))
    )


def test_a_dataframes_stand_ins_do_not_bias_the_slope():
    table, limit = study(2, 3000), limit_for(0.6)
    table["a1"] = table.a1.to_numpy()[::-1]
    table["score"] += np.log(table.a1)
    table["a1"] = table.a1.mask(table.a1 < limit, limit / 2**0.5)
    modelled, kept = (design(table, substitute=substitute) for substitute in (False, True))
    slopes = [
        regress_outcome(one, one.exposures, one.completed(), 0.95)[0]["a1"].beta for one in (modelled, kept)
    ]
    assert slopes[0] == approx(1, abs=0.05)
    assert slopes[1] > 1.25


def test_stand_ins_lie_below_the_next_value_unless_a_limit_is_given():
    found = design(FILLED_IN)
    assert found.x == approx(written_below(TABLE.a1[~UNDER].min()).x)
    assert "stand-ins" in [note.code for note in found.notes]
    assert design(FILLED_IN, lod={"a1": LIMIT}).x == approx(written_below(LIMIT).x)


@pytest.mark.parametrize(
    "choice", [{"substitute": True}, {"options": ReadOptions(accept=("stand-in:real",))}]
)
def test_stand_ins_can_be_kept(choice):
    assert design(FILLED_IN, **choice).x[:, 0] == approx(np.log(FILLED_IN.a1))


def test_stand_ins_are_found_among_logarithms():
    table, names = FILLED_IN.assign(ln_a1=np.log(FILLED_IN.a1)), ["ln_a1", *list(GROUPS)[1:]]
    answered = design(source(table), names, options=ReadOptions(accept=("stand-in:root2",)))
    for found in (design(table, names), answered):
        assert found.x == approx(design(FILLED_IN).x)


def test_stand_ins_among_the_detected_values_are_a_question_in_a_dataframe_too():
    table = FILLED_IN.assign(a1=FILLED_IN.a1.mask((TABLE.index < 70) & (TABLE.a1 < 1.2), 1.2 / 2**0.5))
    with pytest.raises(InputError, match="seem to stand in"):
        design(table)


def test_nans_where_the_numbers_start_abruptly_are_a_question():
    table = TABLE.assign(a1=TABLE.a1.mask(UNDER))
    with pytest.raises(InputError, match="may be those below detection"):
        design(table)
    answered = design(table, options=ReadOptions(accept=("blanks:a1",)), lod=LIMIT)
    assert answered.x == approx(written_below(LIMIT).x)


def test_the_start_alone_tells_where_exposures_are_unrelated():
    table = study(1, 600)
    table["a1"] = table.a1.mask(table.a1 < LIMIT).to_numpy()[::-1]
    with pytest.raises(InputError, match="may be those below detection"):
        design(table)


@pytest.mark.parametrize("values", [np.exp(np.log1p(TABLE.a1) ** 2), FILLED_IN.a1], ids=["skewed", "piled"])
def test_nans_that_fall_anywhere_stop_no_script(values):
    assert design(TABLE.assign(a1=values.mask(TABLE.index % 5 == 0))).incomplete == 30


LIMITS = np.where(TABLE.index % 3, LIMIT, 1.0)
UNDER_OWN = TABLE.a1 < LIMITS


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("a1 LOD", "ND"),
        ("DL_a1", 0),
        ("a1 RL", "<RL"),
        ("a1_lod", (LIMITS / 2**0.5).round(2)),
        ("a1 MDL", LIMITS),
    ],
)
def test_a_column_of_limits_gives_each_row_its_own(heading, cells):
    table = TABLE.assign(**{"a1": TABLE.a1.astype(object).mask(UNDER_OWN, cells), heading: LIMITS})
    assert design(source(table)).x == approx(written_below(LIMITS, UNDER_OWN).x)


def test_a_column_of_limits_is_no_exposure_and_must_share_the_unit():
    table = TABLE.rename(columns={"a1": "Lead (µg/dL)"}).assign(**{"Lead LOD": LIMITS})
    found = read_panel(source(table), OUTCOME)
    assert found.columns[-1].role == "limit"
    with pytest.raises(InputError, match="not in the unit"):
        design(table.rename(columns={"Lead LOD": "Lead LOD (µg/L)"}), ["Lead (µg/dL)", "a2"])


def test_marks_under_the_name_of_a_limit_are_no_limits():
    table = TABLE.assign(a1=TABLE.a1.mask(UNDER, LIMIT), a1_lod=np.where(UNDER, 1, 2))
    found = design(source(table), options=ReadOptions(accept=("stand-in:limit",)))
    assert found.x == approx(written_below(LIMIT).x)


@pytest.mark.parametrize("written", ["{} J", "{}J", "{} (J)", "{} J-"])
def test_an_estimated_result_is_its_number(written):
    table = TABLE.assign(a1=np.where(UNDER, TABLE.a1.map(written.format), TABLE.a1), a2_flag="")
    table.loc[TABLE.a2 < LIMIT, "a2_flag"] = "J"
    assert design(source(table)).x == approx(np.log(TABLE[list(GROUPS)]))


def test_controls_and_marked_duplicates_are_no_people():
    people = TABLE.assign(ID=[f"K{number:03}" for number in TABLE.index])
    others = people[:4].assign(ID=["K001-dup", "QC low", "Blank 1", "NIST SRM"])
    assert design(source(pd.concat([others, people]))).y == approx(TABLE.score)


def test_people_who_are_named_like_controls_stay_and_a_pool_with_no_outcome_does_not():
    sites = np.where(TABLE.index % 10, "ON", "QC")
    people = TABLE.assign(ID=[f"{site}-{at:03}" for at, site in enumerate(sites)], Province=sites)
    pool = people[:1].assign(ID="Pool 1", score=np.nan)
    assert design(source(pd.concat([pool, people]))).y == approx(TABLE.score)


@pytest.mark.parametrize("factor", [10, 0.1])
@pytest.mark.parametrize("in_run", [True, False])
def test_a_batch_in_a_tenfold_unit_is_asked_about(factor, in_run):
    batch = TABLE.index // 30 if in_run else TABLE.index % 5
    table = TABLE.assign(a1=TABLE.a1 * np.where(batch == 2, factor, 1), **{} if in_run else {"Plate": batch})
    with pytest.raises(InputError, match=r"from about row [56]\d to row 9\d" if in_run else '"Plate" is 2'):
        design(source(table))
    assert len(design(source(table), options=ReadOptions(accept=("one-unit:a1",))).y) == 150


@pytest.mark.parametrize("by", [["a1"], ["sex", "a1"], ["score"], ["age"]])
def test_sorted_rows_are_no_batch(by):
    assert len(design(TABLE.sort_values(by)).y) == 150


def test_a_large_table_has_no_batches_by_chance():
    values = np.random.default_rng(0).lognormal(3, size=(20_000, 30)).round(1)
    table = pd.DataFrame(values).add_prefix("pcb").assign(score=np.arange(20_000) % 97)
    assert "two-scales" not in [note.code for note in read_panel(table, OUTCOME).notes]
    table.loc[5000:5030, "pcb3"] *= 10
    assert "two-scales" in [note.code for note in read_panel(table, OUTCOME).notes]
