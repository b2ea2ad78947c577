"""A questionnaire's score from its items, written NAME=Q1,Q2,Q3 or NAME=Q1..Q3."""

import numpy as np

from icc_core.messages import InputError, counted, listed
from icc_core.tables.structure.table import Table


def add_totals(table: Table) -> None:
    for entry in table.options.totals:
        _add_score(table, entry, "total")
    for entry in table.options.averages:
        _add_score(table, entry, "average")


def _add_score(table: Table, entry: str, kind: str) -> None:
    name, _, written = (part.strip() for part in entry.partition("="))
    items = _items(table, written) if name and written else []
    if len(items) < 2 or len(set(items)) < len(items):
        raise InputError(
            f'"{entry}" does not describe a score. Give its name and two or more items, each once, as in '
            "Pain=Q1,Q3,Q4 or Pain=Q1..Q5."
        )
    values = table.numbers(items).values
    # Rounded, so that 0.1 + 0.2 is shown as 0.3.
    scores = np.round(values.sum(axis=1) if kind == "total" else values.mean(axis=1), 12)
    names = listed([f'"{table.names[column]}"' for column in items], 40)
    table.add_column(name, scores, replacing=items)
    table.findings.note("item-scores", f'"{name}" is the {kind} of {names}.')
    if len(partial := np.flatnonzero(np.isnan(scores) & np.isfinite(values).any(axis=1))):
        table.findings.warn(
            "missing-items",
            f'"{name}" is missing in {counted(len(partial), "row")} with an item missing, '
            f"from {table.body.row_name(partial[0])} on.",
        )


def _items(table: Table, written: str) -> list[int]:
    items: list[int] = []
    for part in map(str.strip, written.split(",")):
        if ".." in part and part not in table.names:
            first, last = sorted(table.column(end.strip()) for end in part.split("..", 1))
            items += range(first, last + 1)
        else:
            items.append(table.column(part))
    return items
