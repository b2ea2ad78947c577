"""With no option, a study gets its own groups, form and scale, or a question."""

import numpy as np
import pandas as pd
import pytest

from icc_core import InputError, Source, feature_icc, icc, read_matrix, study_features
from icc_core.features.grouping import groupings
from icc_core.features.sheet import SampleSheet

PATIENTS = [f"P{at}" for at in np.repeat([1, 2, 3, 4, 5, 6, 7, 8], [4, 2] * 4)]
LESIONS = [1, 1, 2, 2, 1, 1] * 4
SCANS = ["scan", "rescan"] * 12


def study(table, sheet=None, **choices):
    return study_features(Source("matrix.csv", table.to_csv().encode()), sheet, **choices)


def described(scans, **columns):
    return scans.set_axis(pd.MultiIndex.from_frame(pd.DataFrame(columns)))


def codes(result):
    return [note.code for note in result.notes]


def agreement(scans):
    return [icc(scans[name].to_numpy().reshape(12, 2)).fit.forms["ICC(A,1)"].estimate for name in scans][:3]


@pytest.mark.parametrize(
    "columns",
    [
        {"Patient": PATIENTS, "Lesion": LESIONS, "Scan": SCANS},
        {"Reader": [1, 2] * 12, "ROI": LESIONS, "Case ID": PATIENTS, "Group": ["ill"] * 12 + ["well"] * 12},
        {"Patient": PATIENTS, "LesionID": [f"L{at // 2}" for at in range(24)], "Untersuchung": SCANS},
        {"Patient": PATIENTS, "Nodule": LESIONS, "Scan": SCANS, "Image": np.char.add(PATIENTS, SCANS)},
    ],
)
def test_each_lesion_is_a_subject_and_its_scans_must_agree(scans, columns):
    result = study(described(scans.iloc[:, :3], **columns)).result
    assert list(result.features["raw"]) == pytest.approx(agreement(scans.iloc[:, :3]))


def test_columns_are_joined_on_request(features, scans):
    table = described(scans.iloc[:, :3], Patient=PATIENTS, Herd=list("aabbaa") * 4, Scan=SCANS)
    assert 'by "Patient", into 8 groups; by "Patient+Herd", into 12' in features(table)
    result = features(table, "--group", "patient", "--group", "Herd")
    assert [row["raw"] for row in result["features"].values()] == pytest.approx(agreement(scans.iloc[:, :3]))
    assert result == features(table, "--group", "Patient+Herd")


def test_lesions_that_count_as_replicates_are_warned_of(scans):
    table = described(scans, Patient=PATIENTS, Lesion=LESIONS, Scan=SCANS)
    assert "merged-parts" in codes(study(table, group="Patient"))
    with pytest.raises(InputError, match="different lesions"):
        study(table.droplevel("Lesion"))
    assert "repeated-scans" in codes(study(table.droplevel("Lesion"), group="Patient"))


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"donor": "aabbccdd", "batch": "12121212", "sex": "ffffmmmm"}, ["donor"]),
        ({"donor": "aabbccdd", "mouse": "wwxxyyzz"}, ["donor"]),
        ({"treatment": "xxxxyyyy", "donor": "aabbccdd"}, ["donor", "treatment"]),
        ({"donor": "aaaabbbb", "treatment": "xxyyxxyy"}, ["donor", "treatment", "donor+treatment"]),
        ({"donor": "aaaabbbb", "day": "11221122", "rep": "12121212"}, ["donor", "donor+day"]),
        ({"patient": "aaaabbbb", "scan": "11221122", "reader": "12121212"}, ["patient"]),
        ({"lesion": "11221122", "patient": "aaaabbbb"}, ["lesion+patient"]),
        ({"lane": "12121212"}, []),
        ({"model": "aaaabbbb", "sex": "ffmmffmm"}, ["model", "model+sex"]),
        ({"model": "aaaabbbb", "bio_rep": "11221122", "tech_rep": "12121212"}, ["model", "model+bio_rep"]),
    ],
)
def test_the_groupings_of_a_sample_sheet(columns, expected):
    sheet = SampleSheet({name: tuple(cells) for name, cells in columns.items()})
    assert [one.name for one in groupings(sheet, is_sheet=True)] == expected


@pytest.mark.parametrize(
    ("endings", "form"),
    [
        (endings, "agreement")
        for endings in ("scan rescan", "pre post", "CT1 CT2", "ses-01 ses-02", "d_t0 d_t1")
    ]
    + [(endings, "one-way") for endings in ("rep1 rep2", "1 2", "liver_1 liver_2")],
)
def test_the_names_give_the_form_with_or_without_a_sheet(scans, endings, form):
    names = [f"P{at}_{ending}" for at in range(12) for ending in endings.split()]
    sheet = {"sample": names, "patient": np.repeat(np.arange(12), 2)}
    table = scans.set_axis(names).T
    assert study(table).result.form == study(table, sheet).result.form == form


def test_counted_replicates_are_interchangeable_unless_named_as_scans(scans):
    table = described(scans, Donor=np.repeat(list("abcdefghijkl"), 2), Replicate=[1, 2] * 12)
    assert [study(table, replicate=name).result.form for name in ("", "Replicate")] == [
        "one-way",
        "agreement",
    ]


def test_positive_features_are_logged_only_on_evidence(scans):
    expected = feature_icc(scans.T, np.repeat(np.arange(12), 2)).features["raw"].tolist()
    numbered = [f"P{at // 2}_{at % 2}" for at in range(24)]
    unnamed = scans.set_axis([f"F{at}" for at in range(30)], axis=1)
    assert study(scans.set_axis(numbered)).result.features["raw"].tolist() == pytest.approx(expected)
    assert study(unnamed).values == study((unnamed * 1e4).round()).values == "as-is"
    unnamed = unnamed.set_axis(numbered).T
    with pytest.raises(InputError, match='values="normalised" or "as-is"'):
        study(unnamed)
    assert study(unnamed, values="as-is").result.features["raw"].tolist() == pytest.approx(expected)
    accessions = unnamed.rename(lambda name: f"ENSG000000{name[1:]}")
    for levels in (unnamed.rename_axis("Protein"), accessions, unnamed / unnamed.sum() * 1e6):
        assert study(levels).values == "normalised"


def test_a_table_of_measurements_is_no_expression_for_being_whole_or_wide(scans, counts):
    visits = {"Patient": np.repeat(list("abcdefghijkl"), 2), "Visit": [1, 2] * 12}
    for values in ((scans * 10).round().to_numpy(), np.tile(scans, 70)):
        with pytest.raises(InputError, match="What are the values"):
            study(described(pd.DataFrame(values).add_prefix("F"), **visits))
    assert study(counts.rename_axis(None)).values == "counts"


def test_a_family_in_a_column_of_its_own_shows_radiomics(scans):
    table = scans.set_axis([f"P{at // 2}_{at % 2}" for at in range(24)]).T
    names = pd.MultiIndex.from_product([["glcm"], [f"F{at}" for at in range(30)]], names=["Class", "Name"])
    assert study(table.set_axis(names)).values == "as-is"


def test_a_zero_among_intensities_is_asked_about(features, counts):
    areas = (counts + 1).add_prefix("Intensity ") * 10_000
    is_missed = np.random.default_rng(0).random(areas.shape) < 0.1
    assert "--missing 0" in features(areas.mask(is_missed, 0))
    result = features(areas.mask(is_missed, 0), "--missing", "0")
    expected = feature_icc(np.log2(areas.mask(is_missed) + 1), np.repeat(np.arange(6), 3)).features["raw"]
    assert [row["raw"] for row in result["features"].values()] == pytest.approx(list(expected))


@pytest.mark.parametrize("turned", [False, True])
def test_summaries_blanks_and_controls_are_no_samples(counts, turned):
    first = counts.filter(like="M1")
    extra = {
        "M1_mean": first.mean(axis=1),
        "M1_sd": first.std(axis=1),
        "M2": counts.filter(like="M2").mean(axis=1),
    }
    extra |= {f"{name}_{at}": counts.M3_1 // (at + 2) for name in ("Blank", "Pooled QC") for at in (1, 2)}
    table = counts.assign(**extra).round()
    found = study(table.T if turned else table, values="counts").result.features
    pd.testing.assert_frame_equal(found, study(counts).result.features)


def test_a_study_of_quality_controls_keeps_them(counts):
    assert study(counts.rename(columns=lambda name: f"QC{name[1:]}")).result.samples == 18


def test_the_kind_of_expression_values(counts):
    kinds = [counts, counts / 3.7, np.log2(counts + 1), counts - 100]
    assert [study(one).values for one in kinds] == ["counts", "normalised", "as-is", "as-is"]


def test_logarithms_have_no_cv(counts):
    assert study(np.log2(counts + 1)).result.features["cv"].isna().all()


@pytest.mark.parametrize("heading", ["gene", None])
def test_a_logged_matrix_never_has_the_lowest_cv(counts, heading):
    levels = (counts / counts.sum() * 1e6).rename_axis(heading)
    noisy = levels * np.random.default_rng(0).lognormal(0, 0.3, levels.shape)
    tables = {"logs": np.log2(noisy + 1), "levels": levels, "noisy": noisy}
    matrices = {
        name: read_matrix(Source("a.csv", table.to_csv().encode())).require()
        for name, table in tables.items()
    }
    for first, values in (("levels", None), ("logs", "as-is")):
        others = {name: one for name, one in matrices.items() if name != first}
        comparison = study_features(matrices[first], others=others, name=first, values=values).comparison
        found = {one.name: one for one in comparison.quantifications}
        assert comparison.best("cv") == ["levels"] and np.isnan(found["logs"].cv.median)
        assert found["logs"].feature_icc == pytest.approx(found["noisy"].feature_icc)
    pair = study_features(matrices["levels"], others={"logs": matrices["logs"]})
    assert pair.comparison.best("cv") == []
