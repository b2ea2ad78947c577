"""Numbers that may not be measurements: a code for missing, such as 999, or a slip far from all the rest."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from icc_core.messages import counted, listed
from icc_core.tables.formats.grid import Grid
from icc_core.tables.options import ReadOptions
from icc_core.tables.preparation.code_answers import code_answers
from icc_core.tables.structure.findings import Findings, accepting, answer
from icc_core.values import Floats

_NINES = [9, 99, 999, 9999, 99999, 999999, 9999999, 99.9, 99.99, 999.9, 999.99]
_OTHERS = [77, 88, 97, 98, 666, 777, 888, 997, 998, 7777, 8888, 9998]
_CODES = [0.0, -1, -2, -7, -8, *(sign * code for code in _NINES + _OTHERS for sign in (1, -1))]
_MOST_SLIPS = 8  # at each end


def suspect_codes(values: Floats) -> list[float]:
    """The customary codes for missing that stand well apart from the other values.

    >>> suspect_codes(np.array([1.0, 2, 5, 3, 4, 2, 9, 999])), suspect_codes(np.array([1.0, 4, 8, 9, 3, 2]))
    ([9.0, 999.0], [])
    """
    ends = [reduce(values, axis=None, initial=np.nan) for reduce in (np.fmin.reduce, np.fmax.reduce)]
    if not any(end in _CODES for end in ends):
        return []  # what stands apart is at one end or the other
    is_code = pd.Index(values.ravel()).isin(_CODES).reshape(values.shape)
    codes = np.unique(values[is_code])
    others = values[(~is_code & np.isfinite(values)) | (values == 0)]
    if not len(codes) or not others.any():
        return []
    low, high = float(others.min()), float(others.max())
    # With few values, wide gaps are ordinary.
    wide = max((high - low) * (0.5 if len(others) >= 20 else 1), 2.5)
    suspects = []
    for code in sorted(codes.tolist(), key=abs):
        is_rare_code = abs(code) in _OTHERS[:4] or (abs(code) == 9 and len(others) < 6)
        is_only_negative = code < 0 <= low and len(others) >= 20 and not (codes < 0).sum() > 2
        if is_only_negative or max(code - high, low - code) >= wide * (3 if is_rare_code else 1):
            suspects.append(code)
        else:
            low, high = min(low, code), max(high, code)
    nonzero = others[others != 0]
    if 0 in codes and len(nonzero) >= 10 and nonzero.min() > max(np.ptp(nonzero) / 2, 5):
        suspects.append(0.0)
    return suspects


def suspect_slips(values: Floats) -> list[tuple[float, float, float]]:
    """The few values that stand far from the rest, each with the lowest and highest of the rest.

    One must be more than five times the range of the rest away. Those with it need be only twice that range
    away, or they would hide it.

    >>> suspect_slips(np.append(np.arange(50.0, 70), [545, 610]))
    [(545.0, 50.0, 69.0), (610.0, 50.0, 69.0)]
    """
    finite = values[np.isfinite(values)]
    if len(finite) < 20:
        return []
    most = min(max(len(finite) // 15, 2), _MOST_SLIPS)
    # The rest span at least what a sample does without its ends, which nearly always spares the sort.
    sample = np.sort(finite[:: len(finite) // 1000 + 1])
    if np.ptp(finite) <= 5 * (sample[-1 - most] - sample[most]):
        return []
    ordered = np.sort(finite)
    for below, above in sorted(product(range(most + 1), repeat=2), key=sum, reverse=True):
        rest = ordered[below : len(ordered) - above]
        low, high = float(rest[0]), float(rest[-1])
        far = np.append(ordered[:below], ordered[len(ordered) - above :])
        gaps = np.maximum(far - high, low - far)
        is_apart = len(far) and gaps.min() > 2 * (high - low) and gaps.max() > 5 * (high - low)
        if is_apart and np.count_nonzero(np.diff(rest)) >= 3:
            slips = np.setdiff1d(far, [*_CODES, *_agreed_on(values, far)])
            return [(value, low, high) for value in slips.tolist()]
    return []


def _agreed_on(values: Floats, far: Floats) -> list[float]:
    """A subject whom every rater puts far out is unusual, not mistyped."""
    if values.ndim < 2:
        return []
    is_far = np.isin(values, far)
    is_agreed = (is_far.sum(axis=1) > 1) & (is_far | np.isnan(values)).all(axis=1)
    return list(np.setdiff1d(values[is_agreed], values[~is_agreed]).tolist())


def ask_about_codes(
    block: Grid, values: Floats, options: ReadOptions, findings: Findings, names: Sequence[str] = ()
) -> None:
    for code in suspect_codes(values):
        text, places = f"{code:.10g}", np.argwhere(values == code)
        written = block.text(*places[0])
        spelling = written if ":" in written else text  # a numeric code does not apply to a duration
        if answers := code_answers(block, values == code, spelling, names, options):
            fact = (
                f"{spelling} stands apart from the other values, in {counted(len(places), 'cell')} "
                f"from {block.place(*places[0])} on."
            )
            findings.ask(
                f"value:{text}",
                f"{fact} Does it mean missing?",
                *answers,
                in_frame=("possible-missing-code", f"{fact} If it means missing, replace it with NaN."),
            )


def ask_about_slips(block: Grid, values: Floats, options: ReadOptions, findings: Findings) -> None:
    """Such as 545 typed for 54.5."""
    for value, low, high in suspect_slips(values):
        is_alone = (values[(values < low) | (values > high)] == value).all()
        cells, code = np.argwhere(values == value), f"value:{value:.10g}"
        if code not in options.accept:
            places = listed([block.place(*cell) for cell in cells])
            fact = (
                f"{places} {'hold' if len(cells) > 1 else 'holds'} {value:.10g}, while "
                f"{'all' if is_alone else 'nearly all'} other values lie between {low:.10g} and {high:.10g}."
            )
            erased = {block.address(*cell): "" for cell in cells}
            findings.ask(
                code,
                f"{fact} Is it right? If you know the true value, correct the cell.",
                answer("It is a slip: mark it missing", corrections=erased),
                accepting("It is right", code),
                in_frame=("possible-slip", f"The cell at {fact} It was used as it is."),
            )
