"""The engine against R's irr and lme4, on the reference tables."""

import json

import pandas as pd
import pytest

from icc_core import InputError, icc
from tests.support.paths import DATA

REFERENCE = DATA / "reference"
CASES = [
    pytest.param(REFERENCE / folder / case["file"], case, spec["tolerance"], id=f"{folder}/{case['file']}")
    for folder in ("complete", "awkward", "incomplete", "replicated")
    for spec in [json.loads((REFERENCE / folder / "expected.json").read_text())]
    for case in spec["cases"]
]


def analyse(path, options=()):
    table = pd.read_csv(path)
    settings = {name[2:]: float(value) for name, value in zip(options[::2], options[1::2], strict=True)}
    if "score" in table:
        return icc(table, **{name: name for name in table}, **settings)
    return icc(table.set_index("subject"), **settings)


def assert_subset(want, got, tolerance, at=""):
    if isinstance(want, dict):
        for key, value in want.items():
            assert_subset(value, got[key], tolerance, f"{at}/{key}")
    elif want is None:
        assert got is None, at
    else:
        assert got == pytest.approx(want, rel=tolerance, abs=tolerance), at


@pytest.mark.parametrize(("path", "case", "tolerance"), CASES)
def test_matches_r(path, case, tolerance):
    if "refusal" in case:
        with pytest.raises(InputError, match=case["refusal"][0]):
            analyse(path)
        return
    output = json.loads(json.dumps(analyse(path, case.get("options", ())).to_dict(), allow_nan=False))
    assert_subset(case["result"], output, tolerance)
    assert set(case.get("notes", [])) <= {note["code"] for note in output["notes"]}


def test_shrout_fleiss_measurement_error_and_rater_test():
    fit = analyse(REFERENCE / "complete" / "shrout-fleiss.csv").fit
    agreement, consistency = fit.forms["ICC(A,1)"], fit.forms["ICC(C,1)"]
    assert (agreement.sem, agreement.mdc, consistency.sem) == pytest.approx((2.503, 6.937, 1.010), abs=5e-4)
    assert fit.forms["ICC(A,k)"].sem == pytest.approx(agreement.sem / 2)
    assert agreement.cv == pytest.approx(agreement.sem / (127 / 24))
    # sqrt(SSE / chi-square) on 15 df, with the quantiles from printed tables.
    assert consistency.sem_ci == pytest.approx([(15.29167 / q) ** 0.5 for q in (27.488, 6.262)], rel=1e-4)
    _, rater, residual = fit.two_way.anova
    assert (rater.df, residual.df, rater.f) == pytest.approx((3, 15, 31.87), abs=5e-3)
