"""Scores such as 6:42."""

import numpy as np
import pytest

from tests.support.sheets import answered, assert_reads, ids, long_rows, notes, read, scores, table

X = scores()
SECONDS = np.round(X * 8)
TYPED = np.array([[f"{value // 60:.0f}:{value % 60:02.0f}" for value in row] for row in SECONDS])
CLOCK = [f"{8 + row % 4:02}:{row * 7 % 60:02}" for row in range(20)]


@pytest.mark.parametrize(
    "rows",
    [
        table("id,Ann,Bob,Cy", ids(), TYPED),
        table("id,Age,Trial 1,Trial 2,Trial 3", range(1, 21), range(60, 20, -2), TYPED),
        [["Run times"], [], *table("id,Ann,Bob,Cy", ids(), TYPED)],
        table(None, ids(), TYPED),
        [list(row) for row in zip(*table("Rater,Ann,Bob,Cy", ids(), TYPED), strict=True)],
        table("id,Time,Start time,Ann,Bob,Cy", ids(), CLOCK, CLOCK, TYPED),
        long_rows("Patient,Rater,Time", TYPED),
    ],
    ids=["wide", "with ages", "with a title", "no header", "raters in rows", "with times of day", "long"],
)
def test_minutes_and_seconds(rows):
    reading = read(rows)
    assert assert_reads(reading, SECONDS).unit == "s"
    assert "read as minutes and seconds" in notes(reading)


@pytest.mark.parametrize("unit", ["min", "h"])
def test_the_heading_gives_the_unit(unit):
    rows = table(f"id,Ann ({unit}),Bob ({unit}),Cy ({unit})", ids(), TYPED)
    assert assert_reads(read(rows), SECONDS / 60).unit == unit


def test_times_of_day_beside_scores_are_left_out_unless_named():
    rows = table("id,In,Break,Out,Ann,Bob,Cy", ids(), TYPED, X)
    assert_reads(read(rows), X)
    assert_reads(read(rows, roles=dict.fromkeys(["In", "Break", "Out"], "ratings")), SECONDS)


@pytest.mark.parametrize("text", ["6.42", "6:72", "25:30:00", "6:42 pm"])
def test_a_cell_unlike_the_durations_is_reported(text):
    rows = table("id,Ann,Bob,Cy", ids(), TYPED)
    rows[4][2] = text
    assert [problem.address for problem in read(rows).problems] == ["C5"]


def test_times_of_day_with_no_telling_name_get_a_question():
    rows = table("id,When,Ann,Bob,Cy", ids(), CLOCK, TYPED)
    assert_reads(answered(rows, 0), SECONDS)
    assert len(answered(rows, 1).require()[0].rater.names) == 4


def test_a_duration_of_zero_may_mean_missing():
    typed, expected = TYPED.copy(), SECONDS.copy()
    typed[3, 1], expected[3, 1] = "0:00", np.nan
    assert_reads(answered(table("id,Ann,Bob,Cy", ids(), typed), 0), expected)


def test_a_mean_row_is_not_taken_for_a_subject():
    reading = read([*table("id,Ann,Bob,Cy", ids(), TYPED), ["Mean", "6:40", "6:41", "6:39"]])
    assert_reads(reading, SECONDS)
