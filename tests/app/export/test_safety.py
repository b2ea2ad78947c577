"""A user's text stays text in every medium, and a figure that fails hides nothing."""

import csv
import io
import json
import re
from dataclasses import replace

import docx
import openpyxl
import pytest

from icc_app.export.markup import FIGURE_FAILED, blocks_markup
from icc_app.export.text import terminal_text
from icc_app.export.word import word_document
from icc_app.export.workbook import csv_sheet, excel_workbook
from icc_app.report.model import Figure, Prose
from icc_core.tables.options import ReadOptions
from icc_core.tables.source import Source
from tests.support.reports import report_of

HOSTILE = ["=1+1", "<img src=x onerror=alert(1)>", "<r>&</r>", "</script>\x1b[31m"]


@pytest.fixture(scope="module")
def hostile_report():
    file = io.StringIO()
    scores = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    csv.writer(file).writerows([["subject", *HOSTILE], *([f"@S{at}", *row] for at, row in enumerate(scores))])
    return report_of(
        "icc",
        Source("<b>.csv", file.getvalue().encode()),
        ReadOptions(roles=dict.fromkeys(HOSTILE, "ratings")),
        instrument=HOSTILE[1],
        score_unit="<i>",
    )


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
