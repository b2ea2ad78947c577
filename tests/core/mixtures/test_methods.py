"""The quick methods: against independent fits, their defining equations, and a planted truth."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.regression.linear_model import OLS

from icc_app.assets import EXAMPLES
from icc_core.messages import InputError
from icc_core.mixtures import wqs
from icc_core.mixtures.analysis import analyse_mixture, fit_method
from icc_core.mixtures.tuning import Tuning
from tests.support.mixture_studies import COVARIATES, GROUPS, design_of, study

TABLE = study(1, 300, lambda logs: 0.6 * logs.a1)
DESIGN = design_of(TABLE)
LOGS = np.log(TABLE[list(GROUPS)])
ADJUSTERS = np.column_stack([np.ones(len(TABLE)), TABLE.age, TABLE.sex == "male"])
QUICK = {"splits": 10, "bootstraps": 10}


def fit(method, design=DESIGN, **tuning):
    return fit_method(design, method, Tuning(**tuning))


@pytest.mark.parametrize("method", ["kmeans", "hierarchical"])
def test_planted_subgroups_are_found_and_ordered_by_exposure(method):
    table, level = study(2, 120), np.arange(120) % 3
    table[list(GROUPS)] *= np.exp(7.0 * level)[:, None]
    table["score"] += 1.5 * (level == 2)
    found = fit(method, design_of(table), clusters=3)
    assert found.labels.tolist() == level.tolist()
    columns = np.column_stack([level == 1, level == 2, np.ones(120), table.age, table.sex == "male"])
    peer = OLS(table.score.to_numpy(), columns).fit()
    high = found.health["high"]
    assert [high.beta, high.se, *high.ci] == approx([peer.params[1], peer.bse[1], *peer.conf_int()[1]])
    assert found.joint_test.p == approx(peer.compare_f_test(OLS(table.score, columns[:, 2:]).fit())[1])
    assert high.ci.low < 1.5 < high.ci.high


def test_the_number_of_clusters_is_chosen_from_the_data():
    table = study(3, 120)
    table[["a1", "a2", "a3", "b1"]] *= np.exp(9 * np.eye(4)[np.arange(120) % 4])
    assert fit("hierarchical", design_of(table)).clusters == 4


def test_no_single_move_improves_the_k_means_partition():
    design = design_of(study(4, 60))
    found = fit("kmeans", design, clusters=4)

    def within(labels):
        return sum((labels == k).sum() * design.x[labels == k].var(axis=0).sum() for k in set(labels))

    moved = [np.where(np.arange(60) == row, k, found.labels) for row, k in product(range(60), range(4))]
    assert min(map(within, moved)) == approx(sum(found.within_ss.values()))


def test_tied_heights_still_give_the_number_of_clusters_asked_for():
    table = study(5, 80)
    table[list(GROUPS)] = np.random.default_rng(0).integers(1, 3, (80, 6))
    assert len(fit("hierarchical", design_of(table), clusters=5).sizes) == 5


def test_components_are_eigenvectors_of_the_correlation_matrix():
    found = fit("pca")
    loadings = pd.DataFrame(found.loadings).to_numpy()
    assert LOGS.corr().to_numpy() @ loadings == approx(loadings * found.eigenvalues[: found.components])
    assert found.shares[: found.components - 1].sum() < 0.75 <= found.cumulative_share
    assert found.health["PC1"].ci.low > 0


def test_factors_recover_the_two_families_and_the_harmful_one():
    found = fit("efa")
    main = pd.DataFrame(found.loadings).idxmax(axis=1)
    assert found.factors == 2
    assert main.a1 == main.a2 == main.a3 != main.b1 == main.b2 == main.b3
    assert found.health[main.a1].ci.low > 0 > found.health[main.b1].ci.low


def test_factors_match_r():
    """psych 2.2.9's fa(fm = "minres"), then stats::promax(m = 4) on rows of length 1. R 4.2.2."""
    table = pd.read_csv(EXAMPLES / "synthetic-pollutants.csv")
    found = analyse_mixture(table, "systolic_bp", list(table.columns[2:8]), methods="efa")["efa"]
    assert list(found.uniqueness.values()) == approx(
        [0.4146, 0.3777, 0.444, 0.2557, 0.2161, 0.2027], abs=1e-3
    )
    assert list(found.loadings["FA1"].values()) == approx(
        [-0.0049, 0.0257, -0.019, 0.8703, 0.8836, 0.8849], abs=1e-3
    )
    assert found.bic[2] == approx(-22.435, abs=1e-2)


def residuals(found):
    rest = TABLE.score - LOGS @ pd.Series(found.coefficients)
    return OLS(rest.to_numpy(), ADJUSTERS).fit().resid


@pytest.mark.parametrize(("method", "alpha"), [("lasso", 1), ("elastic_net", 0.4)])
def test_the_net_meets_the_optimality_conditions_of_the_stated_objective(method, alpha):
    found = fit(method, penalty=0.08, alpha=alpha)
    b = np.array(list(found.per_sd.values()))
    pull = (LOGS / LOGS.std(ddof=0)).to_numpy().T @ residuals(found) / len(TABLE)
    push = 0.08 * (alpha * np.sign(b) + (1 - alpha) * b / TABLE.score.std(ddof=0))
    assert 0 < np.count_nonzero(b) < len(b)
    assert pull[b != 0] == approx(push[b != 0], abs=1e-6)
    assert (np.abs(pull[b == 0]) <= 0.08 * alpha).all()


def test_the_group_lasso_meets_its_optimality_conditions():
    found = fit("group_lasso", penalty=0.08)
    centred, root_n = (LOGS - LOGS.mean()).to_numpy(), len(TABLE) ** 0.5
    kept, dropped = centred[:, :3], centred[:, 3:]
    part = kept @ list(found.coefficients.values())[:3]
    assert set(found.selected) == {"a1", "a2", "a3"}
    assert kept.T @ residuals(found) / root_n == approx(0.08 * 3**0.5 * kept.T @ part / np.linalg.norm(part))
    assert np.linalg.norm(np.linalg.qr(dropped)[0].T @ residuals(found)) / root_n <= 0.08 * 3**0.5


@pytest.mark.parametrize("method", ["lasso", "elastic_net", "group_lasso"])
def test_cross_validation_selects_the_planted_exposure(method):
    found = fit(method, rule="one-se")
    assert found.selected[0] == "a1"
    assert found.selection_share["a1"] > 0.95 > found.selection_share["b2"]


@pytest.mark.parametrize("sign", [1, -1])
def test_wqs_finds_a_planted_effect_in_either_direction(sign):
    found = fit("wqs", design_of(TABLE.assign(score=sign * TABLE.score)), **QUICK)
    assert (found.found, np.sign(found.beta), found.leading[0]) == (True, sign, "a1")
    assert sum(found.weights.values()) == approx(1)


def test_the_holdout_slope_is_ordinary_least_squares():
    index, rows = wqs.quantile_scores(DESIGN.x, 10).mean(axis=1), np.arange(0, 300, 2)
    peer = OLS(DESIGN.y[rows], np.column_stack([index, ADJUSTERS])[rows]).fit()
    assert wqs.holdout_slope(DESIGN, index, rows) == approx((peer.params[0], peer.bse[0], peer.df_resid))


def test_quantile_scores_match_pandas():
    assert wqs.quantile_scores(DESIGN.x, 4)[:, 0].tolist() == pd.qcut(TABLE.a1, 4, labels=False).tolist()


def test_more_splits_of_the_same_people_do_not_narrow_the_interval():
    assert fit("wqs", splits=60, bootstraps=5).se > 0.9 * fit("wqs", splits=1, bootstraps=5).se


def test_wqs_seldom_claims_an_effect_on_confounded_noise():
    fits = [fit("wqs", design_of(study(seed, 80)), splits=5, bootstraps=5) for seed in range(60)]
    assert sum(one.found for one in fits) <= 3


def test_the_seed_decides_the_result():
    first, again, other = (fit("wqs", seed=seed, **QUICK).beta for seed in (1, 1, 2))
    assert first == again != other


def test_units_and_the_order_of_categories_change_nothing():
    other = TABLE.assign(a1=TABLE.a1 * 1e9, age=TABLE.age * 1e-6 + 5, score=TABLE.score * 1e-7)
    other["sex"] = TABLE.sex == "female"
    assert fit("wqs", design_of(other), **QUICK).p == approx(fit("wqs", **QUICK).p, rel=1e-5)
    assert fit("lasso", design_of(other)).selection_share == fit("lasso").selection_share


def test_a_category_of_one_person_breaks_no_resample():
    design = design_of(TABLE.assign(sex=["other", *TABLE.sex[1:]]))
    assert fit("wqs", design, **QUICK).leading[0] == fit("lasso", design).selected[0] == "a1"
    assert [note.code for note in design.notes] == ["lone-category"]


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        (TABLE.assign(a2=TABLE.a2.mask(TABLE.index == 7, 0)), {}, '"a2" cannot be logged.*index 7'),
        (TABLE.assign(a2=3.0), {}, '"a2" is the same in every'),
        (TABLE.assign(a2=TABLE.a1 * 1000), {}, "perfectly correlated"),
        (TABLE.assign(score=TABLE.age * 2), {}, "follows from the covariates"),
        (TABLE.assign(score=TABLE.score > 0), {}, "continuous outcome"),
        (TABLE.assign(b1=np.nan), {}, 'at least 30 complete rows.*"b1"'),
        (TABLE.assign(a2=TABLE.a1 * TABLE.a3), {"methods": "efa"}, "others determine"),
        (TABLE, {"methods": "group_lasso"}, "needs groups"),
        (TABLE, {"methods": "efa", "factors": 4}, "at most 3 factors"),
        (TABLE, {"square": ["sex"]}, "can be squared"),
        (TABLE, {"clusters": 1}, "from 2 to 12"),
        (TABLE, {"penalty": np.nan}, "above 0"),
    ],
)
def test_what_cannot_be_analysed_is_refused_with_the_reason(table, options, words):
    with pytest.raises(InputError, match=words):
        analyse_mixture(table, "score", list(GROUPS), COVARIATES, **options)
