"""Codes for missing in a matrix, where 999 may be absurd for one feature and usual for the next."""

import re

import numpy as np

from icc_core.messages import counted
from icc_core.tables.preparation.code_answers import code_answers
from icc_core.tables.structure.table import Table
from icc_core.tables.values.missing_codes import ask_about_codes
from icc_core.values import Floats

_CODES: tuple[float, ...] = (99, 999, 9999, 99999, 999999, 99.9, 999.9, 999.99, 777, 7777, 888, 8888)
_CODES += (-1, -9, -99, -999, -9999, -99.9, -999.9)
_LIKE_A_CODE = re.compile(r"9[9.]+|7{3,}|8{3,}")
_FAR = 3  # ranges of the feature's other values
_FEWEST_OTHERS = 4
_LARGE = 1_000
_LOST = 0.01  # share of the features
_MOST_FEATURES = 2_000
_NOT_CHANCE = 0.5  # share of the cells with the code that stand apart


def ask_about_matrix_codes(table: Table, data: list[int], values: Floats, samples_in_rows: bool) -> None:
    lowest, highest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if (lowest < 0 and lowest % 1 == 0) or _LIKE_A_CODE.fullmatch(f"{highest:.10g}"):
        ask_about_codes(table.body.take(columns=data), values, table.options, table.findings)
    by_feature = values.T if samples_in_rows else values
    if lowest == 0 and _zeros_stand_apart(by_feature):
        _ask(table, data, values == 0, 0, is_everywhere=True)
    for code in _CODES:
        if lowest <= code <= highest:
            is_apart = _stands_apart(by_feature, code)
            if is_apart is not None:
                _ask(table, data, is_apart.T if samples_in_rows else is_apart, code)


def _zeros_stand_apart(by_feature: Floats) -> bool:
    """A gene with no reads in one sample has few in the next. A missed peak is 0 beside large areas."""
    has_zero = (np.fmin.reduce(by_feature, axis=1) == 0) & (np.fmax.reduce(by_feature, axis=1) > 0)
    some = by_feature[np.flatnonzero(has_zero)[:_MOST_FEATURES]]
    return bool(len(some) and np.median(some.min(axis=1, where=some > 0, initial=np.inf)) > _LARGE)


def _stands_apart(by_feature: Floats, code: float) -> np.ndarray | None:
    """The cells with the code that are far from their feature's other values, unless chance explains them."""
    is_code = by_feature == code
    features = np.flatnonzero(is_code.any(axis=1))[:_MOST_FEATURES]
    others = np.where(is_code[features], np.nan, by_feature[features])
    low, high = np.fmin.reduce(others, axis=1), np.fmax.reduce(others, axis=1)
    is_far = (np.maximum(code - high, low - code) > _FAR * (high - low)) | ((code < 0) & (low > 0))
    is_far &= np.isfinite(others).sum(axis=1) >= _FEWEST_OTHERS
    is_apart = np.zeros(len(is_code), bool)
    is_apart[features[is_far]] = True
    # A sample that lacks many features has the code even in those for which it is a likely value.
    in_sample = is_code[is_apart].sum(axis=0)
    is_lost = in_sample >= max(_FEWEST_OTHERS, _LOST * len(is_code))
    with_code = is_code[features].sum()
    is_code &= is_apart[:, None] | is_lost
    if not is_far.any() or is_code.sum() < _NOT_CHANCE * with_code:
        return None
    return is_code


def _ask(
    table: Table, data: list[int], is_code: np.ndarray, code: float, is_everywhere: bool = False
) -> None:
    block, names = table.body.take(columns=data), [] if is_everywhere else [table.names[at] for at in data]
    if answers := code_answers(block, is_code, str(code), names, table.options):
        places = np.argwhere(is_code)
        fact = (
            f"{code} stands apart from the other values of its feature, in {counted(len(places), 'cell')} "
            f"from {block.place(*places[0])} on."
        )
        table.findings.ask(
            f"value:{code}",
            f"{fact} Does it mean missing?",
            *answers,
            in_frame=("possible-missing-code", f"{fact} If it means missing, replace it with NaN."),
        )
