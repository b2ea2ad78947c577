"""Numbers that are not on their column's scale: a slip of the decimal point, or a second unit."""

import numpy as np

from icc_core.messages import counted, listed
from icc_core.mixtures.panel import Concentration, below_detection
from icc_core.tables.formats.cells import Mask, is_unit
from icc_core.tables.roles import words
from icc_core.tables.structure.findings import accepting
from icc_core.tables.structure.table import Table
from icc_core.tables.values.factor import Variable
from icc_core.tables.values.missing_codes import ask_about_slips
from icc_core.tables.values.numbers import unit_key
from icc_core.values import Floats

_FEWEST_DISTINCT = 20
_WIDE_QUARTILES = 2  # the upper quartile over the lower
_LEAST_RATIO, _TAIL = 8, 0.05
_BETWEEN = 0.85  # of the variance of the logarithms. Cutting one normal distribution in two gives 0.64.
_EMPTY_STRETCH = 4  # SDs of the logarithms of the larger set


def ask_about_strays(table: Table, column: int, variable: Variable, may_have_two_modes: bool = False) -> None:
    """Concentrations have long tails, so they are judged by their logarithms alone."""
    values = np.where(below_detection(variable), np.nan, variable.values)
    known = values[np.isfinite(values)]
    if variable.levels or len(np.unique(known)) < _FEWEST_DISTINCT:
        return
    asked, (low, high) = len(table.findings.questions), np.quantile(known, [0.25, 0.75])
    if known.min() < 0 or high < _WIDE_QUARTILES * low:
        ask_about_slips(table.body.take(columns=[column]), values[:, None], table.options, table.findings)
    if may_have_two_modes or known.min() < 0 or len(table.findings.questions) > asked:
        return
    if unit_code(variable.name) in table.options.accept or not (apart := _set_apart(values)).any():
        return
    is_low_tail = apart.mean() < _TAIL and values[apart].max() < high
    if is_low_tail and not isinstance(variable, Concentration):  # only a logarithm would make much of it
        return
    if all(f"value:{value:.10g}" in table.options.accept for value in values[apart]):
        return
    places = listed([table.body.place(row, column) for row in np.flatnonzero(apart).tolist()], 3)
    fact = (
        f'"{variable.name}" has {counted(apart.sum(), "value")} near {np.median(values[apart]):.3g} '
        f"({places}), and the rest are near {np.nanmedian(values[~apart]):.3g}."
    )
    ask_about_unit(table, variable.name, fact, "If they are in another unit or mistyped, correct them first.")


def unit_code(name: str) -> str:
    """What the user accepts to say that this column is in one unit."""
    return f"one-unit:{name}"


def ask_about_unit(table: Table, name: str, fact: str, advice: str) -> None:
    code = unit_code(name)
    table.findings.ask(
        code,
        f"{fact} {advice}",
        accepting("They are right, and in one unit", code),
        in_frame=("two-scales", f"{fact} Check that they are in one unit."),
    )


def _set_apart(values: Floats) -> Mask:
    """The smaller of two sets of positive values that lie far apart, if there are two such."""
    logs = np.sort(np.log(values[values > 0]))
    below = np.arange(1, len(logs))
    distance = np.cumsum(logs.mean() - logs)[:-1] * len(logs) / (below * (len(logs) - below))
    between = distance**2 * below * (len(logs) - below) / len(logs) ** 2 / logs.var()
    for cut in (int(between.argmax()), int(np.diff(logs).argmax())):
        fewer, more = sorted(np.split(logs, [cut + 1]), key=len)
        is_alone = logs[cut + 1] - logs[cut] > max(_EMPTY_STRETCH * more.std(), np.log(_LEAST_RATIO))
        if is_alone or (between[cut] > _BETWEEN and distance[cut] > np.log(_LEAST_RATIO)):
            is_high = values > np.exp(logs[cut : cut + 2].mean())
            return is_high if fewer[0] > more[0] else ~is_high & (values > 0)
    return np.zeros(len(values), bool)


def ask_about_unit_columns(table: Table) -> None:
    """A column that states each row's unit, and states more than one."""
    for column, name in enumerate(table.names):
        code = unit_code(name)
        if not words.mentions(name, words.UNIT) or code in table.options.accept:
            continue
        written = filter(is_unit, table.labels(column).names)
        units = {unit_key(text).replace("μ", "u").replace("µ", "u"): text for text in written}
        if len(units) > 1:
            fact = f'"{name}" gives more than one unit: {listed(list(units.values()), 4)}.'
            table.findings.ask(
                code,
                f"{fact} Convert the values to one first.",
                accepting("No column of the model mixes units", code),
                in_frame=("two-scales", f"{fact} Check that no column of the model mixes them."),
            )
