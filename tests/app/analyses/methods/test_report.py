import json
import re

import numpy as np
import pandas as pd
import pytest

from icc_app import report
from icc_app.analyses.ratings.examples import WATCH
from icc_app.assets import EXAMPLES
from icc_app.report.model import Callout, Controls, Figure, Headline, Table
from icc_core import ReadOptions, compare_methods
from tests.support import reports
from tests.support.method_studies import simulate
from tests.support.paths import DATA

FOLDER = DATA / "reference" / "methods"
CASES = json.loads((FOLDER / "expected.json").read_text())["cases"]
CUFF = ReadOptions(roles={"cuff": "reference"})


def study(error="constant", subjects=60, repeated=False):
    x, y, subject = simulate(error, subjects, repeated, np.random.default_rng(1))
    return pd.DataFrame({"patient": subject + 1, "cuff": x.round(1), "watch": y.round(1)})


def check_holds(found, expected):
    for key, value in expected.items():
        if isinstance(value, dict):
            check_holds(found[key], value)
        else:
            assert found[key] == pytest.approx(value, rel=1e-4), key


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_the_answers_from_r(command, case):
    check_holds(reports.json_of(command, "methods", FOLDER / case["file"], *case["options"]), case["result"])


@pytest.mark.parametrize("long", [False, True])
def test_the_record_repeats_the_analysis(command, tmp_path, monkeypatch, long):
    monkeypatch.chdir(tmp_path)
    table = study().assign(ring=lambda frame: frame.watch + 4)
    (table.melt("patient", var_name="device") if long else table).to_csv("study.csv", index=False)
    words = ["--reference", "cuff", "--test", "watch", "--bound", "12", "--decision-point", "90, 120"]
    assert reports.json_of(command, "methods", "study.csv", *words)["test"] == "watch"
    reports.check_record(command, "methods", "study.csv", *words)


@pytest.mark.parametrize("limits", ["constant", "ratio", "regression", "percentile"])
@pytest.mark.parametrize("percent", [False, True])
def test_every_kind_of_limits_has_one_answer_throughout(limits, percent):
    table, settings = (
        study("proportional", 25, True),
        {"limits": limits, "bound": 30, "bound_percent": percent},
    )
    written = reports.report_of("methods", table, CUFF, **settings)
    expected = compare_methods(table, reference="cuff", **settings).limits
    headline = reports.first(written, Headline)
    assert float(headline.value) == pytest.approx(expected.bias.estimate, abs=0.05)
    assert f"was {headline.value} (95% CI {headline.interval})" in reports.paragraph(written)
    assert "several pairs from each subject" in reports.paragraph(written)
    reports.check_every_figure_draws(written)


def test_the_bound_is_drawn_where_pairs_are_just_within_it():
    written = reports.report_of("methods", study(), CUFF, bound=10, bound_percent=True)
    drawn = reports.first(written, Figure, "Bland-Altman").draw()["data"]
    for trace, share in zip((one for one in drawn if one["name"]), (-0.1, 0.1), strict=True):
        mean, gap = np.array(trace["x"]), np.array(trace["y"])
        assert gap / (mean - gap / 2) == pytest.approx(share)


def test_a_bad_entry_leaves_its_field_and_the_rest_of_the_report(command):
    written = reports.report_of("methods", study(), CUFF, bound=12, decision_points=("5,5",))
    assert '"5,5" is not a number' in reports.first(written, Callout).note.message
    assert any("decision_points" in one.names for one in reports.blocks(written, Controls))
    assert reports.first(written, Headline).verdict
    words = ("methods", EXAMPLES / WATCH.file, "--reference", "cuff", "--bound=-3")
    assert "above zero" in reports.refusal(command, *words)


def test_each_row_of_the_overview_opens_its_own_comparison():
    table = study().assign(ring=lambda frame: frame.watch + 4)
    overview = reports.first(reports.report_of("methods", table, CUFF), Table, "Every comparison")
    for row, changes in zip(overview.rows, overview.opens, strict=True):
        assert reports.first(reports.report_of("methods", table, CUFF, **changes), Headline).value == row[3]


def test_a_difference_of_percentages_is_in_points_and_a_value_is_not():
    settings = {"score_unit": "%", "bound": 5, "limits": "constant", "decision_points": ("90",)}
    written = reports.report_of("methods", study(), CUFF, **settings)
    text = reports.first(written, Headline).sentence + reports.paragraph(written)
    assert "percentage points above cuff" in text
    assert "±5 percentage points" in text
    assert re.findall(r"[\d.]+ %", text) == ["90 %"]


def test_the_paragraph_keeps_to_the_past():
    table = study()
    upper = compare_methods(table, reference="cuff").limits.upper.estimate
    for bound in (upper - 0.1, upper + 0.1):
        assert "so agreement was" in reports.paragraph(reports.report_of("methods", table, CUFF, bound=bound))


def test_a_wide_range_has_log_axes_and_says_what_rests_on_its_extremes():
    rng = np.random.default_rng(2)
    true = np.append(np.geomspace(1, 40, 17), 400)
    table = pd.DataFrame({name: true * rng.lognormal(0, 0.08, 18) for name in ("cuff", "watch")}).round(2)
    written = reports.report_of("methods", table, CUFF)
    drawn = reports.first(written, Figure, "Scatter").draw()
    assert [drawn["layout"][axis]["type"] for axis in ("xaxis", "yaxis")] == ["log", "log"]
    line = compare_methods(table, reference="cuff").comparison.passing_bablok
    curve = next(one for one in drawn["data"] if one["name"] == "Passing-Bablok")
    assert curve["y"][40] == pytest.approx(line.intercept.estimate + line.slope.estimate * curve["x"][40])
    assert "few extreme values" in reports.first(written, Table, "Regression lines").note
    even = reports.report_of("methods", study(), CUFF)
    assert "few extreme values" not in reports.first(even, Table, "Regression lines").note
    assert any("log" in one.names for one in reports.blocks(written, Controls))


def test_many_pairs_make_a_light_figure():
    written = reports.report_of("methods", study(subjects=1200, repeated=True), CUFF)
    for figure in reports.blocks(written, Figure):
        assert max(len(trace["x"]) for trace in figure.draw()["data"]) <= 3000


def test_the_example_is_written_up_from_python(tmp_path):
    result = compare_methods(EXAMPLES / WATCH.file, options=WATCH.options, bound=15, decision_points=140)
    written = report(result, subject_noun="patient")
    written.save(tmp_path / "report.xlsx")
    sheets = pd.read_excel(tmp_path / "report.xlsx", sheet_name=None, engine="openpyxl")
    assert (len(written.figures), len(sheets["Pairs"]), len(sheets["No partner"])) == (3, 136, 2)
    assert sheets["Estimates"].Estimate[0] == pytest.approx(result.estimate)


def test_the_record_of_a_plan_repeats_it(command):
    reports.check_record(command, "plan", "--sd", "5", "--bias=-1", "--bound", "14", "--dropout", "0.1")
