"""The general layer, as the reader of any analysis uses it."""

import pickle

import numpy as np
import pytest

from icc_core.tables.options import ReadOptions
from icc_core.tables.structure.opening import open_table
from tests.support.sheets import as_xlsx, assert_reads, ids, long_rows, read, scores, source, table

X, IDS = scores(), ids()
ROWS = table("id,Site,Ann,Bob,Cy", IDS, ["York", "Bath", "Hull", "a=b"] * 5, X)


def opened(content, **options):
    return open_table(source(content), ReadOptions(**options))


def test_rows_are_chosen_by_value():
    assert_reads(read(ROWS, where=("site= york",)), X[::4])
    assert_reads(read(ROWS, where=("Site=York", "Site=Hull")), X[::2])
    assert_reads(read(ROWS, where=("Site=a=b",)), X[3::4])


def test_a_range_and_a_sheet_are_obeyed():
    content = as_xlsx(sheets={"One": table("id,A,B", IDS, X[:, :2]), "Two": ROWS})
    reading = read(content, sheet="two", range="$C$1:e11")
    assert_reads(reading, X[:10])
    assert (reading.sheets, reading.sheet, reading.range) == (("One", "Two"), "Two", "C1:E11")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sheet": "Other"}, "Data"),
        ({"range": "A1-B2"}, "not a range"),
        ({"range": "X1:Z9"}, "empty"),
        ({"corrections": {"Z99": "1"}}, "Z99"),
        ({"where": ("Site",)}, "COLUMN=VALUE"),
        ({"where": ("Site=Rome",)}, "York"),
        ({"header_rows": 99}, "no rows"),
        ({"roles": {"Dee": "ratings"}}, "id, Site, Ann, Bob and Cy"),
        ({"roles": {"Ann": "ratings", "Bob": "score"}}, "one of each"),
        ({"roles": {"Ann": "score", "id": "ignore", "Site": "ignore"}}, "--subject"),
        ({"roles": {"Ann": "score", "Bob": "rater", "Cy": "rater"}}, "Only one column"),
    ],
)
def test_a_mistaken_option_leaves_the_grid_in_view(options, cause):
    reading = read(as_xlsx(ROWS), **options)
    assert cause in reading.error
    assert reading.data is None
    assert len(reading.preview[0].cells) == len(reading.columns) == 5


def test_the_preview_is_bounded_and_shows_a_late_problem():
    rows = long_rows("id,rater,score", scores(2000))
    rows[5000][2] = "x"
    reading = read(rows)
    assert reading.preview[-1].number == "5001"
    assert len(pickle.dumps(reading)) < 4000


def test_values_below_a_detection_limit():
    found = opened("id,a,b\nP1,<0.5,ND\nP2,1.5,< 0.25\nP3,<LOD,2\nP4,NA,3\n")
    numbers = found.numbers([1, 2], allow_limits=True)
    np.testing.assert_array_equal(numbers.values, [[0.5, np.nan], [1.5, 0.25], [np.nan, 2], [np.nan, 3]])
    assert numbers.below_limit.tolist() == [[1, 1], [0, 1], [1, 0], [0, 0]]
    assert not found.findings.blocked


@pytest.mark.parametrize("corner", ["", "\t", "gene\t"])
def test_a_matrix_with_or_without_a_corner(corner):
    found = opened(f"{corner}s1\ts2\nMAX\t1\t2\nSept2\t3\t4\nSEPT2\t5\t7\nNAN\t8\t9\n")
    assert found.names[1:] == ("s1", "s2")
    assert found.labels(0, exact=True).names == ("MAX", "Sept2", "SEPT2", "NAN")


def test_names_are_unique():
    assert opened("id,a,a,a (2),\nS1,1,2,3,4\n").names == ("id", "a", "a (2)", "a (2) (2)", "Column E")


def test_dates_as_sas_and_stata_write_them():
    assert opened("id,seen,y\nP1,02JAN1970,1\nP1,4feb1970,2\nP2,05Jan1970,3\n").dates(1).tolist() == [
        1,
        34,
        4,
    ]


def test_dates_ask_only_when_the_order_is_open():
    content = "id,seen,y\nP1,02/01/1970,1\nP1,1970-01-04,2\nP2,5 Jan 1970,3\n"
    undecided = opened(content)
    undecided.dates(1)
    assert [question.code for question in undecided.findings.questions] == ["date-order"]
    assert opened(content, date_order="month-first").dates(1).tolist() == [31, 3, 4]
    assert opened(content + "P2,13/01/1970,4\n").dates(1).tolist() == [1, 3, 4, 12]
    wrong = opened(content + "P2,13/01/1970,4\nP3,4-May,5\n", date_order="month-first")
    wrong.dates(1)
    assert list(wrong.findings.problems) == ["B5", "B6"]


def test_categories_know_every_spelling_of_missing():
    labels = opened("id,smoker,y\nP1,Yes,1\nP2,NA,2\nP3,yes,3\nP4,9,4\nP5,no,5\n", missing=("9",)).categories(
        1
    )
    assert (labels.codes.tolist(), labels.names) == ([0, -1, 0, -1, 1], ("Yes", "no"))
