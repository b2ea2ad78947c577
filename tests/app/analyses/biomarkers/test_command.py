import json
import shlex

import openpyxl
import pandas as pd
import pytest

from icc_app.assets import EXAMPLES
from icc_app.report.model import Action, Callout
from icc_core.biomarkers.analysis import biomarker_icc
from tests.support.reports import check_every_figure_draws, check_record, refusal, report_of

BPA, PANEL = (pd.read_csv(EXAMPLES / f"synthetic-{name}.csv") for name in ("urinary-bpa", "serum-panel"))


def test_json_is_the_object_that_python_gives(command):
    status, output, _ = command("biomarker", EXAMPLES / "synthetic-urinary-bpa.csv", "--json")
    found = json.loads(output)
    assert (status, found) == (0, biomarker_icc(BPA).to_dict())
    assert found["icc"] == {"reml": None, "anova": None, "direct": None, "censored": found["estimate"]}


@pytest.mark.parametrize(
    "line",
    [
        "synthetic-blood-mercury.csv --lod 0.5 --confidence 0.9 --target 0.9",
        "synthetic-serum-panel.csv --value 'pcb153 (ng/g)' --value 'pcb74 (ng/g)' --chemical PCB153 --no-log",
    ],
)
def test_the_recorded_lines_reproduce_the_result(command, monkeypatch, line):
    monkeypatch.chdir(EXAMPLES)
    check_record(command, "biomarker", *shlex.split(line))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("synthetic-blood-mercury.csv --lod BPA=1", 'no chemical "BPA"'),
        ("synthetic-blood-mercury.csv --lod low", "not a detection limit"),
        ("synthetic-blood-mercury.csv --target 80", "between 0 and 1"),
        ("synthetic-spot-survey.csv", "Spot samples"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(command, monkeypatch, line, cause):
    monkeypatch.chdir(EXAMPLES)
    assert cause in refusal(command, "biomarker", *shlex.split(line))


def test_a_panel_names_its_failures_and_hands_on_the_rest(command, tmp_path):
    table = PANEL.iloc[:, [0, 1, 5, 6]].assign(mirex="<2")
    lead = report_of("biomarker", table).lead
    (action,) = (block for block in lead if isinstance(block, Action))
    expected = [
        f"{name}={biomarker_icc(table, value=f'{name} (ng/g)').estimate:.3g}" for name in ("pcb153", "pcb180")
    ]
    assert (action.page, action.changes) == ("mixtures", {"iccs": expected})
    assert any("mirex has no ICC" in block.note.message for block in lead if isinstance(block, Callout))
    table.to_csv(tmp_path / "panel.csv", index=False)
    command("biomarker", tmp_path / "panel.csv", "--report", tmp_path / "panel.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "panel.xlsx")["Estimates"].values)
    assert [row[0] for row in rows[1:]] == ["pcb153", "pcb180", "mirex"]


@pytest.mark.parametrize(
    ("table", "settings"),
    [
        (BPA, {}),
        (BPA, {"log": False}),
        ({"person": [1, 1, 2, 2], "value": [1.5, 1.5, 3, 3]}, {}),
        ({"person": [1, 1, 2, 2], "value": [1.5, 3, 3, 1.5]}, {}),
    ],
)
def test_every_figure_draws_even_at_the_edges(table, settings):
    check_every_figure_draws(report_of("biomarker", table, **settings))
