"""A batch of one exposure in another unit, such as µg/L among µg/dL.

Concentrations spread too widely for a tenfold step to show in their values alone. It shows in where they
stand: in a run of rows, or under one label of a batch column. Tests are on ranks, so long tails do no harm.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from icc_core.mixtures.panel import Concentration
from icc_core.mixtures.scales import ask_about_unit, unit_code
from icc_core.ranks import mid_ranks
from icc_core.tables.formats.cells import Mask
from icc_core.tables.roles import words, words_of_exposures
from icc_core.tables.structure.table import Table
from icc_core.values import Codes, Floats, group_sums

_LEAST_STEP = np.log(5)
_FEWEST, _LENGTHS_TRIED, _NEIGHBOURS = 5, 40, 25
_FALSE_ALARM = 0.002  # for a table, shared among all the rows and exposures in which a batch might start
_SORTED = 0.9  # the share of the steps from row to row that go one way


class _Batch(NamedTuple):
    rows: Mask
    name: str


def ask_about_batches(table: Table, exposures: Sequence[Concentration]) -> None:
    columns = [at for at, name in enumerate(table.names) if words.mentions(name, words_of_exposures.BATCH)]
    measured = [one for one in exposures if not (one.values < 0).any()]
    logs = [np.log(np.where(~one.below & (one.values > 0), one.values, np.nan)) for one in measured]
    for one, own in zip(measured, logs, strict=True):
        rows = np.flatnonzero(np.isfinite(own))
        if unit_code(one.name) in table.options.accept or len(rows) < 2 * _FEWEST:
            continue
        least_z = -float(ndtri(_FALSE_ALARM / 2 / len(rows) / len(measured)))
        scores = ndtri(mid_ranks(own[rows]) / (len(rows) + 1))
        scores -= scores.mean()
        others = [other for other in logs if other is not own]
        runs = (run for run in _runs(table, rows, scores, least_z) if _is_a_step(own, others, run.rows))
        for batch in (*_labelled(table, columns, rows, scores, least_z), *runs):
            if abs(_step(own, batch.rows, ~batch.rows)) >= _LEAST_STEP:
                inside, outside = (np.exp(np.nanmedian(own[part])) for part in (batch.rows, ~batch.rows))
                fact = f'"{one.name}" is near {inside:.3g} {batch.name}, and near {outside:.3g} elsewhere.'
                ask_about_unit(table, one.name, fact, "If they are in different units, convert them first.")


def _step(logs: Floats, inside: Mask, outside: Mask) -> float:
    parts = [logs[part & np.isfinite(logs)] for part in (inside, outside)]
    return float(np.median(parts[0]) - np.median(parts[1])) if all(map(len, parts)) else 0.0


def _z(sums: Floats, sizes: Codes | int, count: int) -> Floats:
    """Of sums of normal scores that were drawn without replacement."""
    return np.abs(sums) / np.sqrt(np.maximum(sizes * (1 - sizes / count), 1))


def _labelled(
    table: Table, columns: Sequence[int], rows: Codes, scores: Floats, least_z: float
) -> Iterator[_Batch]:
    for column in columns:
        labels = table.filled_labels(column)
        codes, names = labels.codes + 1, ("blank", *labels.names)
        z = _z(group_sums(codes[rows], scores), np.bincount(codes[rows]), len(rows))
        if z[best := z.argmax()] > least_z:
            yield _Batch(codes == best, f'where "{table.names[column]}" is {names[best]}')


def _runs(table: Table, rows: Codes, scores: Floats, least_z: float) -> Iterator[_Batch]:
    """The run that stands out most, if any does."""
    steps, count = np.diff(scores), len(rows)
    totals, runs = np.append(0, np.cumsum(scores)), []
    for length in np.unique(np.geomspace(_FEWEST, count // 2, _LENGTHS_TRIED).round()).astype(int).tolist():
        z = _z(totals[length:] - totals[:-length], length, count)
        runs.append((z.max(), rows[z.argmax()], rows[z.argmax() + length - 1]))
    best, first, last = max(runs)
    is_sorted = max((steps > 0).sum(), (steps < 0).sum()) >= _SORTED * np.count_nonzero(steps)
    if best > least_z and not is_sorted:
        place, name = np.arange(table.row_count), table.body.row_name
        yield _Batch((place >= first) & (place <= last), f"from about {name(first)} to {name(last)}")


def _is_a_step(logs: Floats, others: Sequence[Floats], run: Mask) -> bool:
    """Rows sorted by age or site also differ. But then they do so by degrees, or other exposures do too."""
    edges = np.flatnonzero(np.diff(run))
    is_near = (np.abs(np.arange(len(run))[:, None] - edges - 0.5) < _NEIGHBOURS).any(axis=1)
    step = _step(logs, run, ~run)
    shared = np.quantile([np.sign(step) * _step(other, run, ~run) for other in others] or [0], 0.75)
    return bool(shared < abs(step) / 2 < np.sign(step) * _step(logs, run & is_near, ~run & is_near))
