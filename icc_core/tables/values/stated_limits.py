"""The detection limits that a file states in a heading, or in a row of their own."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from icc_core.tables.formats.cells import BELOW_LIMIT, Mask
from icc_core.tables.roles import words
from icc_core.tables.roles.words_of_samples import CONCENTRATION_UNIT, LIMIT, concentration_key
from icc_core.tables.structure.table import Table

QUANTIFICATION = words.vocabulary("""loq lloq bloq bql blq bg quantification quantitation ql mql pql eql
    rl mrl lor reporting""")
_NAMES_A_ROW = LIMIT | {"detection", "quantification", "quantitation", "reporting"}
_LONGEST_HEADING = 200
# A heading whose bracket never closes may have been cut off in the middle of the number.
_BRACKETED = re.compile(r"[(\[][^()\[\]]*[)\]]")
IN_HEADING = re.compile(
    r"(?<![/\w])(l?lo[dqr]|m?[drq]l|pql)\s*[=:<]?\s*(\d*[.,]?\d+(?:e[-+]?\d+)?)\s*", re.IGNORECASE
)


class StatedLimit(NamedTuple):
    value: float
    is_of_quantification: bool
    unit: str  # of the limit itself, if it has one


def limits_in_heading(written: str) -> list[StatedLimit]:
    """
    >>> [tuple(one) for one in limits_in_heading("Cd (LOQ 2,4, LOD 8e-1 ng/L)")]
    [(2.4, True, ''), (0.8, False, 'ng/L')]
    >>> limits_in_heading("Pb (µg/dL 2019)"), limits_in_heading("BPA (ng/mL, LOD 1")
    ([], [])
    """
    limits = []
    for remark in _BRACKETED.findall(written[:_LONGEST_HEADING]):
        for found in IN_HEADING.finditer(remark):
            unit = CONCENTRATION_UNIT.match(remark[found.end() :])
            value, is_higher = float(found[2].replace(",", ".")), words.mentions(found[1], QUANTIFICATION)
            limits.append(StatedLimit(value, is_higher, unit[0] if unit else ""))
    return limits


def names_limit(label: str) -> bool:
    return label[:1].isalpha() and words.means(CONCENTRATION_UNIT.sub("", label), _NAMES_A_ROW)


def take_limit_rows(
    table: Table, subjects: Sequence[int], values: Sequence[int]
) -> dict[int, list[StatedLimit]]:
    """Each column's limits from rows headed LOD or LOQ, which are no people."""
    if not subjects:
        return {}
    labels = table.labels(subjects[0])
    codes = [code for code, name in enumerate(labels.names) if names_limit(name)]
    rows = np.isin(labels.codes, codes)
    limits: dict[int, list[StatedLimit]] = {}
    for column in values if rows.any() else ():
        numbers = table.numbers([column], allow_limits=True, ask_codes=False).values[rows, 0].tolist()
        for code, number in zip(labels.codes[rows], numbers, strict=True):
            name, unit = labels.names[code], CONCENTRATION_UNIT.search(labels.names[code])
            stated = StatedLimit(number, words.mentions(name, QUANTIFICATION), unit[0] if unit else "")
            limits.setdefault(column, []).append(stated)
    table.drop(rows, "it gives the limits")
    return limits


def limit_of(table: Table, column: int, in_rows: Sequence[StatedLimit]) -> StatedLimit | None:
    """That of detection, unless some results read <LOQ. The heading's goes before a row's.

    None is assumed where several differ, or from one in another unit than the column's.
    """
    heading = table.headings[column].written[:_LONGEST_HEADING]
    units = set(map(concentration_key, CONCENTRATION_UNIT.findall(heading)))
    needs_higher = bool(is_unquantified(table, column).any())
    for is_higher in (needs_higher, not needs_higher):
        for stated in (limits_in_heading(heading), in_rows):
            usable = {
                one.value: one
                for one in stated
                if one.is_of_quantification == is_higher
                and 0 < one.value < math.inf
                and (not one.unit or units <= {concentration_key(one.unit)})
            }
            if usable:
                return usable.popitem()[1] if len(usable) == 1 else None
    return None


def is_unquantified(table: Table, column: int) -> Mask:
    """The cells that read <LOQ, to which a limit of detection does not apply."""
    marked = table.body.kinds[:, column] == BELOW_LIMIT
    rows = np.flatnonzero(marked)
    marked[rows] = [
        words.mentions(text, QUANTIFICATION) for text in table.body.take(rows).column_text(column)
    ]
    return marked
