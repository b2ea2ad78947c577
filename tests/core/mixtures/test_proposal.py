"""No column enters or leaves the model on its name alone, and one answer settles the table."""

import numpy as np
import pytest

from icc_core import ReadOptions, Source, read_panel
from tests.support.mixture_studies import GROUPS, study

TABLE = study(1, 200).round(3).rename(columns={"score": "outcome"})
RNG = np.random.default_rng(0)
DOUBTFUL = {
    "diastolic_bp": (80 + 8 * TABLE.outcome + RNG.normal(0, 4, 200), "ignore"),
    "Medication": (np.where(RNG.random(200) < 0.2, RNG.choice(["statin", "insulin"], 200), ""), "ignore"),
    "Metals": (TABLE.a1 + TABLE.a2 / 3 + TABLE.b1, "ignore"),
    "WTMEC2YR": (np.random.default_rng(1).lognormal(10, 1, 200), "ignore"),
    "log_a1": (np.log(TABLE.a1), "ignore"),
    "age_band": (TABLE.age // 20, "ignore"),
    "Testtömeg": (RNG.normal(75, 9, 200), "covariate"),
    "Trigliceridek": (TABLE.a1 * RNG.lognormal(0, 0.5, 200), "exposure"),
    "smoking": (RNG.integers(1, 4, 200), "category"),
    "income": (RNG.lognormal(10, 0.8, 200).round(), "covariate"),
    "temperature": (20 + TABLE.outcome + RNG.normal(0, 2, 200), "covariate"),
}


def read(table, options=None):
    return read_panel(Source("study.csv", table.to_csv(index=False).encode()), options)


def names(variables):
    return [one.name for one in variables]


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_column_in_doubt_is_asked_about(name):
    cells, proposed = DOUBTFUL[name]
    [question] = read(TABLE.assign(**{name: cells})).questions
    assert [line.label for line in question.picker.lines if line.doubt] == [name]
    assert question.answers[0].options.roles[name] == proposed


@pytest.mark.parametrize("seed", range(4))
def test_any_answer_settles_the_table(seed):
    table = TABLE.assign(**{name: cells for name, (cells, _) in DOUBTFUL.items()})
    table = table.rename(columns={"outcome": "Vérnyomás"})
    [question] = read(table).questions
    lines, rng = question.picker.lines, np.random.default_rng(seed)
    chosen = [rng.choice([0, 1, 2, 4]) if line.label in DOUBTFUL else line.proposed for line in lines]
    assert not [one for one in read(table, question.picker.options(chosen)).questions if one.picker]


@pytest.mark.parametrize("name", ["DBP", "MBP", "Hypertension", "Pb", "Lead 2"])
def test_a_second_outcome_or_assay_is_proposed_for_leaving_out(name):
    rng = np.random.default_rng(2)
    table = TABLE.rename(columns={"outcome": "SBP", "a1": "Lead"})
    pressure = (80 + 2 * table.SBP + rng.normal(0, 12, 200)).round()  # correlated only 0.2 with the outcome
    cells = {"DBP": pressure, "MBP": pressure, "Hypertension": pressure > 90}
    table[name] = cells.get(name, table.Lead * rng.lognormal(0, 0.3, 200))
    [question] = read(table, ReadOptions(roles={"SBP": "outcome"})).questions
    assert [line.label for line in question.picker.lines if line.doubt] == [name]
    assert question.answers[0].options.roles[name] == "ignore"


def test_a_unit_is_no_part_of_the_name_and_clerical_columns_go():
    lead = "Lead (µg/g creatinine)"
    extra = {lead: RNG.lognormal(size=200), "postcode": RNG.integers(1000, 9999, 200), "line": range(200)}
    panel = read(TABLE.assign(**extra, freezer_temp=np.tile([-80.5, -79.5], 100))).require()
    assert (names(panel.exposures), names(panel.covariates)) == ([*GROUPS, lead], ["age", "sex"])


def test_naming_some_exposures_leaves_out_the_others_unasked():
    panel = read(TABLE, ReadOptions(roles={"a1": "exposure", "b1": "exposure"})).require()
    assert (names(panel.exposures), names(panel.covariates)) == (["a1", "b1"], ["age", "sex"])


def test_people_who_recur_are_found_in_any_language():
    table = TABLE.assign(row=range(200), Beteg=[f"B{at // 2:03}" for at in range(200)])
    assert [question.code for question in read(table).questions] == ["repeated-ids"]
