"""What a workbook shows is not always what it stores."""

import datetime
import io
import struct
import zipfile

import numpy as np
import openpyxl
import pytest

from tests.support.sheets import answered, as_ods, as_xlsx, assert_reads, ids, notes, read, scores, table

X = scores()
ROWS = table("id,Ann,Bob,Cy", ids(), X)


def by_openpyxl(rows, number_format="General", **cells):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for row in book.active["B2:D21"]:
        for cell in row:
            cell.number_format = number_format
    for address, content in cells.items():
        book.active[address] = content
    book.save(file)
    return file.getvalue()


def rewritten(content, *replacements):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            part, text = name, old.read(name).decode()
            for before, after in replacements:
                part, text = part.replace(before, after), text.replace(before, after)
            new.writestr(part, text)
    return file.getvalue()


def as_xls(sheets, hidden=(), number_format=0):
    """The fewest records that xlrd needs, in the container that marks an xls file."""

    def record(code, data=b""):
        return struct.pack("<HH", code, len(data)) + data

    def start(kind):
        return record(0x809, struct.pack("<HHHHII", 0x600, kind, 0, 1997, 0, 0))

    def cell(row, column, value):
        place = struct.pack("<HHH", row, column, 0)
        if isinstance(value, str):
            return record(0x204, place + struct.pack("<HB", len(value), 0) + value.encode())
        return record(0x203, place + struct.pack("<d", value))

    def entry(name, offset):
        return record(0x85, struct.pack("<IBBBB", offset, name in hidden, 0, len(name), 0) + name.encode())

    head = start(5) + record(0xE0, struct.pack("<HH", 0, number_format) + bytes(16))
    offset, body = len(head + b"".join(entry(name, 0) for name in sheets)) + 4, b""
    for name, rows in sheets.items():
        head += entry(name, offset + len(body))
        cells = (cell(down, across, one) for down, row in enumerate(rows) for across, one in enumerate(row))
        body += start(0x10) + b"".join(cells) + record(0x0A)
    sectors = 16
    stream = (head + record(0x0A) + body).ljust(512 * sectors, b"\0")

    def directory(name, kind, child, first, size):
        title = name.encode("utf-16-le").ljust(64, b"\0") + struct.pack("<H", 2 * len(name) + 2)
        return title + struct.pack("<BBiii36xii4x", kind, 1, -1, -1, child, first, size)

    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9i", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0, 0
    )
    chain = struct.pack(f"<{sectors + 2}i", -3, -2, *range(3, sectors + 2), -2)
    listing = directory("Root Entry", 5, 1, -2, 0) + directory("Workbook", 2, -1, 2, len(stream))
    return header.ljust(512, b"\xff") + chain.ljust(512, b"\xff") + listing.ljust(512, b"\0") + stream


FRACTIONS = table("id,Ann,Bob,Cy", ids(), X / 100)
PERCENTAGES = {
    "xlsx": by_openpyxl(FRACTIONS, "0%"),
    "xlsx, own format": by_openpyxl(FRACTIONS, "0.0 %;[Red]-0.0 %"),
    "xls": as_xls({"Data": FRACTIONS}, number_format=10),
    "ods": rewritten(as_ods(FRACTIONS), ("'float'", "'percentage'")),
}


@pytest.mark.parametrize("name", PERCENTAGES)
def test_percentages_are_read_as_shown(name):
    assert assert_reads(read(PERCENTAGES[name]), X).unit == "%"


def test_a_percent_sign_that_is_only_a_label_scales_nothing():
    assert_reads(read(by_openpyxl(ROWS, '0.0"%"')), X)


UNSAVED = {
    "empty": by_openpyxl(ROWS, D21="=B21+1"),
    "placeholder": as_xlsx(ROWS, edit=lambda sheet: sheet.write_formula("D21", "=B21+1")),
    "ods": rewritten(
        as_ods([*ROWS[:-1], [*ROWS[-1][:3], 123]]),
        ("o:value-type='float' o:value='123'", "t:formula='of:=1'"),
    ),
}


@pytest.mark.parametrize("name", UNSAVED)
def test_a_formula_with_no_saved_value_is_named(name):
    assert "formula in D21" in read(UNSAVED[name]).questions[0].text
    expected = X.copy()
    expected[-1, -1] = np.nan
    assert_reads(answered(UNSAVED[name], 0), expected)
    assert_reads(read(UNSAVED[name], corrections={"D21": str(X[-1, -1])}), X)


def test_a_rater_is_not_lost_to_unsaved_formulas():
    content = by_openpyxl(ROWS, **{f"D{row}": "=1+1" for row in range(2, 22)})
    assert [question.code for question in read(content).questions] == ["formulas"]


def test_saved_formulas_need_no_question():
    content = as_xlsx(ROWS, edit=lambda sheet: sheet.write_formula("D21", "=B21+1", None, X[-1, -1]))
    assert_reads(read(content), X)
    empty_text = rewritten(UNSAVED["empty"], ('<c r="D21"', '<c r="D21" t="str"'))
    assert len(read(empty_text).require()[0].score) == 59


@pytest.mark.parametrize("address", ["B2", "C9"])
@pytest.mark.parametrize("flag", [True, False])
def test_one_boolean_among_ones_and_zeros(address, flag):
    rows = table("id,Ann,Bob,Cy", ids(), (X > 50).astype(int))
    reading = read(by_openpyxl(rows, **{address: flag}))
    assert [(one.address, one.content) for one in reading.problems] == [(address, str(flag).upper())]


def test_a_hidden_sheet_in_xls():
    content = as_xls({"Old": FRACTIONS, "Data": ROWS}, hidden=["Old"])
    assert_reads(read(content), X)
    assert_reads(read(content, sheet="Old"), X / 100)


def test_a_hidden_sheet_in_ods():
    styles = (
        "<o:automatic-styles xmlns:s='urn:oasis:names:tc:opendocument:xmlns:style:1.0'><s:style s:name='ta2'>"
        "<s:table-properties t:display='false'/></s:style></o:automatic-styles>"
    )
    row = "<t:table-row t:number-rows-repeated='12'>"
    row += "<t:table-cell t:number-columns-repeated='3' {}/></t:table-row>"
    tail = "</t:table><t:table t:name='Old' t:style-name='ta2'>" + row.format(
        "o:value-type='float' o:value='1'"
    )
    assert_reads(read(rewritten(as_ods(ROWS, tail), ("<o:body>", f"{styles}<o:body>"))), X)


@pytest.mark.parametrize("name", ["workbook2.xml", "book.xml"])
def test_a_workbook_part_with_another_name(name):
    assert_reads(read(rewritten(as_xlsx(ROWS), ("workbook.xml", name))), X)


SECONDS = np.round(X * 8)


def time_cells(kind, factor=1):
    spans = [[datetime.timedelta(seconds=value * factor) for value in row] for row in SECONDS.tolist()]
    if kind == "xls":
        return as_xls({"Data": table("id,Ann,Bob,Cy", ids(), SECONDS * factor / 86400)}, number_format=46)
    if kind == "ods":
        rows = table("id,Ann,Bob,Cy", ids(), SECONDS * factor)
        stored = [
            (f"'float' o:value='{one}'", f"'time' o:time-value='PT0H0M{one}S'")
            for one in (SECONDS * factor).ravel()
        ]
        return rewritten(as_ods(rows), *stored)
    return by_openpyxl(table("id,Ann,Bob,Cy", ids(), np.array(spans)), kind)


@pytest.mark.parametrize(
    ("kind", "factor"), [("mm:ss", 1), ("h:mm", 60), ("[h]:mm:ss", 240), ("xls", 1), ("xls", 240), ("ods", 1)]
)
def test_time_cells(kind, factor):
    reading = read(time_cells(kind, factor))
    assert assert_reads(reading, SECONDS * factor).unit == "s"
    assert "hours, minutes and seconds" in notes(reading)
