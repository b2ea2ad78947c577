from tests.support.reports import check_every_figure_draws, check_record, json_of, refusal, report_of


def test_the_recorded_lines_reproduce_the_result(command):
    check_record(command, "biomarker", "synthetic", "--repeats", "2-5", "--missing", "0.1", "--seed", "7")


def test_saved_synthetic_data_give_the_same_result(command, tmp_path):
    made = json_of(command, "biomarker", "synthetic", "--data", tmp_path / "made.csv")
    assert json_of(command, "biomarker", tmp_path / "made.csv") == made["result"]


def test_bad_input_exits_with_2_and_names_the_cause(command):
    assert "3-10" in refusal(command, "biomarker", "synthetic", "--repeats", "few")


def test_every_figure_draws_with_one_sample_from_each_person():
    check_every_figure_draws(report_of("biomarker synthetic", repeats="1", compare=True, runs=2))
