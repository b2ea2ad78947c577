"""Values below detection: how they are read, and the slopes that they give."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from icc_core.messages import InputError, silent
from icc_core.mixtures.analysis import analyse_mixture, fit_method
from icc_core.mixtures.bkmr.contrasts import ContrastBuilder
from icc_core.mixtures.imputation import Censored, expected_values
from icc_core.mixtures.outcome_regression import pooled, regress_outcome
from icc_core.mixtures.reader import read_panel
from icc_core.mixtures.tuning import Tuning
from icc_core.tables.options import ReadOptions
from icc_core.tables.source import Source
from tests.support.mixture_studies import COVARIATES, GROUPS, design_of, limit_for, study, undetected

SMALL = study(1, 100, lambda logs: logs.a1).round(4)
LIMIT = limit_for(0.3)
STATED, UNSTATED = (undetected(SMALL, {"a1": 0.3}, text) for text in (None, "ND"))


def source(table):
    return Source("study.csv", table.to_csv(index=False).encode())


def design(table, covariates=COVARIATES, exposures=GROUPS, **choices):
    return analyse_mixture(source(table), "score", list(exposures), covariates, methods=(), **choices).design


@pytest.fixture(scope="module")
def large():
    """Designs before and after 60% of a1, whose slope is 1, and of its fellow a2 were hidden."""
    table = study(2, 3000, lambda logs: logs.a1)
    return design_of(table), design_of(undetected(table, {"a1": 0.6, "a2": 0.6}))


@pytest.fixture(scope="module")
def stated():
    return design(STATED)


def test_slopes_are_right_with_most_values_below_detection(large):
    whole, hidden = large
    exact, ours = (regress_outcome(one, one.exposures, one.completed(), 0.95)[0] for one in large)
    assert [ours["a1"].beta, ours["a2"].beta] == approx([1, 0], abs=0.05)
    assert ours["a1"].se > 1.1 * exact["a1"].se
    assert fit_method(hidden, "lasso", Tuning(penalty=1e-3)).coefficients["a1"] == approx(1, abs=0.05)
    assert hidden.sd == approx(whole.sd, rel=0.05)
    assert hidden.spearman == approx(whole.spearman, abs=0.04)
    quartiles = [np.quantile(one.spread_z, [0.05, 0.25, 0.5], axis=0) for one in large]
    assert quartiles[1] == approx(quartiles[0], abs=0.07)


def test_each_method_gives_what_it_would_with_nothing_hidden(large):
    for method, term in (("pca", "PC1"), ("efa", "FA1")):
        whole, hidden = (fit_method(one, method, Tuning(components=1, factors=1)) for one in large)
        assert hidden.health[term].beta == approx(whole.health[term].beta, rel=0.05)
    whole, hidden = (fit_method(one, "wqs", Tuning(splits=4, bootstraps=4)) for one in large)
    assert hidden.beta == approx(whole.beta, rel=0.05)


def test_the_expected_value_matches_a_censored_normal_fit():
    logs = np.random.default_rng(0).normal(size=1000)
    below, values = logs < 0.25, logs.clip(0.25)
    mean, sd = stats.norm.fit(stats.CensoredData.left_censored(values, below))
    basis = np.full((1000, 1), 1000**-0.5)
    filled = expected_values(Censored(values[:, None], below[:, None], np.array([True])), basis, silent)[:, 0]
    assert filled[below].mean() == approx(
        stats.truncnorm.mean(-np.inf, (0.25 - mean) / sd, mean, sd), abs=0.03
    )
    assert (filled[~below] == logs[~below]).all()


def test_rubins_rules_by_hand():
    # Within 1 and between 1 give 7/3 in all, 4/7 of it lost. The two df are 49/8 and 11/13 × 10 × 3/7.
    mean, total, df = pooled(np.array([[1.0], [2], [3]]), np.ones((3, 1, 1)), 10)
    assert [mean.item(), total.item(), df.item()] == approx([2, 7 / 3, 1 / (8 / 49 + 91 / 330)])


def test_expected_values_owe_nothing_to_the_outcome(stated):
    assert (design(STATED.assign(score=STATED.score[::-1].to_numpy())).x == stated.x).all()
    assert (stated.imputations < np.log(LIMIT)).all()


def test_unlogged_concentrations_stay_between_zero_and_the_limit():
    draws = design(STATED, log_exposures=False).imputations
    assert 0 < draws.min() < draws.max() < LIMIT


def test_a_limit_is_asked_for_once_for_each_column():
    table = undetected(UNSTATED, {"b2": 0.5}, "<LOD")
    reading = read_panel(source(table), ReadOptions(roles={"score": "outcome"}))
    assert "100 complete rows" in reading.summary
    with pytest.raises(InputError, match="no limit given, in a1 and b2"):
        design(table)
    with pytest.raises(InputError, match="no limit given, in b2"):
        design(table, lod={"A1": LIMIT})
    with pytest.raises(InputError, match='given for "zinc"'):
        design(table, lod={"zinc": 1})


def test_every_way_to_state_the_limit_gives_the_same(stated):
    under, heading = SMALL.a1 < LIMIT, f"a1 (LOD {LIMIT})"
    limit_row = pd.DataFrame([{"id": "LOD", "a1": LIMIT}])
    filled_in = SMALL.assign(a1=SMALL.a1.mask(under, LIMIT / 2))
    for same in (
        design(UNSTATED, lod={"a1": LIMIT}),
        design(UNSTATED, lod=LIMIT),
        design(SMALL.assign(a1=SMALL.a1.mask(under, 0)), lod=LIMIT),
        design(UNSTATED.rename(columns={"a1": heading}), exposures=[heading, *list(GROUPS)[1:]]),
        design(pd.concat([UNSTATED.assign(id=range(100)), limit_row])),
        design(filled_in, options=ReadOptions(accept=("stand-in:half",))),
    ):
        assert same.x == approx(stated.x)
    with pytest.raises(InputError, match="seem to stand in"):
        design(filled_in)


@pytest.mark.parametrize(
    "text", ["n.n.", "<E.G.", "trace", "", "-", "NA", f"ND ({LIMIT})", f"{LIMIT} U", f"<{LIMIT}*"]
)
def test_one_answer_reads_a_laboratorys_own_way_to_write_it(stated, text):
    table = SMALL.assign(a1=SMALL.a1.astype(object).mask(SMALL.a1 < LIMIT, text))
    roles = {"score": "outcome"} | dict.fromkeys(GROUPS, "exposure")
    [question] = read_panel(source(table), ReadOptions(roles=roles)).questions
    below, missing = question.answers
    lod = () if str(LIMIT) in text else LIMIT
    assert design(table, options=below.options, lod=lod).x == approx(stated.x)
    assert design(table, options=missing.options).incomplete == (SMALL.a1 < LIMIT).sum()


@pytest.mark.parametrize("text", ["n.n.", ""])
def test_an_exposure_that_is_mostly_undetected_is_still_proposed(text):
    table = study(1, 300).round(4).rename(columns={"a1": "lead"})
    table["lead"] = table.lead.astype(object).mask(table.lead < limit_for(0.6), text)
    [question] = read_panel(source(table), ReadOptions(roles={"score": "outcome"})).questions
    assert (question.picker, question.answers[0].label) == (None, "Below detection")


def test_gaps_that_fall_anywhere_are_missing():
    anywhere = SMALL.index % 5 == 0
    assert design(SMALL.assign(a1=SMALL.a1.mask(anywhere))).incomplete == 20
    table = SMALL.assign(a1=SMALL.a1.astype(object).mask(anywhere, "QNS"))
    [question] = read_panel(source(table), ReadOptions(roles={"score": "outcome"})).questions
    assert question.answers[0].options.missing == ("a1=QNS",)


def test_the_other_exposures_show_that_gaps_are_not_the_lowest():
    table = study(4, 1000).round(4)
    table = table[table.a1 > limit_for(0.15)].reset_index(drop=True)  # so the numbers do start abruptly
    assert design(table.assign(a1=table.a1.mask(table.index < 140))).incomplete == 140


@pytest.mark.parametrize(
    ("name", "flag", "marks"),
    [("a1", "a1_flag", ("<", "")), ("a1", "a1 detected", (0, 1)), ("LBX074LA", "LBD074LC", (1, 0))],
)
def test_a_column_of_flags_marks_stand_ins_that_differ_from_row_to_row(name, flag, marks):
    limits = (LIMIT * np.random.default_rng(0).lognormal(0, 0.2, 100)).round(4)
    under, names = SMALL.a1 < limits, [name, *list(GROUPS)[1:]]
    table = SMALL.assign(**{name: SMALL.a1.mask(under, limits / 2**0.5), flag: np.where(under, *marks)})
    with pytest.raises(InputError, match=f"stand in .* in {name} .{under.sum()} cells"):
        design(table, exposures=names)
    written = design(SMALL.assign(a1=np.where(under, [f"<{one}" for one in limits], SMALL.a1)))
    found = design(table, exposures=names, options=ReadOptions(accept=("stand-in:root2",)))
    assert found.x == approx(written.x)


def test_flags_explain_blanks_but_only_if_they_mark_the_low_results(stated):
    under = SMALL.a1 < LIMIT
    blanked = SMALL.assign(a1=SMALL.a1.mask(under), a1_flag=np.where(under, "<LOD", ""))
    assert design(blanked, lod=LIMIT).x == approx(stated.x)
    assert not design(SMALL.assign(a1_flag=np.where(SMALL.index % 4, "", "rerun"))).below_detection


def test_a_person_with_no_results_at_all_is_not_below_detection():
    table = SMALL.assign(a1=SMALL.a1.mask(SMALL.a1 < LIMIT))
    table.loc[:4, list(GROUPS)] = np.nan
    found = design(table, options=ReadOptions(accept=("blanks:a1",)), lod=LIMIT)
    assert (found.incomplete, found.below_detection) == (5, {"a1": (SMALL.a1[5:] < LIMIT).sum()})


def test_a_covariates_own_wording_is_asked_about_once():
    table, model = undetected(SMALL, {"a1": 0.3}, "n.n."), {"covariates": ["a1"], "exposures": ["b1", "b2"]}
    found = design(table, options=ReadOptions(accept=("undetected:n.n.",)), lod=LIMIT, **model)
    assert found.basis == approx(design(STATED, **model).basis)


@pytest.mark.parametrize(
    ("text", "limits"),
    [("<LOQ", f"LOD 0.1, LOQ {LIMIT}"), ("<LOD", f"LOQ 0.9, LOD {LIMIT}"), ("ND", f"LOD {LIMIT}; LOQ 0.9")],
)
def test_of_a_headings_two_limits_the_cells_own_applies(stated, text, limits):
    table = undetected(SMALL, {"a1": 0.3}, text).rename(columns={"a1": f"a1 ({limits})"})
    assert design(table, exposures=[f"a1 ({limits})", *list(GROUPS)[1:]]).x == approx(stated.x)


def test_a_files_limit_above_most_numbers_gives_way_to_a_typed_one(stated):
    table, names = UNSTATED.rename(columns={"a1": "a1 (LOD 5.9)"}), ["a1 (LOD 5.9)", *list(GROUPS)[1:]]
    with pytest.raises(InputError, match=r"a1=NUMBER.*most numbers lie under it"):
        design(table, exposures=names)
    assert design(table, exposures=names, lod=LIMIT).x == approx(stated.x)


def test_bkmr_draws_no_curve_or_bend_where_nothing_was_detected(stated):
    builder = ContrastBuilder(stated.spread_z, stated.lowest_detected_z)
    detected = SMALL.a1[SMALL.a1 >= LIMIT]
    assert stated.as_measured(0, builder.grid(0))[[0, -1]] == approx([detected.min(), detected.max()])
    ends = stated.as_measured(0, builder.bend(0).points[::2, 0])
    assert np.log(ends) == approx(np.quantile(np.log(detected), [0.05, 0.95]), abs=0.02)
    assert stated.as_measured(1, builder.grid(1))[0] == approx(SMALL.a2.min())


def test_a_bare_limit_leaves_other_columns_alone():
    found = design(undetected(UNSTATED, {"b1": 0.1}), lod=LIMIT).below_detection
    assert found == {"a1": (SMALL.a1 < LIMIT).sum(), "b1": (SMALL.b1 < limit_for(0.1)).sum()}


def test_a_bare_limit_is_not_spread_over_columns_of_other_scales():
    table = UNSTATED.assign(b1=(100 * SMALL.b1).astype(object).mask(SMALL.b1 < 0.5, "ND"))
    with pytest.raises(InputError, match="no limit given, in b1"):
        design(table, lod=LIMIT)


def test_an_assays_two_limits_count_as_the_higher(stated):
    assert design(STATED.assign(a1=STATED.a1.mask(SMALL.a1 < 0.3, "<0.3"))).x == approx(stated.x)


def test_a_limit_of_detection_is_not_taken_for_one_of_quantification():
    table = undetected(SMALL, {"a1": 0.3}, "<LOQ").rename(columns={"a1": "a1 (LOD 0.1)"})
    with pytest.raises(InputError, match="no limit given"):
        design(table, exposures=["a1 (LOD 0.1)", "a2"])


def test_a_limit_in_other_units_is_doubted():
    assert "limit-far-below" in [note.code for note in design(UNSTATED, lod=LIMIT / 1000).notes]


def test_a_covariate_below_detection_keeps_its_rows():
    model = {"covariates": ["a1"], "exposures": ["b1", "b2"]}
    with pytest.raises(InputError, match='"ND" mean in the covariate "a1"'):
        design(UNSTATED, **model)
    assert design(STATED, log=["a1"], **model).incomplete == 0
    assert (
        design(UNSTATED, lod={"a1": LIMIT}, options=ReadOptions(accept=("below:a1",)), **model).incomplete
        == 0
    )
    lost = design(UNSTATED, options=ReadOptions(missing=("a1=ND",)), **model).incomplete
    assert lost == (SMALL.a1 < LIMIT).sum()


def test_a_category_with_nothing_detected_stays_in_bounds():
    table = STATED.assign(site=np.where((SMALL.a1 < LIMIT) & (SMALL.index < 30), "north", "south"))
    assert design(table, ["site"]).sd[0] < 2


def test_a_column_that_is_hardly_ever_detected_is_refused():
    with pytest.raises(InputError, match="Too few values were detected to model the rest: a1"):
        design(undetected(SMALL, {"a1": 0.97}))


def test_substitution_can_still_be_asked_for():
    expected = np.log(SMALL.a1.mask(SMALL.a1 < LIMIT, LIMIT / 2**0.5))
    assert design(STATED, substitute=True).x[:, 0] == approx(expected)
