"""Short text for objects at a Python prompt. Reports have their own formatting, in icc_app."""

import dataclasses
import math
from collections.abc import Callable, Collection, Mapping
from numbers import Integral, Real
from typing import Any, ClassVar

LONGEST_REPR, LONGEST_FIELD, LONGEST_NAME = 360, 70, 40


class ShortRepr:
    """For a dataclass that holds arrays or many records: its repr names the fields, and sums up long ones."""

    _shown: ClassVar[tuple[str, ...]] = ()  # the attributes to show, where not all fields are of interest

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # `dataclass` writes a full repr for every class that does not hold one of its own.
        setattr(cls, "__repr__", cls.__repr__)  # noqa: B010

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._headline()})"

    def _headline(self) -> str:
        every = [field.name for field in dataclasses.fields(self) if field.repr]  # type: ignore[arg-type]
        parts = [f"{name}={_summed_up(getattr(self, name))}" for name in self._shown or every]
        kept = len(parts)
        while len(", ".join(parts[:kept])) > LONGEST_REPR:
            kept -= 1
        return ", ".join(parts if kept == len(every) and not self._shown else [*parts[:kept], "..."])


def _summed_up(value: Any) -> str:
    if isinstance(value, str):
        return repr(clipped(value))
    if isinstance(value, Real) and not isinstance(value, bool):
        return number(value)
    if shape := getattr(value, "shape", None):
        return f"<{' x '.join(map(str, shape))} {type(value).__name__}>"
    if isinstance(value, Collection):
        return _collection(value)
    text = repr(value)
    return text if len(text) <= LONGEST_FIELD and "\n" not in text else f"{type(value).__name__}(...)"


def _collection(items: Collection[Any]) -> str:
    if len(items) <= 8:
        if isinstance(items, Mapping):
            text = "{" + ", ".join(f"{_summed_up(key)}: {_summed_up(items[key])}" for key in items) + "}"
        else:
            text = "(" + ", ".join(map(_summed_up, items)) + ")"
        if len(text) <= LONGEST_FIELD:
            return text
    return f"<{len(items):,} {'item' if len(items) == 1 else 'items'}>"


def clipped(text: str, most: int = LONGEST_NAME) -> str:
    """On one line.

    >>> clipped("Bisphenol\\nA in urine", 14)
    'Bisphenol A...'
    """
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 3] + "..."


def number(value: Any, digits: int = 4) -> str:
    """To so many significant digits, or more where rounding would make an ICC look perfect.

    >>> number(0.28976), number(0.99996), number(20500.4), number(20500)
    ('0.2898', '0.99996', '2.05e+04', '20500')
    """
    return str(value) if isinstance(value, Integral) else _short_of_one(value, digits, "g")


def coefficient(value: float) -> str:
    """
    >>> coefficient(0.2898), coefficient(0.9971), coefficient(1), coefficient(math.nan)
    ('0.29', '0.997', '1.00', 'undefined')
    """
    return _short_of_one(value, 2, "f") if math.isfinite(value) else "undefined"


def _short_of_one(value: float, digits: int, kind: str) -> str:
    while digits < 8 and value < 1 <= round(value, digits):
        digits += 1
    return f"{value:z.{digits}{kind}}"


def with_interval(
    estimate: float, ci: tuple[float, float], confidence: float, show: Callable[[float], str] = coefficient
) -> str:
    """
    >>> with_interval(0.2898, (0.0188, 0.7611), 0.95)
    '0.29, 95% CI 0.02 to 0.76'
    """
    return f"{show(estimate)}, {100 * confidence:g}% CI {show(ci[0])} to {show(ci[1])}"
