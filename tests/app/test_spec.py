"""An analysis that is declared once gets its command, its record and its page."""

import json
import shlex
import shutil

import pandas as pd
import pytest

from icc_app import registry
from icc_app.assets import EXAMPLES
from icc_app.report.script import Script, call
from icc_core import ReadOptions
from tests.support import toy
from tests.support.driving import AppPage, serving
from tests.support.paths import ROOT
from tests.support.reports import recorded, report_of

REGISTER = 'registry.register("toy", "tests.support.toy:Toy", "each rater\'s mean", page="Toy")'
TEXTBOOK = EXAMPLES / "shrout-fleiss.csv"


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setattr(registry, "ANALYSES", dict(registry.ANALYSES))
    exec(REGISTER)


def test_the_toy_is_one_short_file():
    assert len((ROOT / toy.__file__).read_text().splitlines()) < 80


def test_it_gets_a_command_and_a_record_that_repeats_it(registered, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(TEXTBOOK, tmp_path)
    table = pd.read_csv(TEXTBOOK, index_col=0).iloc[:, 1:]
    expected = table.apply(lambda scores: scores.sort_values().iloc[1:-1].mean()).to_dict()
    left_out = ReadOptions(roles={pd.read_csv(TEXTBOOK).columns[1]: "ignore"})
    line, result = recorded(report_of("toy", TEXTBOOK, left_out, trim=0.2, score_unit="points"))
    assert json.loads(command(*shlex.split(line)[1:], "--json")[1]) == result.to_dict() == expected
    assert "7.25 points" in command(*shlex.split(line)[1:])[1]
    assert command("toy", "absent.csv")[0] == 2


def test_it_gets_a_page(browser):
    with serving(before=f"from icc_app import registry; {REGISTER}") as address:
        app = AppPage(browser.new_page(), address).open("toy")
        assert "Toy" in app.text("header nav")
        assert app.step("Results").headline().startswith("7.67")
        app.step("Your study").set("trim", 0.2).set("score_unit", "points")
        assert app.step("Results").headline().startswith("7.50 points")
        assert "intraclass toy shrout-fleiss.csv --trim 0.2 --score-unit points" in app.tab("Record").text()
        assert b"7.50 points" in app.download("HTML")
        app.page.close()


def test_any_text_stays_text_in_the_recorded_python():
    text = "'); raise SystemExit('\n\\\" {x}"
    names = {}
    exec(Script({"options": call(ReadOptions, roles={text: text}, sheet=text)}, "options").text(), names)
    assert names["options"] == ReadOptions(roles={text: text}, sheet=text)
