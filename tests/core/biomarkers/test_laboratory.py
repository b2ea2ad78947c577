"""Files as laboratories send them: duplicates, controls, and limits for some chemicals only."""

import numpy as np
import pandas as pd
import pytest

from icc_core import InputError, ReadOptions, Source, fit_panel, read_repeats, read_spot, synthetic_samples

RANDOM = np.random.default_rng(4)
PERSON, VISIT = np.repeat([f"P{number:02}" for number in range(20)], 3), np.tile([1, 2, 3], 20)
FIRST = np.exp(np.repeat(RANDOM.normal(1, 0.8, 20), 3) + RANDOM.normal(0, 0.6, 60)).round(3)
SECOND = (FIRST * RANDOM.lognormal(0, 0.04, 60)).round(3)
MEANS = (FIRST + SECOND) / 2


def long(**columns):
    return pd.DataFrame({"Person": PERSON, "Visit": VISIT, **columns})


def twice(heading, first, second, again=SECOND):
    return pd.concat([long(Hg=FIRST, **{heading: first}), long(Hg=again, **{heading: second})])


def wide(**patterns):
    columns = {name.format(at + 1): cells[at::3] for at in range(3) for name, cells in patterns.items()}
    return pd.DataFrame({"Person": PERSON[::3], **columns})


def reading(table, read=read_repeats, **options):
    return read(Source("data.csv", table.to_csv(index=False).encode()), ReadOptions(**options))


def check(found, values, people=PERSON):
    (samples,) = found.require()
    names = [samples.subject.names[code] for code in samples.subject.codes]
    got, expected = (sorted(zip(*pair, strict=True)) for pair in ((names, samples.value), (people, values)))
    assert [name for name, _ in got] == [name for name, _ in expected]
    assert [value for _, value in got] == pytest.approx([value for _, value in expected])
    return samples


TUBES = [f"T{number}" for number in range(120)]
DUPLICATES = {
    "numbered": twice("Replicate", 1, 2),
    "lettered": twice("Tech rep", "A", "B"),
    "by well": twice("Well", 1, 2),
    "split": twice("Split", "A", "B"),
    "flagged": twice("Duplicate", "", "yes"),
    "with their own IDs": twice("Injection", 1, 2).assign(**{"Sample ID": TUBES}),
    "by their type": twice("Sample type", "Sample", "Duplicate"),
    "columns": long(Hg_rep1=FIRST, Hg_rep2=SECOND),
    "a second column": long(**{"Hg": FIRST, "Hg (dup)": SECOND}),
    "nameless columns": long(**{"Rep 1": FIRST, "Rep 2": SECOND}),
    "wide": wide(**{"V{}_rep1": FIRST, "V{}_rep2": SECOND}),
    "wide, numbered": wide(**{"Hg_{}_rep1": FIRST, "Hg_{}_rep2": SECOND}),
}


@pytest.mark.parametrize("layout", DUPLICATES)
def test_laboratory_duplicates_are_one_sample(layout):
    samples = check(reading(DUPLICATES[layout]), MEANS)
    assert "duplicates-averaged" in [note.code for note in samples.notes]


@pytest.mark.parametrize(
    ("table", "code"),
    [
        (pd.concat([long(Hg=FIRST), long(Hg=SECOND)]), "rows:duplicates"),
        (twice("Run", 1, 2), "rows:duplicates"),
        (twice("Cup", "A", "B"), "rows:duplicates"),
        (twice("Split", "A", "B").drop(columns="Visit"), "rows:duplicates"),
        (twice("Sample ID", TUBES[:60], TUBES[60:]), "rows:duplicates"),
        (twice("Date analysed", "2024-03-01", "2024-03-20"), "rows:duplicates"),
        (pd.concat([wide(**{"Visit {}": FIRST}), wide(**{"Visit {}": SECOND})]), "rows:duplicates"),
        (long(Hg_run1=FIRST, Hg_run2=SECOND), "columns:duplicates"),
        (twice("Lab no", 1, 2).drop(columns=["Visit", "Lab no"]), "rows:duplicates"),
        (twice("Run", 1, 2).drop(columns="Visit").sort_index(kind="stable"), "rows:duplicates"),
        (twice("Tube", TUBES[:60], TUBES[60:]).drop(columns="Visit").sort_index(), "rows:duplicates"),
        (twice("Visit", [f"{at}a" for at in VISIT], [f"{at}b" for at in VISIT]), "rows:duplicates"),
    ],
)
def test_what_may_be_duplicates_is_asked_about(table, code):
    with pytest.raises(InputError, match=f"--accept {code}"):
        reading(table).require()
    check(reading(table, accept=(code,)), MEANS)
    check(reading(table, accept=("rows:distinct",)), [*FIRST, *SECOND], [*PERSON, *PERSON])


@pytest.mark.parametrize(
    "table",
    [
        wide(**{"Hg_{}_1": FIRST, "Hg_{}_2": SECOND}),
        wide(**{"V{}a": FIRST, "V{}b": SECOND}),
        long(**{"Result 1": FIRST, "Result 2": SECOND}),
        long(**{"Hg": FIRST, "Hg repeat": SECOND}),
    ],
)
def test_columns_that_nearly_repeat_each_other_are_asked_about(table):
    assert [question.code for question in reading(table).questions] == ["twins"]
    check(reading(table, accept=("twins:duplicates",)), MEANS)
    assert len(reading(table, accept=("twins:distinct",)).require()) > 1


def test_steady_people_and_kindred_chemicals_are_no_duplicates():
    assert len(reading(long(PCB138=FIRST, PCB153=SECOND)).require()) == 2
    steady = (np.repeat(FIRST[:10], 6) * np.random.default_rng(0).lognormal(0, 0.02, 60)).round(4)
    people = np.repeat(PERSON[:30:3], 6)
    check(reading(pd.DataFrame({"Person": people, "Hg": steady})), steady, people)
    columns = {f"Hg_{at + 1}": steady[at::6] for at in range(6)}
    check(reading(pd.DataFrame({"Person": people[::6], **columns})), steady, people)


def test_a_name_alone_makes_no_duplicates():
    other = np.roll(FIRST.reshape(20, 3), 1, axis=1).ravel()
    for table in (twice("Replicate", 1, 2, other), long(Hg_rep1=FIRST, Hg_rep2=other)):
        assert [question.code for question in reading(table).questions] == ["rows"]
    check(reading(twice("Sample", 1, 2, other)), [*FIRST, *other], [*PERSON, *PERSON])
    check(reading(long(Hg=FIRST).rename(columns={"Visit": "Replicate"})), FIRST)
    check(reading(wide(**{"Rep {}": FIRST})), FIRST)


def test_duplicates_with_no_visit_are_not_averaged_by_their_number():
    with pytest.raises(InputError, match="no column says which sample"):
        reading(twice("Replicate", 1, 2).drop(columns="Visit")).require()


def test_a_sample_is_below_detection_only_if_all_its_results_are():
    table = long(Hg_rep1=["<0.1", "<0.1", *FIRST[2:]], Hg_rep2=["<0.1", 0.12, "", *SECOND[3:]])
    samples = check(reading(table), [0.1, 0.12, FIRST[2], *MEANS[3:]])
    assert np.flatnonzero(samples.below).tolist() == [0]


def test_a_covariate_follows_the_visit_and_not_the_duplicate():
    creatinine = np.linspace(0.5, 2, 60)
    table = wide(**{"Hg_V{}_rep1": FIRST, "Hg_V{}_rep2": SECOND, "creatinine_V{}": creatinine})
    assert check(reading(table), MEANS).covariates[0].values == pytest.approx(np.log2(creatinine))


def test_a_survey_averages_its_duplicates_too():
    check(reading(twice("Replicate", 1, 2), read_spot, where=("Visit=1",)), MEANS[::3], PERSON[::3])
    with pytest.raises(InputError, match="recurs"):
        reading(twice("Replicate", 1, 2), read_spot).require()


def with_rows(ids, table=None, **columns):
    extra = pd.DataFrame({"Person": ids, "Visit": 1, "Hg": np.linspace(4, 5, len(ids)), **columns})
    return pd.concat([long(Hg=FIRST) if table is None else table, extra])


@pytest.mark.parametrize(
    "table",
    [
        with_rows(["QC", "QC", "Blank", "Blank"]),
        with_rows(["QC low", "Field blank 2", "NIST SRM 3673", "LQC"]),
        with_rows(["X1", "X1", ""], long(Hg=FIRST, Type="Unknown"), Type=["QC", "QC", "Method blank"]),
        with_rows(["P03 dup", "P07-DUP"]),
    ],
)
def test_the_laboratorys_own_rows_are_no_people(table):
    assert "left-out-rows" in [note.code for note in check(reading(table), FIRST).notes]


@pytest.mark.parametrize(
    "ids",
    [
        ["QC1", "QC2"],
        ["Std 1", "Pool A"],
        ["Seronorm", "Control 2"],
        ["MB-1", "H2O"],
        ["ClinChek 1", "RM 3672"],
    ],
)
def test_rows_that_may_be_controls_are_asked_about(ids):
    table = with_rows(ids)
    with pytest.raises(InputError, match=ids[0]):
        reading(table).require()
    check(reading(table, accept=("controls:leave-out",)), FIRST)
    check(reading(table, accept=("controls:people",)), [*FIRST, 4, 5], [*PERSON, *ids])


@pytest.mark.parametrize(
    ("heading", "usual", "mark"),
    [
        ("Comment", "", "QC pool"),
        ("Group", "Exposed", "Field blank"),
        ("is_blank", 0, 1),
        ("Type", "N", "FB"),
    ],
)
def test_controls_with_ids_like_peoples_are_found_by_any_column(heading, usual, mark):
    table = with_rows(["P98", "P99"], long(Hg=FIRST, **{heading: usual}), **{heading: mark})
    assert [question.code for question in reading(table).questions] == ["controls"]
    check(reading(table, accept=("controls:leave-out",)), FIRST)


@pytest.mark.parametrize("ids", [["P03D", "P07D"], ["P03-R", "P07 (rerun)"]])
def test_an_id_with_an_ending_is_no_new_person_unasked(ids):
    table = with_rows(ids)
    assert [question.code for question in reading(table).questions] == ["endings"]
    check(reading(table, accept=("endings:duplicates",)), FIRST)
    check(reading(table, accept=("endings:people",)), [*FIRST, 4, 5], [*PERSON, *ids])


def test_people_are_not_taken_for_controls():
    ids = np.char.add(np.repeat(["Case ", "Control "], 30), PERSON)
    table = long(Hg=FIRST, Type=np.repeat(["Case", "Control"], 30), Comment="QC").assign(Person=ids)
    check(reading(table), FIRST, ids)
    check(reading(long(Hg=FIRST, Comment=["QC", *[""] * 59])), FIRST)
    assert reading(pd.DataFrame({"x": ["ND", *range(3, 40), 7]}), read_spot).data
    check(reading(with_rows(["Blank"]), keep_rows=("62",)), [*FIRST, 4], [*PERSON, "Blank"])


def marked(values, limit, mark):
    return np.where(values < limit, mark, values.astype(object))


def shares_below(table, *lod):
    panel = fit_panel(read_repeats(table).require(), lod=lod)
    return {one.samples.name: one.result and int(one.samples.below.sum()) for one in panel.chemicals}


LOW = FIRST / 10
LEAD, CADMIUM = int((FIRST < 1.5).sum()), int((LOW < 0.08).sum())


def test_a_typed_limit_is_only_for_the_chemical_that_lacks_one():
    table = long(lead=marked(FIRST, 1.5, "ND"), cadmium=marked(LOW, 0.08, "<0.08"), mercury=LOW * 2)
    assert shares_below(table, "1.5") == {"lead": LEAD, "cadmium": CADMIUM, "mercury": 0}


def test_a_typed_limit_is_not_lent_to_a_chemical_that_it_does_not_fit():
    table = long(lead=marked(FIRST, 1.5, "ND"), cadmium=marked(LOW, 0.08, "ND"))
    assert shares_below(table, "1.5") == {"lead": LEAD, "cadmium": None}
    assert shares_below(table, "0.08") == {"lead": None, "cadmium": CADMIUM}
    assert shares_below(table, "0.08", "lead=1.5") == {"lead": LEAD, "cadmium": CADMIUM}


@pytest.mark.parametrize("mark", ["ND", "<LOD", "<NWG", "< BG"])
def test_nor_is_it_lent_to_the_only_chemical_that_lacks_one(mark):
    table = long(lead=FIRST, cadmium=marked(LOW, 0.08, mark))
    assert shares_below(table, "0.08") == {"lead": 0, "cadmium": CADMIUM}
    with pytest.raises(InputError, match="not clear which chemical"):
        shares_below(table, "1.5")


@pytest.mark.parametrize(
    ("remark", "mark", "limit"),
    [
        ("LOQ 2.4, LOD 1.5", "ND", 1.5),
        ("LOD 1.5, LOQ 2.4", "<LOQ", 2.4),
        ("LOD 15e-1", "ND", 1.5),
        ("µg/L, DL <1,5 ug/l", "ND", 1.5),
        ("µg/L, LOD 1500 ng/L", "ND", None),
        ("LOD 1.5", "<LOQ", None),
    ],
)
def test_a_heading_gives_the_limit_that_its_results_are_below_or_none(remark, mark, limit):
    (samples,) = reading(long(**{f"Lead ({remark})": marked(FIRST, limit or 1.5, mark)})).require()
    assert samples.below.sum() == ((limit or 1.5) > FIRST).sum()
    np.testing.assert_array_equal(samples.value[samples.below], limit or np.nan)


@pytest.mark.parametrize(("mark", "limit"), [("ND", 1.5), ("<LOQ", 2.4)])
def test_rows_of_both_limits_with_their_unit_are_no_people(mark, limit):
    limits = pd.DataFrame({"Person": ["LOD (µg/L)", "LOQ (µg/L)"], "Lead": [1.5, 2.4]})
    check(reading(pd.concat([limits, long(Lead=marked(FIRST, limit, mark))])), np.maximum(FIRST, limit))


def test_two_limits_for_one_chemical_are_refused():
    table = long(lead=marked(FIRST, 1.5, "ND"), cadmium=marked(LOW, 0.08, "<0.08"))
    assert shares_below(table, "lead=1.5", "Lead=1.50") == {"lead": LEAD, "cadmium": CADMIUM}
    with pytest.raises(InputError, match="contradicts an earlier limit"):
        shares_below(table, "lead=1.5", "Lead=15")


@pytest.mark.parametrize(("lod", "cause"), [(["1.5"], "lead=1.5"), (["1.5", "0.08"], "Several limits")])
def test_a_limit_for_no_chemical_in_particular_is_refused(lod, cause):
    with pytest.raises(InputError, match=cause):
        shares_below(long(lead=FIRST, cadmium=LOW), *lod)


UNDER = FIRST < 1.5
CREATININE = np.random.default_rng(5).lognormal(4.5, 0.5, 60).round(1)
GRAVITY = np.random.default_rng(6).uniform(1.005, 1.03, 60).round(4)


@pytest.mark.parametrize(
    ("written", "limits"),
    [
        *(("ND", {name: 1.5}) for name in ("DL", "RL", "MRL", "MDL", "PQL", "Hg_DL", "Hg reporting limit")),
        ("ND", {"DL (µg/L)": 1.5, "RL (µg/L)": 4.5}),
        ("<RL", {"MDL": 0.5, "RL": 1.5}),
    ],
)
def test_a_limit_goes_by_many_names(written, limits):
    samples = check(reading(long(Hg=np.where(UNDER, written, FIRST), **limits)), FIRST.clip(1.5))
    assert (samples.below == UNDER).all()


def test_dl_may_also_mean_dioxin_like_or_decilitre():
    table = long(**{"PCB": FIRST, "DL-PCB": (SECOND / 9).round(3), "Albumin_g_dl": CREATININE})
    assert [one.name for one in reading(table).require()] == ["PCB", "DL-PCB", "Albumin_g_dl"]


def test_qualifiers_and_a_laboratorys_own_words_keep_the_low_results():
    check(reading(long(Hg=np.where(UNDER, [f"{one} J" for one in FIRST], FIRST))), FIRST)
    table = long(Hg=np.where(UNDER, "1.5 U", FIRST))
    [question] = reading(table).questions
    assert (
        check(reading(table, accept=question.answers[0].options.accept), FIRST.clip(1.5)).below == UNDER
    ).all()


@pytest.mark.parametrize(
    ("name", "role"),
    [("Cr (mg/dL)", "log-covariate"), ("U-Cr_mmol_L", "log-covariate"), ("Cr (µg/L)", "value"), ("Cr", "")],
)
def test_the_unit_tells_creatinine_from_chromium(name, role):
    found = reading(long(Hg=FIRST, **{name: CREATININE}))
    assert ("" if found.questions else found.columns[-1].role) == role


@pytest.mark.parametrize(
    "arrange",
    [
        lambda rows: rows.sample(frac=1, random_state=0),
        lambda rows: rows.drop(columns="Visit"),
        lambda rows: rows.assign(Analysed=np.where(rows.Analyte == "Hg", "2024-03-01", "2024-04-02")),
        lambda rows: (
            rows.pivot_table("Result", ["Person", "Analyte"], "Visit").add_prefix("Visit ").reset_index()
        ),
    ],
    ids=["shuffled", "no visit", "analysed apart", "a column for each visit"],
)
def test_dilution_in_the_rows_of_a_panel_is_adjusted_for_as_in_its_columns(arrange):
    table = long(Hg=FIRST, Creatinine=CREATININE, **{"Specific gravity": GRAVITY})
    table.loc[4, "Creatinine"] = np.nan
    rows = arrange(table.melt(["Person", "Visit"], var_name="Analyte", value_name="Result"))
    panel, expected = fit_panel(reading(rows).require()), fit_panel(table).result().adjusted
    assert panel.result("Hg").adjusted.samples == expected.samples == 59
    assert panel.result("Hg").adjusted.partition.icc == pytest.approx(expected.partition.icc, abs=1e-6)
    assert panel.result("Creatinine").adjusted is None


def test_dilution_is_not_matched_to_samples_by_an_order_that_says_nothing():
    table = long(Hg=FIRST, Creatinine=CREATININE).drop(columns="Visit")
    rows = table.melt("Person", var_name="Analyte", value_name="Result").sample(frac=1, random_state=0)
    assert [one.covariates for one in reading(rows).require()] == [(), ()]


def test_a_stop_after_a_name_makes_no_new_chemical():
    check(reading(long(Analyte=["BPA.", *["BPA"] * 59], Result=FIRST)), FIRST)


def test_creatinine_by_itself_is_the_chemical():
    check(reading(long(Analyte="Creatinine", Result=CREATININE)), CREATININE)


def test_a_chemical_that_is_mostly_a_word_is_not_left_out():
    table = long(BPA=CREATININE, Hg=np.where(FIRST < 4, "n.n.", FIRST))
    assert reading(table, accept=("undetected:n.n.",)).require()[1].below.sum() == (FIRST < 4).sum() > 30


LARGER = synthetic_samples(subjects=60, icc=0.6).value
BLANKED, NAMES = np.where(LARGER < 6, np.nan, LARGER), np.repeat([f"P{at:02}" for at in range(60)], 3)


@pytest.mark.parametrize("is_wide", [False, True])
def test_blanks_where_the_numbers_start_abruptly_are_asked_about(is_wide):
    table = pd.DataFrame({"Person": NAMES, "Visit": np.tile([1, 2, 3], 60), "Hg": BLANKED})
    if is_wide:
        table = table.set_index(["Person", "Visit"]).Hg.unstack().add_prefix("Hg_").reset_index()
    [question] = reading(table).questions
    below, missing = (reading(table, accept=one.options.accept) for one in question.answers)
    check(missing, LARGER[LARGER >= 6], NAMES[LARGER >= 6])
    written = {"Person": NAMES, "Hg": np.where(LARGER < 6, "<6", LARGER)}
    assert fit_panel(below.require(), lod=6).result().estimate == pytest.approx(
        fit_panel(written).result().estimate
    )


def test_a_missed_visit_is_no_result_below_detection():
    is_lost = np.arange(180) % 7 == 0
    assert not reading(pd.DataFrame({"Person": NAMES, "Hg": np.where(is_lost, np.nan, LARGER)})).questions
    table = pd.DataFrame({"Person": NAMES, "Hg": BLANKED, "Pb": LARGER[::-1]})
    table.loc[is_lost, ["Hg", "Pb"]] = np.nan
    mercury, lead = reading(table, accept=("blanks:below",)).require()
    assert (mercury.below.sum(), lead.below.sum()) == ((~is_lost & (LARGER < 6)).sum(), 0)
