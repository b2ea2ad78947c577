"""Value labels, dates and letters in SPSS, Stata and SAS files."""

import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from icc_core.messages import InputError
from icc_core.tables.options import ReadOptions
from icc_core.tables.structure.opening import open_table
from icc_core.tables.values.value_labels import says_no_score
from tests.support.sheets import answered, assert_reads, ids, likert, notes, read, source

L = likert()


@pytest.fixture
def saved(tmp_path):
    def save(kind, columns=None, **options):
        frame = pd.DataFrame({"id": ids(), "a": L[:, 0], "b": L[:, 1], "c": L[:, 2], **(columns or {})})
        getattr(pyreadstat, f"write_{kind}")(frame, tmp_path / "file", **options)
        return (tmp_path / "file").read_bytes()

    return save


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_a_code_labelled_as_no_score(kind, saved):
    content = saved(kind, variable_value_labels={name: {2: "mild", 4: "Not assessable"} for name in "ab"})
    (question,) = read(content).questions
    assert 'labels 4 as "Not assessable"' in question.text
    assert_reads(answered(content, 1), L)
    reading = answered(content, 0)
    assert_reads(reading, np.where((L == 4) & [True, True, False], np.nan, L))
    assert '2 = "mild"' in notes(reading)


def test_a_label_of_an_unused_code_needs_no_question(saved):
    assert_reads(read(saved("sav", variable_value_labels={"a": {9: "missing"}})), L)


def test_which_labels_say_no_score():
    gaps = "N/A,unknown,don't know,cannot be graded,indeterminate,nicht beurteilbar,non évaluable,not rated"
    grades = [
        "none",
        "no",
        "not at all",
        "not present",
        "unable to do",
        "never",
        "normal",
        "intact",
        "non-smoker",
    ]
    assert all(map(says_no_score, gaps.split(",")))
    assert not any(map(says_no_score, grades))


@pytest.mark.parametrize(("kind", "display"), [("sav", "DATE11"), ("dta", "%td"), ("xport", "DATE9")])
def test_an_odd_date_and_letter_in_unused_columns(kind, display, saved):
    columns = {"seen": [1e15, *[20000.0] * 19], "comment": ["MXller", *[""] * 19]}
    content = saved(kind, columns, variable_format={"seen": display}).replace(b"MXller", b"M\xfcller")
    assert_reads(read(content), L)
    assert open_table(source(content)).text(5)[0] == "Müller"
    assert open_table(source(content), ReadOptions(encoding="cp1251")).text(5)[0] == "Mьller"
    with pytest.raises(InputError, match="cannot be read as utf-8"):
        read(content, encoding="utf-8")


@pytest.mark.parametrize("kind", ["sav", "dta", "xport"])
def test_dates_and_times(kind, saved):
    moments = [datetime.date(2024, 3, 1), datetime.datetime(2024, 3, 1, 10, 30), datetime.time(0, 6, 42)]
    found = open_table(source(saved(kind, {f"t{at}": [one] * 20 for at, one in enumerate(moments)})))
    assert found.body.row_text(0)[4:] == ["2024-03-01", "2024-03-01 10:30:00", "00:06:42"]
