import json
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from icc_app.assets import EXAMPLES
from icc_core import icc
from tests.support.paths import DATA
from tests.support.reports import check_record, refusal

TEXTBOOK = EXAMPLES / "shrout-fleiss.csv"


def test_json_is_the_object_that_python_gives(command):
    status, output, _ = command("icc", TEXTBOOK, "--json", "--unit", "average", "--null", "0.2")
    expected = icc(pd.read_csv(TEXTBOOK, index_col=0), unit="average", null=0.2).to_dict()
    assert (status, json.loads(output)) == (0, expected)


def test_the_terminal_gives_the_answer_first_and_the_rest_on_request(command):
    _, short, _ = command("icc", TEXTBOOK)
    _, full, _ = command("icc", TEXTBOOK, "--full")
    assert "0.29 (0.02 to 0.76)" in "".join(short.splitlines()[:10])
    assert "F(3, 15) = 31.87" in full
    assert "31.87" not in short


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["absent.csv"], "absent.csv"),
        ([TEXTBOOK, "--confidence", "95"], "0.95"),
        ([TEXTBOOK, "--model", "one-way", "--type", "consistency"], "no consistency form"),
        ([TEXTBOOK, "--subject", "subject", "--ignore", "subject"], "both"),
        ([TEXTBOOK, "--correct", "C5"], "C5=40.5"),
        ([TEXTBOOK, "--outcome", "pain"], "pain"),
        ([TEXTBOOK, "--report", "no/such/folder.html"], "Cannot write"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(command, words, cause):
    assert cause in refusal(command, "icc", *words)


def test_a_report_never_overwrites_its_input(command, tmp_path):
    workbook = Path(shutil.copy(DATA / "files/numbers-as-text.xlsx", tmp_path))
    before = workbook.read_bytes()
    status, _, errors = command("icc", workbook, "--report", tmp_path / "." / workbook.name)
    assert (status, workbook.read_bytes()) == (2, before)
    assert "another name" in errors


def test_several_outcomes_each_equal_their_own_analysis(command):
    path = EXAMPLES / "synthetic-shoulder-outcomes.csv"
    _, output, _ = command("icc", path, "--score", "Flexion", "--score", "Abduction", "--json")
    outcomes = json.loads(output)["outcomes"]
    assert list(outcomes) == ["Flexion", "Abduction"]
    for name, result in outcomes.items():
        alone = icc(pd.read_csv(path), subject="Patient", rater="Examiner", score=name)
        assert result["forms"]["ICC(A,1)"]["estimate"] == pytest.approx(alone.estimate)


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("typo.csv", "--correct C5=40.5 --model two-way-mixed --type consistency --confidence 0.9 --log"),
        ("missing-as-999.csv", "--missing 999 --unit average --instrument 'the \"O'\\''Neil\" scale'"),
        ("two-tables.xlsx", "--range A1:D31 --model one-way"),
    ],
)
def test_the_recorded_lines_reproduce_the_result(command, tmp_path, monkeypatch, file, options):
    name = f"it's a $(file) {file}"
    shutil.copy(DATA / "files" / file, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    check_record(command, "icc", name, *shlex.split(options))
