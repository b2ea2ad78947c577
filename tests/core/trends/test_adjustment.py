"""Clusters, covariates, age as time, and the reference group."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.trends import LIKE, by_age, confounded, simulate, two_eyes
from icc_core import InputError, ReadOptions, Source, fit_trends, read_visits
from icc_core.trends.reference import plain_controls
from tests.core.trends.test_model import balanced

EYES = two_eyes(1, [15, 16]).round(2)
AGED = confounded(2, [30, 32]).assign(sex=lambda rows: np.where(rows.subject % 3, "F", "M"))


def source(table):
    return Source("visits.csv", table.to_csv(index=False).encode())


@pytest.fixture(scope="module")
def eyes():
    return fit_trends(EYES, group="group").fit


def test_with_shared_visits_an_eye_in_each_group_is_a_paired_t_test():
    rng = np.random.default_rng(0)
    slopes = rng.normal(0, 2, 30) + rng.normal(0, 1, (2, 30))
    sides = [balanced(rng.normal(50, 9, 30), own, at, "ab"[at]) for at, own in enumerate(slopes)]
    table = pd.concat(sides).assign(patient=lambda rows: rows.subject.str[1:])
    gap = fit_trends(table, group="group").fit.contrasts["slope"].differences[0]
    paired = stats.ttest_rel(slopes[1], slopes[0])
    assert (gap.df, gap.p, *gap.ci) == pytest.approx((29, paired.pvalue, *paired.confidence_interval()))


def test_a_copied_eye_adds_no_evidence():
    rng = np.random.default_rng(1)
    slopes = rng.normal(0, 2, 40)
    table = balanced(rng.normal(50, 9, 40), slopes)
    once = fit_trends(table).fit
    twice = fit_trends(
        pd.concat([table.assign(eye="L"), table.assign(eye="R")]), subject=["subject", "eye"]
    ).fit
    assert twice.groups[0].slope.ci == pytest.approx(
        tuple(stats.ttest_1samp(slopes, 0).confidence_interval())
    )
    assert twice.groups[0].sd_slope.ci == pytest.approx(once.groups[0].sd_slope.ci, rel=0.02)
    assert twice.models["no_correlation"].p == pytest.approx(once.models["no_correlation"].p, rel=0.02)


def test_the_sandwich_agrees_with_dense_algebra(eyes):
    group, own = eyes.groups[0], EYES[EYES.group == "g0"]
    a, b, r, e = group.model.spreads(0)
    x, same = np.c_[np.ones(len(own)), own.time], np.equal.outer(*[own.subject.to_numpy()] * 2)
    root = np.linalg.cholesky(
        same * (x @ [[a * a, r * a * b], [r * a * b, b * b]] @ x.T) + e * e * np.eye(len(x))
    )
    x, y = np.linalg.solve(root, x), np.linalg.solve(root, own.value)
    rest, weights, columns = np.eye(len(x)) - x @ np.linalg.pinv(x), np.linalg.pinv(x)[1], []
    for rows in own.groupby("patient").indices.values():
        shares, axes = np.linalg.eigh(rest[np.ix_(rows, rows)])
        columns.append(rest[:, rows] @ (axes / shares**0.5) @ axes.T @ weights[rows])
    spread = np.linalg.eigvalsh(np.array(columns) @ np.array(columns).T)
    expected = weights @ y, np.linalg.norm(np.array(columns) @ y), spread.sum() ** 2 / (spread**2).sum()
    assert (group.slope.estimate, group.slope.se, group.slope.df) == pytest.approx(expected)


def test_leave_one_out_leaves_out_the_whole_patient(eyes):
    points, groups = np.c_[eyes.lines.baseline, eyes.lines.slope], eyes.visits.group.codes
    patients = eyes.visits.cluster.codes
    for method in ("linear", "quadratic"):
        again = []
        for point, patient in zip(points, patients, strict=True):
            samples = [points[(groups == code) & (patients != patient)] for code in (0, 1)]
            pooled = sum((len(one) - 1) * np.cov(one.T) for one in samples) / (len(points) - 4)
            spreads = [pooled if method == "linear" else np.cov(one.T) for one in samples]
            pairs = zip(samples, spreads, strict=True)
            again.append(
                np.argmax([stats.multivariate_normal.pdf(point, one.mean(0), v) for one, v in pairs])
            )
        assert eyes.rules[method, "both"].leave_one_out.groups.tolist() == again


@pytest.mark.parametrize(
    ("table", "roles", "headcount"),
    [
        (EYES.drop(columns="subject"), {}, "62 eyes of 31 patients"),
        (EYES.drop(columns="subject"), {"eye": "subject", "patient": "cluster"}, "62 eyes of 31 patients"),
        (EYES.drop(columns="eye"), {"subject": "subject"}, "62 subjects of 31 patients"),
        (
            EYES.assign(subject="P" + EYES.patient.astype(str) + "-" + EYES.eye).drop(
                columns=["eye", "patient"]
            ),
            {},
            "62 sides of 31 people",
        ),
        (
            EYES.drop(columns="subject").assign(centre=EYES.subject % 2),
            {"centre": "subject", "patient": "subject"},
            "62 subjects",
        ),
    ],
)
def test_clusters_are_found_however_they_are_written(table, roles, headcount):
    visits = read_visits(source(table), ReadOptions(roles=roles)).require()
    assert (visits.headcount, visits.group.names) == (headcount, ("g0", "g1"))


def clusters_in(visits):
    """Each visit's subject and cluster, numbered as they first appear."""
    return [
        pd.factorize(codes)[0].tolist()
        for codes in (visits.subject.codes, visits.cluster.codes[visits.subject.codes])
    ]


PAIRS = [pd.factorize(EYES[name])[0].tolist() for name in ("subject", "patient")]
IDS, SIDES = "P" + EYES.patient.astype(str), EYES.eye.map({"left": "OS", "right": "OD"})


@pytest.mark.parametrize(
    "columns",
    [
        {"MRN": IDS, "Eye": SIDES.where(EYES.index % 7 > 0, EYES.eye)},
        {"MRN": IDS, "Study eye": EYES.eye.map({"left": "LE", "right": "RE"})},
        {"ID": SIDES + "_" + IDS},
        {"ID": IDS + " (" + SIDES + ")"},
        {"ID": (IDS + " " + EYES.eye + " eye").replace("P0 left eye", "P0")},
        {"Eye ID": IDS + EYES.eye.map({"left": "_1", "right": "_2"})},
        {"Hospital number": IDS, "Eye ID": EYES.subject},
    ],
)
def test_two_eyes_are_one_cluster_of_two_lines(columns):
    visits = read_visits(source(EYES[["time", "value"]].assign(**columns))).require()
    assert clusters_in(visits) == PAIRS
    assert visits.cluster_noun in ("individual", "person")


@pytest.mark.parametrize("is_wide", [False, True])
def test_eyes_in_columns_side_by_side_are_eyes_in_rows(is_wide):
    rows = EYES.assign(month=6 * EYES.groupby("subject").cumcount(), age=50 + EYES.patient * 7 % 23)
    rows = rows[rows.subject != 3].assign(side=SIDES).query("month < 30")
    fixed = ["patient", "group", "age"]
    if is_wide:
        rows["side"] = rows.side + " IOP month " + rows.month.astype(str)
        sheet = rows.pivot(index=fixed, columns="side", values="value")
    else:
        sheet = rows.pivot(index=[*fixed, "month"], columns="side", values="value").add_prefix("IOP ")
    visits = read_visits(source(sheet.reset_index()), ReadOptions(roles={"age": "covariate"})).require()
    assert (visits.headcount, visits.name) == ("61 eyes of 31 patients", "IOP")
    one_sided = sheet.reset_index().assign(**{"Study eye": lambda own: np.where(own.patient % 3, "R", "L")})
    assert "both sides" in read_visits(source(one_sided)).questions[0].text
    found = fit_trends(visits, reference="g0").fit
    expected = fit_trends(rows, time="month", group="group", cluster="patient", covariates="age").fit
    for fit in (found, expected):
        assert len(fit.visits.time) == len(rows)
    ours, theirs = (fit.contrasts["slope"].differences[0] for fit in (found, expected))
    assert (ours.estimate, ours.se, ours.df) == pytest.approx(
        (theirs.estimate, theirs.se, theirs.df), rel=1e-4
    )


def test_ids_that_only_look_sided_stay_apart():
    for ids in (
        EYES.eye.str[0].str.upper() + EYES.patient.astype(str),
        IDS + "-" + (EYES.subject % 2 + 1).astype(str),
    ):
        assert read_visits(source(EYES[["time", "value"]].assign(ID=ids))).require().cluster is None


def test_sides_that_are_seen_on_different_days_are_a_question():
    table = EYES[["time", "value"]].assign(ID=IDS, Operated=SIDES, time=EYES.time + (SIDES == "OS") / 50)
    (question,) = read_visits(source(table)).questions
    assert clusters_in(read_visits(source(table), question.answers[0].options).data) == PAIRS


def test_a_side_in_each_group_is_paired_however_it_is_said():
    table = EYES[["time", "value"]].assign(ID=IDS, Eye=EYES.eye.map({"left": "control", "right": "treated"}))
    expected = fit_trends(EYES, group="eye", cluster="patient").fit.contrasts["slope"].differences[0]
    by_drug = source(table.rename(columns={"Eye": "Treatment"}))
    (question,) = read_visits(by_drug).questions
    for result in (
        fit_trends(source(table)),
        fit_trends(table, subject=["ID", "Eye"], group="Eye"),
        fit_trends(read_visits(by_drug, question.answers[1].options).require()),
    ):
        gap = result.fit.contrasts["slope"].differences[0]
        assert (gap.estimate, gap.se, gap.df) == pytest.approx((expected.estimate, expected.se, expected.df))


def test_covariates_agree_with_statsmodels():
    from statsmodels.regression.mixed_linear_model import MixedLM

    found = fit_trends(AGED, covariates=["age", "sex"]).to_dict()
    people = AGED.groupby("subject").first()
    z = np.c_[AGED.age - people.age.mean(), (AGED.sex == "M") - (people.sex == "M").mean()]
    line = np.c_[np.ones(len(AGED)), AGED.time]
    design = np.c_[line, z, z * line[:, 1:]]
    peer = MixedLM(AGED.value.to_numpy(), design, AGED.subject.to_numpy(), line).fit(gtol=1e-6)
    terms = [found["covariates"][name] for name in ("age", "sex (M minus F)")]
    ours = [found["fixed"]["intercept"], found["fixed"]["slope"]]
    ours += [term[key] for key in ("intercept", "slope") for term in terms]
    assert found["reml_loglik"] == pytest.approx(peer.llf, abs=1e-5)
    assert [one["estimate"] for one in ours] == pytest.approx(peer.fe_params, abs=1e-3)
    assert [one["se"] for one in ours] == pytest.approx(peer.bse_fe, rel=0.02)


def test_groups_with_a_covariate_agree_with_nlme():
    fit = fit_trends(AGED, group="group", covariates="age").fit
    gap, age = fit.contrasts["slope"].differences[0], fit.effects["age"].slope
    found = fit.models["full"].loglik, gap.estimate, gap.se, age.estimate, age.se
    assert found == pytest.approx((-953.88461, 0.24199, 0.33846, -0.06275, 0.01682), abs=1e-4)  # 3.1.162


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (AGED.group == "g1", "cannot be told from"),
        (1, "same for every subject"),
        ("s" + AGED.subject.astype(str), "62 categories"),
        (AGED.age.where(AGED.subject > 4), "gaps in .z., for 5 subjects of 62"),
    ],
)
def test_a_covariate_that_cannot_serve_names_the_cause(column, cause):
    table = source(AGED[["subject", "group", "time", "value"]].assign(z=column))
    with pytest.raises(InputError, match=cause):
        fit_trends(table, group="group", reference="g0", covariates="z")


def test_a_covariate_is_taken_at_the_first_visit_and_gaps_can_be_left_out():
    table = AGED.assign(age=(AGED.age + AGED.time).where(AGED.subject > 4))[::-1]
    options = ReadOptions(roles={"age": "covariate", "value": "value"}, accept=("complete-covariates",))
    visits = read_visits(source(table.round(4)), options).require()
    expected = AGED.groupby("subject").age.first()[list(map(int, visits.subject.names))]
    assert (len(expected), visits.covariates[0].values) == (57, pytest.approx(expected.to_numpy(), abs=1e-4))


def test_with_age_as_time_the_slope_is_the_change_within_people():
    table = by_age(1, 100)
    entry = table.groupby("subject").time.transform("min")
    table["value"] += 0.5 * entry
    found = fit_trends(table).to_dict()
    assert found["fixed"]["slope"]["estimate"] == pytest.approx(-1, abs=0.15)
    assert found["between_subjects_slope"]["estimate"] == pytest.approx(0.5, abs=0.15)
    adjusted = fit_trends(table, adjust_entry=True).fit.effects["time of entry"].intercept
    assert adjusted.estimate == pytest.approx(found["between_subjects_slope"]["estimate"])
    assert "mixed-slope" in {note.code for note in fit_trends(table, origin="zero").notes}


def test_a_slope_from_two_close_visits_is_neither_ranked_nor_classified():
    table = AGED[["subject", "group", "time", "value"]]
    brief = pd.DataFrame({"subject": 99, "group": "g0", "time": [0, 0.02], "value": [81, 79]})
    tables = table, pd.concat([table, brief])
    without, found = (fit_trends(one, group="group", reference="g0").to_dict() for one in tables)
    assert found["subjects"] == 63
    assert (found["progression"], found["misclassified"]) == (
        without["progression"],
        without["misclassified"],
    )


def test_a_few_missed_baselines_leave_time_0_the_baseline():
    table = simulate(1, [30], [LIKE], fewest_visits=5)
    assert fit_trends(table[(table.time > 0) | (table.subject > 5)]).fit.origin == "zero"


def test_the_controls_are_the_reference_wherever_they_stand_and_otherwise_a_file_is_asked():
    table = AGED[["subject", "group", "time", "value"]]
    named = source(table.replace({"g0": "patients", "g1": "Healthy controls"}))
    assert fit_trends(named).to_dict()["reference_group"] == "Healthy controls"
    with pytest.raises(InputError, match="Which is the reference group"):
        fit_trends(source(table))
    assert [plain_controls(names) for names in (("1", "0"), ("1", "2"), ("No 1", "B"))] == ["0", None, None]


def test_patients_are_never_their_own_norm():
    assert plain_controls(("Response", "No response")) is None
    result = fit_trends(AGED, group="group", new_patient=["0 70", "1 68"])
    named = fit_trends(AGED, group="group", reference="g0").to_dict()
    found = result.to_dict()
    assert (found["fixed"], found.keys()) == (named["fixed"], named.keys())
    assert (found["progression"], found["new_patient"]["beyond_cutoff"]) == (None, None)
    with pytest.raises(InputError, match=r"Which is the reference group.*reference="):
        _ = result.progression


def test_small_groups_get_bartletts_correction_and_no_ratio_test_of_means():
    rng = np.random.default_rng(4)
    slopes = [rng.normal(0, sd, size) for sd, size in ((20, 8), (50, 11))]
    tables = []
    for at, own in enumerate(slopes):
        # Baselines that are uncorrelated with the slopes leave the slope SDs to themselves.
        noise = rng.normal(0, 90, len(own))
        tables.append(balanced(noise - np.polyval(np.polyfit(own, noise, 1), own), own, at, "ab"[at]))
    models = fit_trends(pd.concat(tables), group="group").fit.models
    assert models["common_sd_slope"].p == pytest.approx(stats.bartlett(*slopes).pvalue, rel=1e-3)
    assert np.isnan(models["common_slope"].p)
