import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from icc_app.assets import EXAMPLES
from icc_core import compare_iccs, icc
from tests.support.frames import training_study

pytestmark = pytest.mark.slow


def test_two_outcomes_and_then_two_sets_of_raters(app, tmp_path):
    study = training_study().rename(columns={"Visit": "Outcome"})
    study.to_csv(tmp_path / "training.csv", index=False)
    after, before = (icc(study, outcome=name) for name in ("After", "Before"))
    assert "Compare" not in app.open().text(".tab")
    app.upload(tmp_path / "training.csv").step("Results").tab("Compare")
    assert "Compare these raters" in app.text()

    paired = compare_iccs(after, before)
    app.set("compare", "After")
    assert f"The ICC is higher for After. The difference is {paired.estimate:.2f}" in app.text()
    assert "40 subjects that they had in common" in app.text()
    assert "taking their subjects to be different" in app.set("pairing", "different").text()
    app.set("pairing", "")

    app.find("[name=compare_raters]").get_by_label("Rater A").check()
    assert "Rater A cannot be compared" in app.settle().text()
    app.find("[name=compare_raters]").get_by_label("Rater B").check()
    assert "The ICC is higher for Rater A and Rater B" in app.settle().text()
    assert not app.serious_violations()

    book = openpyxl.load_workbook(io.BytesIO(app.download("Excel")))
    header, *rows = book["Comparison"].values
    experts = compare_iccs(before, raters=["Rater A", "Rater B"])
    assert [round(row[header.index("Low")], 9) for row in rows] == [
        round(one.ci.low, 9) for one in (paired, experts)
    ]


def test_two_outcomes_with_facets(app, tmp_path):
    grip = pd.read_csv(EXAMPLES / "synthetic-raters-days-trials.csv", index_col=0)
    pinch = grip + np.random.default_rng(0).normal(0, 4, grip.shape).round(1)
    pd.concat([grip.assign(Outcome="Grip"), pinch.assign(Outcome="Pinch")]).to_csv(tmp_path / "hands.csv")
    app.open().upload(tmp_path / "hands.csv").step("Results").tab("Compare").set("compare", "Grip")
    app.page.get_by_text("The ICC is higher for Grip").wait_for()
    assert "30 subjects that they had in common" in app.text()
