"""A generated table with its truth, and the rule for mistakes that leave no trace.

A column may *pass for* another role when both of these hold:

- its heading hides its part: nonsense, misleading, or in a language that the manual does not claim;
- its cells were drawn as that other role's could have been, which its `resembles` records.

A misreading has no trace only if the data read are exactly those of the table with some such columns
in the roles that they pass for. Any further difference makes it a silent misreading.
"""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from random import Random
from typing import Any

from benchmarks.roles.headings import Headings
from icc_core import ReadOptions, Source

IGNORE = "ignore"

# Each aspect of the data, in a form free of labels and order. The most basic aspect comes first.
Facts = dict[str, Any]


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[Any]  # None is an empty cell
    role: str
    content: str  # what it holds, in the words of headings.py
    resembles: tuple[str, ...] = ()
    # What the heading of a wide table's column stands for.
    outcome: str = ""
    rater: str = ""
    trial: str = ""


@dataclass
class Draft:
    """A table in the making."""

    random: Random
    headings: Headings
    layout: str = ""
    columns: list[Column] = field(default_factory=list)
    transposed: bool = False
    accept: tuple[str, ...] = ()  # what roles alone cannot say

    def add(self, content: str, role: str, cells: Iterable[Any], resembles: tuple[str, ...] = ()) -> None:
        self.columns.append(Column(self.headings.take(content), list(cells), role, content, resembles))

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def some(self, choices: Sequence[str]) -> list[str]:
        return self.random.sample(choices, self.random.choice((0, 1, 1, 2)))

    def mix_columns(self) -> None:
        """Most files keep the order in which they were planned, with the ID first."""
        if self.chance(0.3):
            self.random.shuffle(self.columns)

    def move_strays(self) -> None:
        """Puts each unused column anywhere after the first, and keeps the order of the others."""
        strays = [column for column in self.columns if column.role == IGNORE]
        self.columns = [column for column in self.columns if column.role != IGNORE]
        for stray in strays:
            self.columns.insert(self.random.choice((1, len(self.columns))), stray)


@dataclass(frozen=True)
class Reader:
    name: str
    read: Callable[[Source, ReadOptions | None], Any]
    draw: Callable[[Draft], None]
    facts_meant: Callable[[Sequence[Column]], Facts]
    facts_read: Callable[[Any], Facts]


@dataclass(frozen=True)
class Case:
    seed: int
    reader: Reader
    heading_kind: str
    layout: str
    columns: tuple[Column, ...]
    hiding: frozenset[str]
    source: Source
    true_options: ReadOptions

    @property
    def truth(self) -> Facts:
        return self.reader.facts_meant(self.columns)

    def passes_for(self, column: Column) -> tuple[str, ...]:
        return column.resembles if column.heading in self.hiding else ()

    def lookalikes(self) -> Iterator[Facts]:
        """The data of each study that could have written this same table."""
        choices = [
            [column, *(replace(column, role=role) for role in self.passes_for(column))]
            for column in self.columns
        ]
        return (self.reader.facts_meant(columns) for columns in product(*choices))


def write_csv(draft: Draft) -> bytes:
    semicolons = draft.headings.kind == "foreign" and draft.chance(0.5)

    def written(cell: Any) -> Any:
        return str(cell).replace(".", ",") if semicolons and isinstance(cell, float) else cell

    lines = [[column.heading, *map(written, column.cells)] for column in draft.columns]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if semicolons else ",", lineterminator="\n")
    writer.writerows(lines if draft.transposed else zip(*lines, strict=True))
    return text.getvalue().encode()


def with_role(columns: Sequence[Column], *roles: str) -> list[Column]:
    return [column for column in columns if column.role in roles]


def row_keys(columns: Sequence[Column], role: str) -> list[tuple[Any, ...]]:
    """What the columns of one role say of each row."""
    chosen = with_role(columns, role)
    return [tuple(column.cells[row] for column in chosen) for row in range(len(columns[0].cells))]


def rounded(values: Iterable[Any]) -> tuple[float, ...]:
    return tuple(round(float(value), 6) for value in values)


def grouped(values: Iterable[Any], labels: Iterable[Hashable]) -> tuple[tuple[float, ...], ...]:
    """Which values share a label, whatever the labels are."""
    groups = defaultdict(list)
    for value, label in zip(rounded(values), labels, strict=True):
        groups[label].append(value)
    return tuple(sorted(tuple(sorted(group)) for group in groups.values()))
