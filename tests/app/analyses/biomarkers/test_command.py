import json
import shlex

import openpyxl
import pandas as pd
import pytest

from icc_app.analyses.biomarkers.report import analyse, repeats_report
from icc_app.analyses.biomarkers.settings import RepeatSettings, SpotSettings, SyntheticSettings
from icc_app.analyses.spot.report import analyse_spot, spot_report
from icc_app.analyses.synthetic.report import synthetic_report
from icc_app.assets import EXAMPLES
from icc_app.report.model import Action, Callout, Figure
from icc_app.report.record import FileRecord
from icc_core.biomarkers.analysis import biomarker_icc
from icc_core.biomarkers.reader import read_repeats
from icc_core.biomarkers.synthetic import compare_estimators
from icc_core.tables.options import ReadOptions

FILE = FileRecord("data.csv", "", ReadOptions())
BPA, PANEL = (pd.read_csv(EXAMPLES / f"synthetic-{name}.csv") for name in ("urinary-bpa", "serum-panel"))


def report_of(table, **choices):
    settings = RepeatSettings(**choices)
    return repeats_report(analyse(FILE, read_repeats(table).require(), settings), settings)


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
        "spot synthetic-spot-survey.csv --icc 0.4 --icc-low 0.2 --icc-high 0.6 --health-limit 5",
        "spot --gm 2 --gsd 3 --people 500 --icc 0.4",
        "synthetic --repeats 2-5 --missing 0.1 --seed 7",
    ],
)
def test_the_recorded_lines_reproduce_the_result(command, monkeypatch, line):
    monkeypatch.chdir(EXAMPLES)
    original = json.loads(command("biomarker", *shlex.split(line), "--json")[1])
    record = command("biomarker", *shlex.split(line), "--full")[1].split("on the command line:")[1]
    recorded, python = record.split("Run either")[0].split("The same analysis in Python:")
    assert json.loads(command(*shlex.split(recorded)[1:], "--json")[1]) == original
    names = {}
    exec(python, names)
    assert names["result"].to_dict() == original.get("result", original)


def test_saved_synthetic_data_give_the_same_result(command, tmp_path):
    made = json.loads(command("biomarker", "synthetic", "--data", tmp_path / "made.csv", "--json")[1])
    assert json.loads(command("biomarker", tmp_path / "made.csv", "--json")[1]) == made["result"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("synthetic-blood-mercury.csv --lod BPA=1", 'no chemical "BPA"'),
        ("synthetic-blood-mercury.csv --lod low", "not a detection limit"),
        ("synthetic-blood-mercury.csv --target 80", "between 0 and 1"),
        ("synthetic-spot-survey.csv", "Spot samples"),
        ("spot --gm 2 --gsd 3", "--icc"),
        ("spot --icc 0.5", "--gm and --gsd"),
        ("spot --gm 2 --gsd 3 --icc 45", "below 1"),
        ("spot --gm 2 --gsd 3 --icc 0.5 --icc-low 0.6 --icc-high 0.7", "either side"),
        ("spot synthetic-serum-panel.csv --where Visit=1 --icc 0.5", "--chemical pcb74"),
        ("synthetic --repeats few", "3-10"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(command, monkeypatch, line, cause):
    monkeypatch.chdir(EXAMPLES)
    status, output, errors = command("biomarker", *shlex.split(line))
    assert (status, output) == (2, "")
    assert cause in errors


def test_a_panel_names_its_failures_and_hands_on_the_rest(command, tmp_path):
    table = PANEL.iloc[:, [0, 1, 5, 6]].assign(mirex="<2")
    lead = report_of(table).lead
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
    "build",
    [
        lambda: report_of(BPA),
        lambda: report_of(BPA, log=False),
        lambda: report_of({"person": [1, 1, 2, 2], "value": [1.5, 1.5, 3, 3]}),
        lambda: report_of({"person": [1, 1, 2, 2], "value": [1.5, 3, 3, 1.5]}),
        lambda: spot_report(analyse_spot(None, (), SpotSettings(0, 0, 0.2, 9, gm=2, gsd=3, spot_value=4))),
        lambda: synthetic_report(SyntheticSettings(repeats="1"), compare_estimators(2)),
    ],
)
def test_every_figure_draws_even_at_the_edges(build):
    figures = [block for block in build().blocks() if isinstance(block, Figure)]
    assert len({figure.title for figure in figures}) == len(figures) > 1
    for figure in figures:
        assert any(any(y is not None for y in trace["y"]) for trace in figure.draw()["data"]), figure.title
