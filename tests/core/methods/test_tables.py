"""The same study in any layout, and the message for one that cannot be compared."""

import numpy as np
import pandas as pd
import pytest

from icc_core import InputError, ReadOptions, compare_methods
from tests.support.method_studies import simulate

X, Y, SUBJECT = simulate("constant", 25, True, np.random.default_rng(0))
WIDE = pd.DataFrame({"patient": SUBJECT + 1, "cuff": X.round(), "watch": Y.round()})
TIMED = WIDE.assign(minute=5 * WIDE.groupby("patient").cumcount())


def estimates(table, **choices):
    frame = compare_methods(table, **{"reference": "cuff", "test": "watch"} | choices).to_frame()
    return frame[["estimate", "low", "high"]].to_numpy()


@pytest.mark.parametrize(
    ("table", "choices"),
    [
        (WIDE.sample(frac=1, random_state=0), {}),
        (WIDE.assign(age=SUBJECT + 40, ring=Y + 3), {}),
        (WIDE.set_axis(["patient", "Cuff (mmHg)", "Watch (mmHg)"], axis=1), {}),
        (TIMED, {"subject": "patient"}),
        (
            TIMED.rename(columns={"minute": "trial"})
            .melt(["patient", "trial"], var_name="kit", value_name="sbp")
            .sample(frac=1, random_state=0),
            {},
        ),
    ],
)
def test_the_layout_does_not_matter(table, choices):
    assert estimates(table, **choices) == pytest.approx(estimates(WIDE))


ONE_EACH = WIDE.groupby("patient").head(1)


@pytest.mark.parametrize("name", ["Gold standard", "Cuff (reference)", "SBP_ref"])
@pytest.mark.parametrize("layout", ["two columns", "three columns", "long", "repeated"])
def test_a_name_that_says_so_is_the_reference(name, layout):
    wide = WIDE if layout == "repeated" else ONE_EACH
    table = wide.rename(columns={"cuff": name})
    if layout == "three columns":
        table = table.assign(ring=(table.watch + np.random.default_rng(1).normal(0, 5, len(table))).round())
    if layout == "long":
        table = table.melt("patient", var_name="device")
    assert estimates(table, reference=None) == pytest.approx(estimates(wide))
    assert compare_methods(table).comparisons[0].pairs.reference == name


@pytest.mark.parametrize(
    "table",
    [
        ONE_EACH.rename(columns={"cuff": "Colloidal gold"}),
        ONE_EACH.rename(columns={"cuff": "Non-reference"}),
        ONE_EACH.rename(columns={"cuff": "Old reference", "watch": "New reference"}),
        ONE_EACH.assign(**{"Lab reference": 70 + np.random.default_rng(1).permutation(60)[:25]}),
    ],
)
def test_a_name_that_may_mean_something_else_is_not(table):
    with pytest.raises(InputError, match="reference"):
        compare_methods(table)


def test_two_eyes_of_a_patient_are_not_independent():
    eyes = WIDE.groupby("patient").head(2).assign(eye=["left", "right"] * 25)
    assert estimates(eyes)[0] == pytest.approx(estimates(eyes.drop(columns="eye"))[0])
    assert np.ptp(estimates(eyes, cluster=False)[0]) < np.ptp(estimates(eyes)[0])


def test_several_methods_and_outcomes_give_one_table_and_no_silent_first():
    one = WIDE.groupby("patient").head(1)
    table = {
        "SBP cuff": one.cuff,
        "SBP watch": one.watch,
        "DBP cuff": one.cuff - 40,
        "DBP watch": one.watch - 38,
    }
    choices = {"reference": "cuff", "options": ReadOptions(accept=("names:outcome,rater",))}
    result = compare_methods(table, limits="constant", **choices)
    bias = result.to_frame().query("statistic == 'bias'").set_index("outcome").estimate
    assert bias["DBP"] == pytest.approx(bias["SBP"] + 2)
    assert compare_methods(table, limits="constant", outcome="dbp", **choices).estimate == bias["DBP"]
    with pytest.raises(InputError, match="several comparisons"):
        _ = result.estimate


def test_a_method_that_cannot_be_compared_hides_no_other():
    table = WIDE.assign(ring=WIDE.watch / 7.5)
    result = compare_methods(table, reference="cuff", test=["watch", "ring"])
    assert [one.test for one in result.comparisons] == ["watch"]
    assert "different units" in result.to_dict()["comparisons"][1]["error"]


def test_values_with_no_partner_are_listed_and_shift_no_other_pair():
    gaps = WIDE.assign(watch=WIDE.watch.mask(WIDE.index == 1), cuff=WIDE.cuff.mask(WIDE.index == 7))
    found = compare_methods(gaps, reference="cuff").to_dict()["unpartnered"]
    assert [(one["method"], one["value"]) for one in found] == [
        ("cuff", WIDE.cuff[1]),
        ("watch", WIDE.watch[7]),
    ]
    assert estimates(gaps) == pytest.approx(estimates(gaps.dropna()))


@pytest.mark.parametrize(
    ("table", "choices", "message"),
    [
        ({"cuff": [120, 131, 140], "watch": [122, 130, None]}, {}, "2 complete pairs.*three pairs"),
        (WIDE.query("patient < 3"), {"subject": "patient"}, "come from 2 subjects"),
        (WIDE.assign(watch=120), {}, '"watch" is constant'),
        (WIDE.assign(watch=WIDE.watch / 18), {}, "different units"),
        (WIDE.assign(watch=WIDE.watch * 1.8 + 32), {}, "different units"),
        (WIDE.assign(watch=WIDE.watch + 273), {}, "different units"),
        (WIDE.assign(watch=WIDE.watch.mask(WIDE.index == 4, 0)), {"log": True}, "log scale.*index 4"),
        (WIDE, {"reference": "cuf"}, 'no column or method "cuf"'),
        (WIDE, {"test": "cuff"}, "named twice"),
        (WIDE.groupby("patient").head(1), {"reference": None}, "which method is the reference"),
        (WIDE, {"bound": 0}, "above zero"),
        (WIDE, {"error_ratio": -1}, "above zero"),
        (WIDE, {"limits": "wide"}, "no kind of limits"),
    ],
)
def test_the_message_names_the_cause(table, choices, message):
    with pytest.raises(InputError, match=message):
        estimates(table, **choices)


def test_a_real_gap_can_be_confirmed():
    assert estimates(WIDE.assign(watch=2 * WIDE.cuff), same_unit=True)[0, 0] == pytest.approx(2)
