"""Every result at a prompt, in a notebook and as a table."""

import pickle
from dataclasses import fields, is_dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import icc_core as core
from icc_core.results import MOST_ROWS_SHOWN, Result
from tests.support import mixture_studies
from tests.support.paths import ROOT

MARKUP = "<b>&co" + " and so on" * 30


def example(name, reader, **options):
    source = core.Source.from_path(ROOT / "icc_app" / "examples" / f"synthetic-{name}.csv")
    return reader(source, core.ReadOptions(**options)).require()


def skewed_ratings():
    rng = np.random.default_rng(5)
    return np.exp(rng.normal(3, 1, (60, 1)) + rng.normal(0, 0.2, (60, 3)))


def mixture(methods, **tuning):
    table = mixture_studies.study(1, 80, lambda logs: logs.a1).rename(columns={"score": MARKUP})
    return core.analyse_mixture(table, MARKUP, mixture_studies.GROUPS, methods=methods, **tuning)


def panel():
    good, lone = core.synthetic_samples(), core.synthetic_samples(repeats=(1, 1))
    return core.fit_panel([replace(good, name="BPA"), replace(lone, name=MARKUP)])


MAKERS = {
    "icc": lambda: core.icc(skewed_ratings()),
    "biomarker": lambda: core.fit_panel(example("urinary-bpa", core.read_repeats)).result(),
    "panel": panel,
    "spot": lambda: core.spot_levels(
        core.Survey.of_samples(example("spot-survey", core.read_spot)), 0.45, limit=8
    ),
    "plan": lambda: core.plan_study(icc=0.8, lower=0.6, rater_bias=0.3, dropout=0.1),
    "comparison": lambda: core.compare_estimators(runs=2),
    "features": lambda: core.feature_icc(
        pd.DataFrame([[1, 2, 8, 9], [3, 3, 3, 3]], [MARKUP, "flat"]), list("aabb")
    ),
    "study": lambda: core.study_features(example("rna-counts", core.read_matrix)),
    "trends": lambda: core.fit_trends(example("nerve-fibre-thickness", core.read_visits)),
    "mixture": lambda: mixture(
        ["kmeans", "hierarchical", "pca", "efa", "lasso", "wqs"], splits=4, bootstraps=4
    ),
    "bkmr": lambda: mixture("bkmr", knots=10, chains=2, iterations=6000),
}


@cache
def made(name):
    return MAKERS[name]()


def limits(row):
    return {"estimate": row["estimate"], "ci": [row["low"], row["high"]]}


def reported(entry):
    return {key: entry[key] for key in ("estimate", "ci")}


@pytest.mark.parametrize("name", MAKERS)
def test_the_repr_is_one_short_line(name):
    result = made(name)
    text = repr(result)
    assert isinstance(result, Result) and text.startswith(type(result).__name__)
    assert len(text) < 200 and "\n" not in text and "nan" not in text
    assert repr(pickle.loads(pickle.dumps(result))) == text


@pytest.mark.parametrize("name", MAKERS)
def test_the_records_that_a_result_holds_print_briefly(name):
    def records(value, depth):
        if is_dataclass(value) and depth:
            yield value
            for field in fields(value):
                if field.repr:
                    yield from records(getattr(value, field.name), depth - 1)
        elif isinstance(value, dict | tuple):
            for item in value.values() if isinstance(value, dict) else value:
                yield from records(item, depth)

    assert {type(one).__name__ for one in records(made(name), 2) if len(repr(one)) > 800} == set()


@pytest.mark.parametrize("name", MAKERS)
def test_a_notebook_shows_a_bounded_table_and_the_warnings(name):
    result = made(name)
    html, table = result._repr_html_(), result.to_frame()
    assert html.count("<tr") == 1 + min(len(table), MOST_ROWS_SHOWN)
    assert ("The first" in html) == (len(table) > MOST_ROWS_SHOWN)
    assert html.count("Warning:") == sum(note.level == "warning" for note in getattr(result, "notes", ()))
    assert "<b>" not in html


@pytest.mark.parametrize("name", ["panel", "features", "mixture"])
def test_names_are_shown_as_text(name):
    assert "&lt;b&gt;&amp;co" in made(name)._repr_html_()


@pytest.mark.parametrize("claim", ["these-raters", "other-raters"])
def test_the_icc_frame_and_repr_have_the_interval_to_report(claim):
    result = core.icc(skewed_ratings(), claim=claim)
    assert result.ci != result.form.ci
    (row,) = result.to_frame().query("chosen").to_dict("records")
    assert limits(row) == reported(result.to_dict())
    assert (row["sem_low"], row["sem_high"]) == result.form.sem_ci
    assert f"CI {result.ci.low:.2f} to {result.ci.high:.2f}" in repr(result)
    assert ("for other raters" in repr(result)) == (claim == "other-raters")


def test_the_icc_repr_says_what_was_analysed():
    assert "97.5% CI" in repr(core.icc(skewed_ratings(), confidence=0.975))
    assert repr(core.icc(skewed_ratings(), log=True, study="occasions")).endswith("3 occasions, log scale)")
    assert "= undefined" in repr(core.icc([[1, 2], [1, 2], [1, 2]], type="consistency"))
    assert "= 1.00" not in repr(core.icc([[1, 1.1], [20, 20], [35, 35.1], [50, 49.9]]))


def test_the_chemical_frames():
    result = made("biomarker")
    (row,) = result.to_frame().to_dict("records")
    assert limits(row) == reported(result.to_dict())
    assert [row["adjusted_low"], row["adjusted_high"]] == result.to_dict()["adjusted"]["ci"]
    table = made("panel").to_frame()
    assert table["estimate"].notna().tolist() == (table["error"] == "").tolist() == [True, False]


def test_the_spot_frame():
    table, found = made("spot").to_frame().set_index("quantity"), made("spot").to_dict()
    assert limits(table.loc["long_term_p95"]) == found["percentiles"]["95"]
    assert limits(table.loc["share_above_long_term"]) == found["share_above"]["long_term"]


def test_a_goal_out_of_reach_has_no_size():
    table = made("plan").to_frame().set_index("raters")
    assert table.loc[2, "chosen"] and table.loc[2, "subjects"] is pd.NA and table.loc[3, "subjects"] == 114
    assert "out of reach with 2 raters" in repr(made("plan"))


def test_the_comparison_frame():
    row, found = made("comparison").to_frame().iloc[-2], made("comparison").to_dict()["designs"][-1]
    assert (row["estimator"], row["icc"], row["bias"]) == ("anova", found["icc"], found["bias"]["anova"])


def test_the_feature_frame_is_a_copy():
    result = made("study")
    table = result.to_frame()
    assert limits(table.iloc[5]) == reported(result.to_dict()["features"][table["feature"][5]])
    table["estimate"] = -1
    assert result.result.features["estimate"].min() >= 0


def test_the_trend_frame():
    table, found = made("trends").to_frame().set_index(["group", "quantity"]), made("trends").to_dict()
    for group, entry in found["groups"].items():
        for quantity in ("intercept", "slope", "icc_baseline", "slope_reliability"):
            assert limits(table.loc[group, quantity]) == reported(entry[quantity])
    for group, entry in found["fixed"]["slope_differences"].items():
        row = table.loc[group, "slope_difference"]
        assert (limits(row), row["holm_p"]) == (reported(entry), found["tests"]["slope"]["holm_p"][group])


def test_the_mixture_frame():
    result = made("mixture")
    table = result.to_frame().set_index(["method", "quantity", "term"])
    assert set(table.index.get_level_values("method")) == set(result.fits)
    assert tuple(table.loc[("wqs", "slope", "index"), ["low", "high"]]) == result["wqs"].ci
    assert table.loc[("pca", "slope", "PC1"), "p"] == result["pca"].health["PC1"].p
    assert list(result.to_dict()["pca"]["joint_test"]) == ["f", "df1", "df2", "p"]


def test_bkmr_has_rows_only_once_its_chains_have_mixed():
    table, surface = made("bkmr").to_frame().set_index(["quantity", "term"]), made("bkmr")["bkmr"].surface
    assert table.loc[("interquartile_effect_in_sds", "a1"), "low"] == surface.single["a1"][1].ci.low
    unmixed = mixture("bkmr", knots=10, chains=2, iterations=200)
    assert unmixed.to_frame().empty and "have not settled" in unmixed._repr_html_()
