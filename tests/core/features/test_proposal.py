"""What stands beside a matrix's values is told by its numbers, or asked about once."""

import numpy as np
import pandas as pd
import pytest

from icc_core import Source, read_matrix, study_features


def read(table, options=None, **csv):
    return read_matrix(Source("matrix.csv", table.to_csv(**csv).encode()), options)


def doubts(reading):
    [question] = reading.questions
    return [line.label for line in question.picker.lines if line.doubt]


@pytest.mark.parametrize(
    ("mean", "sd"), [("M1_mean", "M2_sd"), ("mean_M1", "SD M2"), ("M1_átlag", "M2_szórás")]
)
def test_summaries_of_a_group_are_no_samples(counts, mean, sd):
    extra = {
        mean: counts.filter(like="M1").mean(axis=1).round(),
        sd: counts.filter(like="M2").std(axis=1).round(1),
    }
    assert read(counts.assign(**extra, Összes=counts.sum(axis=1))).require().samples == tuple(counts)


def test_a_name_alone_drops_no_sample(counts):
    table = counts.rename(columns={"M6_3": "Delta"})
    reading = read(table)
    assert doubts(reading) == ["Delta"]
    assert read(table, reading.questions[0].picker.options([1])).require().samples == tuple(table)


def test_unknown_names_are_judged_by_their_numbers(counts):
    rng = np.random.default_rng(0)
    table = counts.assign(Kezdet=rng.integers(10**5, 10**8, 80), Esély=rng.random(80))
    assert read(table).require().samples == tuple(counts)
    assert doubts(read(table.assign(Vegyes=rng.permutation(counts.M1_1)))) == ["Vegyes"]


def test_a_trait_of_the_patient_is_no_feature(scans):
    trait = np.arange(40, 76, 3).repeat(2)
    assert read(scans.assign(Age=trait)).require().features == tuple(scans)
    reading = read(scans.assign(Életkor=trait))
    assert doubts(reading) == ["Életkor"]
    settled = read(scans.assign(Életkor=trait), reading.questions[0].answers[0].options)
    assert settled.require().features == tuple(scans)


def test_the_numbers_show_which_way_round_a_long_table_is(scans):
    table = scans.iloc[:, ::5].set_axis([f"X{at}" for at in range(24)])
    assert read(table).require().features == tuple(table)


@pytest.mark.parametrize(("turned", "prefix"), [(False, ""), (True, ""), (False, "CT_"), (True, "T2_pre_")])
def test_pyradiomics_diagnostics_are_no_features(scans, turned, prefix):
    settings = {
        "diagnostics_Versions_Numpy": "1.21.5",
        "diagnostics_Image-original_Dimensionality": "3D",
        "diagnostics_Image-original_Spacing": "(0.97, 0.97, 3.0)",
        "diagnostics_Image-original_Mean": np.linspace(-800, -700, 24),
        "diagnostics_Mask-original_VoxelNum": np.arange(24) ** 2,
    }
    export = pd.concat([pd.DataFrame(settings, scans.index).add_prefix(prefix), scans], axis=1).reset_index()
    reading = read(export.T, header=False) if turned else read(export, index=False)
    found, expected = (study_features(one.require()).result.features for one in (reading, read(scans)))
    pd.testing.assert_frame_equal(found, expected)


def test_999_is_judged_within_its_feature(scans):
    scans.iloc[3, 23] = 999
    assert not read(scans).questions
    scans.iloc[[4, 9], 2] = 999
    [question] = read(scans).questions
    values = read(scans, question.answers[0].options).require().values
    assert np.argwhere(np.isnan(values)).tolist() == [[4, 2], [9, 2]]
    assert read(scans, question.answers[1].options).require().values[4, 2] == 999


@pytest.mark.parametrize("code", [888, 999.9, -1, -9])
def test_other_codes_hide_inside_the_range_of_the_matrix(scans, code):
    scans.iloc[:, -1] -= 10_000
    scans.iloc[4, [2, 12]] = code
    [question] = read(scans).questions
    values = read(scans, question.answers[0].options).require().values
    assert np.argwhere(np.isnan(values)).tolist() == [[4, 2], [4, 12]]


def test_a_sample_of_codes_is_missing_throughout(scans):
    scans.iloc[4] = 999
    [question] = read(scans).questions
    assert np.isnan(read(scans, question.answers[0].options).require().values[4]).all()


def test_a_count_within_the_patient_is_no_feature_under_any_name(scans):
    scans.insert(0, "Góc", [1, 1, 2, 2, 1, 1] * 4)
    assert doubts(read(scans)) == ["Góc"]


def test_a_stem_that_the_samples_share_labels_no_summary(scans):
    names = [f"Mean{at // 2}_{('scan', 'rescan')[at % 2]}" for at in range(8)]
    assert read(scans.head(8).set_axis(names)).require().samples == tuple(names)
