"""What a column looks like, as far as its role goes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from icc_core.tables.formats.cells import BELOW_LIMIT, NUMBER, TEXT
from icc_core.tables.roles import words
from icc_core.tables.structure.header import ColumnHeading
from icc_core.tables.structure.table import Table
from icc_core.tables.values.labels import Labels, joint_codes
from icc_core.values import Codes, Floats

ROWS_JUDGED = 2_000
_UNIT_STEPS = 0.8  # share of a counter's steps


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    table: Table
    index: int

    @property
    def name(self) -> str:
        return self.table.names[self.index]

    @property
    def heading(self) -> ColumnHeading:
        return self.table.headings[self.index]

    @cached_property
    def title(self) -> str:
        return self.heading.lowest

    def means(self, vocabulary: frozenset[str]) -> bool:
        return words.means(words.without_unit(self.title), vocabulary)

    def mentions(self, vocabulary: frozenset[str]) -> bool:
        return words.mentions(self.title, vocabulary)

    @cached_property
    def number_share(self) -> float:
        body = self.table.body
        if body.lexicon.has_unit[body.codes[:200, self.index]].mean() > 0.3:
            # 1L, 1R, 2L, 2R are IDs, not litres.
            endings = Counter(text[-1] for text in self.first_cells if not text[-1].isdigit())
            if len(endings) > 1 and max(endings.values()) < 0.7 * endings.total() and self.index < 2:
                return 0
        return self.table.number_share(self.index)

    @cached_property
    def first_cells(self) -> list[str]:
        """A sample of what the column holds, without blanks and spellings of missing."""
        body = self.table.body
        return body.take(np.flatnonzero(body.kinds[:, self.index] >= TEXT)[:200], [self.index]).column_text(0)

    @property
    def may_hide_scores(self) -> bool:
        """Whether a column of text could be scores with marks on them, or a few scores among remarks."""
        led_by_digit = sum(text[0].isdigit() for text in self.first_cells)
        return not words.names_subjects(self.title) and (
            2 * led_by_digit > len(self.first_cells) or self.number_share * len(self.first_cells) >= 2
        )

    @property
    def is_numeric(self) -> bool:
        return self.number_share >= 0.5

    @cached_property
    def values(self) -> Floats:
        body = self.table.body
        is_number = body.kinds[:, self.index] >= NUMBER
        return np.where(is_number, body.lexicon.value[body.codes[:, self.index]], np.nan)

    @cached_property
    def has_undetected(self) -> bool:
        return bool((self.table.body.kinds[:, self.index] == BELOW_LIMIT).any())

    @cached_property
    def can_label(self) -> bool:
        """Text or whole numbers."""
        return not self.is_numeric or not (self.values[:ROWS_JUDGED] % 1 > 0).any()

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
        # Most columns vary within their first rows already.
        return all(_is_fixed(self.values[rows], groups[rows]) for rows in (slice(ROWS_JUDGED), slice(None)))


def _is_fixed(values: Floats, groups: Codes) -> bool:
    known = np.isfinite(values)
    last = np.zeros(groups.max() + 2)
    last[groups[known]] = values[known]
    return bool((last[groups[known]] == values[known]).all())


def is_counter(values: Floats) -> bool:
    """1, 2, 3 and so on from any start, allowing for the odd row that was deleted."""
    steps = np.diff(values)
    is_rising = len(values) > 2 and values[0] % 1 == 0 and (steps >= 1).all()
    return bool(is_rising and (steps == 1).mean() >= _UNIT_STEPS)


def groups_of(columns: Sequence[ColumnProfile]) -> Codes:
    return joint_codes([column.labels.codes for column in columns])


def repeated_rows(columns: Sequence[ColumnProfile]) -> int:
    """How many rows agree with an earlier row in all these columns. The first must have a label."""
    groups = groups_of(columns)[columns[0].labels.present]
    return len(groups) - int(np.count_nonzero(np.bincount(groups)))
