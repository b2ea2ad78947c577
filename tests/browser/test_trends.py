import io

import docx
import numpy as np
import pytest

from tests.core.trends.test_times import MONTHS, VALUES, wide
from tests.support.paths import DATA

pytestmark = pytest.mark.slow

STUDY = DATA / "reference/trends/nerve-fibre-thickness.csv"
TABS = ("Manuscript", "Who is changing", "Model", "Reliability", "QQ plots", "Record", "Classification")


def test_a_follow_up_study_from_upload_to_downloaded_report(app):
    app.open("trends")
    assert "A worked example" in app.text()
    app.upload(STUDY)
    assert "160 subjects, 1,336 visits, 2 groups" in app.text(".understood")
    app.step("Your study").set("reference", "glaucoma").set("value_unit", "microns")
    app.step("Results")
    assert app.headline() == "-0.10 (-0.41 to 0.20) no clear difference"
    drawn = set()
    for tab in TABS:
        app.tab(tab)
        drawn |= set(app.text("figure:has(.main-svg .trace) figcaption strong").splitlines())
    assert {"Trajectories", "Baseline against slope", "QQ plot of random slopes"} <= drawn
    assert len(drawn) == app.page.locator("[data-page-body=trends] .results figure").count()

    app.set("new_patient", "0\t61\n1\t59.5\n2\t57\n3.5\t55.2")
    assert "Classed as glaucoma" in " ".join(app.text(".facts").split())
    assert app.serious_violations() == []

    document = docx.Document(io.BytesIO(app.download("Word")))
    text = "\n".join(paragraph.text for paragraph in document.paragraphs)
    assert "The mean baseline was 64.6 microns (95% CI 62.4 to 66.8) in the glaucoma group" in text
    assert "wrong for 13 of 160" in text
    assert len(document.inline_shapes) == len(drawn) + 1


def test_a_wide_sheet_of_two_arms_asks_for_the_reference_and_converts_to_years(app, tmp_path):
    table = wide(Arm=["drug A", "drug B"] * 16)
    table.to_csv(tmp_path / "wide.csv", index=False)
    app.open("trends").upload(tmp_path / "wide.csv")
    assert "32 subjects, 128 visits, 2 groups" in app.text(".understood")
    assert "Which is the reference group" in app.step("Results").text()
    assert "The file gives its times in months" in app.step("Your study").text()
    assert "so choose the reference" in app.text()
    app.set("reference", "drug B").set("per", "year").step("Results")
    slopes = 12 * np.polyfit(MONTHS, VALUES.T, 1)[0]
    assert float(app.headline().split()[0]) == pytest.approx(
        slopes[::2].mean() - slopes[1::2].mean(), abs=0.05
    )
    assert "--" not in app.text()
