"""Numbers that may not be measurements: a code for missing, such as 999, or a slip far from all the rest."""

import numpy as np
import pandas as pd

from icc_core.messages import counted
from icc_core.tables.formats.grid import Grid
from icc_core.tables.options import ReadOptions
from icc_core.tables.structure.findings import Findings, accepting, answer
from icc_core.values import Floats

_NINES = [9, 99, 999, 9999, 99999, 999999, 9999999, 99.9, 99.99, 999.9, 999.99]
_OTHERS = [77, 88, 97, 98, 666, 777, 888, 997, 998, 7777, 8888, 9998]
_CODES = [0.0, -1, -2, -7, -8, *(sign * code for code in _NINES + _OTHERS for sign in (1, -1))]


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


def ask_about_codes(block: Grid, values: Floats, options: ReadOptions, findings: Findings) -> None:
    for code in suspect_codes(values):
        text = f"{code:.10g}"
        if f"value:{text}" not in options.accept:
            places = np.argwhere(values == code)
            findings.ask(
                f"value:{text}",
                f"{text} stands apart from the other values, in {counted(len(places), 'cell')} "
                f"from {block.address(*places[0])} on. Does it mean missing?",
                answer(f"{text} means missing", missing=(text,)),
                accepting(f"{text} is a real value", f"value:{text}"),
            )


def ask_about_slips(block: Grid, values: Floats, options: ReadOptions, findings: Findings) -> None:
    """One value more than five times the range of the rest away from them, as 545 typed for 54.5."""
    ordered = np.sort(values[np.isfinite(values)])
    if len(ordered) < 20 or np.count_nonzero(np.diff(ordered)) < 4:
        return
    for value, rest in ((ordered[-1], ordered[:-1]), (ordered[0], ordered[1:])):
        if max(value - rest[-1], rest[0] - value) > 5 * (rest[-1] - rest[0]) and value not in _CODES:
            address, code = block.address(*np.argwhere(values == value)[0]), f"value:{value:.10g}"
            if code not in options.accept:
                findings.ask(
                    code,
                    f"{address} holds {value:.10g}, while all other values lie between {rest[0]:.10g} and "
                    f"{rest[-1]:.10g}. Is it right? If you know the true value, correct the cell.",
                    answer("It is a slip: mark it missing", corrections={address: ""}),
                    accepting("It is right", code),
                )
