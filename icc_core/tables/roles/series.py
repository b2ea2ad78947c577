"""Columns named in a series, as Rater 1 and Rater B are."""

from collections.abc import Sequence

from icc_core.tables.roles import words
from icc_core.tables.roles.profile import ColumnProfile

Stem = tuple[str, ...]


def series_of(columns: Sequence[ColumnProfile]) -> dict[Stem, list[ColumnProfile]]:
    """The columns whose names differ only in a number or letter, by the words that they share."""
    by_stem: dict[Stem, list[ColumnProfile]] = {}
    for column in columns:
        tokens = words.tokens(column.heading.written)
        stem = tuple(token.removesuffix("s") for token in tokens if not token.isdigit() and len(token) > 1)
        if len(stem) < len(tokens):
            by_stem.setdefault(stem, []).append(column)
    return {stem: members for stem, members in by_stem.items() if len(members) > 1}


def in_series(columns: Sequence[ColumnProfile]) -> set[ColumnProfile]:
    return {column for members in series_of(columns).values() for column in members}
