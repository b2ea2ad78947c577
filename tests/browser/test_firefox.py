import os
import shutil

import docx
import openpyxl
import pytest

from tests.support.firefox import running_firefox
from tests.support.paths import DATA
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow

TEXTBOOK = DATA / "reference/complete/shrout-fleiss.csv"
ANSWERS = ("Measurements", "Several raters", "The same raters", "One rating", "Same spacing", "These raters")


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None and not os.environ.get("CI"):
        pytest.skip("Firefox is not installed")
    with running_firefox(program, tmp_path) as browser:
        yield browser


def download(firefox, label, path):
    firefox.click(".downloads button", label)
    wait_until(lambda: path.exists() and path.stat().st_size and not any(path.parent.glob("*.part")))
    return path


def test_from_upload_to_downloads_and_through_a_reload(firefox, address, tmp_path):
    firefox.command("browsingContext.navigate", url=address, wait="complete")
    firefox.in_view(".glance .headline")
    firefox.command("input.setFiles", element=firefox.in_view(".drop-zone input"), files=[str(TEXTBOOK)])
    firefox.in_view(".understood", "6 subjects, 4 raters")
    firefox.click("button", "Next: your study")
    for answer in ANSWERS:
        firefox.click(".option", answer)
    firefox.click("button", "Show the result")
    firefox.in_view(".results .headline-value", "0.71 (0.34 to 0.95)")
    firefox.click(".tab", "QQ plots")
    firefox.in_view("figure:has(.main-svg .trace)", "QQ plot of residuals")

    word = download(firefox, "Word", tmp_path / "intraclass-report.docx")
    figures = firefox.evaluate("document.querySelectorAll('.results icc-figure').length")["value"]
    assert len(docx.Document(word).inline_shapes) == figures > 0
    excel = download(firefox, "Excel", tmp_path / "intraclass-report.xlsx")
    assert "Estimates" in openpyxl.load_workbook(excel).sheetnames
    html = download(firefox, "HTML", tmp_path / "intraclass-report.html")
    assert "0.34 to 0.95" in html.read_text(encoding="utf-8")

    firefox.command("browsingContext.reload", wait="complete")
    firefox.in_view(".results .headline-value", "0.71 (0.34 to 0.95)")
