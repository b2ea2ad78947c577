"""Single cells: numbers however they are written, and bad ones reported by address."""

import datetime
from itertools import product

import numpy as np
import pytest

from icc_core.messages import InputError
from icc_core.tables.formats.cells import Lexicon, read_text
from icc_core.tables.values.missing_codes import suspect_codes
from tests.support.sheets import (
    answered,
    as_text,
    as_xlsx,
    assert_reads,
    ids,
    likert,
    long_rows,
    notes,
    read,
    scores,
    table,
)

X, L, IDS = scores(), likert(), ids()


def changed(values=X, rows=None, **cells):
    rows = rows or table("id,Ann,Bob,Cy", IDS, values)
    for address, content in cells.items():
        rows[int(address[1:]) - 1][ord(address[0]) - ord("A")] = content
    return rows


def with_gap(row, column, values=X):
    gapped = values.astype(float)
    gapped[row, column] = np.nan
    return gapped


def problems(reading):
    return {problem.address: problem.content for problem in reading.problems}


@pytest.mark.parametrize(
    "text", ["54.5", " 54,5 ", "+54.5", "5.45E1", "５４.５", "54.5 mm", "54.5°", "'54.5"]
)
def test_a_number_however_written(text):
    assert read(changed(C5=text)).require()[0].score[10] == 54.5


@pytest.mark.parametrize("text", ["", "NA", "n/a", "N.A.", ".", "–", "?", "#DIV/0!", "not done", "NULL"])
def test_a_spelling_of_missing(text):
    assert_reads(read(changed(B2=text)), with_gap(0, 0))


def test_all_bad_cells_are_reported_at_once():
    bad = {"B2": "4o.5", "C3": "inf", "D4": "04-May", "B9": "5..1", "C9": "<5", "D9": "#REF!", "D21": "5_0"}
    assert problems(read(changed(**bad))) == bad


def test_a_bad_first_score_in_a_long_table_is_not_taken_for_the_header():
    assert problems(read(changed(rows=long_rows("id,rater,y", X), C2="absent"))) == {"C2": "absent"}


def test_dates_booleans_and_errors_in_a_workbook_are_reported():
    rows = changed(B3=datetime.date(2026, 5, 4), C4=True)
    content = as_xlsx(rows, edit=lambda sheet: sheet.write_formula("D5", "=X1", None, "#VALUE!"))
    assert problems(read(content)) == {"B3": "2026-05-04", "C4": "TRUE", "D5": "#VALUE!"}


def test_corrections_mend_cells_and_are_noted():
    reading = read(changed(B2="x", C5="4o.5"), corrections={"b2": "", "C5": str(X[3, 1])})
    assert_reads(reading, with_gap(0, 0))
    assert '"4o.5"' in notes(reading)


def test_a_subject_listed_twice_can_be_renamed_or_left_out():
    rows = changed(A21="s007 ")
    assert problems(read(rows)) == {"A8": "S007", "A21": "s007"}
    assert_reads(read(rows, corrections={"A21": "S020"}), X)
    reading = read(rows, corrections={"A21": ""})
    assert_reads(reading, X[:-1])
    assert "row 21" in notes(reading)


def test_scores_without_an_id_are_reported():
    assert problems(read(changed(A6=""))) == {"A6": ""}


def test_very_many_bad_cells_are_counted():
    rows = table(
        "id,Rater 1,Rater 2", ids(5000), [f"{n}x" if n % 2 else n for n in range(5000)], [1.5] * 5000
    )
    reading = read(rows, accept=("rater:Rater 1",))
    assert len(reading.problems) + reading.more_problems == 2500
    with pytest.raises(InputError, match="2,300 more"):
        reading.require()


def test_a_recurring_word_can_be_declared_missing():
    assert len(answered(changed(B3="abs", C4="abs", D9="abs"), 0).require()[0].score) == 57


def test_another_unit_is_reported_and_the_common_one_kept():
    in_mm = np.char.add(X.astype(str), " mm")
    assert read(changed(in_mm)).require()[0].unit == "mm"
    assert read(changed(B1="Ann (kg)", C1="Bob (kg)", D1="Cy (kg)")).require()[0].unit == "kg"
    assert problems(read(changed(in_mm, C5="5.4 cm"))) == {"C5": "5.4 cm"}
    assert problems(read(changed(C5="5.4 cm"))) == {"C5": "5.4 cm"}
    assert problems(read(changed(X / 100, C5="54%"))) == {"C5": "54%"}


@pytest.mark.parametrize("marks", [",.", ".,", " ,", "'."])
def test_thousands(marks):
    values = np.round(X * 21, 1)
    texts = [[f"{x:,g}".translate(str.maketrans(",.", marks)) for x in row] for row in values]
    assert_reads(read(as_text(changed(np.array(texts)), ";")), values)


@pytest.mark.parametrize(("mark", "choice"), [(",", 1), (".", 0)])
def test_thousands_with_no_decimals_to_go_by_are_a_question(mark, choice):
    values = np.round(X * 19)
    content = as_text(
        changed(np.array([[f"{x:,.0f}".replace(",", mark) for x in row] for row in values])), ";"
    )
    assert read(content).questions[0].code == "decimal"
    assert_reads(answered(content, choice), values)


def test_three_decimals_are_not_thousands():
    values = np.round(X / 10 + 0.001, 3)
    assert_reads(read(changed(values)), values)


def test_a_decimal_comma_in_a_comma_separated_row_is_reported():
    assert list(problems(read(as_text(changed(C5="@")).replace(b"@", b"54,5")))) == ["E5"]
    with_notes = changed(rows=table("id,A,B,C,notes", IDS, X, [""] * 20), C5="@")
    assert list(problems(read(as_text(with_notes).replace(b"@", b"54,5")))) == ["E5"]


@pytest.mark.parametrize(("values", "code"), [(X, 999), (X, -99), (X, 0), (L, 9), (L, -1), (L, 99)])
def test_a_code_for_missing_is_a_question(values, code):
    rows = changed(values, C5=code)
    assert_reads(answered(rows, 0), with_gap(3, 1, values))
    assert answered(rows, 1).require()[0].score[10] == code


def test_accepting_one_code_leaves_another_in_question():
    assert [question.code for question in answered(changed(B3=-99, C5=999), 1).questions] == ["value:999"]


def test_a_missing_code_does_not_touch_ids():
    assert_reads(read(table("id,A,B,C", range(990, 1010), X), missing=("999",)), X)


def test_nines_within_the_scale_raise_no_question():
    assert suspect_codes(np.array([0.0, 2, 3, 5, 7, 8, 9, 10] * 3)) == []
    assert suspect_codes(np.append(X + 25, [98, 99])) == []


def test_a_slipped_decimal_point_is_a_question():
    assert_reads(answered(changed(C5=545), 0), with_gap(3, 1))


GRADES = np.array(["none", "slight", "Mild", "moderate", "severe"])[L - 1]


@pytest.mark.parametrize(
    "rows",
    [
        table("id,Ann,Bob,Cy", IDS, GRADES),
        table("Nr,Age,Rater 1,Rater 2,Rater 3", range(20), X[:, 0], GRADES),
        table(None, IDS, GRADES),
        long_rows("id,rater,grade", GRADES),
        long_rows("Potilas,Arvioija,Aste", GRADES),
    ],
)
def test_categories_prompt_for_values(rows):
    (question,) = read(rows).questions
    assert "kappa" in question.text
    assert question.categories == ("none", "slight", "Mild", "moderate", "severe")
    assert_reads(answered(rows, 0), L)
    assert read(rows, levels={"mild": 3}).data is None
    assert_reads(read(rows, levels={"NONE": 0, "slight": 1, "mild": 2, "moderate": 3, "severe": 4}), L - 1)


def test_a_dash_among_plus_signs_is_a_category():
    assert_reads(answered(changed(np.array(["-", "+", "++", "+++", "++++"])[L - 1]), 0), L)


def test_many_cells_at_once_are_read_as_each_is_alone():
    texts = [
        "".join(parts) for parts in product(["", "-", ".", ",", "0", "12", "345", "５", "e", " "], repeat=4)
    ]
    lexicon = Lexicon.of(texts)
    kinds, values, _ = zip(*(read_text(text.strip()) for text in texts), strict=True)
    assert lexicon.kind.tolist() == list(kinds)
    np.testing.assert_array_equal(lexicon.value, values)


@pytest.mark.parametrize(
    "slips",
    [
        {"C5": 495, "D17": 422},
        {"C5": 495, "D17": 495},
        {"C5": 495, "D17": -422},
        {"B3": 200, "C5": 700, "D9": 650},
    ],
)
def test_missed_decimal_points_do_not_hide_each_other(slips):
    rows, expected = changed(**slips), X
    for address in slips:
        assert any(address in question.text for question in read(rows).questions)
        expected = with_gap(int(address[1:]) - 2, ord(address[0]) - ord("B"), expected)
    assert_reads(answered(rows, *[0] * len(set(slips.values()))), expected)


def test_a_subject_that_all_raters_put_far_out_is_no_slip():
    assert not read(changed(B5=495, C5=510, D5=502)).questions
