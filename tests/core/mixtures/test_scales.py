"""Slips, second units and columns that are logged already."""

import numpy as np
import pytest
from pytest import approx

from icc_core import ReadOptions, Source, analyse_mixture, read_panel
from tests.support.mixture_studies import COVARIATES, GROUPS, study

TABLE = study(1, 150, lambda logs: logs.a1).round(4)
TABLE["score"] += 120
ROLES = {"score": "outcome"} | dict.fromkeys(GROUPS, "exposure") | dict.fromkeys(COVARIATES, "covariate")


def read(table, options=None):
    source = Source("study.csv", table.to_csv(index=False).encode())
    return read_panel(source, ReadOptions(roles=ROLES).merged(options or ReadOptions()))


@pytest.mark.parametrize(
    ("name", "rows", "factor", "place"),
    [
        ("score", 1, 10, "I2"),
        ("age", 1, 10, "G2"),
        ("a1", 1, 10_000, "A2"),
        ("a1", 50, 1000, "A2"),
        ("score", 50, 0.1, "I2"),
    ],
)
def test_values_on_another_scale_are_asked_about_once(name, rows, factor, place):
    table = TABLE.assign(**{name: TABLE[name] * np.where(TABLE.index < rows, factor, 1)}).round(4)
    [question] = read(table).questions
    assert place in question.text
    assert read(table, question.answers[-1].options).require().complete.all()


def test_long_tails_are_not_asked_about():
    rng = np.random.default_rng(0)
    cotinine = rng.lognormal(0, 0.7, 150) * np.where(TABLE.index % 4, 0.05, 200)
    table = TABLE.assign(a1=TABLE.a1**2.5, score=rng.exponential(size=150), age=cotinine)
    assert not read(table).questions


def test_a_column_of_units_must_give_one():
    def codes(other):
        table = TABLE.assign(a1_unit=np.where(TABLE.index < 50, "µg/L", other))
        return [question.code for question in read(table).questions]

    assert (codes("ug/l"), codes("µg/dL")) == ([], ["one-unit:a1_unit"])


@pytest.mark.parametrize("name", ["ln_a1", "log10(a1)", "a1 (log)"])
@pytest.mark.parametrize("shift", [0, 10])
def test_a_logarithm_is_not_logged_again(name, shift):
    logs = np.log(TABLE.a1) + shift
    design = analyse_mixture(TABLE.assign(**{name: logs}), "score", [name, "a2"], methods=()).design
    assert design.x == approx(np.column_stack([logs, np.log(TABLE.a2)]))
