"""What a column looks like, as far as its role in a table of ratings goes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from icc_core.tables import words
from icc_core.tables.cells import NUMBER
from icc_core.tables.labels import Labels, joint_codes
from icc_core.tables.rating_doubts import is_counter
from icc_core.tables.table import Table
from icc_core.values import Codes, Floats


@dataclass(frozen=True, eq=False)
class Column:
    table: Table
    index: int

    @property
    def name(self) -> str:
        return self.table.names[self.index]

    @cached_property
    def title(self) -> str:
        """The lowest header cell as written, which is empty for a column with no name."""
        return next(filter(None, reversed(self.table.headings[self.index].parts)), "")

    def means(self, vocabulary: frozenset[str]) -> bool:
        return words.means(self.title, vocabulary)

    def mentions(self, vocabulary: frozenset[str]) -> bool:
        return words.mentions(self.title, vocabulary)

    @cached_property
    def number_share(self) -> float:
        return self.table.number_share(self.index)

    @property
    def is_numeric(self) -> bool:
        return self.number_share >= 0.5

    @cached_property
    def values(self) -> Floats:
        body = self.table.body
        is_number = body.kinds[:, self.index] >= NUMBER
        return np.where(is_number, body.lexicon.value[body.codes[:, self.index]], np.nan)

    @cached_property
    def can_label(self) -> bool:
        """Text or whole numbers."""
        return not self.is_numeric or not (self.values[:2000] % 1 > 0).any()

    @cached_property
    def is_counter(self) -> bool:
        return self.is_numeric and is_counter(self.values)

    @cached_property
    def labels(self) -> Labels:
        return self.table.filled_labels(self.index)

    @property
    def distinct(self) -> int:
        return len(self.labels.names)

    @cached_property
    def repeats(self) -> int:
        """How many rows have a label that an earlier row has."""
        return int(self.labels.present.sum()) - self.distinct

    def is_fixed_within(self, groups: Codes) -> bool:
        """Whether the column never varies within a group, as age does not within a subject."""
        known = np.isfinite(self.values)
        last = np.zeros(groups.max() + 2)
        last[groups[known]] = self.values[known]
        return bool((last[groups[known]] == self.values[known]).all())


def groups_of(columns: Sequence[Column]) -> Codes:
    return joint_codes([column.labels.codes for column in columns])


def repeated_rows(columns: Sequence[Column]) -> int:
    """How many rows agree with an earlier row in all these columns. The first must have a label."""
    groups = groups_of(columns)[columns[0].labels.present]
    return len(groups) - int(np.count_nonzero(np.bincount(groups)))
