"""Where cells stand in the user's sheet."""

from dataclasses import dataclass

from icc_core.values import Codes


@dataclass(frozen=True, eq=False)
class CellPositions:
    """Where each value stands in the user's sheet, counted from 0."""

    rows: Codes
    columns: Codes

    def address(self, index: int) -> str:
        return f"{column_letter(int(self.columns[index]))}{self.rows[index] + 1}"


def column_letter(index: int) -> str:
    """
    >>> column_letter(0), column_letter(27)
    ('A', 'AB')
    """
    head, tail = divmod(index, 26)
    return (column_letter(head - 1) if head else "") + chr(ord("A") + tail)
