"""Scaling, the filter, the comparison and the clustering."""

import numpy as np
import pytest

from icc_core import feature_icc
from icc_core.features.scaling import per_million


def swaps(result):
    return [note["message"] for note in result["notes"] if note["code"] == "possible-swap"]


def test_the_filter_counts_what_it_removes_and_changes_no_other_row(features, counts):
    counts.iloc[:7] = 0
    counts.iloc[0, :3] = 500  # expressed in one group alone
    counts.iloc[1, :2] = 500
    counts.iloc[7:] += 30
    whole, filtered = features(counts), features(counts, "--min-level", "10")
    assert filtered["filtered_out"] == 6
    assert any(
        "6 features" in note["message"] for note in whole["notes"] if note["code"] == "barely-expressed"
    )
    assert list(filtered["features"]) == ["G000", *counts.index[7:]]
    assert all(
        row["raw"] == pytest.approx(whole["features"][name]["raw"])
        for name, row in filtered["features"].items()
    )


def test_derived_quantifications_equal_their_definitions(features, counts, sheet):
    lengths = np.random.default_rng(0).integers(300, 9000, len(counts))
    rates = counts.div(lengths, axis=0)
    by_hand = {
        "CPM": counts / counts.sum() * 1e6,
        "TPM": rates / rates.sum() * 1e6,
        "FPKM": rates / counts.sum() * 1e9,
    }
    by_hand["TPM"].iloc[::-1, ::-1].T.to_csv("tpm.csv")
    found = features(counts.assign(Length=lengths), "--compare", "tpm.csv")["comparison"]["quantifications"]
    for name, values in [*by_hand.items(), ("tpm.csv", by_hand["TPM"])]:
        logs = feature_icc(np.log2(values + 1), sheet["model"])
        assert found[name]["feature_icc"]["median"] == pytest.approx(logs.features["estimate"].median())
        assert found[name]["group_icc"]["lower"] == pytest.approx(logs.groups["estimate"].quantile(0.25))
        assert found[name]["cv"]["median"] == pytest.approx(
            feature_icc(values, sheet["model"]).features["cv"].median()
        )


def test_the_least_noisy_matrix_wins_on_the_shared_features(features, counts):
    clean = counts / counts.sum() * 1e6
    clean.iloc[5:].to_csv("clean.csv")
    noisy = clean * np.random.default_rng(0).lognormal(0, 0.5, clean.shape)
    comparison = features(noisy, "--compare", "clean.csv")["comparison"]
    assert comparison["features"] == 75
    assert list(comparison["best"].values()) == [["clean.csv"]] * 4


def test_a_mere_change_of_unit_is_a_tie_in_the_common_unit(features, counts):
    small = counts // 40 / 1.1
    small.mul(np.geomspace(0.001, 0.1, len(small)), axis=0).to_csv("other.csv")
    words = ("--values", "normalised", "--compare", "other.csv", "--compare-values", "normalised")
    first, other = features(small, *words)["comparison"]["quantifications"].values()
    assert other["feature_icc"] != pytest.approx(first["feature_icc"], abs=0.005)
    assert other["common_unit_icc"] == pytest.approx(first["feature_icc"])


def test_a_matrix_that_cannot_be_compared_says_why(features, counts):
    counts.drop(columns="M3_2").to_csv("short.csv")
    counts.rename(lambda name: f"x{name}").to_csv("renamed.csv")
    assert "lacks these samples: M3_2" in features(counts, "--compare", "short.csv")
    assert "xG000" in features(counts, "--compare", "renamed.csv")


def test_a_gap_does_not_inflate_the_rest_of_its_sample():
    values = np.array([[600.0, 300, 100], [np.nan, 300, 100]])
    np.testing.assert_allclose(per_million(values)[:, 1:], [[3e5, 1e5]] * 2)


@pytest.mark.parametrize("values", ["counts", "normalised", "as-is"])
def test_a_swap_is_exposed_despite_gaps(features, counts, values):
    counts = counts.mask(np.random.default_rng(0).random(counts.shape) < 0.05)
    counts = np.log2(counts + 1) if values == "as-is" else counts
    assert swaps(features(counts, "--values", values)) == []
    swapped = counts.rename(columns={"M1_2": "M4_3", "M4_3": "M1_2"})
    assert ": M4_3 (like M1) and M1_2 (like M4)." in swaps(features(swapped, "--values", values))[0]
