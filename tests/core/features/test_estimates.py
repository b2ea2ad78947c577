import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from icc_core import InputError, feature_icc, icc
from tests.support.paths import DATA

REFERENCE = DATA / "reference" / "features"
EXPECTED = json.loads((REFERENCE / "expected.json").read_text(encoding="utf-8"))
KEYS = {"one-way": "ICC(1,1)", "agreement": "ICC(A,1)", "consistency": "ICC(C,1)"}
seeds = st.integers(0, 2**32 - 1)


def study(seed, groups, replicates, features=4, missing=0.0):
    """Features by samples, with the samples in no order."""
    rng = np.random.default_rng(seed)
    group, replicate = rng.permutation(np.indices((groups, replicates)).reshape(2, -1), axis=1)
    signal = rng.normal(size=(features, groups)) * rng.uniform(0, 3, (features, 1))
    values = signal[:, group] + rng.normal(size=(features, replicates))[:, replicate]
    values += rng.normal(size=values.shape)
    values[rng.random(values.shape) < missing] = np.nan
    return values, group, replicate


def figures(row):
    return [row["raw"], row["low"], row["high"]]


@pytest.mark.parametrize("case", EXPECTED["cases"], ids=lambda case: case["options"][-1])
def test_agrees_with_r(features, case):
    sheet = str(REFERENCE / "samples.csv")
    found = features(None, "--samples", sheet, *case["options"], name=str(REFERENCE / case["file"]))
    for table, rows in case["result"].items():
        for name, row in rows.items():
            for key, value in row.items():
                assert found[table][name][key] == pytest.approx(value, abs=1e-8)


@given(
    seeds, st.integers(3, 12), st.integers(2, 5), st.sampled_from(list(KEYS)), st.sampled_from([0.9, 0.95])
)
def test_each_row_equals_the_single_table_analysis(seed, groups, replicates, form, confidence):
    values, group, replicate = study(seed, groups, replicates)
    result = feature_icc(values, group, replicates=replicate, form=form, confidence=confidence)
    cube = np.empty((len(values), groups, replicates))
    cube[:, group, replicate] = values
    rows = [(result.features.loc[at], table, KEYS[form]) for at, table in enumerate(cube)]
    for row, table, key in [*rows, (result.groups.loc["0"], cube[:, 0], "ICC(1,1)")]:
        single = icc(table, confidence=confidence).fit.forms[key]
        assert figures(row) == pytest.approx([single.estimate, *np.fmax(single.ci, 0)], abs=1e-8)
        assert row["estimate"] == max(row["raw"], 0)


def unexplained(model, target):
    return np.sum((target - model @ np.linalg.lstsq(model, target)[0]) ** 2)


def walds_ratios(y, groups, fixed):
    """By dense algebra: where the generalised squares meet 1 and the F quantiles. Also the error variance."""
    both, rank = np.hstack([groups, fixed]), np.linalg.matrix_rank
    df1, df2 = rank(both) - rank(fixed), len(y) - rank(both)
    error = unexplained(both, y) / df2
    strengths, directions = np.linalg.eigh(groups @ groups.T)

    def excess(ratio, quantile):
        whiten = (directions / np.sqrt(1 + ratio * strengths)).T
        return (unexplained(whiten @ fixed, whiten @ y) / error - df2) / df1 - quantile

    quantiles = [1, *stats.f.ppf([0.975, 0.025], df1, df2)]
    ratios = [optimize.brentq(excess, 0, 1e6, (one,)) if excess(0, one) > 0 else 0 for one in quantiles]
    return np.array(ratios), error


@pytest.mark.parametrize("seed", range(6))
def test_unequal_groups_and_gaps_follow_from_generalised_least_squares(seed):
    values, group, replicate = study(seed, 9, 6, missing=0.25 * (seed % 2))
    kept = (group < 2) | (replicate < 2 + group % 2)
    values, group, replicate = values[:, kept], group[kept], replicate[kept]
    values[0, replicate == 5] = np.nan
    found = {form: feature_icc(values, group, replicates=replicate, form=form).features for form in KEYS}
    for at, row in enumerate(values):
        seen = ~np.isnan(row)
        y, by_group, by_replicate = row[seen], np.eye(9)[group[seen]], np.eye(6)[replicate[seen]]
        for form, fixed in (("one-way", np.ones((len(y), 1))), ("consistency", by_replicate)):
            ratios, error = walds_ratios(y, by_group, fixed)
            assert list(found[form].loc[at, ["estimate", "low", "high"]]) == pytest.approx(
                ratios / (1 + ratios), abs=1e-7
            )
        both, rank = np.hstack([by_group, by_replicate]), np.linalg.matrix_rank
        explained = unexplained(by_group, y) - unexplained(both, y)
        rater = (explained - (rank(both) - rank(by_group)) * error) / unexplained(by_group, by_replicate)
        subject = ratios[0] * error
        assert found["agreement"].loc[at, "estimate"] == pytest.approx(subject / (subject + rater + error))


def test_a_group_with_gaps_is_the_same_analysis_turned():
    values, group, _ = study(0, 3, 4, features=30, missing=0.3)
    found = feature_icc(values, group).groups.loc["1"]
    block = values[:, group == 1]
    turned = feature_icc(block.reshape(1, -1), np.repeat(np.arange(30), 4)).features.loc[0]
    assert figures(found) == pytest.approx(figures(turned))


@pytest.mark.parametrize("form", ["one-way", "consistency"])
def test_the_interval_covers_with_18_pairs_and_two_large_groups(form):
    rng, sizes = np.random.default_rng(0), [2] * 18 + [8 if form == "consistency" else 30] * 2
    group, replicate = np.repeat(np.arange(20), sizes), np.concatenate([np.arange(k) for k in sizes])
    values = rng.normal(0, 2, (3000, 20))[:, group] + rng.normal(size=(3000, len(group)))
    table = feature_icc(values, group, replicates=replicate, form=form).features
    assert 0.935 < ((table["low"] <= 0.8) & (table["high"] >= 0.8)).mean() < 0.965
    assert table["estimate"].between(table["low"], table["high"]).all()


@pytest.mark.parametrize("form", list(KEYS))
@pytest.mark.parametrize("noise", [0, 1e-9])
def test_replicates_that_agree_exactly_give_one_despite_gaps(form, noise):
    values, group, replicate = study(0, 8, 4, missing=0.3)
    table = feature_icc(group + noise * values, group, replicates=replicate, form=form).features
    np.testing.assert_allclose(table[["raw", "low", "high"]], 1)


@given(seeds, st.sampled_from(list(KEYS)), st.sampled_from([(1e-100, 0), (1e100, 0), (-1, 1e7)]))
def test_unit_and_origin_do_not_matter(seed, form, change):
    values, group, replicate = study(seed, 8, 3, missing=0.1)
    before, after = (
        feature_icc(one, group, replicates=replicate, form=form).features[["raw", "low", "high"]]
        for one in (values, values * change[0] + change[1])
    )
    np.testing.assert_allclose(after, before, atol=1e-6)


@pytest.mark.parametrize("form", list(KEYS))
def test_degenerate_features_have_a_reason_or_an_exact_answer(form):
    gap = np.nan
    rows = {
        "every value is the same": [0.1] * 6,
        "every value is missing": [gap] * 6,
        "there are no replicates": [1, gap, 2, gap, 3, gap],
        "there is nothing to tell apart": [1, 2, gap, gap, gap, gap],
        "perfect": [0.1, 0.1, 0.7, 0.7, 0.3, 0.3],
        "offset": [0.1, 0.3] * 3,
        "overlap": [1, 2, 5, gap, gap, 9],
    }
    result = feature_icc(pd.DataFrame(rows).T, list("aabbcc"), replicates=[1, 2] * 3, form=form)
    table = result.features
    for reason in list(rows)[:4]:
        assert table.loc[reason, "reason"].startswith(reason)
        assert np.isnan(figures(table.loc[reason])).all()
    assert figures(table.loc["perfect"]) == [1, 1, 1]
    np.testing.assert_equal(table.loc["offset", "estimate"], np.nan if form == "consistency" else 0)
    assert ("overlap" in table.loc["overlap", "reason"]) == (form != "one-way")
    assert ((table["reason"] != "") == table["estimate"].isna()).all()
    json.dumps(result.to_dict(), allow_nan=False)


def test_cv_pools_groups_and_skips_what_has_none():
    values = [[9, 11, 10, 30], [0, 0, 3, 5], [-1, 3, 4, 5], [4, 4, 8, 8]]
    result = feature_icc(values, list("aabb"))
    a, b, c = stats.variation([[9, 11], [10, 30], [3, 5]], axis=1, ddof=1)
    np.testing.assert_allclose(result.features["cv"], [np.sqrt((a**2 + b**2) / 2), c, np.nan, 0])
    np.testing.assert_allclose(result.groups["cv"], [a / 2, c])


def test_named_groups_are_matched_by_name(counts, sheet):
    expected = feature_icc(counts, sheet["model"]).features
    shuffled = sheet.sample(frac=1, random_state=0).set_index("sample")["model"]
    for groups in (shuffled, shuffled.to_dict()):
        pd.testing.assert_frame_equal(feature_icc(counts, groups).features, expected)
    pd.testing.assert_frame_equal(feature_icc(counts.convert_dtypes(), shuffled).features, expected)


def test_the_callers_matrix_is_left_alone():
    values, group, _ = study(0, 5, 3, missing=0.2)
    before = values.copy()
    feature_icc(values, group)
    np.testing.assert_equal(values, before)


@pytest.mark.parametrize(
    ("matrix", "groups", "options", "message"),
    [
        ([[1, 2, 3, 4]], "aab", {}, "3 labels for 4 columns"),
        ([[1, 2, 3, 4]], "aaaa", {}, "one group"),
        ([[1, 2, 3, 4]], "abcd", {}, "group of its own"),
        ([[1, 2, 3, 4]], ["a", "a", "b", None], {}, "no label for 3"),
        ([[1, 2, 3, -np.inf]], "aabb", {}, "infinite"),
        ([["TP53", 2, 3, 4]], "aabb", {}, "4 labels for 3 columns"),
        (pd.DataFrame([[1, 2, 3, 4]] * 2, index=["x", "x"]), "aabb", {}, "recur: x"),
        ([[1, 2, 3, 4]], "aabb", {"confidence": 95}, "confidence"),
        ([[1, 2, 3, 4]], "aabb", {"form": "agreement"}, "which scan or reader"),
        ([[1, 2, 3, 4]], "aabb", {"replicates": [1, 1, 1, 2]}, '"a" has 2 samples marked "1"'),
        ([[1, 2, 3, 4]], "aabb", {"replicates": [1, 2, 3, 4]}, "too few"),
        ([], "", {}, "empty"),
    ],
)
def test_refusals(matrix, groups, options, message):
    with pytest.raises(InputError, match=message):
        feature_icc(matrix, list(groups), **options)
