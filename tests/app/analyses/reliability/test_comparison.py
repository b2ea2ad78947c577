import numpy as np
import pandas as pd
import pytest

from benchmarks.facet_studies import CROSSED, Study, simulate
from icc_app import report
from icc_app.report.model import Callout, Controls, Copyable
from icc_core import InputError, ReadOptions, compare_iccs, icc
from icc_core.reliability.difference import analysis
from tests.support.frames import training_study
from tests.support.paths import DATA
from tests.support.reports import blocks, check_every_figure_draws, first, json_of, refusal, report_of

BY_VISIT = ReadOptions(roles={"Visit": "by"})
EXPERTS = ("--compare-raters", "Rater A", "--compare-raters", "Rater B")


@pytest.fixture
def study(tmp_path):
    training_study().to_csv(tmp_path / "training.csv", index=False)
    return tmp_path / "training.csv"


def test_the_tab_needs_something_to_compare_and_fits_nothing_unasked(study, monkeypatch):
    monkeypatch.setattr(analysis, "fit_side", None)
    three = report_of("icc", pd.read_csv(DATA / "reference/complete/shrout-fleiss.csv").iloc[:, :-1])
    assert "Compare" not in [section.title for section in three.sections]
    written = report_of("icc", study, BY_VISIT)
    (section,) = (one for one in written.sections if one.title == "Compare")
    assert [type(block) for block in section.blocks] == [Controls, Controls]
    assert section not in written.chapters
    assert "Comparison" not in [sheet.name for sheet in written.sheets]


def test_the_command_gives_what_python_does_and_its_record_repeats_it(command, study, monkeypatch):
    monkeypatch.chdir(study.parent)
    words = ("icc", study, "--by", "Visit", "--compare", "after", "--type", "consistency", "--log")
    after, before = (
        icc(study, options=BY_VISIT, outcome=name, type="consistency", log=True)
        for name in ("After", "Before")
    )
    found = json_of(command, *words, *EXPERTS)
    assert found["comparison"] == compare_iccs(after, before).to_dict()
    experts = compare_iccs(after, raters=["Rater A", "Rater B"]).to_dict()
    assert found["outcomes"]["After"]["rater_comparison"] == experts
    assert json_of(command, *words, *EXPERTS, "--outcome", "After")["rater_comparison"] == experts
    assert "After against Before, with 40 subjects in common" in " ".join(command(*words)[1].split())

    text = command(*words, *EXPERTS, "--outcome", "After", "--pairing", "different", "--full")[1]
    shown = []
    names = {"print": lambda *values: shown.extend(values)}
    exec(text.split("The same analysis in Python:")[1].split("Run either")[0], names)
    assert shown[-2:] == [names["comparison"], names["rater_comparison"]]
    assert names["rater_comparison"].to_dict() == experts
    assert names["comparison"].to_dict() == compare_iccs(after, before, same_subjects=False).to_dict()


def test_a_result_is_written_up_with_its_sentence_figures_and_sheet(study):
    after, before = (icc(study, options=BY_VISIT, outcome=name) for name in ("After", "Before"))
    found = compare_iccs(after, before)
    written = report(found, subject_noun="knee")
    text = first(written, Copyable, "For the manuscript").text
    assert f"a difference of {found.estimate:.2f}" in text and "the 40 knees that they had in common" in text
    assert "Zou GY, Donner A." in text
    (sheet,) = (one for one in written.sheets if one.name == "Comparison")
    row = dict(zip(sheet.header, *sheet.rows(), strict=True))
    assert (row["First"], row["Low"], row["p"]) == ("After", found.ci.low, found.p)
    check_every_figure_draws(written)
    with pytest.raises(InputError, match="Put both sides in one table"):
        report(compare_iccs(icc(np.eye(9, 3) + np.arange(9)[:, None]), after))


def test_a_bad_choice_is_refused_by_the_command_and_can_be_mended_on_the_page(command, study):
    assert 'no outcome named "Later"' in refusal(command, "icc", study, "--by", "Visit", "--compare", "Later")
    written = report_of("icc", study, BY_VISIT, compare="Later", compare_raters=("Zed",))
    offered = {
        name: list(values) for one in blocks(written, Controls) for name, values in one.choices.items()
    }
    assert offered["compare"] == ["Before", "After", "Later"] and "Zed" in offered["compare_raters"]
    assert [one.note.code for one in blocks(written, Callout)].count("no-comparison") == 2


def test_subgroups_with_facets_are_compared_by_the_command_and_written_up(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study, rng = Study(15, {"rater": 2, "day": 2}, CROSSED), np.random.default_rng(0)
    sites = pd.concat(simulate(study, rng).assign(site=name) for name in ("Leeds", "York"))
    sites.drop(columns=["trial", "patient"]).to_csv("sites.csv", index=False)
    roles = "--subject subject --facet rater --facet day --score score --by site --fixed rater"
    words = ("icc", "sites.csv", *roles.split(), "--compare")
    options = ReadOptions(roles={"site": "by"})
    found = compare_iccs(
        *(
            icc("sites.csv", **study.roles, options=options, fixed="rater", outcome=at)
            for at in ("York", "Leeds")
        )
    )
    assert json_of(command, *words, "York")["comparison"] == found.to_dict()
    assert 'no outcome named "Hull"' in refusal(command, *words, "Hull")
    written = report(found)
    assert f"{found.first.estimate:.2f}" in first(written, Copyable, "For the manuscript").text
    assert "Comparison" in [sheet.name for sheet in written.sheets]
    shown = []
    exec(
        first(written, Copyable, "The same analysis in Python").text,
        {"print": lambda *said: shown.extend(said)},
    )
    assert shown[-1].to_dict() == found.to_dict()
