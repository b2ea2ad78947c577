"""Every format gives the same ratings, and no file gets past the limits."""

import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from icc_core.messages import InputError
from icc_core.tables.formats import limits
from icc_core.tables.source import Source
from tests.support.paths import DATA
from tests.support.sheets import (
    as_ods,
    as_text,
    as_xlsx,
    assert_reads,
    ids,
    matrix,
    notes,
    read,
    scores,
    table,
)

CASES = [
    case for case in json.loads((DATA / "files/expected.json").read_text())["cases"] if "options" not in case
]
X = scores()
ROWS = table("id,Müller,José,Cy", ids(), X)


def textbook_icc(values):
    """ICC(A,1) of a complete table, from its mean squares."""
    n, k = values.shape
    rows, columns = k * values.mean(axis=1).var(ddof=1), n * values.mean(axis=0).var(ddof=1)
    error = (values.var() * n * k - rows * (n - 1) - columns * (k - 1)) / ((n - 1) * (k - 1))
    return (rows - error) / (rows + (k - 1) * error + k * (columns - error) / n)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_reference_files(case):
    content = (DATA / "files" / case["file"]).read_bytes()
    if "result" not in case:
        with pytest.raises(InputError) as refusal:
            read(content).require()
        assert all(word in str(refusal.value) for word in case["refusal"])
        return
    (ratings,) = read(content).require()
    design = case["result"].get("design", {"subjects": 15, "raters": 3, "ratings": 135})
    assert [len(ratings.subject.names), len(ratings.rater.names), len(ratings.score)] == [*design.values()]
    if design["ratings"] == 90:
        assert textbook_icc(matrix(ratings)) == pytest.approx(case["result"]["forms"]["ICC(A,1)"]["estimate"])


ALIGNED = "\n".join("".join(f"{cell!s:>9}" for cell in row) for row in ROWS)


@pytest.mark.parametrize(
    "content",
    [gzip.compress(as_text(ROWS, "\t")), as_text(ROWS, encoding="utf-16-le"), ALIGNED, as_ods(ROWS)],
    ids=["gzip", "UTF-16 with no mark", "aligned with spaces", "ods"],
)
def test_formats(content):
    assert assert_reads(read(content), X).rater.names == ("Müller", "José", "Cy")


@pytest.mark.parametrize("kind", ["sav", "dta", "xport"])
def test_statistics_files(kind, tmp_path):
    frame = pd.DataFrame(ROWS[1:], columns=["id", "a", "b", "c"])
    getattr(pyreadstat, f"write_{kind}")(frame, tmp_path / "file")
    np.testing.assert_allclose(matrix(read((tmp_path / "file").read_bytes()).require()[0]), X)


def test_a_short_row_between_spaces_is_reported():
    lines = ALIGNED.splitlines()
    lines[4] = lines[4][:9] + " " * 9 + lines[4][18:]
    assert [problem.address for problem in read("\n".join(lines)).problems] == ["A5"]


def test_an_unclosed_quotation_mark_is_refused():
    with pytest.raises(InputError, match="A16 opens a quotation mark"):
        read(as_text(ROWS).replace(b"S015", b'"S015'))


def test_a_remark_may_span_lines():
    rows = [[*ROWS[0], "notes"], [*ROWS[1], "tired, slow\nredo, maybe"], *ROWS[2:]]
    assert_reads(read(rows), X)


@pytest.mark.parametrize("address", ["XFD1048576", "C1048576", "XFD3"])
def test_a_stray_cell_in_xlsx(address):
    reading = read(as_xlsx(ROWS, edit=lambda sheet: sheet.write(address, 7)))
    assert_reads(reading, X)
    assert address in notes(reading)


def test_a_stray_cell_in_ods():
    tail = (
        "<t:table-row t:number-rows-repeated='999978'><t:table-cell t:number-columns-repeated='1024'/>"
        "</t:table-row><t:table-row><t:table-cell t:number-columns-repeated='16383'/>"
        "<t:table-cell><x:p>x</x:p></t:table-cell></t:table-row>"
    )
    reading = read(as_ods(ROWS, tail))
    assert_reads(reading, X)
    assert "XFD1000000" in notes(reading)


def test_repeated_cells_in_ods_count_towards_the_limit():
    cell = "<t:table-cell t:number-columns-repeated='1000' o:value-type='float' o:value='1'/>"
    with pytest.raises(InputError, match="limit"):
        read(as_ods(ROWS, f"<t:table-row t:number-rows-repeated='1000000'>{cell}</t:table-row>"))


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("MAX_FILE_BYTES", as_text(ROWS)),
        ("MAX_UNPACKED_BYTES", gzip.compress(as_text(ROWS))),
        ("MAX_UNPACKED_BYTES", as_xlsx(ROWS)),
        ("MAX_CELLS", as_text(ROWS)),
        ("MAX_CELLS", as_xlsx(ROWS)),
        ("MAX_CELLS", (DATA / "files/stata.dta").read_bytes()),
        ("MAX_COLUMNS", as_text(ROWS)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(limit, content, monkeypatch):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(InputError, match="limit"):
        read(content)


def zipped(name):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, "<broken")
    return file.getvalue()


UNREADABLE = {
    "blank": b" \r\n,,\r\n",
    "PDF": b"%PDF-1.7",
    "web page": b"<html><table>",
    "binary": bytes(range(256)),
    "cut xlsx": as_xlsx(ROWS)[:900],
    "cut gzip": gzip.compress(as_text(ROWS))[:50],
    "cut xls": b"\xd0\xcf\x11\xe0" + bytes(600),
    "cut sav": b"$FL2",
    "Word": zipped("word/document.xml"),
    "broken ods": zipped("content.xml"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_unreadable_files_get_a_message(name):
    with pytest.raises(InputError, match="The file"):
        read(UNREADABLE[name])


def test_paths(tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_bytes(b"abcd")
    assert Source.from_path(tmp_path / "a.csv").checksum.startswith("88d4266f")
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 3)
    for name, cause in (("", "folder"), ("b.csv", "no file"), ("a.csv", "limit")):
        with pytest.raises(InputError, match=cause):
            Source.from_path(tmp_path / name)


def test_spaces_beside_tabs_are_part_of_the_cells():
    content = "Mrs A Day\t70.5 µm\t71.5 µm\nMr B Low\t60.5 µm\t62.5 µm".encode()
    assert matrix(read(content).require()[0]).tolist() == [[70.5, 71.5], [60.5, 62.5]]
