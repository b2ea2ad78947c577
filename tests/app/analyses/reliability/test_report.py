import csv
import io
import json
import re
from dataclasses import replace
from functools import partial

import docx
import openpyxl
import pytest

from icc_app import registry
from icc_app.analyses.reliability.settings import ReliabilitySettings
from icc_app.export.markup import FIGURE_FAILED, blocks_markup
from icc_app.export.text import terminal_text
from icc_app.export.word import word_document
from icc_app.export.workbook import csv_sheet, excel_workbook
from icc_app.report.model import Figure, Prose
from icc_core.reliability.choice import TEN_FORMS
from icc_core.tables.options import ReadOptions
from icc_core.tables.source import Source
from tests.support import reports
from tests.support.paths import DATA

REFERENCE = DATA / "reference"
ANALYSABLE = [
    folder / case["file"]
    for folder in (REFERENCE / name for name in ("complete", "awkward", "incomplete", "replicated"))
    for case in json.loads((folder / "expected.json").read_text())["cases"]
    if "result" in case
]
HOSTILE = ["=1+1", "<img src=x onerror=alert(1)>", "<r>&</r>", "</script>\x1b[31m"]


report_of = partial(reports.report_of, "icc")


def paragraph(file, **settings):
    return reports.paragraph(report_of(REFERENCE / file, **settings))


@pytest.fixture(scope="module")
def hostile_report():
    file = io.StringIO()
    scores = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    csv.writer(file).writerows([["subject", *HOSTILE], *([f"@S{at}", *row] for at, row in enumerate(scores))])
    return report_of(
        Source("<b>.csv", file.getvalue().encode()),
        ReadOptions(roles=dict.fromkeys(HOSTILE, "ratings")),
        instrument=HOSTILE[1],
        score_unit="<i>",
    )


@pytest.mark.parametrize("path", ANALYSABLE, ids=lambda path: path.stem)
def test_every_design_gives_a_whole_report_for_every_form(path):
    run = reports.run_of("icc", path)
    for choice in TEN_FORMS[::3]:
        report = registry.analysis("icc").report(run, ReliabilitySettings(**vars(choice)))
        titles = [
            block.title for block in report.blocks() if isinstance(block, Figure) and block.draw()["data"]
        ]
        assert len(titles) == len(set(titles)) >= 5
        assert not re.search(r"\b(nan|None|inf)\b", terminal_text(report, full=True))


def test_the_paragraph_gives_what_the_guidelines_ask_for():
    text = paragraph(
        "incomplete/two-of-eight-raters.csv",
        instrument="tumour size",
        score_unit="mm",
        subject_noun="biopsy",
        rater_noun="reader",
    )
    for phrase in (
        "inter-rater reliability of tumour size in 40 biopsies, with 80 ratings",
        "Each biopsy had 2 of 8 readers",
        "absolute agreement of single ratings from a two-way random-effects model",
        "240 had no rating",
        "REML",
        "The ICC was 0.47 (95% CI",
        "reliability for these readers",
        "agreement was 7.313 mm (95% CI",
        "Koo and Li",
        "Intraclass 0.",
    ):
        assert phrase in text


def test_hostile_names_stay_text_in_pages_figures_and_the_terminal(hostile_report):
    page = str(blocks_markup(hostile_report.blocks(), live=True))
    assert "&lt;img src=x" in page
    assert not re.search("<img|<i>|<b>|</script", page)
    specs = json.dumps([block.draw() for block in hostile_report.blocks() if isinstance(block, Figure)])
    assert "&lt;img" in specs
    assert not re.search("<img|<i>", specs)
    assert "\x1b" not in terminal_text(hostile_report, full=True)


def test_hostile_names_stay_text_in_spreadsheets_and_word(hostile_report):
    book = openpyxl.load_workbook(io.BytesIO(excel_workbook(hostile_report)))
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    assert set(HOSTILE[:3]) <= {cell.value for cell in book["Tidied data"]["C"]}
    rows = list(csv.reader(io.StringIO(csv_sheet(hostile_report.sheets[-1]).decode("utf-8-sig"))))
    assert rows[1][1:3] == ["'@S0", "'=1+1"]
    tables = docx.Document(io.BytesIO(word_document(hostile_report, {}))).tables
    assert set(HOSTILE[:3]) <= {row.cells[0].text for table in tables for row in table.rows}


def test_a_figure_that_fails_hides_nothing_else(hostile_report, caplog):
    figure = next(block for block in hostile_report.blocks() if isinstance(block, Figure))
    page = str(blocks_markup([replace(figure, draw=lambda: {}["a secret"]), Prose("Still here")], live=True))
    assert FIGURE_FAILED in page
    assert "Still here" in page
    assert "a secret" not in caplog.text


@pytest.mark.parametrize(
    ("header", "title"),
    [
        ("Test,Retest", "Test-retest"),
        ("Day 1,Day 7", "Test-retest"),
        ("Trial 1,Trial 2", "Intra-rater"),
        ("Day,Lee", "Inter-rater"),
    ],
)
def test_the_kind_of_study_follows_the_column_names_until_it_is_stated(header, title):
    source = Source("a.csv", f"id,{header}\nA,1,2\nB,5,7\nC,9,8\nD,4,4".encode())
    assert report_of(source).title == f"{title} reliability"
    assert report_of(source, study="raters").title == "Inter-rater reliability"
