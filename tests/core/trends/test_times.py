"""However a sheet says when its visits were, the slope is the same."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.trend_checks import HALF_YEARLY, YEARLY, other_values, questions, weights, wrong_year
from icc_core import InputError, ReadOptions, Source, fit_trends, read_patient, read_visits
from icc_core.trends.analysis import with_patient

RANDOM = np.random.default_rng(3)
MONTHS = np.array([0, 6, 12, 24])
VALUES = RANDOM.normal(80, 8, (32, 1)) + RANDOM.normal(-0.2, 0.2, (32, 1)) * MONTHS
VALUES = (VALUES + RANDOM.normal(0, 1, VALUES.shape)).round(1)
SLOPE = np.polyfit(MONTHS, VALUES.T, 1)[0].mean()  # a month; with shared visits the model's is this mean
IDS = [f"P{number:02}" for number in range(32)]
LABELS = ["Baseline", "Month 6", "Month 12", "Month 24"]
START = np.repeat(np.arange(32) * 2, 4) + np.tile(MONTHS, 32)
DATES = pd.Series(pd.to_datetime({"year": 2012 + START // 12, "month": START % 12 + 1, "day": 15}))


def source(table):
    return Source("visits.csv", table.to_csv(index=False).encode())


def wide(headings=LABELS, **more):
    return pd.DataFrame(VALUES, columns=headings).assign(Patient=IDS, **more)


def long(**columns):
    cells = {name: np.tile(one, 32) if len(one) == 4 else one for name, one in columns.items()}
    return pd.DataFrame({"Patient": np.repeat(IDS, 4), **cells, "eGFR": VALUES.ravel()})


REPEATED = pd.concat(
    [pd.Series(IDS, name="Patient")]
    + [pd.DataFrame({"Date": DATES[at::4].to_numpy(), "IOP": VALUES[:, at]}) for at in range(4)],
    axis=1,
)


def assert_months(reading, tolerance=1e-9):
    visits = reading.require().counted_from("first-visit").in_unit("month")
    assert visits.time == pytest.approx(np.tile(MONTHS, 32), abs=tolerance)
    assert visits.value.tolist() == VALUES.ravel().tolist()
    assert visits.subject.codes.tolist() == np.repeat(range(32), 4).tolist()


@pytest.mark.parametrize(
    "labels",
    [
        LABELS,
        ["BL", "M6", "M12", "M24"],
        ["Pre-op", "6 months", "1 year", "2 years"],
        ["0m", "6m", "12m", "24m"],
        ["Visit 1 (baseline)", "Visit 2 (month 6)", "Visit 3 (month 12)", "Visit 4 (month 24)"],
        ["Monat 0", "Monat 6", "Jahr 1", "Jahr 2"],
        ["Pre-op", "6/12", "12/12", "2 yr"],
        ["Preop", "POM6", "POY1", "POY2"],
        ["Randomisation", "Six months", "1st year", "Second year"],
        ["Baseline", "½ year", "Month 12 (±4 weeks)", "1 year 12 months"],
        ["baseline_arm_1", "6_months_arm_1", "12_months_arm_1", "24_months_arm_1"],
    ],
)
def test_labels_are_times_as_headings_and_in_a_column(labels):
    assert_months(read_visits(source(wide(labels, Age=RANDOM.integers(40, 80, 32)))))
    assert_months(read_visits(source(long(Visit=labels))))
    assert_months(read_visits(source(long(Visit=[1, 2, 3, 4], qq=labels))))


@pytest.mark.parametrize(
    "table",
    [
        wide(
            ["FEV1_baseline", "FEV1_6m", "FEV1_12m", "FEV1_24m"], **{"Baseline age": np.arange(32) % 9 + 50}
        ),
        wide(["Baseline", "Weight 6 mo (kg)", "Weight 12 mo (kg)", "Weight 24 mo (kg)"]),
        wide().drop(columns="Patient"),
        wide(
            [f"Score {at}" for at in "1234"], **{f"Date {at + 1}": DATES[at::4].to_numpy() for at in range(4)}
        ),
        long(Month=DATES.dt.strftime("%Y%m")),
        long(Visit=[1, 2, 3, 4], qq=DATES.dt.strftime("%Y%m")),
        long(Month=DATES.dt.strftime("%Y.%m")),
        long(Seen=DATES.dt.strftime("%Y-%m")),
        long(Seen=DATES.dt.strftime("%b %Y")),
        long(Year=DATES.dt.year, Month=DATES.dt.month),
        long(Visit=LABELS, Date=DATES),
        *(
            long(Visit=[1, 2, 3, 4], **{"Visit month": DATES.dt.strftime(spelling)})
            for spelling in ("%b-%y", "%m.%Y", "%m%Y", "%Y_%m", "%Y %b", "%d%m%Y", "%m%d%Y")
        ),
        long(Year=DATES.dt.year, Month=DATES.dt.strftime("%B")),
        long(Visit=[1, 2, 3, 4], **{"Months since surgery": MONTHS}),
        long(Visit=[1, 2, 3, 4], **{"Disease duration (y)": START / 12}),
        long(Visit=LABELS, Age=50 + START // 12),
        REPEATED,
    ],
)
def test_other_ways_to_write_the_times(table):
    assert_months(read_visits(source(table)), tolerance=0.1)


@pytest.mark.parametrize(
    ("table", "code"),
    [
        (long(Visit=[1, 2, 3, 4], Month=DATES.dt.strftime("%y%m")), "short-years"),
        (long(Date=DATES.dt.strftime("%y%m%d")), "short-years"),
        (long(Date=DATES.dt.strftime("01%m%Y")), "date-order"),
        (wide().set_index("Patient").T.reset_index(names="Visit"), "transpose"),
    ],
)
def test_times_that_may_be_read_in_two_ways_are_asked_about(table, code):
    (question,) = read_visits(source(table)).questions
    reading = read_visits(source(table), question.answers[0].options)
    assert (question.code, reading.data.subject.names) == (code, tuple(IDS))
    assert_months(reading, tolerance=0.1)


def test_a_visits_number_is_not_taken_in_silence_over_dates_that_are_not_read():
    table = long(Visit=[1, 2, 3, 4], Seen=DATES.dt.strftime("%m/%y"))
    (question,) = read_visits(source(table)).questions
    assert [line.label for line in question.picker.lines if line.doubt] == ["Visit", "Seen"]


def test_a_wide_sheet_takes_its_times_from_the_ages():
    ages = {f"age{at + 1}": 50 + START[at::4] / 12 for at in range(4)}
    found = fit_trends(source(wide([f"mmse{at}" for at in "1234"], **ages)), time_unit="year", per="month")
    assert found.fit.groups[0].slope.estimate == pytest.approx(SLOPE)


@pytest.mark.parametrize(
    ("column", "unit"),
    [
        ({"Visit": [1, 2, 3, 4]}, "visit"),
        ({"Visit": MONTHS}, ""),
        ({"Age at visit": 50 + START / 12}, ""),
        ({"Time (d)": MONTHS}, "day"),
        ({"Time (min)": MONTHS}, "minute"),
    ],
)
def test_the_unit_of_time_is_one_that_the_numbers_bear_out(column, unit):
    assert read_visits(source(long(**column))).require().time_unit == unit


@pytest.mark.parametrize("layout", [wide, lambda labels: long(Visit=labels)])
def test_labels_are_read_beside_each_other(layout):
    visits = read_visits(source(layout(["Pre", "15 m", "30 m", "1 h"]))).require()
    assert visits.in_unit("minute").time[:4] == pytest.approx([0, 15, 30, 60])
    (question,) = read_visits(source(layout(["Day-7", "Day0", "Day14", "Day28"]))).questions
    assert question.categories == ("Day-7",)


def test_a_heading_with_a_span_of_times_is_asked_for_one():
    headings = [*LABELS[:3], "18-24 months"]
    reading = read_visits(source(wide(headings)), ReadOptions(roles=dict.fromkeys(headings, "visit")))
    assert [question.categories for question in reading.questions] == [("18-24 months",)]


def test_missed_baselines_on_a_shared_schedule_leave_time_0_the_baseline():
    table = wide().assign(Baseline=lambda rows: rows.Baseline.mask(rows.index < 14))
    table["Month 6"] = table["Month 6"].mask(table.index < 10)
    fit = fit_trends(source(table)).fit
    assert fit.origin == "zero"
    assert fit.groups[0].intercept.estimate == pytest.approx(VALUES[:, 0].mean(), abs=0.4)


def test_several_measurements_in_a_wide_sheet_are_a_question():
    table = wide([f"eGFR M{at}" for at in MONTHS], **{f"SBP M{at}": 120 + VALUES[::-1, 0] for at in (0, 6)})
    (question,) = read_visits(source(table)).questions
    assert len(question.answers) == 2
    assert_months(read_visits(source(table), question.answers[0].options))


@pytest.mark.parametrize("layout", [wide, lambda labels: long(Visit=labels)])
def test_a_label_that_states_no_time_is_asked_for_it(layout):
    table = source(layout([*LABELS[:3], "Final"]))
    assert [question.categories for question in read_visits(table).questions] == [("Final",)]
    assert_months(read_visits(table, ReadOptions(levels={"Final": 24})))
    names = ["V1", "V2", "V3", "V4"]
    (question,) = read_visits(source(layout(names))).questions
    assert read_visits(source(layout(names)), question.answers[0].options).data.time_unit == "visit"
    timed = read_visits(source(layout(names)), ReadOptions(levels=dict(zip(names, MONTHS, strict=True))))
    assert timed.data.time.tolist() == np.tile(MONTHS, 32).tolist()


def test_a_visit_whose_heading_is_unlike_the_others_is_not_lost():
    table = source(wide(["Baseline score", *LABELS[1:]]))
    (question,) = read_visits(table).questions
    assert_months(read_visits(table, question.answers[0].options))
    with pytest.raises(InputError, match="lost"):
        read_visits(source(wide(**{"Month 36": ["lost"] * 30 + [70.5, 66]}))).require()


def test_repeated_readings_in_a_long_table_are_not_visits():
    table = long(Months=MONTHS).rename(columns={"eGFR": "IOP 1"}).assign(**{"IOP 2": VALUES.ravel() + 1})
    assert "visit" not in {column.role for column in read_visits(source(table)).columns}


@pytest.mark.parametrize(
    ("table", "choices", "factor"),
    [
        (wide(), {}, 1),
        (wide(), {"per": "year"}, 12),
        (long(Months=MONTHS), {"time_unit": "year"}, 12),
        (long(t=MONTHS), {"time_unit": "months", "per": "year"}, 12),
        (long(Years=MONTHS / 12), {"per": "month"}, 1),
    ],
)
def test_the_unit_reported_converts_the_slope(table, choices, factor):
    found = fit_trends(source(table), **choices, new_patient=["0 mo 70", "12 mo 64"]).to_dict()
    assert found["fixed"]["slope"]["estimate"] == pytest.approx(SLOPE * factor)
    assert (found["per"], found["new_patient"]["slope"]) == ({1: "month", 12: "year"}[factor], -factor / 2)


def test_an_unknown_unit_is_not_converted():
    with pytest.raises(InputError, match="what unit the file's times are in"):
        fit_trends(long(t=MONTHS), per="year")


@pytest.mark.parametrize(("row", "years"), [(5, -112), (7, 54), (0, -10), (5, 2), (6, -1), (4, 1)])
def test_a_mistyped_year_is_found(row, years):
    dates = DATES.mask(DATES.index == row, DATES[row] + pd.DateOffset(years=years, days=-3))
    table = source(long(Date=dates))
    (question,) = read_visits(table).questions
    assert f"B{row + 2}" in question.answers[0].options.corrections
    assert len(read_visits(table, question.answers[1].options).data.time) == 128
    assert (
        VALUES.ravel()[row] not in read_visits(table, question.answers[0].options).data.value[row : row + 1]
    )


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (long(t=MONTHS, Unit=np.repeat(["kg", "lb"], 64)), "kg and lb|lb and kg"),
        (long(t=MONTHS, qq=["days", "months", "months", "months"]), "months and days"),
        (long(t=MONTHS, Units=["mg/dL", "mmol/L", "mg/dL", "mg/dL"]), "mg/dL and mmol/L"),
        (wide(["Month 0 (kg)", "Month 6 (kg)", "Month 12 (lb)", "Month 24 (kg)"]), "is in lb"),
        (long(Month=DATES.dt.strftime("%Y%m").mask(DATES.index == 3, "201713")), "B5.*not a date"),
    ],
)
def test_mixed_units_and_impossible_months_give_no_result(table, cause):
    with pytest.raises(InputError, match=cause):
        read_visits(source(table)).require()


@pytest.mark.parametrize(
    ("table", "code"),
    [
        (long(t=MONTHS).assign(eGFR=VALUES.ravel() * np.where(START < 60, 1, 18)), "one-scale"),
        (long(t=MONTHS).assign(eGFR=VALUES.ravel() * np.repeat([88.4, 1, 1, 1], 32)), "one-scale"),
        (long(t=np.tile(MONTHS, 32) * np.repeat([30, 1, 1, 1], 32)), "one-clock"),
    ],
)
def test_two_units_that_the_file_does_not_state_are_a_question(table, code):
    (question,) = read_visits(source(table)).questions
    assert question.code == code
    assert len(read_visits(source(table), question.answers[0].options).data.time) == 128


def test_growth_a_diagnosis_and_dropping_out_are_not_taken_for_two_units():
    grown = long(t=MONTHS).assign(eGFR=VALUES.ravel() * np.tile([1, 3, 3.5, 4], 32))
    ill = long(t=MONTHS, Group=np.repeat(["ill", "control"], 64))
    ill["eGFR"] *= np.repeat([1, 3], 64)
    dropped = long(t=[0, 1, 12, 24]).query("t < 2 or Patient > 'P09'")
    assert [read_visits(source(one)).questions for one in (grown, ill, dropped)] == [()] * 3


@pytest.mark.parametrize(
    ("visits", "row", "years"), [(LABELS, 4, -1), (LABELS, 7, 1), (LABELS, 5, 1), ([1, 2, 3, 4], 6, -1)]
)
def test_a_mistyped_year_is_found_by_its_visit_in_any_order_of_rows(visits, row, years):
    dates = DATES.mask(DATES.index == row, DATES[row] + pd.DateOffset(years=years, days=3))
    table = long(Date=dates, Visit=visits).sample(frac=1, random_state=0)
    (question,) = read_visits(source(table)).questions
    assert list(question.answers[0].options.corrections) == [f"B{table.index.get_loc(row) + 2}"]


def test_one_value_in_another_unit_is_warned_of():
    table = long(t=MONTHS).assign(eGFR=lambda rows: rows.eGFR.mask(rows.index == 9, rows.eGFR * 0.45))
    assert [note.code for note in fit_trends(table).notes if "P02" in note.message] == ["stray-value"]


@pytest.mark.parametrize(
    "table",
    [
        long(
            Visit=[1, 2, 3, 4],
            Date=DATES.dt.strftime("%d/%m/%Y")
            .str.replace("15/", "05/")
            .mask(DATES.index == 99, DATES.dt.strftime("%d/%m/%Y")),
            Note=["a", "b", "", "c"],
        ),
        long(Months=MONTHS, Weight=VALUES.ravel()[::-1]),
        long(Visit=LABELS),
        long(Month=DATES.dt.strftime("%Y.%m")),
        wide(),
        REPEATED,
    ],
)
def test_rows_of_the_studys_own_sheet_are_read_as_a_new_patient(table):
    options = ReadOptions(roles={"eGFR": "value"} if "eGFR" in table else {})
    data = read_visits(source(table), options).require()
    result, rows = fit_trends(data, per="year"), table[table.Patient == "P00"]
    for separator, header in (("\t", False), (",", False), (";", True)):
        lines = rows.to_csv(sep=separator, header=header, index=False).splitlines()
        line = with_patient(result, read_patient(lines, ReadOptions(), data)).new_patient.line
        assert (line.baseline[0], line.slope[0]) == pytest.approx(
            (result.fit.lines.baseline[0], result.fit.lines.slope[0])
        )
    with pytest.raises(InputError, match="one patient"):
        read_patient(table[:5].to_csv(header=False, index=False).splitlines(), ReadOptions(), data)


@pytest.mark.parametrize(
    ("table", "first"),
    [
        (long(Months=MONTHS).assign(Weight=VALUES.ravel()[::-1], Note="seen"), 1),
        (wide(Age=np.arange(32) % 9 + 50)[["Patient", "Age", *LABELS]], 1),
        (wide(Age=np.arange(32) % 9 + 50)[["Patient", "Age", *LABELS]], 2),
    ],
)
def test_rows_copied_without_their_first_columns_are_not_shifted(table, first):
    study = read_visits(source(table), ReadOptions(roles={"eGFR": "value"} if "eGFR" in table else {})).data
    lines = table[table.Patient == "P00"].iloc[:, first:].to_csv(sep="\t", header=False, index=False)
    patient = read_patient(lines.splitlines(), ReadOptions(), study)
    assert (patient.time.tolist(), patient.value.tolist()) == (MONTHS.tolist(), VALUES[0].tolist())


def test_cells_that_fit_several_columns_are_refused():
    study = read_visits(source(wide(Age=np.arange(32) + 50)[["Patient", "Age", *LABELS]])).require()
    assert read_patient(["new\t60\t70.5\t69.1"], ReadOptions(), study).time.tolist() == [0, 6]
    with pytest.raises(InputError, match="several of the sheet's columns"):
        read_patient(["70\t69\t68"], ReadOptions(), study)


@pytest.mark.parametrize("lines", [["0\t70", "6\t67"], ["0,70", "6,67"], ["0,0;70,0", "6;67"]])
def test_a_time_and_a_value_keep_their_order_whatever_the_sheets(lines):
    study = read_visits(long(Months=MONTHS)[["eGFR", "Months", "Patient"]]).require()
    assert read_patient(lines, ReadOptions(), study).value.tolist() == [70, 67]


@pytest.mark.parametrize(
    "header",
    [
        "Patient,IOP (Baseline),IOP (M6),IOP (Y1),IOP (Y2)",
        "Patient,IOP,,,\n,M0,M6,M12,M24",
        "Patient,IOP,IOP,IOP,IOP\n,(baseline),(month 6),(month 12),(month 24)",
    ],
)
def test_a_header_keeps_its_times_and_its_upper_row(header):
    rows = wide()[["Patient", *LABELS]].to_csv(index=False, header=False)
    reading = read_visits(Source("visits.csv", f"{header}\n{rows}".encode()))
    assert_months(reading)
    assert (reading.data.name, reading.data.subject.names[0]) == ("IOP", "P00")


@pytest.mark.parametrize(("every", "ratio"), [(3, 2.2046), (60, 2.2046), (4, 1 / 2.54), (7, 1.61)])
def test_values_that_jump_by_one_ratio_within_subjects_are_a_question(every, ratio):
    table = weights(5)
    assert read_visits(source(table)).questions == ()
    table.loc[2::every, "value"] *= ratio
    (question,) = read_visits(source(table.round({"value": 1}))).questions
    assert question.code == "one-scale"
    assert f"factor of about {max(ratio, 1 / ratio):.1f}" in question.text
    assert "row 4" in question.text


def test_one_subject_who_goes_over_to_pounds_is_a_question():
    table = weights(5)
    table.loc[3:5, "value"] *= 2.2046
    assert "one-scale" in questions(table.round({"value": 1}))


@pytest.mark.parametrize("kind", ["titres", "counts", "halved by treatment", "flares"])
def test_real_jumps_are_not_taken_for_two_units(kind):
    assert "one-scale" not in questions(other_values(5, kind))


@pytest.mark.parametrize(("schedule", "missed"), [(HALF_YEARLY, 0), (HALF_YEARLY, 0.05), (YEARLY, 0)])
@pytest.mark.parametrize("seed", [4, 5])
def test_a_first_or_last_visit_a_year_off_the_schedule_is_a_question(seed, schedule, missed):
    assert read_visits(source(weights(seed, schedule, missed))).questions == ()
    table = wrong_year(seed, schedule, missed)
    (question,) = read_visits(source(table)).questions
    assert list(question.answers[0].options.corrections) == ["B2" if seed % 2 else f"B{len(table) + 1}"]


def test_a_missed_yearly_visit_is_no_mistyped_year():
    assert read_visits(source(weights(5, YEARLY).drop(index=[1, 8]))).questions == ()
