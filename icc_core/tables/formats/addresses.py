"""Where cells stand in the user's sheet."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from icc_core.values import Codes

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class FrameLayout:
    """How the rows and columns of a grid lead back to the DataFrame that it was made from."""

    index: "pd.Index"
    names: tuple[str, ...]  # of each column of the grid
    dtype_kinds: str  # NumPy's letter for the type of each
    header_rows: int
    index_columns: int  # how many of the first columns are levels of the index
    is_array: bool  # the columns have numbers for names

    def label(self, row: int) -> str:
        return self.labels[row - self.header_rows] if row >= self.header_rows else "header"

    def place(self, row: int, column: int) -> str:
        return f'index {self.label(row)} of "{self.names[column]}"'

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(map(str, self.index.tolist()))


@dataclass(frozen=True, eq=False)
class CellPositions:
    """Where each value stands in the user's sheet, counted from 0."""

    rows: Codes
    columns: Codes
    frame: FrameLayout | None = None

    def address(self, index: int) -> str:
        """B7, or in a DataFrame the index label and the column."""
        if self.frame:
            return self.frame.place(int(self.rows[index]), int(self.columns[index]))
        return f"{column_letter(int(self.columns[index]))}{self.rows[index] + 1}"


def column_letter(index: int) -> str:
    """
    >>> column_letter(0), column_letter(27)
    ('A', 'AB')
    """
    head, tail = divmod(index, 26)
    return (column_letter(head - 1) if head else "") + chr(ord("A") + tail)
