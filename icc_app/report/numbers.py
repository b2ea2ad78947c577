"""The one place where numbers become text."""

import math
from collections.abc import Callable, Iterable

from icc_core.values import Interval

UNDEFINED = "undefined"
DASH = "–"  # a cell with no value


class Number(str):
    """Text that remembers its value, so that a workbook can hold the number itself."""

    value: float


def _number(value: float, text: str) -> str:
    if math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "infinite" if value > 0 else "minus infinity"
    number = Number(text)
    number.value = float(value)
    return number


def fixed(value: float, digits: int = 2) -> str:
    """
    >>> fixed(1234.567), fixed(-0.001), fixed(math.nan)
    ('1,234.57', '0.00', 'undefined')
    """
    return _number(value, f"{value:z,.{digits}f}")


def count(value: float) -> str:
    return fixed(value, 0)


def significant(value: float, digits: int = 3) -> str:
    """For quantities in the user's units, whatever their size.

    >>> significant(2.5031), significant(12345.6), significant(1.234e-9), significant(0)
    ('2.50', '12,346', '1.23e-09', '0')
    """
    if value == 0 or not math.isfinite(value):
        return fixed(value, 0)
    magnitude = math.floor(math.log10(abs(value)))
    if -5 < magnitude < 12:
        return fixed(value, max(0, digits - 1 - magnitude))
    return _number(value, f"{value:.{digits - 1}e}")


def precise(value: float) -> str:
    """The same, for tables."""
    return significant(value, 4)


def coefficient(value: float, cutoffs: Iterable[float] = (), digits: int = 2) -> str:
    """An ICC, with a further digit or two where rounding would lift it onto a cut-off or onto 1.

    >>> coefficient(0.2898), coefficient(0.7496, [0.75]), coefficient(0.9971), coefficient(1)
    ('0.29', '0.7496', '0.997', '1.00')
    """
    edges = [*cutoffs, 1.0]
    while digits < 5 and any(value < edge <= round(value, digits) for edge in edges):
        digits += 1
    return fixed(value, digits)


def tabled_coefficient(value: float) -> str:
    return coefficient(value, digits=3)


def percent(share: float, digits: int = 0) -> str:
    """
    >>> percent(0.2898), percent(0.0123, 1)
    ('29%', '1.2%')
    """
    return _number(share, f"{share:z,.{digits}%}")


def icc_percent(icc: float) -> str:
    """With a decimal where rounding might make it all of the variation.

    >>> icc_percent(0.2898), icc_percent(0.997)
    ('29%', '99.7%')
    """
    return percent(icc, 1 if 0.99 < icc < 1 else 0)


def level(confidence: float) -> str:
    """
    >>> level(0.95), level(0.975)
    ('95%', '97.5%')
    """
    return f"{100 * confidence:.10g}%"


def interval_label(confidence: float, kind: str = "CI") -> str:
    """
    >>> interval_label(0.95), interval_label(0.9, "credible interval")
    ('95% CI', '90% credible interval')
    """
    return f"{level(confidence)} {kind}"


def degrees(df: float) -> str:
    """
    >>> degrees(15.0), degrees(5.3023)
    ('15', '5.3')
    """
    return _number(df, f"{df:.1f}".removesuffix(".0"))


def p_value(p: float) -> str:
    """
    >>> p_value(0.0004), p_value(0.0496)
    ('< 0.001', '0.0496')
    """
    return _number(p, "< 0.001") if p < 0.001 else coefficient(p, [0.01, 0.05], 3)


def p_clause(p: float) -> str:
    """
    >>> p_clause(0.0004), p_clause(0.25)
    ('p < 0.001', 'p = 0.250')
    """
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def f_statistic(f: float, df1: float, df2: float) -> str:
    return f"F({degrees(df1)}, {degrees(df2)}) = {fixed(f)}"


def f_test(f: float, df1: float, df2: float, p: float) -> str:
    return f"{f_statistic(f, df1, df2)}, {p_clause(p)}"


def span(interval: Interval, show: Callable[[float], str] = coefficient) -> str:
    """
    >>> span(Interval(0.0188, 0.7611))
    '0.02 to 0.76'
    """
    if math.isnan(interval.low) and math.isnan(interval.high):
        return UNDEFINED
    return f"{show(interval.low)} to {show(interval.high)}"
