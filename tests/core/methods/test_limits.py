"""The bias, the limits, the choice of their kind, and the verdict."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from icc_core import InputError, compare_methods
from icc_core.methods.limits import fit_limits
from icc_core.methods.shape import calls_for_ratios, favours_ratios
from icc_core.reliability.bland_altman import bland_altman
from tests.support.method_studies import pairs_of, ratings_of, simulate
from tests.support.paths import DATA


def compared(x, y, subject=None, **choices):
    return compare_methods(ratings_of(x, y, subject), **choices).comparison


def codes(comparison):
    return {note.code for note in comparison.notes}


def test_repeated_pairs_follow_zous_formulas():
    table = pd.read_csv(DATA / "reference" / "methods" / "repeated-pairs.csv")
    by = (table.device - table.reference).groupby(table.person)
    n, pairs, between = by.ngroups, len(table), by.mean().var()
    within = (1 - (1 / by.size()).mean()) * (by.var() * (by.size() - 1)).sum() / (pairs - n)
    parts, dfs, total = np.array([between, within]), np.array([n - 1, pairs - n]), between + within
    low = total - np.linalg.norm(parts * (1 - dfs / stats.chi2.ppf(0.975, dfs)))
    high = total + np.linalg.norm(parts * (dfs / stats.chi2.ppf(0.025, dfs) - 1))
    near, far = (1.96 * np.sqrt(between / n + (end**0.5 - total**0.5) ** 2) for end in (low, high))
    upper = by.mean().mean() + 1.96 * total**0.5
    limits = compare_methods(table, reference="reference", test="device").limits
    assert limits.upper.ci == pytest.approx((upper - near, upper + far), rel=1e-4)


def test_replicates_give_the_limits_of_the_raters_tab_and_each_methods_repeatability():
    rng = np.random.default_rng(0)
    true = rng.normal(400, 100, (30, 1))
    old, new = true + rng.normal(0, 10, (30, 2)), true + rng.normal(5, 20, (30, 3))
    rows = [
        (person, method, reading, value)
        for method, values in (("old", old), ("new", new))
        for (person, reading), value in np.ndenumerate(values)
    ]
    found = compare_methods(pd.DataFrame(rows, columns=["id", "method", "trial", "flow"]), reference="old")
    one, variances = found.comparison, [values.var(axis=1, ddof=1).mean() for values in (old, new)]
    means = (new.mean(axis=1) - old.mean(axis=1)).var(ddof=1)
    assert (one.pairs.repeats, len(one.pairs.unpartnered)) == ("replicates", 0)
    assert one.limits.sd**2 == pytest.approx(means + variances[0] / 2 + variances[1] * 2 / 3)
    assert one.limits.upper.ci == pytest.approx(bland_altman(one.pairs.ratings, "new", "old").high_ci)
    assert [own.sd.estimate**2 for own in one.repeatability] == pytest.approx(variances)
    assert one.deming.error_ratio == pytest.approx(variances[0] / variances[1])


def test_a_changing_true_value_gives_no_repeatability():
    one = compared(*simulate("constant", 30, True, np.random.default_rng(1)))
    assert (one.pairs.repeats, one.repeatability) == ("pairs", ())


def differences_of(kind, size, rng):
    noise = rng.normal(size=len(size))
    return {
        "constant": 3 * noise,
        "ratio": 0.05 * size * noise,
        "drift": 20 - 0.2 * size + 3 * noise,
        "floor": (5 + 0.04 * size) * noise,
        "outliers": noise * np.where(rng.random(len(size)) < 0.06, 12, 1),
    }[kind]


@pytest.mark.parametrize(
    ("errors", "least", "kind"),
    [
        ("constant", 30, "constant"),
        ("ratio", 30, "ratio"),
        ("drift", 30, "regression"),
        ("floor", -20, "regression"),
        ("outliers", 30, "percentile"),
    ],
)
def test_the_default_limits_hold_new_differences_at_both_ends(errors, least, kind):
    rng = np.random.default_rng(2)
    size = rng.uniform(least, 300, 1500)
    gap = differences_of(errors, size, rng)
    limits = compared(size - gap / 2, size + gap / 2).limits
    assert limits.kind == kind
    for size in (rng.uniform(least, 100, 20_000), rng.uniform(220, 300, 20_000)):
        gap = differences_of(errors, size, rng)
        new = (size + gap / 2) / (size - gap / 2) if limits.are_ratios else gap
        low, high = limits.at(size)[1:, 0]
        assert 0.93 < np.mean((low < new) & (new < high)) < 0.97


def test_sloping_limits_maximise_the_restricted_likelihood():
    rng = np.random.default_rng(3)
    size = rng.uniform(0, 100, 60)
    gap = differences_of("floor", 5 * size, rng)
    design = np.column_stack([np.ones(60), size])

    def deviance(line):
        sd = np.abs(design @ line)
        scaled = design / sd[:, None]
        squares = np.linalg.lstsq(scaled, gap / sd)[1][0]
        return 2 * np.log(sd).sum() + squares + np.linalg.slogdet(scaled.T @ scaled)[1]

    found = compared(size - gap / 2, size + gap / 2, limits="regression").limits.sloping.equations["sd"]
    best = optimize.minimize(deviance, [5, 0.2], method="Nelder-Mead").x
    assert list(found.values()) == pytest.approx(best, rel=1e-3)


def test_a_constant_band_that_is_asked_for_comes_with_a_warning():
    one = compared(*simulate("proportional", 80, False, np.random.default_rng(4)), limits="constant")
    assert [(note.code, note.remedy) for note in one.notes] == [("size-dependent", "log-scale")]


@pytest.mark.parametrize("n", [39, 145, 146, 400])
def test_percentile_limits_and_their_intervals_are_order_statistics(n):
    x, y, _ = simulate("constant", n, False, np.random.default_rng(5))
    upper = compared(x, y, limits="percentile").limits.upper
    expected = np.nan_to_num(stats.quantile_test(y - x, p=0.975).confidence_interval(), nan=np.inf)
    assert upper.estimate == pytest.approx(np.quantile(y - x, 0.975, method="weibull"))
    assert upper.ci == pytest.approx(expected)
    assert np.isfinite(upper.ci.high) == (n >= 146)


def test_too_few_pairs_for_percentiles_are_told_how_many_it_takes():
    x, y, _ = simulate("constant", 30, False, np.random.default_rng(6))
    y[np.argsort(x)[15]] += 90
    assert "at least 39 pairs, and 146" in next(
        n.message for n in compared(x, y).notes if n.code == "not-normal"
    )
    with pytest.raises(InputError, match="at least 39 pairs"):
        compared(x, y, limits="percentile")


def test_the_verdict_turns_at_the_limit_and_at_the_ends_of_its_interval():
    x, y, _ = simulate("constant", 60, False, np.random.default_rng(7))
    upper = compared(x, y + 5).limits.upper
    edges = (upper.ci.low, upper.estimate, upper.ci.high)
    verdicts = [
        compared(x, y + 5, bound=edge + step).bound.verdict for edge in edges for step in (-0.01, 0.01)
    ]
    assert verdicts == ["outside", *["possibly-outside"] * 2, *["possibly-inside"] * 2, "inside"]


def test_ratios_are_inside_a_fixed_bound_only_up_to_some_size():
    x, y, _ = simulate("proportional", 100, False, np.random.default_rng(8))
    one = compared(x, y, bound=20)
    assert one.bound.inside_for.high == pytest.approx(20 / (one.limits.upper.estimate - 1), rel=0.005)
    assert compared(x, y, bound=40, bound_percent=True).bound.verdict == "inside"
    wilson = stats.binomtest(int((np.abs(y - x) <= 20).sum()), 100).proportion_ci(method="wilson")
    assert one.bound.share_within.ci == pytest.approx(tuple(wilson))


def test_a_difference_that_equals_the_bound_on_paper_is_within_it():
    x = np.arange(10, 60) / 10
    assert compared(x, (x + 0.3).round(1), bound=0.3).bound.share_within.estimate == 1


@given(st.integers(0, 1000), st.sampled_from(["constant", "proportional"]), st.sampled_from([1e-6, 1e5]))
def test_neither_the_unit_nor_the_order_of_subjects_matters(seed, error, factor):
    x, y, subject = simulate(error, 15, True, np.random.default_rng(seed))
    one = compared(x, y, subject, repeats="pairs")
    other = compared(factor * x[::-1], factor * y[::-1], 14 - subject[::-1], repeats="pairs")
    scale = 1 if one.limits.are_ratios else factor
    assert other.limits.kind == one.limits.kind
    assert np.divide(other.limits.upper.ci, scale) == pytest.approx(one.limits.upper.ci, rel=1e-3)
    assert other.deming.slope.ci == pytest.approx(one.deming.slope.ci)
    assert other.passing_bablok.slope.ci == pytest.approx(one.passing_bablok.slope.ci)


def test_copies_of_a_pair_add_no_precision():
    x, y, subject = simulate("constant", 60, False, np.random.default_rng(9))
    once = dict(compared(x, y, bound=8).statistics())
    copied = compared(*(np.repeat(one, 20) for one in (x, y, subject)), bound=8)
    assert "repeated-pairs" in codes(copied)
    for name, found in copied.statistics():
        assert np.ptp(found.ci) > 0.8 * np.ptp(once[name].ci), name


def test_sloping_limits_from_few_pairs_still_hold_new_differences():
    rng, held = np.random.default_rng(10), []
    size = np.linspace(20, 200, 12)
    for _ in range(60):
        gap = rng.normal(size=12)
        limits = fit_limits(pairs_of(size - gap / 2, size + gap / 2), "regression", False, 0.95)
        low, high = stats.norm.cdf(limits.at(size)[1:, 0])
        held.append(np.mean(high - low))
    assert 0.93 < np.mean(held) < 0.97
    assert limits.upper.estimate == pytest.approx(limits.bias.estimate + limits.reach * limits.sd)


def test_a_wide_range_gets_the_right_kind_from_twenty_pairs_and_despite_a_wild_value():
    rng = np.random.default_rng(11)
    for error, is_ratio in (("constant, wide range", False), ("proportional, skewed", True)):
        found = [favours_ratios(pairs_of(*simulate(error, 20, False, rng))) for _ in range(400)]
        assert np.mean(np.equal(found, is_ratio)) > 0.89
    x, y, _ = simulate("constant, wide range", 200, False, rng)
    y[x.argmax()] += 200
    assert not favours_ratios(pairs_of(x, y))
    assert not calls_for_ratios(pairs_of(x, y))


def test_ratios_from_a_small_study_are_prediction_limits_and_the_log_scale_keeps_the_convention():
    x, y, _ = simulate("proportional", 20, False, np.random.default_rng(12))
    logs = np.log(y / x)
    reach = round(stats.t.ppf(0.975, 19) * np.sqrt(1 + 1 / 20), 2)
    for choices, factor in (({}, reach), ({"limits": "ratio"}, reach), ({"log": True}, 1.96)):
        found = compared(x, y, **choices)
        expected = np.exp(logs.mean() + np.array([-factor, factor]) * logs.std(ddof=1))
        assert [found.limits.lower.estimate, found.limits.upper.estimate] == pytest.approx(expected)
        assert found.limits.upper.ci == pytest.approx(compared(x, y, log=True).limits.upper.ci)
        assert ("prediction-limits" in codes(found)) == (factor != 1.96)
    assert compared(*simulate("proportional", 40, False, np.random.default_rng(12))[:2]).limits.reach == 1.96


def test_the_default_limits_of_twenty_skewed_pairs_hold_new_differences_among_large_values():
    rng, held = np.random.default_rng(13), []
    x, y, _ = simulate("proportional, skewed", 6000, False, rng)
    x, y = np.array([x, y])[:, x + y > np.quantile(x + y, 2 / 3)]
    for _ in range(1000):
        limits = fit_limits(pairs_of(*simulate("proportional, skewed", 20, False, rng)), None, False, 0.95)
        new, (low, high) = y / x if limits.are_ratios else y - x, limits.at((x + y) / 2)[1:, 0]
        held.append(np.mean((low <= new) & (new <= high)))
    assert 0.925 < np.mean(held) < 0.97
