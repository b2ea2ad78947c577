"""`icc_app.report(result)` is the report of the page and the command line."""

import subprocess
import sys

import openpyxl
import pandas as pd
import plotly.graph_objects as go
import pytest

import icc_core as core
from icc_app import report
from icc_app.assets import EXAMPLES
from icc_app.report.model import Figure, Headline
from icc_core.reliability.scores import on_log_scale
from tests.support.reports import blocks, recorded

FORM = "--model two-way-random --type agreement"
OUTCOME = core.ReadOptions(roles={"systolic_bp": "outcome"})


def read(reader, name, options=None):
    return reader(f"synthetic-{name}.csv", options).require()


CASES = {
    f"icc synthetic-knee-flexion.csv {FORM} --unit average --claim other-raters": (
        lambda: core.icc(read(core.read_ratings, "knee-flexion"), unit="average", claim="other-raters")
    ),
    f"icc synthetic-grip-retest.csv {FORM} --unit single --claim these-raters --log": (
        lambda: core.icc(on_log_scale(read(core.read_ratings, "grip-retest")[0]))
    ),
    "plan --icc 0.8 --lower 0.6 --dropout 0.1": lambda: core.plan_study(icc=0.8, lower=0.6, dropout=0.1),
    "biomarker synthetic-serum-panel.csv --target 0.9 --chemical pcb153": (
        lambda: core.fit_panel(read(core.read_repeats, "serum-panel"), target=0.9).result("pcb153")
    ),
    "biomarker spot --gm 2 --gsd 3 --people 90 --icc 0.4 --health-limit 9": (
        lambda: core.spot_levels(core.Survey.of_summary(2.0, 3.0, 90), 0.4, limit=9.0)
    ),
    "features synthetic-radiomics.csv --form agreement": (
        lambda: core.study_features(read(core.read_matrix, "radiomics"), form="agreement")
    ),
    "trends synthetic-kidney-function.csv --min-visits 3 --direction up": (
        lambda: core.fit_trends(read(core.read_visits, "kidney-function"), min_visits=3, direction="up")
    ),
    "mixtures synthetic-pollutants.csv --outcome systolic_bp --method pca --components 2 --icc lead=0.6": (
        lambda: core.analyse_mixture(
            read(core.read_panel, "pollutants", OUTCOME), methods="pca", components=2, iccs={"lead": 0.6}
        )
    ),
}


@pytest.fixture(autouse=True)
def among_the_examples(monkeypatch):
    monkeypatch.chdir(EXAMPLES)


@pytest.mark.parametrize("line", CASES)
def test_the_report_is_the_commands_and_its_record_repeats_the_result(command, line):
    result = CASES[line]()
    written = report(result)
    assert str(written).strip() == command(*line.split(), "--full")[1].strip()
    assert recorded(written)[1].to_dict() == result.to_dict()
    imports = [line for line in str(written).splitlines() if " import " in line and "from " in line]
    assert [line.split()[:2] for line in imports] == [["from", "icc_core"]]
    assert all(isinstance(figure, go.Figure) and figure.data for figure in written.figures)
    assert len(written.figures) == len(blocks(written, Figure))


def test_a_frame_is_written_up_and_saved(tmp_path):
    result = core.icc(pd.read_csv("shrout-fleiss.csv", index_col=0))
    written = report(result, instrument="<b>pain</b>", guideline="cicchetti")
    assert written.subtitle == "6 subjects, 4 raters, 24 ratings"
    assert blocks(written, Headline)[0].verdict == "poor to excellent"
    assert "came from no file" in str(written)
    assert "0.02 to 0.76" in written.save(tmp_path / "a.html").read_text("utf-8")
    rows = openpyxl.load_workbook(written.save(str(tmp_path / "a.xlsx")))["Estimates"].values
    assert {row[1]: row[2] for row in rows}["ICC(A,1)"] == pytest.approx(result.estimate)
    assert "&lt;b&gt;pain" in written._repr_html_()
    assert len(repr(written)) < 120


def test_results_from_frames_are_written_up_with_their_own_numbers():
    radiomics, bpa = pd.read_csv("synthetic-radiomics.csv"), pd.read_csv("synthetic-urinary-bpa.csv")
    features = core.feature_icc(radiomics.iloc[:, 2:9].T, radiomics["Patient"], replicates=radiomics["Scan"])
    assert blocks(report(features), Headline)[0].value == f"{features.features['estimate'].median():.2f}"
    chemical = core.biomarker_icc(bpa, lod=0.6)
    assert blocks(report(chemical, measured="BPA"), Headline)[0].value == f"{chemical.estimate:.2f}"
    visits = pd.read_csv("synthetic-nerve-fibre-thickness.csv")
    trends = core.fit_trends(visits, group="group", schedule=[0, 1, 2], new_patient=["0 70", "1 68", "2 65"])
    assert "The new patient" in str(report(trends))
    spot = core.spot_levels(core.Survey.of_samples(read(core.read_spot, "spot-survey")), 0.4, (0.3, 0.5))
    assert recorded(report(spot))[1].to_dict() == spot.to_dict()


def test_what_cannot_be_done_is_said(tmp_path):
    result = core.icc(pd.read_csv("shrout-fleiss.csv", index_col=0))
    for attempt, words in [
        (lambda: report(result, type="consistency"), "cannot change type"),
        (lambda: report(result, colour="red"), "It takes guideline"),
        (lambda: report(result, guideline="mine"), "koo-li"),
        (lambda: report(result.fit), "no report for this IccFit"),
        (lambda: report(result).save(tmp_path / "a.docx"), "must end in .html or .xlsx"),
        (lambda: report(result).save(tmp_path / "absent" / "a.html"), "Cannot write"),
    ]:
        with pytest.raises(core.InputError, match=words):
            attempt()


def test_the_function_keeps_its_name_and_needs_no_shiny():
    code = (
        "import sys, icc_app.report.model, icc_app, icc_core;"
        "icc_app.report(icc_core.icc([[1, 2], [4, 4], [8, 7]])); assert 'shiny' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
