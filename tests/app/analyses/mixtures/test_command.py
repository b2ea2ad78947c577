"""From a file to JSON and reports."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import icc_app
from icc_app import registry
from icc_app.analyses.mixtures.questions import METHODS
from icc_app.analyses.mixtures.settings import MixtureSettings
from icc_app.inputs import GivenFile
from icc_app.report.model import Figure, Table
from icc_app.study_file import Study, write_study
from icc_core.messages import InputError
from icc_core.mixtures.analysis import analyse_mixture
from icc_core.mixtures.exposure_list import read_exposure_list, read_groups
from icc_core.mixtures.reader import read_panel
from icc_core.tables.options import ReadOptions
from icc_core.tables.source import Source
from icc_core.tables.structure.opening import open_table
from tests.support.mixture_studies import GROUPS, study, undetected
from tests.support.reports import blocks, check_record, json_of, recorded, refusal, run_of

MIXTURES = registry.analysis("mixtures")
TABLE = study(1, 100, lambda logs: 0.8 * logs.a1).round(4)
SCORE = ReadOptions(roles={"score": "outcome"})


def read(table, options=SCORE, **csv):
    return read_panel(Source("study.csv", table.to_csv(index=False, **csv).encode()), options)


@pytest.fixture(autouse=True)
def study_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("study.csv", index=False)


def test_the_outcome_is_asked_for_and_the_rest_proposed():
    assert [question.code for question in read(TABLE, ReadOptions()).questions] == ["outcome"]
    panel = read(TABLE.assign(id=range(100), race=np.arange(100) % 7)).require()
    assert [column.name for column in panel.exposures] == list(GROUPS)
    assert {column.name: len(column.levels) for column in panel.covariates} == {"age": 0, "sex": 2, "race": 7}


def test_a_category_may_also_be_named_as_a_covariate(command):
    TABLE.assign(smoking=np.arange(100) % 3).to_csv("study.csv", index=False)
    start = ["mixtures", "study.csv", "--outcome", "score", "--method", "pca"]
    category, covariate = ["--category", "smoking"], ["--covariate", "smoking"]
    results = [
        json_of(command, *start, "--covariate", "age", *words)["pca"]
        for words in (category, category + covariate, covariate + category, covariate)
    ]
    assert results[0] == results[1] == results[2] != results[3]
    assert "Choose one" in refusal(command, *start, *category, "--exposure", "smoking")


def test_semicolons_decimal_commas_and_letter_case_change_nothing():
    messy = TABLE.assign(sex=TABLE.sex.mask(TABLE.index % 3 == 1, TABLE.sex.str.upper()))
    for clean, other in zip(
        *(one.require().columns for one in (read(TABLE), read(messy, sep=";", decimal=","))), strict=True
    ):
        assert other.values == approx(clean.values)


def test_typed_limits_are_recorded_and_the_manuscript_says_what_was_done(command):
    undetected(TABLE, {"a1": 0.3}, "ND").to_csv("study.csv", index=False)
    words = ["mixtures", "study.csv", "--outcome", "score", "--method", "pca"]
    assert "(--lod a1=NUMBER)" in refusal(command, *words)
    check_record(command, *words, "--lod", "a1=0.59")
    text = " ".join(command(*words, "--lod", "a1=0.59", "--full")[1].split())
    assert "Slopes for PCA were pooled" in text and "divided by √2" not in text


@pytest.mark.parametrize("as_index", [False, True])
def test_members_and_scores_come_with_their_ids(as_index):
    table = TABLE.assign(id=[f"{number:03}" for number in range(100, 0, -1)], age=TABLE.age.drop(3))
    result = analyse_mixture(
        table.set_index("id") if as_index else table, "score", GROUPS, ["age"], methods=["kmeans", "pca"]
    )
    ids, people = table.id.drop(3).tolist(), result.by_person()
    sheets = {sheet.name: sheet for sheet in icc_app.report(result).sheets}
    for name, column in (("K-means members", "kmeans"), ("PCA scores", "PC1")):
        assert sheets[name].header[:2] == ("id", "Row")
        assert [(row[0], row[2]) for row in sheets[name].rows()] == list(
            zip(ids, people[column], strict=True)
        )
    logs = np.log(table.set_index("id").loc[people.id, list(GROUPS)])
    assert people.PC1.tolist() == approx(
        list((logs - logs.mean()) / logs.std() @ pd.Series(result["pca"].loadings["PC1"]))
    )


@pytest.mark.parametrize(
    "change", [{"seed": 2}, {"confidence": 0.9}, {"methods": "wqs"}, {"iccs": ("a1=0.5",)}]
)
def test_a_report_refuses_what_the_fit_has_settled(change):
    with pytest.raises(InputError, match="cannot change"):
        icc_app.report(analyse_mixture(TABLE, "score", GROUPS, methods="pca"), **change)


@pytest.mark.parametrize(
    "text",
    [
        "a1,x\na2,x\na3,x\nb1,y\nb2,y\n",
        "Chemical;Class\na1;x\na2;X\na3;x\nb1;y\nb2;y\n",
        "Stoff;Gruppe\na1;x\na2;x\na3;x\nb1;y\nb2;y\n",
        "group,exposure\nx,a1\nx,a2\nx,a3\ny,b1\ny,b2\n",
    ],
)
def test_a_list_of_groups_is_read_as_people_keep_it(text):
    groups = read_groups(Source("groups.csv", text.encode())).require()
    assert groups == {"a1": "x", "a2": "x", "a3": "x", "b1": "y", "b2": "y"}


def test_a_saved_study_carries_its_list_of_groups_and_the_record_restates_it(command, tmp_path):
    listing = Source("groups.csv", "\n".join(map(",".join, GROUPS.items())).encode())
    inputs = {
        "data": GivenFile(Source.from_path("study.csv"), SCORE),
        "groups": GivenFile(listing, ReadOptions()),
    }
    settings = MixtureSettings(("pca",), groups=("B3=c",))
    (tmp_path / "saved.intraclass").write_bytes(write_study(Study("mixtures", settings, inputs)))
    result = json_of(command, "run", "saved.intraclass")
    assert result["design"]["groups"] == GROUPS | {"b3": "c"}
    check_record(command, "run", "saved.intraclass")


def test_several_rows_for_one_person_are_questioned():
    assert [question.code for question in read(TABLE.assign(id=np.arange(100) // 2)).questions] == [
        "repeated-ids"
    ]


@pytest.mark.parametrize("header", ["", "substance;family\n"])
def test_a_list_gives_the_exposures_and_their_groups(command, tmp_path, header):
    (tmp_path / "list.csv").write_text(f"{header}A1;first\na2;First\nb1;second\n")
    given = ["--outcome", "score", "--exposures", "list.csv", "--covariate", "age", "--method", "pca"]
    design = json_of(command, "mixtures", "study.csv", *given)["design"]
    assert (design["groups"], design["covariates"]) == (
        {"a1": "first", "a2": "first", "b1": "second"},
        ["age"],
    )


def test_a_last_exposure_with_no_group_is_no_footnote():
    listing = Source("list.csv", b"a1,x\na2,x\na3,x\nb1,y\nb2,\n")
    assert list(read_exposure_list(listing, open_table(TABLE))) == ["a1", "a2", "a3", "b1", "b2"]


@pytest.mark.parametrize("lines", ["a9,x\na1,x\na2,y\n", "a9,x\na1,y\na2,z\n", "a1,x\na2,y\na9,z\n"])
def test_a_misspelt_name_in_the_list_is_never_dropped(command, tmp_path, lines):
    (tmp_path / "list.csv").write_text(lines)
    assert 'names "a9"' in refusal(
        command, "mixtures", "study.csv", "--outcome", "score", "--exposures", "list.csv"
    )


def test_iccs_are_matched_and_strays_are_named(command):
    start = ["study.csv", "--outcome", "score", "--method", "pca"]
    result = json_of(command, "mixtures", *start, "--icc", "A1=0,4", "--icc", "b2=0.9", "--icc", "zinc=0.5")
    notes = {note["code"]: note["message"] for note in result["notes"]}
    assert result["iccs"] == {"a1": 0.4, "b2": 0.9}
    assert '"zinc"' in notes["unmatched-icc"] and "0.40 (a1)" in notes["unequal-iccs"]
    assert "up to 1" in refusal(command, "mixtures", *start, "--icc", "a1=62")


def test_every_method_reports_and_every_figure_draws():
    undetected(TABLE, {"a1": 0.2}).to_csv("study.csv", index=False)
    groups = tuple(f"{name}={group}" for name, group in GROUPS.items())
    quick = {"splits": 5, "bootstraps": 5, "alpha": 0.5, "chains": 2, "iterations": 4000, "knots": 10}
    run = run_of(
        "mixtures", "study.csv", SCORE, methods=tuple(METHODS), groups=groups, iccs=("a1=0.6",), **quick
    )
    report, fits = MIXTURES.report(run, run.settings), run.fit.fits
    figures = blocks(report, Figure)
    tables = {block.title: block for block in report.blocks() if isinstance(block, Table)}
    assert fits["bkmr"].group_pip["a"] > 0.9
    assert len({figure.title for figure in figures}) == len(figures)
    assert all(json.dumps(figure.draw()["data"][0], allow_nan=False) for figure in figures)
    assert len(tables["What each method found"].rows) == len(METHODS)
    assert tables["Each exposure"].rows[0][:3] == ("a1", "a", "0.60")
    assert all(len(row) == len(sheet.header) for sheet in report.sheets for row in sheet.rows())


def test_the_record_reproduces_the_result(command):
    settings = MixtureSettings(
        ("pca", "wqs"), ("a1=a", "a2=a"), square=("age",), splits=3, bootstraps=4, seed=7
    )
    run = run_of("mixtures", "study.csv", SCORE, **vars(settings))
    line, result = recorded(MIXTURES.report(run, run.settings))
    again = json_of(command, *shlex.split(line)[1:])
    assert again == result.to_dict()
    assert again["wqs"]["beta"] == run.fit.fits["wqs"].beta


def test_bkmr_gives_group_probabilities_and_the_published_summaries(command, monkeypatch):
    monkeypatch.setattr("icc_core.mixtures.bkmr.fit.SUMMARY_DRAWS", 200)
    groups = [f"--group={name}={group}" for name, group in GROUPS.items()]
    words = ["study.csv", "--outcome=score", "--method=bkmr", "--chains=2", "--iterations=4000", "--knots=10"]
    fit = json_of(command, "mixtures", *words, *groups, "--summary=plug-in")["bkmr"]
    truth = 0.8 * np.log(TABLE.a1).quantile([0.25, 0.75]).diff().iloc[1] / TABLE.score.std()
    low, high = fit["surface"]["interquartile"]["ci"]
    assert fit["group_pip"]["a"] > 0.9 > fit["group_pip"]["b"]
    assert 0 < low < truth < high
