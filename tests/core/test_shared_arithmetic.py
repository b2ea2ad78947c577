"""The pieces that several analyses share, against SciPy."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from icc_core import InputError, Survey, spot_levels
from icc_core.inference import satterthwaite_df, t_interval, t_p_value
from icc_core.mixtures.tuning import Tuning
from icc_core.ranks import mid_ranks, rank_correlation


def test_ranks_with_ties():
    x, y = np.random.default_rng(0).integers(6, size=(2, 40)).astype(float)
    assert (mid_ranks(x.reshape(4, 10)).ravel() == stats.rankdata(x)).all()
    assert rank_correlation(x, y) == approx(stats.spearmanr(x, y).statistic)
    assert rank_correlation(x, np.ones(40)) == 0


def test_the_parts_of_welchs_test():
    a, b = np.array([1.0, 4, 2, 8]), np.array([3.0, 30, 11, 19, 7, 25])
    peer, parts = stats.ttest_ind(a, b, equal_var=False), [stats.sem(a) ** 2, stats.sem(b) ** 2]
    df = satterthwaite_df(parts, [3, 5], total=sum(parts))
    assert df == approx(peer.df)
    assert t_p_value(peer.statistic, df) == approx(peer.pvalue)
    assert t_interval(a.mean() - b.mean(), sum(parts) ** 0.5, df, 0.9) == approx(
        peer.confidence_interval(0.9)
    )


@pytest.mark.parametrize("confidence", [0.3, 0.9999, 95, np.nan])
def test_one_rule_for_the_confidence_level(confidence):
    with pytest.raises(InputError, match=r"from 0\.5 to 0\.999"):
        spot_levels(Survey.of_summary(10, 3), 0.5, confidence=confidence)
    with pytest.raises(InputError, match=r"from 0\.5 to 0\.999"):
        Tuning(confidence=confidence)
