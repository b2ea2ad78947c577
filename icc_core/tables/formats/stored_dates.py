"""The dates of SPSS, Stata and SAS, which are numbers with a display format.

pyreadstat can convert them, but gives up the whole file at one date that is out of range.
"""

import datetime
import math
import re
from collections.abc import Sequence
from typing import Any

_SPSS_START, _SAS_START = datetime.datetime(1582, 10, 14), datetime.datetime(1960, 1, 1)
_NO_START = datetime.timedelta()
_DAY = 86_400

# The display formats, what they count from, and the seconds in their unit. The first that matches holds.
_Clock = tuple[str, datetime.datetime | datetime.timedelta, float]
_SAS: list[_Clock] = [
    (r"(?:DATETIME|DATEAMPM|MDYAMPM|(?:E|B|IS)8601DT)[\d.]*", _SAS_START, 1),
    (r"(?:DATE|WEEKDATE|(?:MMDDYY|DDMMYY|YYMMDD)[BCDNPS]?|(?:E|B|IS)8601DA)[\d.]*", _SAS_START, _DAY),
    (r"(?:TIME|TIMEAMPM|HHMM|MMSS|TOD|(?:E|B|IS)8601TM)[\d.]*", _NO_START, 1),
]
_CLOCKS: dict[str, list[_Clock]] = {
    "sav": [
        (r"(?:[AEJS]?DATE|DATETIME|YMDHMS)[\d.]*", _SPSS_START, 1),
        (r"[DM]?TIME[\d.]*", _NO_START, 1),
    ],
    "dta": [
        (r"%-?t[cC]HH:MM(?::SS)?", _NO_START, 0.001),
        (r"%-?t[cC].*", _SAS_START, 0.001),
        (r"%-?t?d.*", _SAS_START, _DAY),
    ],
    "sas7bdat": _SAS,
    "xport": _SAS,
}


def with_dates(column: Sequence[Any], kind: str, display_format: str) -> Sequence[Any]:
    for pattern, start, unit in _CLOCKS[kind]:
        if re.fullmatch(pattern, display_format):
            return [_moment(cell, start, unit) for cell in column]
    return column


def _moment(cell: Any, start: datetime.datetime | datetime.timedelta, unit: float) -> Any:
    if not isinstance(cell, int | float) or math.isnan(cell):
        return cell
    try:
        return start + datetime.timedelta(seconds=cell * unit)
    except OverflowError:
        return f"impossible date ({cell:g})"
