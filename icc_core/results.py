"""What the result of every analysis has in common."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import TYPE_CHECKING, Any, Self

from icc_core.display import ShortRepr, clipped, number

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS_SHOWN, MOST_WARNINGS_SHOWN = 20, 10


@dataclass(frozen=True, eq=False)
class Request(ShortRepr):
    """What an analysis was asked, so that its result can be written up."""

    data: Any  # as the analysis's reader gives them
    choices: Mapping[str, Any]  # the keyword arguments


@dataclass(frozen=True, eq=False)
class Result(ShortRepr):
    """A result is displayed from its `_headline`, its `to_frame` and any `notes`."""

    request: Request | None = field(default=None, kw_only=True, repr=False, compare=False)

    def answering(self, data: Any, /, **choices: Any) -> Self:
        return replace(self, request=Request(data, choices))

    def to_dict(self) -> dict[str, Any]:
        """Everything, in strict JSON types."""
        raise NotImplementedError

    def to_frame(self) -> "pd.DataFrame":
        """The estimates as a tidy table, with the intervals to report."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        """For notebooks: the headline, the first rows of the table, and the warnings."""
        table = self.to_frame()
        shown = table.head(MOST_ROWS_SHOWN).astype(object)
        parts = [
            f"<p><strong>{type(self).__name__}</strong>: {escape(self._headline())}</p>",
            shown.where(shown.notna(), "").map(_cell).to_html(index=False, border=0, escape=True),
        ]
        if len(table) > len(shown):
            parts.append(f"<p>The first {len(shown)} of {len(table):,} rows of <code>to_frame()</code>.</p>")
        warnings = [note.message for note in getattr(self, "notes", ()) if note.level == "warning"]
        parts += [
            f"<p><strong>Warning:</strong> {escape(text)}</p>" for text in warnings[:MOST_WARNINGS_SHOWN]
        ]
        if len(warnings) > MOST_WARNINGS_SHOWN:
            parts.append(f"<p>All {len(warnings):,} warnings are in <code>notes</code>.</p>")
        # The classes stop a notebook from reading dollar signs in names as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def frame_of(rows: Iterable[Sequence[Any]], columns: Sequence[str]) -> "pd.DataFrame":
    """A row that stops short is NaN from there on. pandas loads only now, since that takes a while."""
    import pandas as pd

    return pd.DataFrame(
        [[*row, *[math.nan] * (len(columns) - len(row))] for row in rows], columns=list(columns)
    )


def _cell(value: Any) -> str:
    return number(value) if isinstance(value, float) else clipped(str(value), 120)
