from icc_app.ui.revisions import with_answer, with_option, with_row
from icc_core import ReadOptions


def test_a_total_takes_its_role_away_with_it():
    options = ReadOptions(totals=("Pain=Q1,Q2",), roles={"Pain": "score", "ID": "subject"})
    assert with_option(options, "totals", "") == ReadOptions(roles={"ID": "subject"})


def test_edits_do_not_land_on_another_sheet():
    options = ReadOptions(corrections={"B2": "4"}, drop_rows=("3",))
    assert with_answer(options, ReadOptions(sheet="Bob")) == ReadOptions(sheet="Bob")
    assert with_option(options, "stack_sheets", "rater") == ReadOptions(stack_sheets="rater")


def test_a_second_click_on_a_row_takes_back_the_first():
    for is_wanted in (True, False):
        assert with_row(with_row(ReadOptions(), "3", is_wanted), "3", not is_wanted) == ReadOptions()
